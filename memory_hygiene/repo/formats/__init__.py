"""Readers of build files, one module for each family. `table` lists them."""
