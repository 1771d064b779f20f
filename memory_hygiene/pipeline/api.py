"""The work behind `memory_hygiene.scan`, kept apart so that importing the package costs nothing."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable, Mapping
from dataclasses import fields
from typing import Any

from memory_hygiene.core import settings as configuration
from memory_hygiene.pipeline import scan as pipeline
from memory_hygiene.reports import as_json


def scan(roots: Iterable[str | os.PathLike[str]], given: Mapping[str, Any]) -> dict[str, Any]:
    if unknown := given.keys() - {each.name for each in fields(configuration.Settings)}:
        raise TypeError(f"there is no setting {min(unknown)!r}")
    settings = configuration.load(given, given.get("cwd"))
    return dict(json.loads(as_json.render(pipeline.scan([os.fspath(root) for root in roots], settings), settings)))
