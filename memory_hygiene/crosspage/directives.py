"""The plain rules that a page lays down: never do this, always do that. A rule with a condition is left out."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from memory_hygiene.pages.page import Page
from memory_hygiene.text.hints import fold
from memory_hygiene.text.sameness import introduces, title_of

_CODE = r"`[^`\n]{1,60}`"
_VERB = r"(?:use|using|run|running|call|calling)"
_OBJECT = rf"(?:{_CODE}|[\w+/-]+(?:\.\w+)?)(?: +(?:{_CODE}|[\w+/-]+(?:\.\w+)?)){{0,7}}?"
# What may follow a rule without narrowing it.
_END = (
    r"(?: (?:here|anywhere|again|anymore|at all|ever|in (?:this|the|our) (?:repo|repository|project|codebase)))?"
    r"(?=\**(?:[.;:!](?:\s|$|\*)|\s*$| [—–(-]|,? (?:because|since)|, (?:use|always|never|not|it|they)\b))"
)
_CUE = r"never |do not |don.t |avoid |stop |always |use |prefers? |run |never\*|always\*"
_OPENS = r"(?:(?:^|\n)[ \t>*-]{0,9}|[.;:!—,]\** [*\"]*| and | but |\b(?:should|must|[Ww]e|[Uu]ser|I) )\Z"
_RULE = (
    rf"(?im)(?:(?P<never>never|do not|don['’]t|avoid|stop)|always)\** (?P<what>{_OBJECT}){_END}"
    rf"|(?:always )?(?:use|prefers?|run) (?P<good>{_CODE}|[\w+-]+)(?: (?:for|to|in) [\w -]{{1,40}}?)?,? \(?"
    rf"(?:not|never|instead of|rather than|over) (?P<bad>{_CODE}|[\w+-]+)\)?(?: for [\w -]{{1,40}}?)?{_END}"
)
_CONDITION = (
    r"(?i)\b(?:if|when|whenever|unless|except|without|until|while|only|during|but|it|this|that|them|these|those)\b"
)
# Of each kind, a project uses one.
RIVALS = {
    **dict.fromkeys(("npm", "pnpm", "yarn"), "JavaScript package manager"),
    **dict.fromkeys(("uv", "poetry", "pipenv", "pdm"), "Python package manager"),
    **dict.fromkeys(("tabs", "spaces"), "indentation"),
}
_CHOICE = (
    rf"(?im)(?:always )?use [`*]*(?P<what>{'|'.join(RIVALS)})[`*]*"
    rf"(?: (?:for|as|to) (?:all |the |our )?(?:install|packag|dependenc|indent|everything)\w*(?: \w+)?)?{_END}"
)
# A heading or lead-in that limits the rules under it to a case, a folder or a part of the project.
_NARROWS = (
    r"(?i)^\W*(?:if|when|for|in|on|inside|under)\b(?!.*\b(?:all|every|agents?|claude|this (?:repo\w*|project))\b)"
    r"|`[^`]*/[^`]*`|\w/(?!\w)|\b(?:apps|packages|services|src|crates)/"
    r"|\b(?:examples?|exceptions?|bad|wrong|legacy|front-?end|back-?end|mobile|ios|android|windows|macos|production)\b"
)


class Directive(NamedTuple):
    banned: bool  # else required
    action: str  # without backticks, and a tool without its "use" or "run"
    is_tool: bool  # the action names a thing that is used or run, rather than a deed
    offset: int


def of(page: Page) -> Iterator[Directive]:
    """From the description and the start of the body, where a page states its rule; the rest explains it."""
    code = next((block for block in page.outline.blocks if block.kind == "code"), None)
    before_code = page.line_starts[page.first_line(code) - 1] if code else len(page.text)
    head = page.text[: min(page.body_start + 1500, before_code)]
    return _in(head, page.body_start)


def throughout(page: Page) -> Iterator[Directive]:
    """From all of a page's prose, but for the sections that are about one case or one part of the project."""
    outline = page.outline
    title = title_of(outline)
    for block in outline.blocks:
        text = outline.text_of(block)
        if block.kind in ("text", "item") or (block.kind == "front" and text.startswith("description:")):
            found = [rule._replace(offset=rule.offset + block.start) for rule in _in(text, 0)]
            leads = (
                each for each in outline.lead_ins(block) if each.kind == "item" or introduces(outline.text_of(each))
            )
            above = (*leads, *(each for each in outline.headings(block) if each is not title)) if found else ()
            if not any(re.search(_NARROWS, outline.text_of(each)) for each in above):
                yield from (rule for rule in found if outline.is_prose(rule.offset))


def _in(head: str, body_start: int) -> Iterator[Directive]:
    folded = fold(head)
    ends = (folded.find(mark, body_start) for mark in ("why:", "why**:", "how to apply", "exception"))
    end = min((at for at in ends if at >= 0), default=len(head))
    cues = [cue.start() for cue in re.finditer(_CUE, folded[:end])]
    cues = [at for at in cues if re.search(_OPENS, head[max(0, at - 12) : at])]
    if not cues:
        return
    # A wrapped line goes on with its sentence.
    head = head[:body_start] + re.sub(r"\n(?<=[\w,`]\n)(?=[ \t]*[a-z`(])", " ", head[body_start:end])
    for rule in filter(None, (_rule_at(head, at) for at in cues)):
        start = rule.start("what" if rule["what"] else "good")
        line = head[head.rfind("\n", 0, start) + 1 : start]
        sentence = re.split(r"[.!?]\s", line)[-1] + re.split(r"[.!?]\s|\n", head[start:], maxsplit=1)[0]
        if re.search(r"(?i)\b(?:if|when|whenever|unless|except|until|while|during)\b|^\W*(?:for|in|on) ", sentence):
            continue
        if rule.re.pattern == _CHOICE:
            yield Directive(False, rule["what"], True, start)
        elif rule["good"]:
            yield Directive(False, rule["good"].strip("`"), True, start)
            yield Directive(True, rule["bad"].strip("`"), True, start)
        elif not re.search(_CONDITION, re.sub(_CODE, "", rule["what"])):
            thing = re.sub(rf"(?i)^{_VERB} ", "", rule["what"])
            is_tool = bool(re.fullmatch(_CODE, thing)) or (thing != rule["what"] and len(thing.split()) <= 2)
            action = " ".join((thing if is_tool else rule["what"]).replace("`", "").split())
            if is_tool or " " in action:
                yield Directive(bool(rule["never"]), action, is_tool, start)


def _rule_at(text: str, at: int) -> re.Match[str] | None:
    rule = re.compile(_RULE).match(text, at)
    return rule if rule and rule["good"] else re.compile(_CHOICE).match(text, at) or rule
