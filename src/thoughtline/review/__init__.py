"""Runs the checks on recorded thoughts, in the background."""
