"""Reads frontmatter as people write it: strictly where YAML allows, line by line where it does not."""

import re
from typing import Any, NamedTuple

import yaml
from frontmatter.default_handlers import YAMLHandler

from memory_hygiene.core import limits
from memory_hygiene.core.errors import Unreadable

KEY_LINE = re.compile(r"""([ \t]*)["']?([^\W\d][\w .-]{0,200}?)["']?[ \t]{0,200}:(?:[ \t]+|$)(.*)""")
_OPENING = re.compile(r"(?P<above>\s*(?:(?:#{1,6} .*|<!--.*-->|[^\s-].*\n=+[ \t]*)\n\s*){0,2}?)^---[ \t]*\n", re.M)
_CLOSING = re.compile(r"^(?:---|\.\.\.)[ \t]*(?:\n|\Z)", re.M)
_KNOWN_KEY = re.compile(r"(?im)^(?:name|description|type|metadata|title|expires)[ \t]*:")
_NO_SPACE = re.compile(r"(?im)^[ \t]*+(?:name|description|type|modified|expires|verified_at):(?=[^ \t\n])")
_PROSE_KEYS = ("name", "description", "title")
_Base: Any = getattr(yaml, "CBaseLoader", yaml.BaseLoader)


class Front(NamedTuple):
    meta: dict[str, Any]  # keys in lower case; every scalar a string
    span: tuple[int, int] | None  # the YAML between the fences
    body_start: int
    problem: str = ""  # why it needed lenient reading


class _Loader(_Base):  # type: ignore[misc]
    """Keeps a mapping as its pairs, so that a repeated key is seen."""

    def construct_mapping(self, node: Any, deep: bool = False) -> tuple[Any, ...]:
        return tuple((self.construct_object(key, True), self.construct_object(item, True)) for key, item in node.value)


def parse(text: str) -> Front:
    """Raises Unreadable only past a limit."""
    opening = _OPENING.match(text[:2000])
    if not opening:
        return Front({}, None, 0)
    start = opening.end()
    closing = _CLOSING.search(text, start)
    source = text[start : closing.start()] if closing else text[start:].partition("\n\n")[0]
    first = next((line for line in source.split("\n") if line.strip() and not line.startswith("#")), "")
    # Dashes under a title, or with no partner, are usually a horizontal rule.
    doubtful = opening["above"].strip() or not closing
    keyed = KEY_LINE.match(first) or first.startswith("{")
    if not (keyed and _KNOWN_KEY.search(source)) and (
        doubtful or (first and not keyed and not _KNOWN_KEY.search(source))
    ):
        return Front({}, None, 0)
    meta, problem = _read(source)
    if not closing:
        return Front(meta, None, start + len(source), "the frontmatter has no closing ---")
    return Front(meta, (start, closing.start()), closing.end(), problem)


def _read(source: str) -> tuple[dict[str, Any], str]:
    if source.count("\n") > limits.YAML_VALUES:
        raise Unreadable(f"the frontmatter has more lines than the limit of {limits.YAML_VALUES:,}")
    problems: list[str] = []
    try:
        meta = _strict(source, problems)
    except yaml.YAMLError as error:
        return _lenient(source), f"it is not valid YAML: {getattr(error, 'problem', None) or 'bad character'}"
    if not isinstance(meta, dict):
        return _lenient(source), "it is not a list of `key: value` lines" if meta else ""
    if isinstance(nested := meta.get("metadata"), str) and _NO_SPACE.match(nested):
        return _lenient(source), "a colon under `metadata` needs a plain space after it"
    for line in source.split("\n"):
        found = KEY_LINE.match(line)
        if found and not found[1] and (key := found[2].lower()) in _PROSE_KEYS and _cut_short(found[3]):
            meta[key] = found[3].strip()
            problems.append(f"YAML cuts `{key}` short at ' #'")
    return meta, "; ".join([*dict.fromkeys(problems)][:5])


def _cut_short(value: str) -> bool:
    # "# " opens a deliberate comment; "#123" and "#fff" are part of the sentence.
    return value[:1] not in "\"'|>#" and bool(re.search(r" #\S", value))


def _strict(source: str, problems: list[str]) -> Any:
    depth = aliases = 0
    too_many = f"the frontmatter expands past the limit of {limits.YAML_VALUES:,} values"
    # Each level of nesting and each alias needs one of these marks, so most frontmatter is seen to be within limits.
    is_small = "*" not in source and sum(map(source.count, ":-[{?,")) < limits.YAML_DEPTH
    for number, event in enumerate(() if is_small else yaml.parse(source, Loader=_Base)):
        if number > 2 * limits.YAML_VALUES:  # a value is one event or two
            raise Unreadable(too_many)
        depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
        aliases += isinstance(event, yaml.AliasEvent)
        if depth > limits.YAML_DEPTH:
            raise Unreadable(f"the frontmatter nests deeper than the limit of {limits.YAML_DEPTH}")
        if aliases > limits.YAML_ALIASES:
            raise Unreadable(f"the frontmatter has more YAML aliases than the limit of {limits.YAML_ALIASES}")
    values = characters = 0

    def plain(value: Any, depth: int) -> Any:
        nonlocal values, characters
        values, characters = values + 1, characters + (len(value) if isinstance(value, str) else 0)
        if values > limits.YAML_VALUES or depth > limits.YAML_DEPTH:
            raise Unreadable(too_many)
        if characters > limits.PAGE_BYTES:
            raise Unreadable(f"the frontmatter expands past the limit of {limits.PAGE_BYTES:,} characters")
        if isinstance(value, list):
            return [plain(item, depth + 1) for item in value]
        if not isinstance(value, tuple):
            return value
        mapping: dict[str, Any] = {}
        for key, item in value:
            _put(mapping, str(plain(key, depth + 1)).lower(), plain(item, depth + 1), problems)
        return mapping

    return plain(YAMLHandler().load(source, Loader=_Loader), 0)


def _put(mapping: dict[str, Any], key: str, value: Any, problems: list[str]) -> None:
    earlier = mapping.get(key)
    if isinstance(earlier, dict) and isinstance(value, dict):
        for name, item in value.items():
            _put(earlier, name, item, problems)
        return
    if earlier and earlier != value:
        problems.append(f"`{key}` is given twice with different values; the last one counts")
    mapping[key] = value


def _lenient(source: str) -> dict[str, Any]:
    meta: dict[str, Any] = {}
    parent = ""
    for line in _NO_SPACE.sub(r"\g<0> ", source.replace("\xa0", " ")).split("\n"):
        found = KEY_LINE.match(line)
        if found and not found[1]:
            parent = found[2].lower()
            if found[3].strip() or not isinstance(meta.get(parent), dict):
                meta[parent] = _lone_value(parent, found[3])
        elif found and parent and (meta[parent] == "" or isinstance(meta[parent], dict)):
            meta[parent] = meta[parent] or {}
            meta[parent][found[2].lower()] = _lone_value(found[2], found[3])
        elif parent and isinstance(meta[parent], str) and line.strip() and not line.lstrip().startswith("#"):
            meta[parent] = f"{meta[parent]} {line.strip()}".strip()
    return meta


def _lone_value(key: str, text: str) -> Any:
    """One bad line should not cost its neighbours their quotes, comments and flow style."""
    text = text.strip()
    if not (key in _PROSE_KEYS and _cut_short(text)):
        try:
            return _strict(f"value: {text}", [])["value"]
        except yaml.YAMLError:
            pass
    return text
