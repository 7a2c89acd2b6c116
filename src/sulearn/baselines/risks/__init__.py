"""Methods that minimise an estimate of the classification risk."""
