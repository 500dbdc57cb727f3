"""What a comparison is given: the representations, the task and the documents."""
