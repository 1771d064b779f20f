"""Checks of the pages themselves and of how they hang together. `run` and `whole_root` list them."""
