"""Decoding, markdown, dates, words and secrets. Nothing here knows of memory."""
