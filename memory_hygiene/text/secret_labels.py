"""Finds secrets that only a label gives away: in prose, settings, markup, commands and tables."""

from __future__ import annotations

import re
from collections.abc import Iterator

from memory_hygiene.text import secret_tables
from memory_hygiene.text import secret_values as values
from memory_hygiene.text.hints import Hinted
from memory_hygiene.text.secret_extent import Value, before, line_end, past, read
from memory_hygiene.text.secret_names import ASIDE, CLOSE, HINTS, LABEL, Label, Span, is_password, label_of

_QUOTE = r"""(?=\\?["'])"""
# What ties a label to its value. The first that fits counts.
_LINKS = {
    "typed": r": ?&?[A-Za-z][\w.\[\]| ]{1,24}= ?" + _QUOTE,
    "default": r":-",
    "markup": r"""(?:</\w+>\s{0,40}<(?:td|dd|string|value)>|(?: [\w:]{1,20}="[^"\n]{0,200}"){0,3}(?<!>)>\s{0,40}+)""",
    "entry": r""",?\s{1,40}["']?value["']?[:=] ?""",
    "argument": r"""(?:(?<=["']), ?|\(| ?(?:\|\||\?\?) ?|\)? or )""" + _QUOTE,
    "sign": rf"{ASIDE}{CLOSE}[ \t]{{0,24}}(?:(?<=[A-Z])=(?!>)|=>|:=|\?=|[:=：](?!//|=|:[a-z]))",
    "said": rf"{ASIDE}{CLOSE}(?: (?:is |was |has been )?(?:(?:re)?set|changed) to\b| (?:is|was)(?: now| still)?(?::|\b)"
    r"| (?:to|[-–—→]|->|--)(?= )| ?[是为は])",
    "space": r"(?: --body| -b)?[ \t]{1,8}(?=[\"'`]|\S{0,40}?[\d!@#$%^&*+]|\S{1,20}?[a-z][A-Z])",
}
_LINKED = f"{LABEL}{CLOSE}(?:{'|'.join(f'(?P<{name}>{link})' for name, link in _LINKS.items())})"
# Between the sign and the value: the label's bold, a YAML anchor, a scheme, a type that wraps the string.
_LEAD_IN = (
    r"(?:(?:\*{1,2}|_{1,2}|</(?:b|strong)>)(?=\s))?[ \t]{0,24}(?:&[a-z_]+ |!!str )?"
    r"""(?:(?:new )?(?:Secret\w*|String|Some|Buffer\.from|\[\]byte)\((?=["']))?"""
)
# Up to a value that has the next line to itself: in YAML, a list or a code block.
_BELOW = (
    r"(?:[|>][+-]?)?[ \t]*\n(?:(?:[ \t>]*\n)?[ \t>]*```\w*\n[ \t>]*|[ \t>]*+(?:- )?|\n(?=`))"
    r"(?![\w.-]+[:=]|```)(?=\S+[ \t]*(?:\n|\Z))"
)
_ELEMENT = r"((?:[^<>\n]++[<>](?!/)){0,2}[^<>\n]*[^<>\s])\s{0,40}</\w"

_COMMANDS = (
    r"curl [^\n]{0,200}?(?:-u|--user)[ =]?(?P<quote>[\"'])?[\w.@-]{1,64}:|(?:mysql\w{0,5}|mariadb) [^\n]{0,99}?(?<= )-p"
    r"|sshpass -p ?|redis-cli [^\n]{0,99}?(?<= )-a |(?:[a-z] login|mongo\w{0,7}) [^\n]{0,99}?(?<= )-p "
    r"|(?i:identified (?:with \w{1,30} )?by) |SecureString (?:-String )?"
)
_COMMAND_HINTS = (" -u", " --user", " -p", " -a ", "identified ", "securestring ")
_SESSION = r"(?i)(?:cookie: ?|; ?)[\w.-]{0,30}(?:sess|sid)[\w.-]{0,20}=([^\s;\"'`]+)"

_DEEPEST = 4  # labels within values that were turned down; each reads the same text again


def find(text: str, hinted: Hinted) -> Iterator[Span]:
    places = hinted.places(HINTS)
    if places:
        yield from _after_labels(text, places)
    if places and "|" in text:
        yield from secret_tables.find(text, places)
    for first, last in hinted.lines(_COMMAND_HINTS):
        yield from _in_commands(text, first, last)
    for first, last in hinted.lines(["cookie:"]):
        yield from _in_cookies(text, first, last)


