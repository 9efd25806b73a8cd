"""Measuring the checks, and training the judge. Not part of the installed package."""
