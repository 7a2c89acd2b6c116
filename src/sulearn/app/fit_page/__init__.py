"""The page that ``sulearn fit --report`` writes for a colleague."""
