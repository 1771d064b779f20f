"""Propose, snapshot, apply, restore: the only code that writes to memory."""
