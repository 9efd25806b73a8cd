"""Compares the texts of one session, by vectors or by words."""
