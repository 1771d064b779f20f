"""Finds what an agent's memory still claims but is no longer true."""

__version__ = "0.1.0"
