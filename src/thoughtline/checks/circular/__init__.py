"""Finds circular arguments."""
