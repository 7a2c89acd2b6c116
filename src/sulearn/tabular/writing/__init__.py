"""Write files whole, and over nothing of the user's."""
