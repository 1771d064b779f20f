"""Finds what an agent's memory still claims but is no longer true.

`scan` and `HygieneError` are the whole public library; the flows in `memory_hygiene.flows` are public too.
"""

from memory_hygiene.errors import HygieneError

TYPE_CHECKING = False  # importing `typing` would cost the hook a tenth of its time
if TYPE_CHECKING:
    from os import PathLike
    from typing import Any

__version__ = "0.1.0"
__all__ = ["HygieneError", "__version__", "scan"]


def scan(*roots: "str | PathLike[str]", **settings: "Any") -> "dict[str, Any]":
    """What `memory-hygiene scan --format json` prints, as plain data. Keywords are settings: `offline=True`."""
    from memory_hygiene.api import scan

    return scan(roots, settings)
