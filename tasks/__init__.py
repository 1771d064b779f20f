"""Prefect tasks, each a thin wrapper over the library."""
