"""Conditions that memory wrote as shell commands. `shell.evaluate` answers one without running anything."""
