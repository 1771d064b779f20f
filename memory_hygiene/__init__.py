"""Finds what an agent's memory still claims but is no longer true.

`scan` and `HygieneError` are the whole public library; the flows in `memory_hygiene.flows` are public too.
"""

from memory_hygiene.core.version import VERSION as __version__

TYPE_CHECKING = False  # the hook runs on every file that the agent opens, so nothing else is imported here
if TYPE_CHECKING:
    from os import PathLike
    from typing import Any

    from memory_hygiene.core.errors import HygieneError

__all__ = ["HygieneError", "__version__", "scan"]


def scan(*roots: "str | PathLike[str]", **settings: "Any") -> "dict[str, Any]":
    """What `memory-hygiene scan --format json` prints, as plain data. Keywords are settings: `offline=True`."""
    from memory_hygiene.pipeline.api import scan

    return scan(roots, settings)


def __getattr__(name: str) -> "type[HygieneError]":
    if name != "HygieneError":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from memory_hygiene.core.errors import HygieneError

    return HygieneError
