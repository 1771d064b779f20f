"""Hands a run's results back to SAGE as calls to its tools. A removal is only ever proposed."""

from __future__ import annotations

import hashlib
import json
import os
from collections import Counter, defaultdict
from typing import TYPE_CHECKING, Any

from memory_hygiene.core.model import PROTECTED_TYPES, Finding, Results
from memory_hygiene.core.rules import RULES
from memory_hygiene.layouts.sage import anchors, relations
from memory_hygiene.layouts.sage.checks import RULE_OF
from memory_hygiene.layouts.sage.records import Contents, Record

if TYPE_CHECKING:
    from memory_hygiene.layouts.memory import Memory

SCHEMA = 1
_ACTIONS = ("delete", "archive", "investigate")
Call = dict[str, Any]


def files(memory: Memory, contents: Contents, results: Results, trigger: str) -> dict[str, str]:
    plan = _Plan(memory, contents, results)
    actions = Counter(call["input"]["suggested_action"] for call in plan.candidates)
    report = {
        "trigger": "cron" if trigger.lower().startswith(("cron", "schedule")) else "on_demand",
        **plan.counters,
        "candidates": {action: actions[action] for action in _ACTIONS},
        "skipped": plan.skipped,
    }
    head = {"schema": SCHEMA, "store": str(memory.root.path), "as_of": str(memory.settings.as_of)}
    mark = hashlib.sha256(os.fsencode(memory.root.path)).hexdigest()[:8]
    whole = {**head, "report": report, "calls": [*plan.corrections, *plan.candidates]}
    return {f"sage_hygiene_{memory.settings.as_of}_{mark}.json": json.dumps(whole, indent=2) + "\n"}


class _Plan:
    """Works from the findings that were reported, so a silenced rule exports nothing."""

    def __init__(self, memory: Memory, contents: Contents, results: Results) -> None:
        self._memory, self._contents = memory, contents
        self._patches: dict[str, dict[str, Any]] = defaultdict(dict)
        self._found: dict[str, list[Finding]] = defaultdict(list)
        for finding in results.findings:
            if finding.path in memory.by_path and finding.path in contents.by_path:
                self._found[contents.by_path[finding.path].id].append(finding)
        self.candidates: list[Call] = []
        self.skipped = [line for line in results.skipped if not line.startswith(os.sep) or self._is_ours(line)]
        duplicates = self._supersede()
        for id, findings in self._found.items():
            retired = self._patches.get(id, {}).get("status") == "superseded"
            self._flag(contents.records[id], [each for each in findings if not retired or each.rule == "secret"])
        self.corrections = [self._update(contents.records[id], patch) for id, patch in sorted(self._patches.items())]
        statuses = Counter(patch.get("status") for patch in self._patches.values())
        held = {each.path for each in results.outcomes if each.detail == anchors.HOLD and each.path in memory.by_path}
        changed = {contents.records[id].path for id, patch in self._patches.items() if "status" in patch}
        self.counters = {
            "examined": len(memory.pages),
            "deduplicated": duplicates,
            "verified": len(held - changed),
            "staled": statuses["stale"],
            "superseded": statuses["superseded"],
        }

    def _is_ours(self, line: str) -> bool:
        return line.startswith(str(self._memory.root.path))

    def _supersede(self) -> int:
        """Returns how many of the superseded records are duplicates."""
        unsound = {id for id, found in self._found.items() if any(map(anchors.is_broken, found))}
        duplicates = 0
        for kind, record, other in relations.find(self._contents, self._memory.settings.as_of, unsound):
            reported = any(each.rule == RULE_OF[kind] for each in self._found.get(record.id, ()))
            if kind in ("copy", "superseded") and other and reported:
                self._patches[record.id]["status"] = "superseded"
                duplicates += kind == "copy"
                if record.id not in other.texts("supersedes"):
                    self._patches[other.id].setdefault("supersedes", other.texts("supersedes")).append(record.id)
        return duplicates

    def _flag(self, record: Record, findings: list[Finding]) -> None:
        expired = any(each.rule == "expired" and each.line is None for each in findings)
        findings = [each for each in findings if each.severity != "note" or (expired and each.rule == "expired")]
        if record.status == "active" and any(map(_stales, findings)):
            self._patches[record.id]["status"] = "stale"
        if not findings:
            return
        if record.id in self._contents.under_review:
            self.skipped.append(f"{record.name}: a candidate for it is already pending")
            return
        kept = record.text("persistence") == "permanent" or record.type in PROTECTED_TYPES
        revision = f", read at revision {int(record.number('revision'))}" * (record.number("revision") >= 1)
        rules = ", ".join(dict.fromkeys(each.rule for each in findings))
        proposal = {
            "action": "propose",
            # Of any other kind, the candidate could be accepted, which stores its text as a new memory.
            "kind": "memory_review",
            "memory_id": record.id,
            # Not the record's own text, which SAGE refuses if it is very short or reads like a secret or a to-do.
            # The tool takes no revision, so only the reviewer can tell that the record has changed since.
            "text": f"Review memory {record.name}{revision}: {rules}",
            "reason": "; ".join(dict.fromkeys(f"{each.rule}: {each.message}" for each in findings)),
            "suggested_action": "archive" if expired and not kept else "investigate",
        }
        self.candidates.append({"tool": "memory_candidates", "input": proposal})

    def _update(self, record: Record, patch: dict[str, Any]) -> Call:
        # SAGE then refuses the call if the record has changed since it was read.
        bound = {"expectedRevision": int(record.number("revision"))} if record.number("revision") >= 1 else {}
        return {"tool": "memory_update", "input": {"id": record.id, **bound, **patch}}


def _stales(finding: Finding) -> bool:
    proven = finding.severity == "error" and RULES[finding.rule].effect == "refutes"
    return proven or anchors.is_broken(finding)
