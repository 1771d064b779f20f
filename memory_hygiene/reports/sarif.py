"""SARIF 2.1.0, for code scanning."""

import json
import os
from collections import Counter
from pathlib import Path
from typing import Any
from urllib.parse import quote

from memory_hygiene.core import digests
from memory_hygiene.core.errors import Unreadable
from memory_hygiene.core.model import Finding, Report
from memory_hygiene.core.rules import RULES, Rule
from memory_hygiene.core.settings import Settings
from memory_hygiene.core.version import VERSION
from memory_hygiene.reports import line_hashes
from memory_hygiene.reports.summary import printable, repository
from memory_hygiene.text.encoding import read_bytes

_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
_BASE = "SRCROOT"
# Brackets would make a link of a page's words, and braces a placeholder.
_ESCAPES = str.maketrans({"\\": "\\\\", "[": "\\[", "]": "\\]", "{": "{{", "}": "}}"})


def render(report: Report, settings: Settings) -> str:
    base, seen = repository(report, settings), Counter[str]()
    findings = [each for each in report.findings if settings.verbose or each.severity != "note"]
    # A file that could not be read may be a link to anywhere.
    hashes = {page: _line_hashes(page) for page in {each.path for each in findings if each.rule != "unreadable"}}
    results = [_result(each, base, seen, hashes.get(each.path, [])) for each in findings]
    failures = [f"{root.path} cannot be read: {root.problem}" for root in report.roots if root.state == "UNREADABLE"]
    if report.roots and all(root.state == "ABSENT" for root in report.roots):
        failures.append("No memory was found.")
    if report.run and report.run.state == "failed":
        failures.append(report.run.message or "The run failed.")
    notices = [("error", line) for line in failures] + [("note", line) for line in report.skipped]
    invocation = {
        "executionSuccessful": not failures,
        "toolExecutionNotifications": [{"level": level, "message": _message(line)} for level, line in notices],
    }
    driver = {"name": "memory-hygiene", "version": VERSION, "rules": [_rule(rule) for rule in RULES.values()]}
    run = {
        "tool": {"driver": driver},
        "invocations": [invocation],
        "originalUriBaseIds": {_BASE: {"uri": base.as_uri().removesuffix("/") + "/"}},
        "results": results,
    }
    return json.dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}, indent=1) + "\n"


def _line_hashes(page: Path) -> list[str]:
    try:
        return line_hashes.of(read_bytes(page)[0])
    except Unreadable:
        return []


def _rule(rule: Rule) -> dict[str, Any]:
    return {
        "id": rule.name,
        "shortDescription": {"text": rule.fires.partition(". ")[0].removesuffix(".") + "."},
        "fullDescription": {"text": rule.fires},
        "help": {"text": f"{rule.fires}\n\nExample: {rule.example}\n\nRemedy: {rule.remedy}"},
        "defaultConfiguration": {"level": rule.severity},
    }


def _result(finding: Finding, base: Path, seen: Counter[str], hashes: list[str]) -> dict[str, Any]:
    artifact = {"uri": finding.path.as_uri()}
    if finding.path.is_relative_to(base):
        artifact = {"uri": quote(os.fsencode(finding.path.relative_to(base).as_posix())), "uriBaseId": _BASE}
    # No line number, date or checkout path, so that an alert keeps its identity as the page grows.
    identity = digests.of((finding.rule, artifact["uri"], finding.subject))[:32]
    seen[identity] += 1
    line, fingerprints = finding.line or 1, {"claim/v1": f"{identity}:{seen[identity]}"}
    if line <= len(hashes):
        fingerprints["primaryLocationLineHash"] = hashes[line - 1]  # the only one that GitHub reads
    lines = (finding.message, finding.evidence, finding.fix and f"Fix: {finding.fix}")
    return {
        "ruleId": finding.rule,
        "ruleIndex": list(RULES).index(finding.rule),
        "level": finding.severity,
        "message": _message("\n".join(filter(None, lines))),
        "locations": [{"physicalLocation": {"artifactLocation": artifact, "region": {"startLine": line}}}],
        "partialFingerprints": fingerprints,
        "properties": {"subject": printable(finding.subject), "commit": finding.commit},
    }


def _message(text: str) -> dict[str, str]:
    return {"text": printable(text).translate(_ESCAPES)}
