"""Versioned JSON files in the state folder."""

import hashlib
import json
import os
import re
from pathlib import Path
from typing import TypeVar

from memory_hygiene.core import codec, disk
from memory_hygiene.core.errors import HygieneError
from memory_hygiene.repo.status import is_tracked

T = TypeVar("T")
VERSION = 1
_LOCAL = ".local.json"


def key_of(root: Path) -> str:
    """A file name that stands for one root: readable, yet different for roots with equal names."""
    label = re.sub(r"[^A-Za-z0-9]+", "-", "-".join(root.parts[-3:])).strip("-")[-48:].lstrip("-")
    return f"{label}-{hashlib.sha256(os.fsencode(root)).hexdigest()[:12]}"


def file_of(folder: Path, root: Path) -> Path:
    """Where a root's plan or ledger is now."""
    local = folder / f"{key_of(root)}{_LOCAL}"
    return local if os.path.lexists(local) else folder / f"{key_of(root)}.json"


def save_for(folder: Path, root: Path, value: object) -> None:
    """No ignore rule covers a file that git tracks, so such a file gives way to one under another name."""
    file = file_of(folder, root)
    if not (os.path.lexists(file) and is_tracked(file)):
        return save(file, value)
    if file.name.endswith(_LOCAL):
        raise HygieneError(f"git tracks {file}, which is about to hold private text; run `git rm --cached` on it")
    save(file.with_suffix(_LOCAL), value)
    with disk.naming(file, "removed"):
        return file.unlink()


def load(kind: type[T], file: Path) -> T | None:
    """None when there is no such file."""
    with disk.naming(file, "read"):
        try:
            content = file.read_bytes()
        except (FileNotFoundError, NotADirectoryError):
            return None
    try:
        data = json.loads(content)
        if data["format"] > VERSION:
            raise HygieneError(f"{file} has format {data['format']}, from a newer memory-hygiene; upgrade to read it")
        return codec.load(kind, data)
    except (ValueError, KeyError, TypeError) as error:
        raise HygieneError(f"{file} is damaged ({error}); repair it or move it away") from error


def save(file: Path, value: object) -> None:
    disk.write(file, json.dumps({"format": VERSION, **codec.dump(value)}, indent=1) + "\n")
