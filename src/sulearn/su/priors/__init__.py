"""Estimators of the class prior from pairs and unlabeled rows."""
