"""Options that several commands share. Each is named after its setting, and is None unless given."""

from argparse import ArgumentParser

from memory_hygiene.core.settings import CHOICES


def add_roots(parser: ArgumentParser) -> None:
    parser.add_argument(
        "roots", nargs="*", metavar="ROOT", help="a memory folder or file (default: every usual place, and ./memory)"
    )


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
    add("-v", "--verbose", action="store_true", default=None, help="list everything, with notes and diffs")


def add_checks(parser: ArgumentParser) -> None:
    parser.add_argument("--all", action="store_true", default=None, help="web checks and verdicts for fresh pages too")
    parser.add_argument(
        "--judge",
        action="store_true",
        default=None,
        help="have the model or agent in your settings answer the questions",
    )
