"""Readers of build files, one module for each family. `manifest_formats` lists them."""
