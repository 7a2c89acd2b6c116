"""From cells to ids, numbers, dates and categories."""
