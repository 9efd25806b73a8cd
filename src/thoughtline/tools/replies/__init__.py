"""Builds the tools' JSON replies."""
