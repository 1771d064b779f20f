"""Reads the settings files in which agents allow comments, bare keys, single quotes and trailing commas."""

import json
import re
from pathlib import Path
from typing import Any

from memory_hygiene.core.errors import Unreadable
from memory_hygiene.text.encoding import read_bytes

_STRING = r""""(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'"""


def read(file: Path) -> dict[str, Any]:
    """Empty for a file that is missing or damaged: the program then has no settings either."""
    try:
        text = read_bytes(file)[0].decode("utf-8-sig")
        text = re.sub(rf"({_STRING})|//.*|/\*(?s:.*?)(?:\*/|\Z)", lambda found: found[1] or " ", text)
        values = json.loads(re.sub(rf"{_STRING}|[\w$]++(?=\s*:)|\w+|,(?=\s*[\]}}])", _as_json, text))
    except (Unreadable, ValueError, RecursionError):
        return {}
    return values if isinstance(values, dict) else {}


def get(values: object, *keys: str) -> Any:
    for key in keys:
        values = values.get(key) if isinstance(values, dict) else None
    return values


def _as_json(found: re.Match[str]) -> str:
    token = found[0]
    if token[0] == "'":
        return (
            '"' + re.sub(r"""\\.|\"""", lambda each: {"\\'": "'", '"': '\\"'}.get(each[0], each[0]), token[1:-1]) + '"'
        )
    is_key = token[0] not in '",' and found.string[found.end() : found.end() + 80].lstrip().startswith(":")
    return f'"{token}"' if is_key else "" if token == "," else token
