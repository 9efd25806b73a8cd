"""Finds calculations that are wrong."""