def _after_labels(text: str, places: list[int]) -> Iterator[Span]:
    linked = re.compile(_LINKED)
    found_to = read_to = depth = last = 0
    for at in places:
        depth = depth if at < read_to else 0
        if at < found_to or depth >= _DEEPEST or not (match := linked.match(text, at)):
            continue
        last = last if at < last else line_end(text, at)
        label = label_of(text, match)
        if label and (value := _value_after(text, match, label, last)):
            if span := _sharpened(text, match, label, value).judge(text, value):
                found_to = value.end
                yield span
            read_to, depth = max(read_to, value.end), depth + 1


def _value_after(text: str, match: re.Match[str], label: Label, last: int) -> Value | None:
    at, link = match.end(), match.lastgroup
    if link == "space" and not _is_command(text, match):
        return None
    if text.startswith("`", at) and before(text, at).count("`") % 2:  # it closes the label's code span
        if match[0].endswith("="):
            return None
        at += 1
    at = past(_LEAD_IN, text, at)
    if text[match.end() - 1] == "=" and re.compile(r" +\w+=").match(text, match.end()):  # left empty
        return None
    if link in ("sign", "said") and text[match.end() - 1] != "=":
        at = past(_BELOW, text, at)
    if at >= last:
        last = line_end(text, at)
    if link == "markup" and not text.startswith(("<code>", "<![CDATA["), at):
        inside = re.compile(_ELEMENT).match(text, at, at + 4000)
        return Value(*inside.span(1), alone=True) if inside else None
    return label.value_at(text, at, last, field=link == "sign" and match[0].endswith((":", "：", " =")))


def _is_command(text: str, match: re.Match[str]) -> bool:
    """Whether a mere space ties this label to a value. Most mentions of a token or a key end here."""
    if is_password(match["core"]) or match[0].endswith(("-b ", "--body ")):
        return True
    if match["core"].lower() in ("token", "secret") and text.startswith("`", match.end()):
        return True
    name = re.search(r"[\w-]*$", text[max(0, match.start() - 30) : match.start()].rpartition(" ")[2])
    written = (name[0] if name else "") + match["core"] + match["tail"]
    return (
        written.startswith("--")
        or "_" in written
        or written.endswith(("pass", "masterauth"))
        or match[0].endswith("** ")
    )


def _sharpened(text: str, match: re.Match[str], label: Label, value: Value) -> Label:
    """How the value is tied to its label tells how much it must look like a secret."""
    link, is_string = match.lastgroup, value.quote[-1:] in ("'", '"', "”")
    if link == "space" and label.kind == "credential" and value.quote == "`":  # as often the name of one
        return label._replace(plausible=values.generated_key)
    if label.plausible is not values.password:
        return label
    is_flag = link == "space" and bool(re.search(r"--[\w-]*$", text[max(0, match.start() - 20) : match.start()]))
    is_dashed = link == "said" and match[0][-1] in "-–—" and not (value.alone or value.quote)
    if is_dashed or (link == "argument" and not label.setting):
        plausible = values.strong_password
    elif link == "space" and not is_flag:
        plausible = values.password if value.quote or label.setting else values.strong_password
    elif _is_set(text, match, label, value):
        plausible = values.set_password
    elif is_string or (value.quote and match[0].endswith(" is")):
        plausible = values.quoted_password
    else:
        plausible = values.field_password if link != "said" and (value.alone or value.quote) else values.password
    return label._replace(plausible=plausible)


def _is_set(text: str, match: re.Match[str], label: Label, value: Value) -> bool:
    """In an environment, a flag or a connection string, where no variable stands bare."""
    if re.search(r"\S=$", match[0]):
        return label.setting or text.endswith((";", "--"), 0, match.start())
    is_word = value.alone and re.fullmatch("[a-z]+", text[value.start : value.end])
    return label.setting and bool(is_word or value.quote.endswith(("'", '"')))


def _in_commands(text: str, first: int, last: int) -> Iterator[Span]:
    at = first
    while command := re.compile(_COMMANDS).search(text, at, last):
        value = read(text, command.end(), last)
        if command["quote"]:  # it opened before the user's name
            value = read(text, command.start("quote"), last)._replace(start=command.end())
        if span := Label("password", values.password).judge(text, value):
            yield span
        at = max(command.end(), value.end)


def _in_cookies(text: str, first: int, last: int) -> Iterator[Span]:
    for cookie in re.compile(_SESSION).finditer(text, first, last):
        if span := Label("credential", values.generated_key).judge(text, Value(*cookie.span(1))):
            yield span
