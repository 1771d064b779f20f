"""Finds secrets that only a label gives away: in prose, settings, markup, commands and tables."""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import NamedTuple

from memory_hygiene.text import secret_values as values
from memory_hygiene.text.hints import Hinted
from memory_hygiene.text.secret_values import Value, before, line_end, past, read

Span = tuple[str, int, int]  # kind, start, end

_PASSWORD = r"pass(?:word|wort|wd|phrase|code)|(?<=de )passe|senha|contraseña|пароль|密码|パスワード|비밀번호"
_CORE = (
    rf"(?i:(?:{_PASSWORD})s?|pass|pwd?|psk|secret|token|key|auth(?:orization)?|login|cred(?:ential)?s|salt|_pat|密钥)"
)
_SHORT = ("pass", "pwd", "pw", "psk")
# How those words begin.
_HINTS = (
    *("pass", "pw", "psk", "secret", "token", "key", "auth", "login", "cred", "salt", "_pat", "senha", "contrase"),
    *("пароль", "Пароль", "密码", "パスワード", "비밀번호", "密钥"),
)
# The rest of a name such as SECRET_KEY_BASE, apiKeyProd or "Password staging:".
_TAIL = r" (?!is|was)[a-z]{2,12}(?=\**(?: ?\([^\n()]{1,40}\)\**)?:)"
_TAIL += r"|(?:[_-][A-Za-z\d]{1,16}+|[A-Z][a-z]{1,16}+|\d\d?+){0,3}"
_LABEL = rf"(?P<core>(?>{_CORE}))(?P<tail>{_TAIL})(?![A-Za-z\d])"
_CLOSE = r"""(?:\\?["'`*_\]]|</(?:b|strong|code)>){0,4}"""
_ASIDE = r"(?: ?\([^\n()]{1,40}\)| (?:for|of|on|to) [^\n:=,;(|]{1,40}?)??"
_SCHEME = r"(?i)(?:bearer|token|basic|bot|key|api-?key|ssws|oauth|[a-z]+-key) +"
_ACCOUNT = r"[`\"']?[\w.@+-]{2,64}[`\"']?(?: ?/ ?|:)"

_OWNED = r"api|access|secret|private|account|auth|app|licen[cs]e|master|signing|encryption|role|subscription|shared"
# A key, token or secret of this sort is an identifier, or is meant to be seen.
_HARMLESS = (
    r"public|pub|publishable|anon|page|next|continuation|pagination|cursor|sync|csrf|xsrf|design|colou?r|theme|cache"
    r"|idempotency|primary|foreign|partition|sort|row|object|s3|storage|site|host|gpg|pgp|ssh|unique|dedupe?|lookup|hash"
    r"|project|issue|routing|lock|fencing|build|commit|cancellation"
)
# After the label, these make it a fact about the secret.
_ABOUT = (
    r"ids?|names?|hash(?:ed)?|digest|sha|checksum|fingerprint|file|path|dir|url|uri|arn|ref|prefix|suffix|type|version"
    r"|count|len(?:gth)?|min|max|size|limit|ttl|time(?:out)?|expir\w*|age|at|policy|regex|pattern|field|header|stdin"
    r"|reset|env|var|address|rounds|label|hint|error|input|hasher|encoder|command|cmd|user(?:name)?|email|manager|store"
)
_ABOUT_NOTHING = r"base|value|data|string|b64|prod(?:uction)?|staging|dev|live|local|admin|root|old|new|\d+"

_QUOTE = r"""(?=\\?["'])"""
# What ties a label to its value. The first that fits counts.
_LINKS = {
    "typed": r": ?&?[A-Za-z][\w.\[\]| ]{1,24}= ?" + _QUOTE,
    "default": r":-",
    "markup": r"""(?:</\w+>\s{0,40}<(?:td|dd|string|value)>|(?: [\w:]{1,20}="[^"\n]{0,200}"){0,3}(?<!>)>\s{0,40}+)""",
    "entry": r""",?\s{1,40}["']?value["']?[:=] ?""",
    "argument": r"""(?:(?<=["']), ?|\(| ?(?:\|\||\?\?) ?|\)? or )""" + _QUOTE,
    "sign": rf"{_ASIDE}{_CLOSE}[ \t]{{0,24}}(?:(?<=[A-Z])=(?!>)|=>|:=|\?=|[:=：](?!//|=|:[a-z]))",
    "said": rf"{_ASIDE}{_CLOSE}(?: (?:is |was |has been )?(?:(?:re)?set|changed) to\b"
    r"| (?:is|was)(?: now| still)?(?::|\b)"
    r"| (?:to|[-–—→]|->|--)(?= )| ?[是为は])",
    "space": r"(?: --body| -b)?[ \t]{1,8}(?=[\"'`]|\S{0,40}?[\d!@#$%^&*+]|\S{1,20}?[a-z][A-Z])",
}
_LINKED = f"{_LABEL}{_CLOSE}(?:{'|'.join(f'(?P<{name}>{link})' for name, link in _LINKS.items())})"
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

