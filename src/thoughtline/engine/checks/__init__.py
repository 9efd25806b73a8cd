"""The checks, joined to the store: what to compare a thought with, and which findings follow."""
