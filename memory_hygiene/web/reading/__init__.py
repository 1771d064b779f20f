"""Reads a page's facts about the web."""
