"""Parses the command line, and is the one place where an error becomes a message and an exit status."""

import argparse
import io
import os
import sys
from collections.abc import Callable
from importlib import import_module

from memory_hygiene.cli.output import say
from memory_hygiene.cli.parser import Parser
from memory_hygiene.core.collector import collect_rarely
from memory_hygiene.core.errors import HygieneError, cause
from memory_hygiene.core.version import VERSION

_ABOUT = """Finds what an AI agent's memory still claims but is no longer true, proves it,
and repairs it only with your approval and a way back."""
_START = """first steps:
  memory-hygiene demo       see it work on a sample project
  memory-hygiene scan       check your own memory; nothing is changed
  memory-hygiene review     clean up, asking before each change
  memory-hygiene restore    undo the last change

exit status: 0 no error finding, 1 at least one, 2 the job could not be done"""


def dispatch(argv: list[str], commands: dict[str, str]) -> int:
    collect_rarely()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    raw = argparse.RawDescriptionHelpFormatter
    parser = Parser("memory-hygiene", description=_ABOUT, epilog=_START, formatter_class=raw)
    parser.add_argument("--version", action="version", version=f"%(prog)s {VERSION}")
    subparsers = parser.add_subparsers(title="commands", metavar="COMMAND")
    for name, summary in commands.items():
        subparser = subparsers.add_parser(name, help=summary, formatter_class=raw, allow_abbrev=False)
        if argv[:1] == [name]:
            command = import_module(f"memory_hygiene.cli.{name}")
            subparser.description = command.__doc__
            command.arguments(subparser)
            return _guarded(lambda: command.execute(subparser.parse_intermixed_args(argv[1:])))  # noqa: B023
    parser.parse_args(argv)
    parser.print_help(sys.stderr)
    return 2


def _guarded(work: Callable[[], int]) -> int:
    try:
        status = work()
        sys.stdout.flush()
        return status
    except KeyboardInterrupt:
        message = "interrupted"
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 2
    except HygieneError as error:
        message = str(error)
    except OSError as error:
        message = f"{error.filename}: {cause(error)}" if error.filename else cause(error)
    except Exception:
        import traceback

        message = f"this is a bug; please report it with the traceback\n{traceback.format_exc()}"
    say(f"memory-hygiene: {message}")
    return 2
