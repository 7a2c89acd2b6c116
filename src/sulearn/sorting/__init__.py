"""Sorting a table by asking: its answers, questions, checks, progress and fit."""
