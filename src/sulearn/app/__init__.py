"""What a person runs: the commands, the ways of asking, and the page about a fit."""
