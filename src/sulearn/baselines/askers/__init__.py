"""Methods that choose their own questions."""
