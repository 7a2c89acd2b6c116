"""The files of pairs, groups and labels."""
