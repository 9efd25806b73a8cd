"""Reading text: words, sentences, and the local models."""
