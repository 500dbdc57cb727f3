"""What reprkit is raced against. Nothing here imports reprkit."""
