"""The rewrites that take text off a page: merging it, or shrinking it to a link. The archive gets the earlier text."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from urllib.parse import quote, unquote

from memory_hygiene.compaction.archive_rules import is_link
from memory_hygiene.compaction.drafts import PageDraft, Remark, editable
from memory_hygiene.layouts.claim_pages import ARCHIVE
from memory_hygiene.layouts.claim_pages_text import TERMS, ClaimPage, wording
from memory_hygiene.text import sameness

_LINK = re.compile(r"\]\((?P<file>[^()\s#]{1,300}\.md)(?:#[^()\s]*)?\)|\[\[(?P<wiki>[^\[\]|#\n]{1,200})\]\]")
# Frontmatter, and the lines in which `remember` says where a page came from and whom it is for.
_ABOUT_THE_PAGE = (
    r"(?ms)\A---\n.*?\n---$"
    rf"|^(?:{'|'.join(TERMS)}|Class|First source|Trigger|Supersedes|Because|Anchors): [^\n]*\n?"
)


def may_merge(draft: PageDraft) -> bool:
    return draft.page.status == "active" and not (draft.leaves or draft.untouched or is_link(draft.page))


def merge(one: PageDraft, other: PageDraft) -> None:
    """The page with more occurrences keeps its name. Pages for other readers, or that end otherwise, stay apart."""
    same_terms = all(one.page.term(each) == other.page.term(each) for each in TERMS)
    if one is other or one.leaves or other.leaves or not same_terms:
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
    gone.replaced_by = kept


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


def shrink(draft: PageDraft, kind: str, label: str, place: str) -> None:
    """`place` is relative to the store's top. An absolute one lies on this machine alone, and is named, not linked."""
    link = f"the `{label}` skill" if place[0] == "/" or ":" in place else f"[{label}]({_link_to(place, draft)})"
    archived = f"See [the archive]({_link_to(ARCHIVE, draft)}#{quote(draft.slug)})."
    if kind == "misfiled doctrine":
        fix, reason = f"See {link} (it belongs there; the text is in the archive).", f"{label} should take this text"
    else:
        fix, reason = f"See {link}.", f"{label} already says this"
    draft.rewrite(draft.page.with_field("Root cause", archived).with_field("Fix", fix), kind, reason)
    draft.trimmed = True


def said_elsewhere(draft: PageDraft, label: str, place: str) -> Remark:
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


def follow_links(drafts: Sequence[PageDraft]) -> None:
    """A link to a page that left goes to the page that took it in, or else to its place in the archive."""
    by_name = {draft.name: draft for draft in drafts if draft.leaves and not draft.inline}
    by_slug = {draft.slug: draft for draft in by_name.values()}
    for draft in editable(drafts) if by_name else ():
        page = draft.page
        for found in reversed(list(_LINK.finditer(wording(page.text)))):
            name = posixpath.normpath(posixpath.join(posixpath.dirname(draft.name), unquote(found["file"] or "")))
            if gone := by_name.get(name) or by_slug.get(found["wiki"]):
                target = _new_target(gone, draft)
                page = page.spliced(*found.span(), f"[{gone.slug}]({target})" if found["wiki"] else f"]({target})")
        if page is not draft.page:
            draft.rewrite(page, "", "its links follow pages that left")


def _new_target(gone: PageDraft, draft: PageDraft) -> str:
    successor = gone.replaced_by
    if successor and not successor.leaves and successor is not draft:
        return _link_to(successor.name, draft)
    return f"{_link_to(ARCHIVE, draft)}#{quote(gone.slug)}"


def _link_to(name: str, draft: PageDraft) -> str:
    return quote(posixpath.relpath(f"/{name}", posixpath.dirname(f"/{draft.name}")))


def _specificity(fix: str) -> tuple[int, int]:
    """Commands, paths and numbers first; then length."""
    return len(re.findall(r"`[^`]+`|\w[/.]\w+|\b\d+|\s--?\w", fix)), len(fix)
