"""Hands a run's results back to SAGE as calls to its tools. A removal is only ever proposed."""

import hashlib
import json
import os
from collections import Counter, defaultdict
from typing import Any

from memory_hygiene.core.model import PROTECTED_TYPES, Finding, Results
from memory_hygiene.core.rules import RULES
from memory_hygiene.layouts.memory import Memory
from memory_hygiene.layouts.sage import anchors
from memory_hygiene.layouts.sage.checks import RULE_OF, check_anchors, relations
from memory_hygiene.layouts.sage.records import Record, SageStore

SCHEMA = 1
_ACTIONS = ("delete", "archive", "investigate")
Call = dict[str, Any]


def files(memory: Memory, contents: SageStore, results: Results, trigger: str) -> dict[str, str]:
    calls = _Calls(memory, contents, results)
    actions = Counter(call["input"]["suggested_action"] for call in calls.candidates)
    report = {
        "trigger": "cron" if trigger.lower().startswith(("cron", "schedule")) else "on_demand",
        **calls.counters,
        "candidates": {action: actions[action] for action in _ACTIONS},
        "skipped": calls.skipped,
    }
    head = {"schema": SCHEMA, "store": str(memory.root.path), "as_of": str(memory.settings.as_of)}
    store_id = hashlib.sha256(os.fsencode(memory.root.path)).hexdigest()[:8]
    whole = {**head, "report": report, "calls": [*calls.corrections, *calls.candidates]}
    return {f"sage_hygiene_{memory.settings.as_of}_{store_id}.json": json.dumps(whole, indent=2) + "\n"}


class _Calls:
    """Works from the findings that were reported, so a silenced rule exports nothing."""

    def __init__(self, memory: Memory, contents: SageStore, results: Results) -> None:
        self._memory, self._contents = memory, contents
        self._patches: dict[str, dict[str, Any]] = defaultdict(dict)
        self._found: dict[str, list[Finding]] = defaultdict(list)
        for finding in results.findings:
            if finding.path in memory.by_path and finding.path in contents.by_path:
                self._found[contents.by_path[finding.path].id].append(finding)
        self.candidates: list[Call] = []
        root = str(memory.root.path)
        self.skipped = [line for line in results.skipped if line.startswith(root) or not line.startswith(os.sep)]
        duplicates = self._supersede()
        for id, findings in self._found.items():
            retired = self._patches.get(id, {}).get("status") == "superseded"
            self._flag(contents.records[id], [each for each in findings if not retired or each.rule == "secret"])
        self.corrections = [_update(contents.records[id], patch) for id, patch in sorted(self._patches.items())]
        statuses = Counter(patch.get("status") for patch in self._patches.values())
        # To SAGE, "verified" speaks of the anchors alone, so other checks' outcomes do not count.
        held = {each.path for each in check_anchors(memory, contents)[1] if each.status == "holds"}
        changed = {contents.records[id].path for id, patch in self._patches.items() if "status" in patch}
        self.counters = {
            "examined": len(memory.pages),
            "deduplicated": duplicates,
            "verified": len(held - changed),
            "staled": statuses["stale"],
            "superseded": statuses["superseded"],
        }

    def _supersede(self) -> int:
        """Returns how many of the superseded records are duplicates."""
        unsound = {id for id, found in self._found.items() if any(map(anchors.is_broken, found))}
        duplicates = 0
        for kind, record, other in relations(self._contents, self._memory.settings.as_of, unsound):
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
        if record.status == "active" and any(map(_makes_stale, findings)):
            self._patches[record.id]["status"] = "stale"
        if not findings:
            return
        if record.id in self._contents.under_review:
            self.skipped.append(f"{record.name}: a candidate for it is already pending")
            return
        kept = record.text("persistence") == "permanent" or record.type in PROTECTED_TYPES
        revision = f", read at revision {int(record.revision)}" * (record.revision >= 1)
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


def _update(record: Record, patch: dict[str, Any]) -> Call:
    # SAGE then refuses the call if the record has changed since it was read.
    bound = {"expectedRevision": int(record.revision)} if record.revision >= 1 else {}
    return {"tool": "memory_update", "input": {"id": record.id, **bound, **patch}}


def _makes_stale(finding: Finding) -> bool:
    proven = finding.severity == "error" and RULES[finding.rule].effect == "refutes"
    return proven or anchors.is_broken(finding)
