"""All SQL: the event log, the tables projected from it, and derived indexes."""