_CELL = r"(?:\\.|`[^`\n]{1,300}`|[^|\n])++"
_CELL_END = rf"{_LABEL}{_CLOSE}{_ASIDE}:?{_CLOSE}[ \t]*+(?:\||\n|\Z)"
_IDENTIFYING = r"(?i)\b(?:k?id|commit|sha|hash|checksum|fingerprint)\b"
_HEADER_WITHIN = 40  # rows
_RULE = r"(?=[^\n]*\|)[ \t>|:]*-[-| \t:]*(?:\n|\Z)"

_DEEPEST = 4  # labels within values that were turned down; each reads the same text again


class _Label(NamedTuple):
    kind: str
    plausible: Callable[[str], bool]
    setting: bool = False  # written like DB_PASSWORD, so that any literal is the secret
    account: bool = False  # a user's name may stand before the value

    def value_at(self, text: str, at: int, limit: int, *, field: bool) -> Value:
        if self.kind == "credential":
            value = read(text, past(_SCHEME, text, at), limit)
            return value._replace(start=min(value.end, past(_SCHEME, text, value.start)))
        if self.account and (account := re.compile(_ACCOUNT).match(text, at, limit)):
            return read(text, account.end(), limit)
        return read(text, at, limit, field=field)

    def judge(self, text: str, value: Value) -> Span | None:
        written = text[value.start : min(value.end, value.start + values.JUDGED)]
        if len(written) < 6 or written[0].isspace() or not self.plausible(written):
            return None
        return self.kind, value.start, value.end


class _Name(NamedTuple):
    head: str  # what stands before the telling word
    owner: str  # the last word of that, in lower case
    joined: bool  # in one identifier with it
    glued: bool  # with nothing to part them, as in "bypass"


def _label_of(text: str, match: re.Match[str]) -> _Label | None:
    """What a match of _LABEL announces, going by the words on both sides of the telling one."""
    start = match.start()
    if match["core"] == "PASS" and not text.endswith("_", 0, start) and not match[0].endswith("="):  # a test's result
        return None
    head = re.split(r"[^\w ./:\"-]", text[max(0, start - 30) : start])[-1]
    return _label(head, match["core"], match["tail"])


@lru_cache(maxsize=1024)
def _label(head: str, core: str, tail: str) -> _Label | None:
    word, after = core.lower(), [piece.lower() for piece in re.findall(r"[A-Z]?[a-z]+|[A-Z]+|\d+", tail)]
    if any(re.fullmatch(_ABOUT, piece) for piece in after):
        return None
    is_sure = all(re.fullmatch(_ABOUT_NOTHING, piece) for piece in after)
    if tail.startswith(" ") and not is_sure and not _is_password(word):
        return None
    earlier = re.findall(r"[A-Z]?[a-z]+|[A-Z][A-Z\d]*", head) if re.search(r"[A-Za-z\d](?:__|[ _.-])?$", head) else []
    name = _Name(
        head,
        earlier[-1].lower() if earlier else "",
        joined=bool(re.search(r"[A-Za-z\d](?:__|[_.-])?$", head)),
        glued=bool(re.search(r"[A-Z]$" if core[0].isupper() else r"[A-Za-z]$", head)),
    )
    if word in ("login", "creds", "credentials"):
        return None if tail or name.glued else _Label("password", values.strong_password, account=True)
    if word in _SHORT or _is_password(word.removesuffix("s")):
        return _password_label(name, core, is_sure)
    plausible = _key_test(name, earlier) if word == "key" else _credential_test(name, word)
    return _Label("credential", plausible if is_sure else values.generated_key) if plausible else None


def _is_password(word: str) -> bool:
    return word == "passe" or bool(re.fullmatch(_PASSWORD, word.lower()))


def _password_label(name: _Name, core: str, is_sure: bool) -> _Label | None:
    word = core.lower()
    is_pair = bool(re.search(r"(?i)(?:user(?:name)?|login|email) ?/ ?$", name.head))
    if word in _SHORT:
        if not is_sure or (name.glued and not re.fullmatch(r"db|pg|require|store|key|ssh|user|admin|root", name.owner)):
            return None
        is_sure = word == "pwd" or (name.joined and not name.head.endswith("-"))
    elif not _is_password(word) or re.fullmatch(r"invalid|incorrect|forgot|reset|has|or|no", name.owner):  # a message
        is_sure = False
    if not is_sure:
        return _Label("password", values.strong_password, account=is_pair)
    return _Label("password", values.password, core.isupper() and (name.joined or word not in _SHORT), is_pair)


def _key_test(name: _Name, earlier: list[str]) -> Callable[[str], bool] | None:
    if any(re.fullmatch(r"(?i)pub(?:lic|lishable)?|anon", each) for each in earlier[-3:]):
        return None
    if re.search(f"(?:{_OWNED})$", name.owner):
        return values.secret if name.owner == "secret" else values.private
    if name.glued or not name.owner or re.fullmatch(f"{_HARMLESS}|the|a|this|its", name.owner):
        return None
    return values.generated_key if name.joined or earlier[-1][0].isupper() else None


