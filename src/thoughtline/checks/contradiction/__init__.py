"""Finds contradictions."""
