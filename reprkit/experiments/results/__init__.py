"""From the outcomes of the trials to the ranked `Comparison` that the user gets."""
