"""The reasoning graph and the events that change it. No I/O."""
