"""Data sets, draws, trials and their scores. ``python -m sulearn.experiments`` runs one step."""
