"""Clustering that maximises the information between rows and clusters."""
