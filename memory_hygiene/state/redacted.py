"""Where the journal keeps pages from before their redaction. Their secrets may still stand, bare, on other pages."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from memory_hygiene.state import records


@dataclass(frozen=True)
class Redacted:
    pages: tuple[str, ...] = ()  # each a journal tarball's name, a slash, and the page's digest


def pages(state_dir: Path) -> tuple[Path, ...]:
    names = (records.load(Redacted, _file(state_dir)) or Redacted()).pages
    found = (state_dir / "journal" / name for name in names if re.fullmatch(r"[0-9-]+\.tgz/[0-9a-f]+", name))
    return tuple(path for path in found if path.parent.exists())


def add(state_dir: Path, tarball: Path, digests: Iterable[str]) -> None:
    """Call with the state lock held."""
    earlier = (f"{path.parent.name}/{path.name}" for path in pages(state_dir))
    records.save(_file(state_dir), Redacted((*earlier, *(f"{tarball.name}/{digest}" for digest in digests))))


def _file(state_dir: Path) -> Path:
    return state_dir / "journal" / "redacted.json"
