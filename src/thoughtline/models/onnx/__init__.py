"""Runs the models on onnxruntime."""
