"""What the agent's commands share."""

from __future__ import annotations

import json
from argparse import ArgumentParser
from typing import TYPE_CHECKING

from memory_hygiene.core.settings import Settings
from memory_hygiene.reports.as_json import SCHEMA
from memory_hygiene.reports.summary import printable

if TYPE_CHECKING:
    from memory_hygiene.agent.draft import Receipt


def add_roots(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--root", action="append", default=[], help="a memory folder; repeatable (default: this project's)"
    )


def add_scope(parser: ArgumentParser) -> None:
    parser.add_argument("--scope", help="user:NAME,project:NAME, or either half (default: this user in this project)")


def add_agent(parser: ArgumentParser) -> None:
    parser.add_argument("agent", metavar="AGENT", help="the name of its folder")
    parser.add_argument("--root", metavar="DIR", help="the folder of all agents (default: data/agents)")


def acknowledge(receipt: Receipt, settings: Settings) -> int:
    if settings.format == "json":
        print(json.dumps({"schema": SCHEMA, **vars(receipt)}, default=str))
    else:
        print(printable(str(receipt)))
    return 0
