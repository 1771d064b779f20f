"""Questions to git: a few large ones, never one per token."""
