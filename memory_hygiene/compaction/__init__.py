"""Shrinks a store of claim pages: `propose.propose` writes proposal files, and `accept` swaps them in."""
