"""Finds and summarises past sessions."""
