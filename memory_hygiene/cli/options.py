"""Options that several commands share. Each is named after its setting, and is None unless given."""

from argparse import ArgumentParser, ArgumentTypeError

from memory_hygiene.cli.parser import did_you_mean
from memory_hygiene.core.rules import RULES
from memory_hygiene.core.settings import CHOICES


def add_roots(parser: ArgumentParser, default: str = "every usual place, and ./memory") -> None:
    about = f"a memory folder or file, or a project (default: {default})"
    parser.add_argument("roots", nargs="*", metavar="ROOT", help=about)


def add_select(parser: ArgumentParser) -> None:
    about = "only the findings of these rules, with commas between them (repeatable)"
    parser.add_argument("--select", action="extend", type=_rules, default=[], metavar="RULE", help=about)


def _rules(given: str) -> list[str]:
    names = [each.strip().lower().replace("_", "-") for each in given.split(",") if each.strip()]
    for name in names or [given]:
        if name not in RULES:
            raise ArgumentTypeError(no_such_rule(name))
    return names


def no_such_rule(name: str) -> str:
    return f"there is no rule {name!r}" + (did_you_mean(name, RULES) or f"; the rules are {', '.join(RULES)}")


def add_root_option(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--root", action="append", default=[], help="a memory folder; repeatable (default: this project's)"
    )


def add_scope(parser: ArgumentParser) -> None:
    parser.add_argument("--scope", help="user:NAME,project:NAME, or either half (default: this user in this project)")


def add_agent(parser: ArgumentParser) -> None:
    parser.add_argument("agent", metavar="AGENT", help="the name of its folder")
    parser.add_argument("--root", metavar="DIR", help="the folder of all agents (default: data/agents)")


def add_shared(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("shared options (also MEMORY_HYGIENE_* variables)").add_argument
    add("--offline", action="store_true", default=None, help="make no web request; those claims stay unverified")
    add("--as-of", metavar="DATE", help="today's date for ages, stamps and the log")
    add("--project", metavar="DIR", help="the project that the memory is about, where it is not detected")
    add("--state-dir", metavar="DIR", help="where plans, logs, snapshots and the journal are kept")
    add("--allow-host", metavar="HOST", action="append", help="check links to this private host too (repeatable)")
    add("--format", choices=CHOICES["format"], help="how to print the result (default: text)")
    add("--color", choices=CHOICES["color"], help="default: auto, which is on a terminal unless NO_COLOR is set")
    add("-v", "--verbose", action="store_true", default=None, help="list everything, with notes and diffs")


def add_checks(parser: ArgumentParser) -> None:
    parser.add_argument("--all", action="store_true", default=None, help="web checks and verdicts for fresh pages too")
    parser.add_argument(
        "--judge",
        action="store_true",
        default=None,
        help="have the model or agent in your settings answer the questions",
    )
