"""`ref-gone`: a branch or tag that the page offers as current is gone, or a commit is unknown."""

from __future__ import annotations

import re

from memory_hygiene.facts.context import Answer, Case
from memory_hygiene.statements.mentions import Mention, current

_FINISHED = r"(?i)\b(?:merged|squashed|shipped|landed|deleted|cleaned|closed|fork|upstream|submodule|e\.g|create|name)"


def check(case: Case, mentions: list[Mention]) -> Answer | None:
    project = case.project
    name, kind = mentions[0].target, mentions[0].kind
    case.watch.topics.append("refs")
    if not project.tree.head:
        return Answer("unknown", f"the {kind} `{name}` cannot be looked up")
    unknown = Answer("unknown", f"this clone has no {kind} `{name}`")
    if kind == "commit":
        # That a commit exists confirms nothing that the page says about it.
        if project.objects.has_commit(name) or not (claim := current(mentions)):
            return None
        case.watch.commits.append(name)
        evidence = f"a squash merge or a rebase may have replaced it; check: git show {name}"
        return unknown._replace(finding=case.finding("ref-gone", "note", claim, unknown.detail, evidence, ""))
    folders = ("refs/tags/",) if kind == "tag" else ("refs/heads/", "refs/remotes/")
    if any(ref.startswith(folders) and ref.endswith((f"/{name}", f"/v{name}")) for ref in project.tree.refs):
        return Answer("holds", f"is a {kind}")
    if not (claim := current(mentions)):
        return None
    outline = case.reader.outline
    block = outline.block_at(claim.start)
    told = outline.text[max(block.start, claim.start - 500) : min(block.end, claim.end + 500)] if block else ""
    if project.limit or len(mentions) > sum(not each.past for each in mentions) or re.search(_FINISHED, told):
        return unknown
    case.watch.everything = True
    merge = next((each for each in reversed(project.history.merges) if name in each.subject), None)
    evidence = (
        f"merged in {merge}; " if merge else ""
    ) + f"check: git {'tag' if kind == 'tag' else 'branch -a'} --list '*{name}'"
    return unknown._replace(
        finding=case.finding("ref-gone", "warning", claim, unknown.detail, evidence, "Say where the work went.", merge)
    )
