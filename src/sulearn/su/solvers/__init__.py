"""Minimisers of the SU objective (Eq. 10). Nothing here imports scikit-learn."""
