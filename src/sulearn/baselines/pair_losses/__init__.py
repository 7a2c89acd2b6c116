"""Methods that minimise a loss on answered pairs."""