def _credential_test(name: _Name, word: str) -> Callable[[str], bool] | None:
    if word == "auth":
        return values.private if name.head.endswith(("_", '"', "master")) else None
    if re.fullmatch(_HARMLESS, name.owner) or re.search(r"\d:$", name.head):  # or a part of a resource's name
        return None
    return {"secret": values.secret, "token": values.private}.get(word, values.generated_key)


def find(text: str, hinted: Hinted) -> Iterator[Span]:
    places = hinted.places(_HINTS)
    if places:
        yield from _after_labels(text, places)
    if places and "|" in text:
        yield from _in_tables(text, places)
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
        label = _label_of(text, match)
        if label and (value := _value_after(text, match, label, last)):
            if span := _sharpened(text, match, label, value).judge(text, value):
                found_to = value.end
                yield span
            read_to, depth = max(read_to, value.end), depth + 1


def _value_after(text: str, match: re.Match[str], label: _Label, last: int) -> Value | None:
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
    if _is_password(match["core"]) or match[0].endswith(("-b ", "--body ")):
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


def _sharpened(text: str, match: re.Match[str], label: _Label, value: Value) -> _Label:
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


def _is_set(text: str, match: re.Match[str], label: _Label, value: Value) -> bool:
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
        if span := _Label("password", values.password).judge(text, value):
            yield span
        at = max(command.end(), value.end)


def _in_cookies(text: str, first: int, last: int) -> Iterator[Span]:
    for cookie in re.compile(_SESSION).finditer(text, first, last):
        if span := _Label("credential", values.generated_key).judge(text, Value(*cookie.span(1))):
            yield span


def _in_tables(text: str, places: list[int]) -> Iterator[Span]:
    """`places` are where a label may begin."""
    last, cell_end = 0, re.compile(_CELL_END)
    for at in places:
        if at >= last and cell_end.match(text, at):
            first, last = text.rfind("\n", 0, at) + 1, line_end(text, at)
            if text.find("|", first, last) >= 0:
                yield from _from_row(text, first, last)


def _from_row(text: str, first: int, last: int) -> Iterator[Span]:
    """A label speaks for the cells to its right, and in a header for those below."""
    cells = _cells(text, first, last)
    labels = {column: label for column, cell in enumerate(cells) if (label := _cell_label(text[slice(*cell)]))}
    if not labels:
        return
    rule = re.compile(_RULE).match(text, last)
    nearest, beside = None, list[tuple[int, Span]]()
    for column in range(min(labels) + 1, len(cells)):
        nearest = labels.get(column - 1, nearest)
        if nearest:
            beside += [
                (column, span)
                for span in _in_cell(text, cells[column], nearest, is_near=column - 1 in labels and not rule)
            ]
    harmless = _identifying_columns(text, first) if beside else set()
    yield from (span for column, span in beside if column not in harmless)
    at = rule.end() if rule else len(text)
    while at < len(text):
        end = line_end(text, at)
        if text.find("|", at, end) < 0 or re.compile(_RULE).match(text, at):
            break
        for column, cell in enumerate(_cells(text, at, end)):
            if column in labels:
                yield from _in_cell(text, cell, labels[column], is_near=True)
        at = end


def _identifying_columns(text: str, row: int) -> set[int]:
    """Those whose header says that they hold an id or a commit, whatever the row is about."""
    rule = re.compile(_RULE)
    for _ in range(_HEADER_WITHIN):
        below, row = row, text.rfind("\n", 0, max(0, row - 1)) + 1
        if text.find("|", row, below) < 0:
            break
        if rule.match(text, below):
            cells = enumerate(_cells(text, row, below))
            return {column for column, cell in cells if re.compile(_IDENTIFYING).search(text, *cell)}
    return set()


def _cells(text: str, first: int, last: int) -> list[tuple[int, int]]:
    start = past(r"[ \t>]*\|?", text, first)
    spans = []
    while start < last:
        end = past(_CELL, text, start)
        spans.append((start, end))
        start = end + 1
    return spans


def _cell_label(cell: str) -> _Label | None:
    if len(cell := cell.strip()) > 80:
        return None
    match = re.search(_CELL_END, cell)
    return _label_of(cell, match) if match and cell.count(" ", 0, match.start()) < 6 else None


def _in_cell(text: str, cell: tuple[int, int], label: _Label, *, is_near: bool) -> Iterator[Span]:
    start = past(r"[ \t]*", text, cell[0])
    if start >= cell[1]:
        return
    value = label.value_at(text, start, cell[1], field=True)
    if not is_near:
        label = label._replace(plausible=values.generated_key if label.kind == "credential" else values.strong_password)
    if span := label.judge(text, value):
        yield span
