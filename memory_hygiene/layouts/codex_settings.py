"""What Codex's `config.toml` says of instruction files, and how much of them Codex therefore takes."""

import os
from pathlib import Path
from typing import Any

from memory_hygiene.core import places
from memory_hygiene.core.errors import Unreadable
from memory_hygiene.layouts.base import LoadLimit
from memory_hygiene.text.encoding import read_bytes

NAMES = ("AGENTS.override.md", "AGENTS.md")
_BUDGET = 32 * 1024


def codex_dir() -> Path:
    return Path(os.environ.get("CODEX_HOME") or "~/.codex").expanduser().absolute()


def fallback_names(folder: Path) -> list[str]:
    """What Codex reads in a folder that has no AGENTS.md. Only markdown counts."""
    names = _settings(folder).get("project_doc_fallback_filenames")
    given = (name.strip() for name in names if isinstance(name, str)) if isinstance(names, list) else ()
    return [name for name in given if name.endswith(".md") and name.isprintable() and "/" not in name]


def limit(file: Path) -> LoadLimit | None:
    """One budget serves the files from the repository's top down to this one. None for a file that Codex leaves."""
    folder = file.parent
    names = (*NAMES, *fallback_names(folder))
    own = _chosen(folder, names)
    if folder == codex_dir() or not own or not os.path.samefile(own, file):
        return None
    budget = _settings(folder).get("project_doc_max_bytes", _BUDGET)
    if not (budget := budget if type(budget) is int and budget >= 0 else _BUDGET):
        return None  # that switches these files off
    top = places.checkout_or_folder(folder)
    above = [found for each in _down_to(folder)[:-1] if (found := _chosen(each, names))]
    sizes = {each.relative_to(top).as_posix(): os.path.getsize(each) for each in above}
    if not any(sizes.values()):
        return LoadLimit(budget, "bytes", "Codex cuts off the rest")
    shared = " and ".join(f"{name} ({size:,})" for name, size in sizes.items())
    beyond = f"Codex cuts off the rest, since its {budget:,} bytes go first to {shared}"
    return LoadLimit(max(budget - sum(sizes.values()), 0), "bytes", beyond)


def _chosen(folder: Path, names: tuple[str, ...]) -> Path | None:
    return next((folder / name for name in names if os.path.isfile(folder / name)), None)


def _down_to(folder: Path) -> list[Path]:
    top = places.checkout_or_folder(folder)
    return [each for each in reversed((folder, *folder.parents)) if each.is_relative_to(top)]


def _settings(folder: Path) -> dict[str, Any]:
    """A project's own files overrule the user's, the nearest most."""
    files = [codex_dir() / "config.toml", *(each / ".codex/config.toml" for each in _down_to(folder))]
    return {key: value for file in files for key, value in _read(file).items()}


def _read(file: Path) -> dict[str, Any]:
    try:
        if b"project_doc" not in (data := read_bytes(file)[0]):
            return {}
        import tomllib

        return tomllib.loads(data.decode("utf-8-sig"))
    except (Unreadable, ValueError, RecursionError):
        return {}
