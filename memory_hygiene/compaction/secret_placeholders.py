"""Keeps secrets out of the proposal files without losing them.

Each becomes a numbered placeholder. The numbers follow from the store's bytes, so accepting can put them back.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable

from memory_hygiene.core.errors import Refused, Unreadable
from memory_hygiene.text import secrets
from memory_hygiene.text.encoding import Decoded, decode

PLACEHOLDER = re.compile(rf"{secrets.MASKED}secret-(\d{{1,9}}){secrets.MASKED}")


class SecretPlaceholders:
    def __init__(self, files: Iterable[bytes]) -> None:
        texts = [_loosely(data).raw for data in files]
        self._taken = {found[0] for text in texts for found in PLACEHOLDER.finditer(text)}
        found = (secrets.values_in(text, secrets.find(text)) for text in texts)
        self._known = secrets.Known({value: kind for each in found for value, kind in each.items()})
        self._placeholders: dict[str, str] = {}
        self._number = 0

    def __len__(self) -> int:
        return len(self._placeholders)

    def hide(self, data: bytes) -> bytes:
        def hidden(text: str) -> str:
            pieces, done = [], 0
            for _, start, end in secrets.with_known(text, secrets.find(text), self._known):
                pieces += [text[done:start], self._placeholder(text[start:end])]
                done = end
            return "".join([*pieces, text[done:]])

        return _rewritten(data, hidden)

    def reveal(self, data: bytes) -> bytes:
        values = {placeholder: value for value, placeholder in self._placeholders.items()}
        return _rewritten(data, lambda text: PLACEHOLDER.sub(lambda found: values.get(found[0], found[0]), text))

    def _placeholder(self, value: str) -> str:
        while value not in self._placeholders:
            self._number += 1
            if (name := f"{secrets.MASKED}secret-{self._number}{secrets.MASKED}") not in self._taken:
                self._placeholders[value] = name
        return self._placeholders[value]


def _loosely(data: bytes) -> Decoded:
    """A file that cannot be decoded may still hold a secret in plain ASCII."""
    try:
        return decode(data)
    except Unreadable:
        return Decoded(data.decode("utf-8", "surrogateescape"), "", b"")


def _rewritten(data: bytes, change: Callable[[str], str]) -> bytes:
    before = _loosely(data)
    after = change(before.raw)
    if after == before.raw:
        return data
    # Four bullets in a row would make a single-byte encoding unrecognisable.
    codec = before.codec if before.bom or before.codec.startswith("utf-16") else "utf-8"
    try:
        return before.bom + after.encode(codec, "surrogateescape")
    except UnicodeEncodeError as error:
        raise Refused(f"a secret cannot be written back as {codec}") from error
