"""Thoughtline: an AI agent's reasoning, kept in one durable graph."""

__version__ = "0.1.0"
