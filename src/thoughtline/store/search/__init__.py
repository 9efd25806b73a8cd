"""The search indexes, by words and by vectors."""
