"""Records and routes thoughts, and keeps track of their findings and of what still stands."""
