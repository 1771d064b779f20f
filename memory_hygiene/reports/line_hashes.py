"""The fingerprint by which GitHub's code scanning knows a line again, as its upload action computes it."""

import re
import struct
from collections import Counter

_WINDOW, _FACTOR, _END = 100, 37, 0xFFFF
_WEIGHTS = [pow(_FACTOR, power, 2**64) for power in reversed(range(_WINDOW))]


def of(data: bytes) -> list[str]:
    """For each line, a hash of the 100 UTF-16 units from its start, less blanks, and a count that tells twins apart."""
    text = re.sub(r"[ \t]", "", re.sub(r"\r\n?", "\n", data.decode("utf-8", "replace")))
    packed = text.encode("utf-16-le")
    units = [*struct.unpack(f"<{len(packed) // 2}H", packed), _END]
    hashes, seen = [], Counter[int]()
    for start in (0, *(at + 1 for at, unit in enumerate(units) if unit == ord("\n"))):
        value = sum(map(int.__mul__, units[start : start + _WINDOW], _WEIGHTS)) % 2**64
        seen[value] += 1
        hashes.append(f"{value:x}:{seen[value]}")
    return hashes
