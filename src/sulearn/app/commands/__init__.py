"""The ``sulearn`` command."""
