"""The ceilings, which are given the true labels."""
