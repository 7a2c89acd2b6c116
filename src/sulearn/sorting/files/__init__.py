"""Edit the answers and the names in place, beside other people and programs."""
