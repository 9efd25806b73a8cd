"""Compares, prunes, merges and navigates a session's branches."""
