"""`script-gone`: `npm run X`, `make X` or their kin name a target that was removed."""

from __future__ import annotations

import re

from memory_hygiene.facts.context import Answer, Case
from memory_hygiene.facts.severity import blame
from memory_hygiene.statements.mentions import Mention, current


def check(case: Case, mentions: list[Mention]) -> Answer | None:
    manifests = case.project.manifests
    claim = mentions[0]
    case.watch.topics.append("manifests")
    target, paths = claim.target, [path for path, form in manifests.ever.items() if form.runner == claim.stated]
    now = {path: manifests.now[path] for path in paths if path in manifests.now}
    if where := next((path for path, facts in now.items() if facts and target in facts.scripts), None):
        return Answer("holds", f"is in {where}")
    unproven = Answer("unknown", f"no build file has the target of `{claim.subject}`")
    if any(facts is None or facts.dynamic for facts in now.values()):
        return unproven
    # Without `run`, these also start a dependency's program: `pnpm tsc`.
    if not claim.subject.startswith("npm") and claim.stated == "npm" and target in manifests.listed:
        return None
    if (offered := current(mentions)) is None:
        return None
    if where := next((path for path in paths if target in manifests.in_head(path).scripts), None):
        return case.uncommitted("script-gone", offered, f"`{offered.subject}` is gone from {where}")
    hint = re.escape(target.encode())
    ends = (
        (manifests.ended(path, f"script {target}", hint, lambda facts: target in facts.scripts), path) for path in paths
    )
    removals = [(commit, path) for commit, path in ends if commit]
    if not removals:
        return unproven
    commit, path = max(removals)
    if (verdict := blame(case, mentions, commit)) is None:
        return unproven
    message = f"`{verdict.claim.subject}` names a target that {path} no longer has"
    evidence = case.proof("removed", commit, path) + verdict.doubt
    finding = case.finding("script-gone", verdict.severity, verdict.claim, message, evidence, commit=commit)
    return Answer("gone", finding=finding) if finding.severity == "error" else unproven._replace(finding=finding)
