"""The pages that leave for the archive by their own word: superseded, retired, enforced, or only history."""

import re
from collections.abc import Iterator, Sequence

from memory_hygiene.compaction.context import ProjectContext
from memory_hygiene.compaction.drafts import PageDraft, Remark, editable
from memory_hygiene.layouts.claim_pages import ARCHIVE
from memory_hygiene.layouts.claim_pages_shape import cycles
from memory_hygiene.layouts.claim_pages_text import ClaimPage, slug_for
from memory_hygiene.repo.conditions import shell

_NO_CHECK = re.compile(r"(?i)^\W*(?:judge?ment|pending|none|nothing|todo|planned|manual|not?)\b|\b(?:TODO|not yet)\b")
_PATH = re.compile(r"(?<![\w/.:-])((?:[\w.-]+/)*[\w.-]*[\w-]\.[A-Za-z]\w{0,5}|(?:[\w.-]+/)+[\w.-]*\w)(?:::(\w+))?")
_TARGET = re.compile(r"(?:^|`)(?:(npm|pnpm|yarn|bun) run|(make)|(just)) ([\w:.-]+)")
_POINTER = re.compile(
    r"(?i)(?:(?:see|moved to|now in|promoted to|refer to|documented in|covered by):? (?:the )?(?:skill )?)"
    r"(?:\[[^\]]*\]\([^)]*\)|\S+)(?: skill| [§(].{0,80})?\.?|\[[^\]]*\]\([^)]*\)\.?"
)
_NOTHING = re.compile(r"(?i)\W*(?:none|n/?a|nothing(?: to do)?|no action(?: needed)?|never|no longer)\s*(?:$|[.;:(—–])")
_HISTORY = re.compile(r"(?i)^\W*histor(?:y|ical(?: \w+)?)\s*(?:$|[:—–.)])|\b(?:history only|for the record)\b")


def by_status(drafts: Sequence[PageDraft], archive: str) -> Iterator[Remark]:
    """The pages of a supersede cycle stay: with all of them gone, none would teach the lesson."""
    by_slug = {draft.slug.casefold(): draft for draft in drafts}
    named = {draft.slug.casefold(): _successor(draft.page, by_slug) for draft in drafts}
    rings = cycles(named)
    for draft in editable(drafts):
        successor = named[draft.slug.casefold()]
        if why := rings.get(draft.slug.casefold()):
            draft.classes.add("malformed")
            yield Remark("finding", draft.name, f"{why}; it stays until one of them is made active", "malformed")
        elif draft.page.status == "retired":
            draft.leave("retired", "its status says so")
        elif draft.page.status == "superseded":
            draft.replaced_by = by_slug.get(successor)
            draft.leave("superseded", f"by {successor or 'a page that it does not name'}")
            is_archived = successor and re.search(rf"(?im)^#.*\b{re.escape(successor)}\b", archive)
            if not (draft.replaced_by or is_archived):
                message = f"its successor {successor} is missing" if successor else "it names no successor"
                yield Remark("finding", draft.name, message, "malformed")


def by_enforcement(draft: PageDraft, context: ProjectContext) -> None:
    check = draft.page.get("Enforced by")
    if check and not _NO_CHECK.search(check) and (proof := _exists(check[:2000], context)):
        draft.leave("retire", f"the check that enforces it exists ({proof})")


def by_content(draft: PageDraft) -> None:
    page = draft.page
    applies, cause, fix = map(page.get, ("Applies when", "Root cause", "Fix"))
    never = not applies or _NOTHING.match(applies) or _HISTORY.search(f"{page.claim} {fix}")
    # A promoted or shrunk page is kept for its evidence.
    kept = page.evidence.entries and (page.get("Promoted to") or ARCHIVE in cause)
    if _HISTORY.search(applies) or (_NOTHING.match(fix) and never):
        draft.leave("archive only", "it is only history")
    elif is_link(page) and (not cause or _POINTER.fullmatch(cause)) and not kept:
        draft.leave("archive only", "it is only a pointer")


def is_link(page: ClaimPage) -> bool:
    return bool(_POINTER.fullmatch(page.get("Fix")[:2000]))


def _successor(page: ClaimPage, slugs: dict[str, PageDraft]) -> str:
    """A topic in an old index names its successor by title."""
    titled = slug_for(re.sub(r"(?i)^\W*superseded by", "", page.get("Status")))
    return titled if page.successor and titled in slugs else page.successor.casefold()


def _exists(check: str, context: ProjectContext) -> str:
    """Every file, test and target that the field names must be there. A document is no check."""
    if not shell.problem(check):
        met, detail = shell.evaluate(check, context.top)
        return detail if met else ""
    wanted = [(path, name) for path, name in _PATH.findall(check) if not re.search(r"(?i)\.md$|^e\.g$|^i\.e$", path)]
    proofs, texts = [], []
    for path, name in wanted:
        texts.append(text := context.text(path))
        if not text or not re.search(rf"\b{name}\b", text):
            return ""
        proofs.append(path)
    for node, make, _, target in _TARGET.findall(check):
        file = "package.json" if node else "Makefile" if make else "justfile"
        defines = rf'"{re.escape(target)}"\s*:' if node else rf"(?m)^{re.escape(target)}(?: [^:\n]*)?:"
        if not re.search(defines, context.text(file)):
            return ""
        proofs.append(f"{target} in {file}")
    names = re.findall(r"`([\w-]+)`|\b(test_\w+)\b(?![./])", check)
    found = all(any((quoted or test) in text for text in texts) for quoted, test in names)
    return ", ".join(dict.fromkeys(proofs)) if found else ""
