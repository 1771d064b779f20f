"""How a DOI is written. Older ones hold brackets: 10.1002/(SICI)1097-4571(199806)49:8<693::AID-ASI4>3.0.CO;2-0."""

import re
from urllib.parse import unquote

_PLAIN = r"[^\s\x00-\x1f\x7f\"`<>\[\]{}|“”‘’—\u3000-\u303f（），；：！？]"
# Markup has brackets too. A DOI's own stand before the rest of a SICI code, or hold two colons.
_BRACKETED = rf"[<\[]{_PLAIN}{{0,80}}[>\]](?=[0-9]\.[0-9])|<[\w.-]{{0,20}}::{_PLAIN}{{0,80}}>(?![0-9]\.[0-9])"
WRITTEN = rf"10\.[0-9]{{4,9}}(?:/|%2[Ff])(?:{_PLAIN}|{_BRACKETED}){{1,300}}"
_ENTITIES = {"&lt;": "<", "&gt;": ">", "&amp;": "&"}


def plain(written: str) -> str:
    """Without the escapes of markdown, HTML and addresses."""
    text = re.sub(r"\\(?=[\W_])", "", unquote(written))
    return re.sub("|".join(_ENTITIES), lambda found: _ENTITIES[found[0]], text)


def is_whole(doi: str, after: str) -> bool:
    """False of a template, and of one that a line's end or an odd character cut short: it would look unregistered."""
    if re.search(r"(?i)xxx|\.\.\.|…|•|\*|\$|/$", doi) or re.match(r"\.\.\.|\{|<(?!/|br\b|sup\b|!--)", after):
        return False
    is_sici = re.search(r"(?i)\(sici\)|[<>\[\]]|\d\.\d\.co\b|/\d{4}-\d{3}[\dx]\(\d{4,8}\)\d+(?::\d+)?$", doi)
    return not is_sici or bool(re.search(r";\d(?:-[\w#])?$|>$", doi))
