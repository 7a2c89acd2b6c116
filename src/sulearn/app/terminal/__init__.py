"""Ask in a terminal."""
