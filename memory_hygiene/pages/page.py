"""The one way to read a page."""

import hashlib
import os
from bisect import bisect_right
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import accumulate
from pathlib import Path
from typing import Any, Concatenate, ParamSpec, TypeVar, cast
from zlib import crc32

from memory_hygiene.core import failures, limits
from memory_hygiene.core.cache import Cache
from memory_hygiene.core.errors import Unreadable
from memory_hygiene.core.model import Splice
from memory_hygiene.text import markdown, secrets
from memory_hygiene.text.encoding import decode, encoding_of, read_bytes
from memory_hygiene.text.secrets import Secret

P = ParamSpec("P")
T = TypeVar("T")

SUFFIXES = (".md", ".markdown", ".mdc")


@dataclass(frozen=True)
class Page:
    """A page with LF line ends, no BOM, and its secrets already masked, so nothing downstream can leak one."""

    path: Path
    digest: str = ""  # of the bytes on disk
    text: str = ""
    meta: dict[str, Any] = field(default_factory=dict)  # frontmatter: lower-case keys, every scalar a string
    front: tuple[int, int] | None = None  # the YAML between the fences
    body_start: int = 0
    front_problem: str = ""
    secrets: tuple[Secret, ...] = ()
    mtime: float | None = None
    problem: str = ""  # why it could not be read
    linked: bool = False  # reached through a symlink, and so never edited
    data: bytes = field(default=b"", repr=False)  # unmasked: for hashing and for the writer only
    cache: Cache | None = field(default=None, repr=False, compare=False)  # for `per_page`

    def nested(self, key: str) -> str:
        """`metadata.KEY` as text, or an empty string."""
        nested = self.meta.get("metadata")
        return _as_text(nested.get(key)) if isinstance(nested, dict) else ""

    def get(self, key: str) -> str:
        """`metadata.KEY`, else the top-level KEY, as text."""
        return self.nested(key) or _as_text(self.meta.get(key))

    @cached_property
    def fingerprint(self) -> str:
        """What a cached result is kept under. Unlike the digest, it changes when another page gives a secret away."""
        return _fingerprint(self.digest, self.text)

    @cached_property
    def derived(self) -> dict[str, Any]:
        """What `per_page` has worked out so far."""
        return {}

    @property
    def body(self) -> str:
        return self.text[self.body_start :]

    @property
    def outline(self) -> markdown.Outline:
        return markdown.parse(self.text, self.front, self.body_start)

    @cached_property
    def lines(self) -> list[str]:
        return self.text.split("\n")

    @cached_property
    def line_starts(self) -> list[int]:
        return [0, *accumulate(len(line) + 1 for line in self.lines)]

    @cached_property
    def line_numbers(self) -> dict[str, list[int]]:
        """Where in `lines` each text stands."""
        numbers: dict[str, list[int]] = {}
        for number, line in enumerate(self.lines):
            numbers.setdefault(line, []).append(number)
        return numbers

    def line_of(self, offset: int) -> int:
        """Lines count from 1."""
        return bisect_right(self.line_starts, offset)

    def first_line(self, block: markdown.Block) -> int:
        """Of fenced code, the line of its opening fence."""
        return self.line_of(block.start) - (block.kind == "code")

    def line_span(self, first: int, last: int | None = None) -> tuple[int, int]:
        """The offsets of whole lines, with the final line break."""
        return self.line_starts[first - 1], min(self.line_starts[last or first], len(self.text))

    def splice(self, start: int, end: int, text: str, *, keep: bool = False) -> Splice:
        return Splice(self.path, self.digest, start, end, text, keep)


def per_page(function: Callable[Concatenate[Page, P], T]) -> Callable[Concatenate[Page, P], T]:
    """Keeps the result of a pure function of a page and a few plain values, so that a page is read once."""
    kind = f"{function.__module__}.{function.__name__}"

    def kept(page: Page, /, *more: P.args, **named: P.kwargs) -> T:
        compute, key = partial(function, page, *more, **named), f"{kind} {page.fingerprint} {more} {named}"
        if key not in page.derived:
            page.derived[key] = page.cache.memo(kind, str(page.path), key, compute) if page.cache else compute()
        return cast(T, page.derived[key])

    return kept


def digest_of(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def read(
    path: Path, cache: Cache | None = None, within: Sequence[Path] | None = None, known: Mapping[str, str] = {}
) -> Page:
    """Never raises: a page that cannot be read has a `problem`. `known` are the secrets of other pages.

    With `within`, a symlink is followed only to a markdown file inside one of those folders.
    """
    linked = os.path.islink(path)
    try:
        if linked and within is not None and leads_out(path, within):
            raise Unreadable(f"a symlink that leads out of the memory, to {os.readlink(path)}; it was not followed")
        data, status = read_bytes(path)
    except Unreadable as error:
        return Page(path, problem=secrets.mask(str(error)), linked=linked)
    return parse(path, data, cache, status.st_mtime, linked, known=known)


def leads_out(link: Path, within: Sequence[Path]) -> bool:
    target = Path(os.path.realpath(link))
    inside = target.suffix.lower() in SUFFIXES and any(map(target.is_relative_to, within))
    return os.path.exists(link) and not inside


def parse(
    path: Path,
    data: bytes,
    cache: Cache | None = None,
    mtime: float | None = None,
    linked: bool = False,
    *,
    known: Mapping[str, str] = {},
    codec: str = "",
) -> Page:
    """The page that these bytes would be."""
    digest = digest_of(data)
    try:
        text, own = _text_and_secrets(path, data, digest, cache, codec)
        found = tuple(secrets.with_known(text, own, known))
        masked = secrets.mask(text, found)
        analyse = partial(_frontmatter, masked)
        meta, front, body_start, front_problem = (
            cache.memo("page", str(path), _fingerprint(digest, masked), analyse) if cache else analyse()
        )
    except Exception as error:
        problem = str(error) if isinstance(error, Unreadable) else failures.describe(error)
        return Page(path, digest, mtime=mtime, problem=problem, linked=linked, data=data)
    return Page(path, digest, masked, meta, front, body_start, front_problem, found, mtime, "", linked, data, cache)


def secrets_in(path: Path, data: bytes, cache: Cache | None = None, codec: str = "") -> dict[str, str]:
    """Value -> kind, for `known`. Empty where the page cannot be read, which `parse` reports."""
    try:
        return secrets.values_in(*_text_and_secrets(path, data, digest_of(data), cache, codec))
    except Exception:
        return {}


def _text_and_secrets(
    path: Path, data: bytes, digest: str, cache: Cache | None, codec: str
) -> tuple[str, list[Secret]]:
    if cache and (kept := cache.get("page-text", str(path), digest)):
        codec, found = kept
        return decode(data, codec).text, found
    codec = codec or encoding_of(data)
    text = decode(data, codec).text
    if len(text) > limits.LINE_CHARS and max(map(len, text.split("\n"))) > limits.LINE_CHARS:
        raise Unreadable(f"a line is longer than the limit of {limits.LINE_CHARS:,} characters")
    found = secrets.find(text)
    if cache:
        cache.put("page-text", str(path), digest, (codec, found))
    return text, found


def _as_text(value: object) -> str:
    return value.strip() if isinstance(value, str) and value not in ("null", "~") else ""


def _fingerprint(digest: str, masked: str) -> str:
    return f"{digest} {crc32(masked.encode(errors='replace'))}"


def _frontmatter(text: str) -> tuple[Any, ...]:
    from memory_hygiene.pages import front  # YAML is slow to import, and a warm cache never needs it

    return tuple(front.parse(text))  # a cached `Front` would import it
