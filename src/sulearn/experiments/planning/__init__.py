"""What the Snakefile imports to turn a config into jobs. Nothing here loads NumPy."""
