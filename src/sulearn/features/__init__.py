"""A frame's numbers, categories, dates and text as a scaled matrix."""
