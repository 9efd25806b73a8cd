"""The embedder and the judge: their interfaces, download and runtime."""
