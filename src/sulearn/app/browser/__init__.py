"""Sort in a browser: a small server over the interview, and one page."""
