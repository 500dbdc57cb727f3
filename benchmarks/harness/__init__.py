"""How a race is declared, measured and reported."""
