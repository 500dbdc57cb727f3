"""Encodes the folds under many chains, computing nothing twice."""
