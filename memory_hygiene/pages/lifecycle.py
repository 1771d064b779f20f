"""Whether a page has been replaced or has ended, by its own word. A field left as `none` or `TBD` says nothing."""

import re

from memory_hygiene.pages.page import Page

_NOTHING = (
    r"none|null|nil|n[/.]?a|false|no|never|nothing|0|tb[acd]|todo|pending|unknown|undefined|unset|empty"
    r"|blank|(?:still )?(?:current|active)|to be (?:decided|determined|confirmed)"
    r"|not(?:[ _-]yet)?(?:[ _-](?:applicable|set|known|recorded|superseded|replaced|promoted))?"
    r"|nobody|off|no[ _-](?:successor|replacement|one|page)|(?:none|nothing) [a-z ]+"
)
# A remark may follow, as in "none (still current)". `no-mocks` and `todo.md` are names.
_PLACEHOLDER = (
    rf"(?is)[\W_]*|<[\w -]*>|[\W_]*(?:{_NOTHING})(?: (?:yet|so far|for now|currently|known))?"
    r"(?:[\W_]*|[*_`\"')\]]*(?:[,;.:] | ?[(—–]| -+ | #).*)"
)
_ENDED = r"superseded|retired|closed|obsolete"
_WORD = rf"(?:{_ENDED})(?!\w|-\w|\?)"
# "Closed" also begins sentences about connections and tickets, so the word must stand as a label.
_LABEL = (
    rf"(?i)^[\W_]*(?:(?:status[\W_]+|this (?:page|note|memory|plan) (?:is|was|has been) (?:now )?){_WORD}"
    rf"|(?:{_ENDED})(?:[*_\])]*\s*(?:$|[:—–(]|\.(?!\w)|- |\d{{4}}-)|[*_\]](?!\w)| (?:on|as of) \d)|superseded by\b)"
)
_TAG = rf"(?i)[(\[](?:{_ENDED})[)\]]\s*$"
_FIELD = (
    rf"(?i)[\W_]*(?:status[\W_]+)?(?:{_ENDED}|replaced|deprecated|archived|outdated)"
    r"(?:(?P<by>[ _-]by)[*_]*(?::|(?= ))|[*_]*:)[*_]*(?P<value>.*)"
)


def is_placeholder(text: str) -> bool:
    return not text or bool(re.fullmatch(_PLACEHOLDER, text.strip()[:300]))


def is_unfilled(line: str) -> bool:
    """True of "Superseded by: none" and "Deprecated: no". A bare "Superseded:" may lead on to the next line."""
    found = re.fullmatch(_FIELD, line.strip()[:300])
    if not found or not (value := found["value"].strip()):
        return False
    # "Obsolete: nothing, as of May, calls it" is no denial.
    return is_placeholder(value) and bool(found["by"] or len(value.split()) <= 2)


def value(page: Page, key: str) -> str:
    """A frontmatter field as text, with `_` or `-` in its name. Empty for a placeholder."""
    return next((text for name in _spellings(key) if not is_placeholder(text := page.get(name))), "")


def _names_in(page: Page, key: str) -> list[str]:
    """The pages that a field names: one, a list, or several between commas."""
    for fields in (page.meta.get("metadata"), page.meta):
        for name in _spellings(key) if isinstance(fields, dict) else ():
            if names := _names(fields.get(name) if fields else None):
                return names
    return []


def successors(page: Page) -> list[str]:
    return _names_in(page, "superseded_by")


def predecessors(page: Page) -> list[str]:
    return _names_in(page, "supersedes")


def is_superseded(page: Page) -> bool:
    return bool(successors(page)) or page.get("status").lower() in ("superseded", "retired", "archived")


def says_ended(page: Page) -> str:
    """The page's own words for it, from its frontmatter, its title or its first line."""
    status = page.get("status")
    if re.match(rf"(?i){_WORD}", status) and not is_unfilled(status):
        return f"status: {status}"
    if names := successors(page):
        return f"superseded_by: {', '.join(names)}"
    if not re.search(_ENDED, page.text[: page.body_start + 1500].lower()):
        return ""  # as for most pages, and without the work below
    opening = [line.strip() for line in page.body[:1500].split("\n") if line.strip()][:2]
    titled = bool(opening) and opening[0].startswith("#")
    lines = (page.get("name"), page.get("description"), *opening[: 1 + titled])
    ended = (line for line in lines if re.match(_LABEL, line[:200]) or re.search(_TAG, line[-40:]))
    return next((line[:200] for line in ended if not is_unfilled(line)), "")


def _spellings(key: str) -> tuple[str, str]:
    return key, key.replace("_", "-")


def _names(written: object) -> list[str]:
    waiting, names = [written], list[str]()
    while waiting:
        # YAML reads a bare [[name]] as a list in a list.
        if isinstance(each := waiting.pop(), list):
            waiting += reversed(each)
        elif isinstance(each, str) and not is_placeholder(each):
            names += (re.sub(r"^\[.*\]\((.*)\)$", r"\1", name.strip()) for name in each.split(","))
    return [name for name in names if not is_placeholder(name)]
