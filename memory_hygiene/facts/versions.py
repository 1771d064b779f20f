"""`version-changed`: the page states a version that the manifest once had and has no longer."""

from __future__ import annotations

import re
from functools import lru_cache

from memory_hygiene.core.model import Proof
from memory_hygiene.facts.context import Answer, Case
from memory_hygiene.facts.manifest_formats import OWN, Facts
from memory_hygiene.facts.severity import blame
from memory_hygiene.statements.mentions import Mention

_OWN_WORDS = {"version", "currentversion", "projectversion", "appversion", "packageversion"}
# A version after or before these is a bound, a step of an upgrade, or where some behaviour was seen.
_BOUND = (
    r"(?i)(?:\b(?:since|from|before|after|until|least|minimum|min|upgrad\w+|bump\w*|migrat\w+"
    r"|(?:added|fixed|introduced|bug|removed|new|broken) in)|[<>≥≤]=?)(?: \w+)?[\s`*:(]*$"
)
_STEP = r"(?i)[`*]* ?(?:→|->|=>|to v?\d|or (?:later|newer|higher|above)|and (?:later|up|above))"
_IN_USE = (
    r"(?i)\b(?:use|uses|using|(?:we're|are|is) (?:on|at)|pinned|pins|built (?:on|with)|depends on|runs? on|stack"
    r"|requires?|needs?|dependenc\w+|deps|current(?:ly)?|versions?|frameworks?|librar\w+|technolog\w+)\b"
    r"|技術|技术|기술|依存|依赖|стек"
)


def check(case: Case, mentions: list[Mention]) -> Answer | None:
    manifests = case.project.manifests
    case.watch.topics.append("manifests")
    name = _dependency(mentions[0].target, manifests.listed)
    if name is None:
        return None
    mentions = [each for each in mentions if not each.past and not _is_bound(case.page.text, each)]
    if not mentions:
        return None
    claim, stated = mentions[0], mentions[0].stated
    now = {
        path: version
        for path, facts in manifests.now.items()
        if facts
        for each, version, _ in facts.versions
        if each == name
    }

    def has_it(facts: Facts) -> bool:
        return any(each == name and _agree(stated, version) for each, version, _ in facts.versions)

    if where := next((path for path, facts in manifests.now.items() if facts and has_it(facts)), None):
        # A range proves only the digits that it fixes, and every manifest must fix them alike.
        rows = (row for facts in manifests.now.values() if facts for row in facts.versions if row[0] == name)
        exact = all(f"{fixed}.".startswith(f"{stated}.") for _, _, fixed in rows)
        proofs = tuple(_proof(each, name, manifests.listed) for each in mentions if exact)
        return Answer("holds", f"agrees with {where}", proofs=proofs)
    unproven = Answer("unknown", f"`{claim.subject}` is not the version in {next(iter(now))}")
    if where := next((path for path in now if has_it(manifests.in_head(path))), None):
        return case.uncommitted("version-changed", claim, f"the page says {stated}, but {where} now has {now[where]}")
    hint = rb"%b[^\n]{0,80}(?<![\d.])%b" % (
        re.escape((name or "version").encode()),
        re.escape(stated.removesuffix(".0").encode()),
    )
    hint = hint if name and "." not in stated else re.escape(stated.removesuffix(".0").encode())
    ends = [(commit, path) for path in now if (commit := manifests.ended(path, f"{name} {stated}", hint, has_it))]
    if not ends:
        return unproven if name else None
    commit, path = max(ends)
    if (verdict := blame(case, mentions, commit)) is None:
        return unproven
    claim, in_use = verdict.claim, [each for each in mentions if _says_in_use(case, each)]
    # A loose range such as ">=1.2" says nothing of the digits after it.
    new = ".".join(now[path].split(".")[: stated.count(".") + 1])
    finding = case.finding(
        "version-changed",
        verdict.severity if in_use else "warning",
        claim,
        f"the page says {stated}, but {path} now has {name or 'version'} {now[path]}",
        case.proof("changed", commit, path) + verdict.doubt,
        f"Write {new}." if in_use else f"Check that this still holds for {new}.",
        commit,
        (case.page.splice(each.end - len(stated), each.end, new) for each in in_use if verdict.severity == "error"),
    )
    return unproven._replace(finding=finding)


def _proof(claim: Mention, name: str, listed: frozenset[str]) -> Proof:
    """Leaves out a word before the dependency's name, as in "Avoid React 18"."""
    first, _, last = claim.target.rpartition(" ")
    extra = len(first) + 1 if first and name != OWN and _dependency(last, listed) == name else 0
    return Proof("version", claim.start + extra, claim.end)


def _agree(stated: str, version: str) -> bool:
    return all(int(one) == int(other) for one, other in zip(stated.split("."), version.split("."), strict=False))


def _is_bound(text: str, claim: Mention) -> bool:
    last_word = claim.start + claim.target.rfind(" ") + 1
    before, after = text[max(0, last_word - 40) : last_word], text[claim.end : claim.end + 20]
    return bool(re.search(_BOUND, before) or re.match(_STEP, after))


def _says_in_use(case: Case, claim: Mention) -> bool:
    """A list of the stack and "we use X 1.2" go wrong with an upgrade; "X 1.2 has a bug" stays true."""
    outline = case.reader.outline
    block = outline.block_at(claim.start)
    sentence, _ = case.reader.sentence(outline.sentence_at(claim.start))
    if case.reader.looks_back(claim.start):
        return False
    if block is None or len(sentence) < len(claim.subject) + 12:
        return True
    above = [outline.text_of(each)[:100] for each in (*outline.headings(block), *outline.lead_ins(block))]
    opening = outline.text[max(outline.sentence_at(claim.start)[0], claim.start - 100) : claim.end]
    return any(re.search(_IN_USE, text) for text in (opening, *(above if block.kind != "text" else ())))


def _dependency(written: str, listed: frozenset[str]) -> str | None:
    """The manifests' name for "Next.js", "Tailwind CSS" or "Uses React"."""
    keys, last = _keys(listed), written.rpartition(" ")[2]
    for form in (written, last):
        if (key := _key(form)) in _OWN_WORDS:
            return OWN if OWN in listed and (form == written or _key(written) in _OWN_WORDS) else None
        if name := keys.get(key) or keys.get(key.removesuffix("js")) or keys.get(f"{key}css"):
            return name
    return None


@lru_cache(maxsize=4)
def _keys(listed: frozenset[str]) -> dict[str, str]:
    keys = {_key(name.partition("/")[0]): name for name in sorted(listed) if name.endswith(("/core", "/framework"))}
    return keys | {_key(name): name for name in sorted(listed) if name}


def _key(name: str) -> str:
    return re.sub(r"[^a-z0-9]", "", name.lower())
