"""Clustering that follows the answers about pairs."""
