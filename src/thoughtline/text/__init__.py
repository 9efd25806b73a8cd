"""Analyses English text without a neural model, and masks credentials."""
