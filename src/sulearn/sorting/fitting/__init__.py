"""Learn a model of a table from what is known about its items, and judge it."""
