"""Exports and imports sessions."""
