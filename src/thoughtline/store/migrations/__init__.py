"""Alembic migrations. A revision's id is the store format it produces."""
