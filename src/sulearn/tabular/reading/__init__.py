"""From a file or a folder to a table of cells."""
