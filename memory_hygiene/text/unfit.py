"""Text that may not enter memory."""

import re
from collections.abc import Mapping

from memory_hygiene.core import limits
from memory_hygiene.core.errors import Refused
from memory_hygiene.text import secrets


def refuse_unfit(text: str, known: Mapping[str, str] = {}) -> None:
    """For anything that is about to enter memory. `known` are the secrets that its pages give away."""
    if re.search(r"[\0-\x08\x0e-\x1f\x7f-\x9f\ud800-\udfff]", text):
        raise Refused("the text holds control characters or bytes that are not UTF-8; nothing was written")
    if len(text) > limits.LINE_CHARS:
        raise Refused(f"{len(text):,} characters is over the limit of {limits.LINE_CHARS:,}; nothing was written")
    if found := secrets.with_known(text, secrets.find(text), known):
        kinds = ", ".join(dict.fromkeys(secret.kind for secret in found))
        raise Refused(f"memory keeps no secret ({kinds}); nothing was written. Say where it is kept instead")
