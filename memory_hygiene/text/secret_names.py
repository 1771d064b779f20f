"""Which names and captions announce a secret, and how much a value under each must look like one."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

from memory_hygiene.text import secret_values as values
from memory_hygiene.text.secret_extent import Value, past, read

Span = tuple[str, int, int]  # kind, start, end

_PASSWORD = r"pass(?:word|wort|wd|phrase|code)|(?<=de )passe|senha|contraseña|пароль|密码|パスワード|비밀번호"
_CORE = (
    rf"(?i:(?:{_PASSWORD})s?|pass|pwd?|psk|secret|token|key|auth(?:orization)?|login|cred(?:ential)?s|salt|_pat|密钥)"
)
_SHORT = ("pass", "pwd", "pw", "psk")
# How those words begin.
HINTS = (
    *("pass", "pw", "psk", "secret", "token", "key", "auth", "login", "cred", "salt", "_pat", "senha", "contrase"),
    *("пароль", "Пароль", "密码", "パスワード", "비밀번호", "密钥"),
)
# The rest of a name such as SECRET_KEY_BASE, apiKeyProd or "Password staging:".
_TAIL = r" (?!is|was)[a-z]{2,12}(?=\**:)|(?:[_-][A-Za-z\d]{1,16}+|[A-Z][a-z]{1,16}+|\d\d?+){0,3}"
LABEL = rf"(?P<core>(?>{_CORE}))(?P<tail>{_TAIL})(?![A-Za-z\d])"
CLOSE = r"""(?:\\?["'`*_\]]|</(?:b|strong|code)>){0,4}"""
ASIDE = r"(?: ?\([^\n()]{1,40}\)| (?:for|of|on|to) [^\n:=,;(|]{1,40}?)??"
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


class Label(NamedTuple):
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


def label_of(text: str, match: re.Match[str]) -> Label | None:
    """What a match of LABEL announces, going by the words on both sides of the telling one."""
    start = match.start()
    if match["core"] == "PASS" and not text.endswith("_", 0, start) and not match[0].endswith("="):  # a test's result
        return None
    head = re.split(r"[^\w ./:\"-]", text[max(0, start - 30) : start])[-1]
    return _label(head, match["core"], match["tail"])


@lru_cache(maxsize=1024)
def _label(head: str, core: str, tail: str) -> Label | None:
    word, after = core.lower(), [piece.lower() for piece in re.findall(r"[A-Z]?[a-z]+|[A-Z]+|\d+", tail)]
    if any(re.fullmatch(_ABOUT, piece) for piece in after):
        return None
    is_sure = all(re.fullmatch(_ABOUT_NOTHING, piece) for piece in after)
    if tail.startswith(" ") and not is_sure and not is_password(word):
        return None
    earlier = re.findall(r"[A-Z]?[a-z]+|[A-Z][A-Z\d]*", head) if re.search(r"[A-Za-z\d](?:__|[ _.-])?$", head) else []
    name = _Name(
        head,
        earlier[-1].lower() if earlier else "",
        joined=bool(re.search(r"[A-Za-z\d](?:__|[_.-])?$", head)),
        glued=bool(re.search(r"[A-Z]$" if core[0].isupper() else r"[A-Za-z]$", head)),
    )
    if word in ("login", "creds", "credentials"):
        return None if tail or name.glued else Label("password", values.strong_password, account=True)
    if word in _SHORT or is_password(word.removesuffix("s")):
        return _password_label(name, core, is_sure)
    plausible = _key_test(name, earlier) if word == "key" else _credential_test(name, word)
    return Label("credential", plausible if is_sure else values.generated_key) if plausible else None


class _Name(NamedTuple):
    head: str  # what stands before the telling word
    owner: str  # the last word of that, in lower case
    joined: bool  # in one identifier with it
    glued: bool  # with nothing to part them, as in "bypass"


def is_password(word: str) -> bool:
    return word == "passe" or bool(re.fullmatch(_PASSWORD, word.lower()))


def _password_label(name: _Name, core: str, is_sure: bool) -> Label | None:
    word = core.lower()
    is_pair = bool(re.search(r"(?i)(?:user(?:name)?|login|email) ?/ ?$", name.head))
    if word in _SHORT:
        if not is_sure or (name.glued and not re.fullmatch(r"db|pg|require|store|key|ssh|user|admin|root", name.owner)):
            return None
        is_sure = word == "pwd" or (name.joined and not name.head.endswith("-"))
    elif not is_password(word) or re.fullmatch(r"invalid|incorrect|forgot|reset|has|or|no", name.owner):  # a message
        is_sure = False
    if not is_sure:
        return Label("password", values.strong_password, account=is_pair)
    return Label("password", values.password, core.isupper() and (name.joined or word not in _SHORT), is_pair)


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
