"""thoughtline demo: a scripted agent against a real server."""
