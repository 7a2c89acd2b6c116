"""Methods that learn a distance from the pairs, and then cluster."""
