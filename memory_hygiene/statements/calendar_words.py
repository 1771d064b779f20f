"""Reads expiries, planned dates and relative dates from a page. `calendar` places them in time."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator

from memory_hygiene.core.model import Fact
from memory_hygiene.statements.tense.reader import Reader
from memory_hygiene.text.markdown import Outline

WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?"
    r"|nov(?:ember)?|dec(?:ember)?)\b"
)
_DAY = r"[0-3]?\d(?:st|nd|rd|th)?\b"
_CJK_DATE = r"20\d\d ?[年년] ?\d\d? ?[月월] ?\d\d? ?[日일]"
_DATE = (
    rf"(?:20\d\d(?:[-/.]\d\d?[-/.]\d\d?|-\d\d)(?![-\d])|\d\d?[-/.]\d\d?[-/.]20\d\d\b|{_CJK_DATE}|q[1-4],? 20\d\d\b"
    rf"|{_MONTH}\.?,?\s(?:20\d\d\b|{_DAY}(?:,?\s20\d\d\b)?)|{_DAY}\s(?:of )?{_MONTH}(?:\.?,?\s20\d\d\b)?)"
)
_WEEKDAY = "|".join(WEEKDAYS)
_GAP = rf"(?:[\s:*_`(~,]|(?:on|the|at least|end of|is|{_WEEKDAY}|mon|tue|wed|thu|fri|sat|sun)\b){{1,10}}"
_MOST = 500  # of one kind on a page
_EASTERN = ("まで", "까지", "为止", "為止")
_WORDS = re.compile(
    rf"\b(?:(?P<until>until|till|expires?|expiring|(?:valid|good|effect|frozen|freeze) (?:through|thru)){_GAP}"
    rf"(?P<end>{_DATE})"
    r"|(?P<planned>due(?: by| date)?|deadline|eta|target date|go-live|by|no later than|before|revisit|launches|ships"
    r"|(?:planned|scheduled|slated|targeted|postponed|deferred) (?:for|to|on)|will(?: [a-z]{1,20}){1,5} (?:on|in))"
    rf"{_GAP}(?P<day>{_DATE})"
    rf"|(?P<relative>to(?:day|night|morrow)|yesterday|(?:this|next|last)\s(?:week(?:end)?|month|{_WEEKDAY})"
    rf"|this\s(?:morning|afternoon|evening|sprint)|last night|by (?:{_WEEKDAY})|for\s(?:now|the time being))\b)"
    rf"|(?P<eastern>{_CJK_DATE}|20\d\d-\d\d-\d\d) ?(?:{'|'.join(_EASTERN)})",
    re.I,
)
# How a match of _WORDS can begin. Finding these is far quicker than trying it at every place.
_CUES = (
    "until", "till", "expir", "valid t", "good t", "effect t", "froze", "freeze", "due", "deadline", "eta", "target",
    "go-live", "by", "no later", "before", "revisit", "launches", "ships", "planned", "scheduled", "slated",
    "postponed", "deferred", "will ", "today", "tonight", "tomorrow", "yesterday", "this", "next", "last", "for",
)  # fmt: skip
_ANY_DATE = re.compile(rf"(?<![\w.]){_DATE}", re.I)
_CLAUSE_END = re.compile(r"[;—–]|\s-\s|,? \b(?:but|so|because)\b")
_TENSE = re.compile(
    r"\b(?:(?P<now>is|are|am|be|will|must|should|shall|can|cannot|may|do|does|has|have|stays?|remains?|holds?|keeps?"
    r"|uses?|runs?|lasts?|applies|avoid|never(?! [a-z]+[^e\W]ed\b)|wait|needs?|(?:is|are|do|does|wo|ca)n['’]t)"
    r"|(?P<then>(?:was|were|had|did|could)(?:n['’]t)?|used to|ran|took|went|broke|kept|held|said|got|stood|sat|left"
    r"|previously|formerly|originally|historically)"
    r"|(?P<state>(?:block|paus|disabl|enabl|postpon|deferr|pinn|lock|clos|suspend|delay|extend|reserv|support|allow"
    r"|embargo|snooz|park|schedul|plann|requir|limit|restrict|bann|expect|need|mut|skipp|grant|approv)ed|frozen)"
    r"|(?<!\bthe )(?<!\ba )(?<!-)(?P<verb>[a-z]{1,20}[^e\W]ed))\b"
)
_DONE = re.compile(
    r"\[x\]|✅|✔|✓|(?<!be )(?<!not )(?<!get )(?<!when )\b(?:done|completed|shipped|resolved|cancell?ed|merged|finished"
    r"|delivered|submitted|released|met|lifted|expired|ended|superseded)\b"
)
_INTENT = re.compile(
    r"\[ \]|\b(?:will|must|should|needs?|ha(?:ve|s) to|todo|plans?|aims?|going to|pending|ship|finish|submit|send"
    r"|renew|deliver|complete|migrate|remove|decide|review|rotate|upgrade|reply|release|deploy)\b"
)
# "Unreachable today" means "as the code stands", which no calendar can refute.
_AT_PRESENT = re.compile(
    r"\b(?:\w{2,20}(?:able|ible|less|ly)|safe|true|right|fine|dead|inert|narrow|nothing|none|no|only|one|exists?|works?"
    r"|does|holds?|reads?)\b"
)
_OCCASION = re.compile(
    r"\[ \]|\b(?:will|due|we|i|earlier|later|starts?|ships?|ends?|(?!\w*thing)\w{2,20}ing|blocked|down)\b"
)
# A program has a today of its own, which is whenever it runs.
_COMPUTES = re.compile(
    r"\b(?:comput\w+|calculat\w+|deriv\w+|compar(?:es|ed|ing)|anchor\w*|relative|offset|index(?= (?:for|of) )|diff"
    r"|inclusive|returns|defaults|displays|renders|highlights|filters|selects|initiali[sz]e[sd]|clamp\w*"
    r"|preserves|allows|shows|lists|fetches)\b"
)
_OPERAND = re.compile(r"\b(?:for|from|(?<!as )of|to|with|than|between|and|or|before|after|since|against) $")


def read(reader: Reader) -> Iterator[Fact]:
    """In page order. What is told as history, is marked done, or has its date beside it is left out."""
    page, seen = reader.page, Counter[str | None]()
    for found in _matches(page.text):
        seen[found.lastgroup] += 1
        if seen[found.lastgroup] > _MOST:
            continue
        outline, (start, end) = reader.outline, found.span()
        if not outline.is_prose(start) or outline.plain[start] != page.text[start]:
            continue
        first, last = outline.sentence_at(start)
        before = outline.plain[max(first, start - 300) : start].lower()
        after = outline.plain[end : min(last, end + 300)].lower()
        if _is_quoted(before) or re.search(r"\w[-/.=]$", before) or re.match(r"[-/.(]\w| =", after):
            continue
        if found["relative"]:
            if re.search(r"\b(?:the|its|their|each) $", before) or (found[0] == "for Now" and after[:1] == " "):
                continue
            if _is_run_time(found[0].lower(), before, after, page.text[first:start]):
                continue
            kind, target = "relative", " ".join(found[0].lower().split())
            stated = "present" if target == "today" and _means_at_present(before, after) else ""
            past = _dated_nearby(outline, start, (first, last)) or _cue(re.search(r"\[x\]", before))
        elif found["planned"]:
            if found["planned"].lower() in ("by", "before") and not _INTENT.search(before):
                continue
            kind, target, stated = "planned", found["day"], ""
            past = _cue(_DONE.search(f"{before} {after}")) or _tense(before, after)[0]
        else:
            kind, target = "until", found["end"] or found["eastern"]
            past, sure = _tense(before, after)
            if found["eastern"]:
                past, sure = _cue(re.search(r"(?:た|다)[。.\s]*$|了", after)), False
            elif found["until"].lower().startswith("expir"):
                past, sure = _cue(re.search(r"\b(?:was|were|had|would)\b[^,;:(]*$", before)), True
            past = past or _cue(_DONE.search(after)) or _cue(re.search(r"\[x\]", before))
            stated = "" if sure else "doubtful"
        reading = reader.read(start, end)
        past = past or (reading.past if reading.scope == "page" else "")
        if reading.scope == "section" and kind == "until":
            stated = "doubtful"
        past = past or ("struck out" if before.count("~~") % 2 else "")
        target = " ".join(target.split())
        subject = " ".join(re.sub(r"[`*]", "", found[0]).split())
        if not past:
            yield Fact(kind, subject, start, end, page.line_of(start), target=target, stated=stated)


def _matches(text: str) -> Iterator[re.Match[str]]:
    lower = text.lower()
    if len(lower) != len(text) or any(word in text for word in _EASTERN):
        yield from _WORDS.finditer(text)
        return
    starts, done = set(), 0
    for cue in _CUES:
        at = -1
        while (at := lower.find(cue, at + 1)) >= 0:
            starts.add(at)
    for start in sorted(starts):
        if start >= done and (found := _WORDS.match(text, start)):
            done = found.end()
            yield found


def _tense(before: str, after: str) -> tuple[str, bool]:
    """The word that puts the clause in the past, if any; and whether it is surely about the present."""
    clause = _CLAUSE_END.split(before)[-1]
    if not re.search(r"\w", clause.rpartition(":")[2]) and re.search(r"\w", rest := _CLAUSE_END.split(after)[0]):
        clause = rest  # "Until March, we used Redis"
    elif later := re.match(r"[\s,*_`(]*when\b(.{0,60})", after):
        clause = f"{clause} {later[1]}"
    words = list(_TENSE.finditer(clause))
    auxiliaries = [word for word in words if word.lastgroup in ("now", "then")]
    if auxiliaries:
        return (auxiliaries[-1][0], False) if auxiliaries[-1].lastgroup == "then" else ("", True)
    if words and words[-1].lastgroup == "verb":
        return words[-1][0], False
    # With no verb, a short label such as "Merge freeze until" is a notice; a long clause may be anything.
    return "", bool(words) or len(re.findall(r"\w+", re.split(r"[:(]", clause.rstrip(" :*("))[-1])) <= 8


def _is_run_time(word: str, before: str, after: str, written: str) -> bool:
    """Whether the day is a value in a description of code. `written` is `before` with its code spans."""
    if word.startswith(("for", "by")):
        return False
    if re.search(r"\b(?:if|when|whether|unless) $", before) and re.match(r" (?:is|falls|lies|has)\b", after):
        return True
    if re.search(r"\b(?:returns|displays|renders|highlights|selects) (?:only )?$", before):
        return True
    clause = re.split(r"[;.] |\b(?:but|so|because)\b", before)[-1]
    defines = re.match(r"[\s*-]*`[\w.]+\([^`]*`[\s*]*[—–:-]", written)
    is_in_its_name = word in "".join(re.findall(r"`[\w.()]+`", written)).lower()
    if is_in_its_name and not _OCCASION.search(clause):  # "`TomorrowPreview`: tomorrow's meals"
        return True
    is_operand = _OPERAND.search(before) or after[:2] in ("'s", "’s")
    return bool(is_operand and (defines or _COMPUTES.search(clause)) and not re.search(r"\b(?:we|i|will)\b", clause))


def _means_at_present(before: str, after: str) -> bool:
    near = f"{' '.join(before.split()[-6:])} {' '.join(after.split()[:3])}"
    reasoning = len(f"{before} {after}".split()) > 12  # an appointment is told in few words
    return after[:2] in ("'s", "’s") or bool((reasoning or _AT_PRESENT.search(near)) and not _OCCASION.search(near))


def _dated_nearby(outline: Outline, offset: int, sentence: tuple[int, int]) -> str:
    """A date in a heading, or at the head of the item, tells the reader which day "today" was."""
    block = outline.block_at(offset)
    above = (block, *outline.lead_ins(block), *outline.headings(block)) if block else ()
    spans = [(each.start, min(each.end, each.start + (200 if each.kind == "heading" else 40))) for each in above]
    found = (_ANY_DATE.search(outline.text, *span) for span in (sentence, *spans))
    return next((f"dated {each[0]}" for each in found if each), "")


def _is_quoted(before: str) -> bool:
    return len(re.findall(r"[\"“”]", before)) % 2 == 1 and not re.match(r"\s*[\w-]+:\s*\"[^\"]*$", before)


def _cue(found: re.Match[str] | None) -> str:
    return found[0] if found else ""
