"""The checks, one for each kind of finding."""
