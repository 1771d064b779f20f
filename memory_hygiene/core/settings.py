"""Settings: flags, then MEMORY_HYGIENE_* variables, then the project's file, then the user's."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields
from datetime import date
from pathlib import Path
from typing import Any

from memory_hygiene.core import places
from memory_hygiene.core.errors import HygieneError, Unreadable
from memory_hygiene.text import dates
from memory_hygiene.text.encoding import read_bytes, read_text

PREFIX = "MEMORY_HYGIENE_"
FILE = "memory-hygiene.toml"
_OUR_TABLE = r"""(?im)^[ \t]*+(?:\[?[ \t]*+tool[ \t]*\.[ \t]*)?["']?memory[-_]hygiene["']?[ \t]*(?:[].]|= *{)"""
THRESHOLDS = {"project": 14, "reference": 30, "feedback": 90, "user": 180, "claim": 90, "scheduled": 3}


@dataclass(frozen=True)
class Settings:
    """Holds no token or password: it is handed to Prefect. Credentials are read where they are used."""

    cwd: Path
    as_of: date
    state_dir: Path
    project: Path | None = None
    offline: bool = False
    all: bool = False  # web checks and verdicts for fresh pages too
    verbose: bool = False
    format: str = "text"
    color: str = "auto"
    baseline: Path | None = None  # where it is not the project's own file
    thresholds: dict[str, int] = field(default_factory=lambda: dict(THRESHOLDS))
    rules: dict[str, str] = field(default_factory=dict)  # rule name -> off, note or warning
    max_confirms: int = 10
    cadence_days: int = 7
    keep_runs: int = 20  # logs of each root, and runs of each flow in Prefect; 0 keeps all
    default_branch: str = ""  # it judges memory outside git, beside the checkout
    staged: bool = False  # code that git's index lacks is not there; only `scan --pre-commit` sets it
    # The web
    allow_host: tuple[str, ...] = ()
    apis: dict[str, str] = field(default_factory=dict)  # "github" -> the value of MEMORY_HYGIENE_GITHUB_API
    http_timeout: float = 20.0
    http_retries: int = 3
    retry_delay: float = 1.0  # seconds before the first retry; it doubles
    # Layouts
    scheduled_agents: tuple[str, ...] = ()
    milestone_verbs: tuple[str, ...] = ("milestone",)
    skill_folders: tuple[str, ...] = ()
    # Usefulness and scope
    conversations: int = 20
    max_pages: int = 0  # 0: no cap
    scope: str = ""
    # The judge; its address is apis["judge"]
    judge: bool = False
    judge_provider: str = "openai"
    judge_model: str = ""
    judge_program: str = ""  # the agent's executable, where it is not on PATH under its usual name
    judge_budget: int = 20
    judge_timeout: float = 120.0
    writer_model: str = ""
    # Prefect
    approval_timeout: float = 3 * 24 * 3600.0
    notify: str = ""  # a notification block, as TYPE/NAME
    dask: str = ""  # "local", or a scheduler's address
    port: int = 4200


# These send data somewhere, or widen what is read or written: a scanned project may not set them.
USER_ONLY = frozenset(
    {"state_dir", "project", "allow_host", "apis", "skill_folders", "scope", "notify", "dask", "port"}
    | {"baseline", "keep_runs", "http_timeout", "http_retries", "retry_delay"}
    | {each.name for each in fields(Settings) if each.name.startswith("judge")}
)
CHOICES = {
    "format": ("text", "json", "markdown", "sarif", "html", "github"),
    "color": ("auto", "always", "never"),
    "judge_provider": ("openai", "anthropic", "claude-code"),
}
_TYPES = {each.name: str(each.type) for each in fields(Settings) if each.name not in ("cwd", "staged")}


def load(flags: Mapping[str, Any] | None = None, cwd: Path | None = None) -> Settings:
    """Flags that are None, or that name no setting, are passed over."""
    cwd = Path(os.path.realpath(cwd or os.getcwd()))
    given = {name: value for name, value in (flags or {}).items() if name in _TYPES and value is not None}
    values: dict[str, Any] = {"thresholds": dict(THRESHOLDS)}
    user_file = places.config_dir() / FILE
    _merge(values, _table(user_file) or {}, str(user_file), user_file.parent)
    _merge_project(values, cwd)
    _merge(values, _environment(), f"{PREFIX}* variables", cwd)
    _merge(values, given, "options", cwd)
    meta = cwd / "tracks" / "_meta"
    values.setdefault("as_of", date.today())
    # A project's symlink must not choose where snapshots go.
    is_ours = os.path.isdir(meta) and Path(os.path.realpath(meta)).is_relative_to(cwd)
    values.setdefault("state_dir", meta if is_ours else places.user_state_dir())
    if (project := values.get("project")) and not os.path.isdir(project):
        raise HygieneError(f"{project}: the project is not a folder")
    return Settings(cwd=cwd, **values)


def _merge_project(values: dict[str, Any], cwd: Path) -> None:
    for folder in dict.fromkeys((cwd, places.checkout_or_folder(cwd))):
        for file in (folder / FILE, folder / "pyproject.toml"):
            table = _table(file) if file != places.config_dir() / FILE else None
            if table is None:
                continue
            if ignored := sorted(table.keys() & USER_ONLY):
                import logging

                message = "%s: ignored %s; only a flag, a variable or your own settings file may set that"
                logging.getLogger(__name__).warning(message, file, ", ".join(ignored))
            # A project may switch the network off, never back on.
            barred = USER_ONLY | ({"offline"} if values.get("offline") else set())
            _merge(values, {name: table[name] for name in table.keys() - barred}, str(file), folder)
            return


def _table(file: Path) -> dict[str, Any] | None:
    if not os.path.isfile(file):
        return None
    try:
        # Other tools read pyproject.toml too, and take it only as UTF-8.
        text = read_text(file) if file.name == FILE else read_bytes(file)[0].decode("utf-8-sig", "replace")
    except Unreadable as error:
        if file.name != FILE:
            return None
        raise HygieneError(f"{file}: {error}") from error
    if file.name != FILE and not re.search(_OUR_TABLE, text):
        return None
    import tomllib

    try:
        table = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise HygieneError(f"{file}: not valid TOML: {error}") from error
    tools = _keyed(table).get("tool")
    ours = _keyed(tools).get("memory_hygiene") if isinstance(tools, dict) else None
    if ours is None and file.name != FILE:
        return None
    ours = _keyed(table).get("memory_hygiene", table) if ours is None else ours
    if not isinstance(ours, dict):
        raise HygieneError(f"{file}: tool.memory-hygiene must be a table")
    return _gather_apis(_keyed(ours))


def _keyed(table: dict[str, Any]) -> dict[str, Any]:
    return {name.lower().replace("-", "_"): value for name, value in table.items()}


def _environment() -> dict[str, Any]:
    named = {name[len(PREFIX) :].lower(): value for name, value in os.environ.items() if name.startswith(PREFIX)}
    return {name: value for name, value in _gather_apis(named).items() if name in _TYPES and value}


def _gather_apis(table: dict[str, Any]) -> dict[str, Any]:
    apis = {name.removesuffix("_api"): table.pop(name) for name in list(table) if name.endswith("_api")}
    listed = table.get("apis")
    return table | ({"apis": (listed if isinstance(listed, dict) else {}) | apis} if apis else {})


def _merge(values: dict[str, Any], table: Mapping[str, Any], source: str, base: Path) -> None:
    for name, raw in table.items():
        if name not in _TYPES:
            from difflib import get_close_matches

            hint = "".join(f"; did you mean {each}?" for each in get_close_matches(name, _TYPES, 1))
            raise HygieneError(f"{source}: " + f"there is no setting {name!r}{hint}".replace("_", "-"))
        try:
            value = _convert(name, raw, base)
        except (ValueError, TypeError, RuntimeError) as error:
            raise HygieneError(f"{source}: {name.replace('_', '-')}: {error}") from error
        values[name] = values.get(name, {}) | value if isinstance(value, dict) else value


def _convert(name: str, raw: Any, base: Path) -> Any:
    if _TYPES[name].startswith("Path"):
        return Path(os.path.realpath(base / Path(_text(raw)).expanduser()))
    if name in CHOICES:
        return _choice(raw, CHOICES[name])
    if name == "rules":
        from memory_hygiene.core.rules import RULES

        levels = ((rule.replace("_", "-"), "off" if level is False else level) for rule, level in _pairs(raw).items())
        return {_choice(rule, tuple(RULES)): _choice(level, ("off", "note", "warning")) for rule, level in levels}
    return _READERS[_TYPES[name]](raw)


def _choice(raw: Any, choices: tuple[str, ...]) -> str:
    if (value := str(raw).strip().lower()) not in choices:
        raise ValueError(f"{raw!r} is not one of {', '.join(choices)}")
    return value


def _number(raw: Any, kind: Callable[[str], float] = int) -> float:
    try:
        if 0 <= (value := kind(str(raw))) < 1e9:
            return value
    except ValueError:
        pass
    raise ValueError(f"{raw!r} is not a {'whole ' if kind is int else ''}number of zero or more")


def _text(raw: Any) -> str:
    if not isinstance(raw, str | os.PathLike):
        raise ValueError(f"{raw!r} is not text in quotes")
    return str(raw)


def _words(raw: Any) -> tuple[str, ...]:
    items = raw if isinstance(raw, list | tuple) else _text(raw).split(",")
    return tuple(word for item in items if (word := _text(item).strip()))


def _pairs(raw: Any) -> dict[str, Any]:
    pairs = raw.items() if isinstance(raw, Mapping) else (word.partition("=")[::2] for word in _words(raw))
    return {name.strip().lower(): value for name, value in pairs}


_READERS: dict[str, Callable[[Any], Any]] = {
    "bool": lambda raw: (
        _choice(raw, ("true", "1", "yes", "on", "false", "0", "no", "off")) in ("true", "1", "yes", "on")
    ),
    "int": _number,
    "float": lambda raw: _number(raw, float),
    "str": _text,
    "date": lambda raw: dates.parse(str(raw)),
    "tuple[str, ...]": _words,
    "dict[str, int]": lambda raw: {name: _number(days) for name, days in _pairs(raw).items()},
    "dict[str, str]": lambda raw: {name: _text(url).rstrip("/") for name, url in _pairs(raw).items() if url},
}
