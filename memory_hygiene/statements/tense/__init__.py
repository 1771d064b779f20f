"""Tells a current claim from history: the cues, and the learned weights."""
