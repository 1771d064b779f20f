"""Explains the rules: when each fires, an example, and what is proposed.

examples:
  memory-hygiene rules
  memory-hygiene rules path-gone
"""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterable
from textwrap import fill, shorten

from memory_hygiene.cli import options, output
from memory_hygiene.core.errors import HygieneError
from memory_hygiene.core.rules import RULES, Rule


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("name", nargs="?", metavar="RULE", help="one rule (default: a line for each)")
    parser.add_argument("--format", choices=("text", "json", "markdown"), default="text")


def execute(given: Namespace) -> int:
    if given.name and given.name not in RULES:
        raise HygieneError(options.no_such_rule(given.name))
    chosen = [RULES[given.name]] if given.name else list(RULES.values())
    if given.format == "json":
        output.print_json({"rules": [rule._asdict() for rule in chosen]})
    elif given.format == "markdown":
        print(reference(chosen), end="")
    elif given.name:
        rule = chosen[0]
        parts = (f"{rule.name} ({rule.severity})", rule.fires, f"Example: {rule.example}", f"Remedy: {rule.remedy}")
        silence = f"Silence it with <!-- memory-hygiene: ignore {rule.name} -->"
        print("\n\n".join(fill(part, 100) for part in (*parts, silence)))
    else:
        for rule in chosen:
            gist = shorten(rule.fires.partition(". ")[0].rstrip("."), 90, placeholder="…")
            print(f"{rule.name:19}{rule.severity:9}{gist}")
        print("\n`memory-hygiene rules RULE` gives an example and the remedy.")
    return 0


def reference(rules: Iterable[Rule]) -> str:
    return "\n".join(
        f"### {rule.name}\n\n*{rule.severity.capitalize()}.* {rule.fires}\n\nExample: {rule.example}\n"
        for rule in rules
    )
