"""Imported by the fork server alone, which can be told to import a module but not to call a function."""

from tests.launcher import warm_up

warm_up()
