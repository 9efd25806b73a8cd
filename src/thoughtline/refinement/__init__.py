"""Refines one answer over several rounds, for recursive_thinking."""
