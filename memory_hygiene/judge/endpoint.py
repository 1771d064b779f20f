"""Where the judge is, and which key may go there."""

import os
import re
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from memory_hygiene.core.errors import HygieneError
from memory_hygiene.core.settings import Settings
from memory_hygiene.web.routes import is_loopback

_OWN_KEYS = {"api.openai.com": "OPENAI_API_KEY", "api.anthropic.com": "ANTHROPIC_API_KEY"}
_FAMILIES = {
    "Claude": r"claude|anthropic|opus|sonnet|haiku",
    "GPT": r"gpt|openai|codex|\bo\d\b",
    "Gemini": r"gemini|gemma",
    "Qwen": r"qwen|qwq",
    "Mistral": r"m[ia][sxg]\w*tral|(?:code|dev|mini)stral",
    "Llama": r"llama",
}


@dataclass(frozen=True)
class Endpoint:
    url: str = field(repr=False)
    name: str  # host and port: the rest of an address can hold a password
    loopback: bool
    key: str = field(repr=False)


def endpoint_of(settings: Settings) -> Endpoint:
    """Raises HygieneError when nothing may be sent."""
    anthropic = settings.judge_provider == "anthropic"
    # "openai" names a protocol, not a company, so it has no default address.
    base = settings.apis.get("judge") or ("https://api.anthropic.com" if anthropic else "")
    if not base:
        raise HygieneError(
            "set MEMORY_HYGIENE_JUDGE_API to a model's address, or MEMORY_HYGIENE_JUDGE_PROVIDER to claude-code"
        )
    try:
        parts = urlsplit(base)
        host, port = parts.hostname, parts.port
    except ValueError:
        host = None
    if not host or parts.scheme not in ("http", "https"):
        raise HygieneError("MEMORY_HYGIENE_JUDGE_API is not an http or https address")
    name, loopback = parts.netloc.rpartition("@")[2], is_loopback(host)
    if settings.offline and not loopback:
        raise HygieneError(f"--offline is set, and {name} is not this machine")
    if not settings.judge_model:
        raise HygieneError("set MEMORY_HYGIENE_JUDGE_MODEL to the model's name")
    variable = _OWN_KEYS.get(host, "") if parts.scheme == "https" and port in (None, 443) else ""
    key = (os.environ.get("MEMORY_HYGIENE_JUDGE_KEY") or os.environ.get(variable, "")).strip()
    if variable and not key:
        raise HygieneError(f"set {variable} or MEMORY_HYGIENE_JUDGE_KEY")
    if not re.fullmatch(r"[!-~]*", key):
        raise HygieneError("its key holds a space or a character that is not ASCII")
    tail = "/messages" if anthropic else "/chat/completions"
    path = parts.path.rstrip("/").removesuffix(tail)
    if not path or (anthropic and not path.endswith("/v1")):
        path += "/v1"
    return Endpoint(parts._replace(path=path + tail).geturl(), name, loopback, key)


def family_warning(settings: Settings) -> str:
    """Empty when the judge and the memory's writer are known to be of different model families."""
    risk = "it may share the writer's blind spots"
    if not settings.writer_model:
        return f"The judge may be of the same model family as the memory's writer (set writer-model): {risk}."
    if (family := _family(settings.judge_model or settings.judge_provider)) == _family(settings.writer_model):
        return f"The judge is of the same model family as the memory's writer ({family}): {risk}."
    return ""


def _family(model: str) -> str:
    name = model.lower().rpartition("/")[2]
    known = (family for family, pattern in _FAMILIES.items() if re.search(pattern, name))
    return next(known, re.split(r"[\W\d_]", name)[0] or name)
