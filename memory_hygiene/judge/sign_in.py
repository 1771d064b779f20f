"""What a headless Claude Code keeps of the user's set-up: the sign-in, the way to the model, and nothing else."""

import json
import os
import re
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from memory_hygiene.core.errors import HygieneError, Unreadable
from memory_hygiene.core.settings import Settings
from memory_hygiene.layouts import claude_settings
from memory_hygiene.text.encoding import read_bytes
from memory_hygiene.web.routes import is_loopback

_KEPT_SETTINGS = ("apiKeyHelper", "awsAuthRefresh", "awsCredentialExport", "gcpAuthRefresh", "model", "modelOverrides")
_PROVIDER = r"CLAUDE_CODE_USE_(?:BEDROCK|VERTEX|FOUNDRY|MANTLE|GATEWAY\w*|ANTHROPIC_\w+)"
_ROUTE = re.compile(rf"{_PROVIDER}|ANTHROPIC_BASE_URL|NO_PROXY|no_proxy")
_LARGEST = 64 * 1024 * 1024  # bytes; `.claude.json` grows with use
# The agent's other variables add features, or tie it to the session that we were started from.
_KEPT_VARIABLES = re.compile(
    rf"(?!CLAUDE|GIT_).*|CLAUDE_\w*CONFIG_DIR|{_PROVIDER}"
    r"|CLAUDE_CODE_(?:OAUTH_\w+|SKIP_\w+_AUTH|CLIENT_(?:CERT|KEY)\w*|CERT_STORE|GIT_BASH_PATH)"
    r"|CLAUDE_CODE_(?:DISABLE_EXPERIMENTAL_BETAS|MAX_OUTPUT_TOKENS)"
)


class SignIn(NamedTuple):
    variables: dict[str, str]
    settings: dict[str, Any]


def sign_in_of(settings: Settings) -> SignIn:
    """Restricted mode reads no settings file, though a key's helper or a company's gateway may be named in one."""
    own = [file for file, project in claude_settings.files(Path.home()).items() if project is None]
    variables, kept = dict(os.environ), dict[str, Any]()
    for values in map(_read, [Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home(), ".claude.json"), *own[::-1]]):
        kept |= {name: values[name] for name in _KEPT_SETTINGS if name in values}
        if isinstance(values.get("env"), dict):
            variables |= {name: str(value) for name, value in values["env"].items()}
    variables = {name: value for name, value in variables.items() if _KEPT_VARIABLES.fullmatch(name)}
    if settings.offline:
        _require_loopback(variables)
        # A proxy would carry a loopback request off this machine.
        variables |= {"NO_PROXY": "*", "no_proxy": "*"}
    # The agent applies `.claude.json` over its environment, and these settings over that.
    route = {name: value for name, value in variables.items() if _ROUTE.fullmatch(name)}
    return SignIn(variables, kept | {"env": route})


def _read(file: Path) -> dict[str, Any]:
    try:
        values = json.loads(read_bytes(file, _LARGEST)[0])
    except (Unreadable, ValueError, RecursionError):
        return {}
    return values if isinstance(values, dict) else {}


def _require_loopback(variables: dict[str, str]) -> None:
    for name, value in variables.items():
        if re.fullmatch(_PROVIDER, name) and value.lower() not in ("", "0", "false"):
            raise HygieneError(f"--offline is set, and {name} sends Claude Code to another machine")
    try:
        # To the agent, a backslash ends the host.
        host = urlsplit(variables.get("ANTHROPIC_BASE_URL", "").replace("\\", "/")).hostname
    except ValueError:
        host = None
    if not host or not is_loopback(host):
        raise HygieneError("--offline is set, and ANTHROPIC_BASE_URL does not point Claude Code to this machine")
