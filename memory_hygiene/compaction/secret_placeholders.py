"""Keeps secrets out of the proposal files without losing them.

Each becomes a numbered placeholder. The numbers follow from the store's bytes, so accepting can put them back.
"""

import re
from collections.abc import Callable, Iterable

from memory_hygiene.core.errors import Refused, Unreadable
from memory_hygiene.text import secrets
from memory_hygiene.text.encoding import decode

PLACEHOLDER = re.compile(rf"{secrets.MASKED}secret-(\d{{1,9}}){secrets.MASKED}")


class SecretPlaceholders:
    def __init__(self, files: Iterable[bytes]) -> None:
        texts = [_decoded(data)[0] for data in files]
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


def _decoded(data: bytes) -> tuple[str, str, bytes]:
    """The text with its own line ends, and the codec and BOM to write it back with."""
    try:
        read = decode(data)
    except Unreadable:  # it may still hold a secret in plain ASCII
        return data.decode("utf-8", "surrogateescape"), "utf-8", b""
    # Four bullets in a row would make a single-byte encoding unrecognisable.
    return read.raw, read.codec if read.bom or read.codec.startswith("utf-16") else "utf-8", read.bom


def _rewritten(data: bytes, change: Callable[[str], str]) -> bytes:
    before, codec, bom = _decoded(data)
    after = change(before)
    try:
        return data if after == before else bom + after.encode(codec, "surrogateescape")
    except UnicodeEncodeError as error:
        raise Refused(f"a secret cannot be written back as {codec}") from error
