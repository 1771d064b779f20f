"""The JSON report. Fields may be added, never renamed or removed."""

import json
from typing import Any

from memory_hygiene.core.model import Report
from memory_hygiene.core.settings import Settings

SCHEMA = 1
_FIELDS = {
    "roots": ("path", "state", "layout", "project", "entries", "problem"),
    "entries": ("path", "root", "type", "age_days", "age_source", "freshness", "verdict", "threshold", "reason"),
    "findings": (
        "rule",
        "severity",
        "path",
        "line",
        "subject",
        "message",
        "evidence",
        "fix",
        "commit",
        "words",
        "hunk",
        "proposal",
    ),
    "proposals": (
        "id",
        "action",
        "path",
        "reason",
        "diff",
        "root",
        "evidence",
        "rule",
        "commit",
        "line",
        "cause",
        "way",
    ),
}
_RUN = ("state", "log", "snapshot", "counts", "stamped", "applied", "refused", "message")


def document(report: Report) -> dict[str, Any]:
    data: dict[str, Any] = {"schema": SCHEMA, "as_of": report.as_of}
    for section, names in _FIELDS.items():
        data[section] = [{name: getattr(item, name) for name in names} for item in getattr(report, section)]
    for entry, row in zip(report.entries, data["entries"], strict=True):
        row["statements"] = {name: getattr(entry.statements, name) for name in ("proven", "false", "open")}
        row["answered"] = entry.statements.answered
    new = set(report.new)
    for position, finding in enumerate(data["findings"]):
        finding["new"] = position in new
    data |= {"skipped": report.skipped, "remarks": report.remarks}
    if report.run:
        data["run"] = {name: getattr(report.run, name) for name in _RUN}
    return data


def render(report: Report, settings: Settings) -> str:
    return json.dumps(document(report), default=str) + "\n"
