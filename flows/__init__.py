"""Prefect flows: order, gates and approval."""
