"""Scores thoughts and branches."""
