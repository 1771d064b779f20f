"""One Great Expectations suite per gate."""
