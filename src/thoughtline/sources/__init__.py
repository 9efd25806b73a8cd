"""Reads reasoning that was recorded elsewhere."""
