"""Encoders that give each term an id or a column, and the vocabulary that most of them learn."""
