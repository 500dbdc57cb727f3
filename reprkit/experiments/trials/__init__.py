"""A trial is one representation on one fold. This runs them, and remembers the finished ones."""
