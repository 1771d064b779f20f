"""Bounds on untrusted input, far above real use. Past one, that item alone is refused."""

PAGE_BYTES = 2 * 1024 * 1024
LINE_CHARS = 100_000
YAML_DEPTH = 32
YAML_ALIASES = 100
YAML_VALUES = 20_000
PAGES_PER_ROOT = 200_000
RESPONSE_BYTES = 1024 * 1024
REDIRECTS = 10
