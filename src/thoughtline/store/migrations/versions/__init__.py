"""One module per store format. A released one is never edited."""
