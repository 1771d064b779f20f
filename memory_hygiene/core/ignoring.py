"""Keeps private files from `git add`, with a `.gitignore` beside them. That outranks every rule further up."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

from memory_hygiene.core import disk, places

FILE = ".gitignore"
EVERYTHING, ITSELF = "*", f"/{FILE}"


def hide(folder: Path, patterns: Iterable[str] = (EVERYTHING,)) -> None:
    """Does nothing outside a work tree."""
    if places.repository_of(folder):
        add_rules(folder / FILE, [ITSELF, *patterns])


def add_rules(file: Path, patterns: Iterable[str]) -> None:
    with disk.naming(file, "read"):
        # Git does not follow a symlink here.
        before = file.read_bytes() if os.path.isfile(file) and not os.path.islink(file) else b""
    if (after := extended(before, patterns)) != before:
        disk.write(file, after, None)


def extended(rules: bytes, patterns: Iterable[str]) -> bytes:
    """The rules with these in force. Only what follows the last exception is sure to be."""
    in_force = re.split(rb"(?m)^!", rules)[-1].splitlines()
    missing = [line for line in map(os.fsencode, dict.fromkeys(patterns)) if line not in in_force]
    if not missing:
        return rules
    heading = b"# Written by memory-hygiene: these files hold private text.\n"
    return rules + b"\n" * (rules[-1:] not in b"\n") + heading * (heading not in rules) + b"\n".join(missing) + b"\n"


def pattern_for(name: str) -> str:
    """Matches this one file."""
    return "/" + re.sub(r"[\\*?\[ ]", r"\\\g<0>", name).replace("\n", "?")
