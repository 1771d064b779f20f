"""The rewrites that take text off a page: merging it, or shrinking it to a link. The archive gets the earlier text."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator, Sequence
from urllib.parse import quote, unquote

from memory_hygiene.compaction.archive_rules import is_link
from memory_hygiene.compaction.drafts import Draft, Remark, in_play
from memory_hygiene.layouts.claim_pages import ARCHIVE
from memory_hygiene.layouts.claim_pages_text import TERMS, ClaimPage, wording
from memory_hygiene.text import sameness

_LINK = re.compile(r"\]\((?P<file>[^()\s#]{1,300}\.md)(?:#[^()\s]*)?\)|\[\[(?P<wiki>[^\[\]|#\n]{1,200})\]\]")
# Frontmatter, and the lines in which `remember` says where a page came from and whom it is for.
_ABOUT_THE_PAGE = (
    r"(?ms)\A---\n.*?\n---$"
    rf"|^(?:{'|'.join(TERMS)}|Class|First source|Trigger|Supersedes|Because|Anchors): [^\n]*\n?"
)


def may_merge(draft: Draft) -> bool:
    return draft.page.status == "active" and not (draft.leaves or draft.held or is_link(draft.page))


def merge(one: Draft, other: Draft) -> None:
    """The page with more occurrences keeps its name. Pages for other readers, or that end otherwise, stay apart."""
    if (
        one is other
        or one.leaves
        or other.leaves
        or any(one.page.term(each) != other.page.term(each) for each in TERMS)
    ):
        return
    kept, gone = sorted((one, other), key=lambda each: (each.inline, -(each.page.occurrences or 0), each.slug))
    page = kept.page
    for entry in gone.page.evidence.entries:
        page = page.with_evidence(entry.text)
    if newest := max(filter(None, (page.confirmed, gone.page.confirmed)), default=None):
        page = page if newest == page.confirmed else page.with_field("Last confirmed", str(newest))
    if _specificity(gone.page.get("Fix")) > _specificity(page.get("Fix")):
        page, kept.trimmed = page.with_field("Fix", gone.page.get("Fix")), True
    for label in ("Applies when", "Root cause", "Enforced by", "Promoted to"):
        if gone.page.get(label) and not page.get(label):
            page = page.with_field(label, gone.page.get(label))
    if unsaid := list(dict.fromkeys(_unsaid(page, kept.page, gone.page))):
        page = ClaimPage("\n\n".join([page.text.rstrip(), *unsaid]) + "\n")
    kept.rewrite(page, "same claim", f"took in {gone.slug}")
    gone.leave("same claim", f"merged into {kept.slug}")
    gone.heir = kept


def _unsaid(merged: ClaimPage, kept: ClaimPage, gone: ClaimPage) -> Iterator[str]:
    """What either page said, and the merged one does not yet."""
    if not sameness.says(merged.claim, gone.claim):
        yield f"Also: {gone.claim}"
    for label in ("Applies when", "Root cause", "Fix"):
        for text in filter(None, (kept.get(label), gone.get(label))):
            line = f"Also {label.lower()}: {text}"
            if not sameness.says(merged.get(label), text) and f"{line}\n" not in merged.text:
                yield line
    notes = re.sub(_ABOUT_THE_PAGE, "", gone.rest).strip()
    if notes and not sameness.says(re.sub(_ABOUT_THE_PAGE, "", merged.rest), notes):
        yield notes


def shrink(draft: Draft, kind: str, label: str, place: str) -> None:
    """`place` is relative to the store's top. An absolute one lies on this machine alone, and is named, not linked."""
    link = f"the `{label}` skill" if place[0] == "/" or ":" in place else f"[{label}]({link_to(place, draft)})"
    archived = f"See [the archive]({link_to(ARCHIVE, draft)}#{quote(draft.slug)})."
    misfiled = kind == "misfiled doctrine"
    page = draft.page.with_field("Root cause", archived)
    page = page.with_field(
        "Fix", f"See {link} (it belongs there; the text is in the archive)." if misfiled else f"See {link}."
    )
    draft.rewrite(page, kind, f"{label} should take this text" if misfiled else f"{label} already says this")
    draft.trimmed = True


def said_elsewhere(draft: Draft, label: str, place: str) -> Remark:
    """A skill or DESIGN.md takes the lesson over. Beside another document, the page stays as the reason why."""
    if place == "DESIGN.md":
        shrink(draft, "design duplicate", label, place)
    elif place.endswith("SKILL.md") and not draft.page.get("Promoted to"):
        shrink(draft, "skill duplicate", label, place)
    elif draft.page.evidence.entries:
        draft.classes.add("promoted")
    else:
        draft.leave("archive only", f"{label} already says this, and the page has no evidence to add")
    return Remark("overlap", draft.name, f"{label} should own the lesson, and the page only its evidence", place)


def follow_links(drafts: Sequence[Draft]) -> None:
    """A link to a page that left goes to the page that took it in, or else to its place in the archive."""
    by_name = {draft.name: draft for draft in drafts if draft.leaves and not draft.inline}
    by_slug = {draft.slug: draft for draft in by_name.values()}
    for draft in in_play(list(drafts)) if by_name else ():
        page = draft.page
        for found in reversed(list(_LINK.finditer(wording(page.text)))):
            name = posixpath.normpath(posixpath.join(posixpath.dirname(draft.name), unquote(found["file"] or "")))
            if gone := by_name.get(name) or by_slug.get(found["wiki"]):
                heir = gone.heir if gone.heir and not gone.heir.leaves and gone.heir is not draft else None
                target = link_to(heir.name, draft) if heir else f"{link_to(ARCHIVE, draft)}#{quote(gone.slug)}"
                page = page.spliced(*found.span(), f"[{gone.slug}]({target})" if found["wiki"] else f"]({target})")
        if page is not draft.page:
            draft.rewrite(page, "", "its links follow pages that left")


def link_to(name: str, draft: Draft) -> str:
    return quote(posixpath.relpath(f"/{name}", posixpath.dirname(f"/{draft.name}")))


def _specificity(fix: str) -> tuple[int, int]:
    """Commands, paths and numbers first; then length."""
    return len(re.findall(r"`[^`]+`|\w[/.]\w+|\b\d+|\s--?\w", fix)), len(fix)
