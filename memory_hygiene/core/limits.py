"""Bounds on untrusted input, far above real use. Past one, that item alone is refused."""

PAGE_BYTES = 2 * 1024 * 1024
LINE_CHARS = 100_000
YAML_DEPTH = 32
YAML_ALIASES = 100
YAML_VALUES = 20_000
PAGES_PER_ROOT = 200_000
WEB_MENTIONS = 3000  # on one page
RESPONSE_BYTES = 1024 * 1024
LISTING_BYTES = 32 * 1024 * 1024  # a service's list of releases or papers
REDIRECTS = 10
DATABASE_BYTES = 512 * 1024 * 1024
SOURCE_BYTES = 32 * 1024 * 1024  # a project's file that a SAGE anchor names
