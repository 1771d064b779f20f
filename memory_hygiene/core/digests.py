"""One short name for any plain value. Stored files hold these, so the result may never change."""

import hashlib


def of(value: object) -> str:
    return hashlib.sha256(ascii(value).encode()).hexdigest()
