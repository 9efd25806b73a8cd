"""Builds ONNX graphs from published weights."""
