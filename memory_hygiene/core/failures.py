"""Words for a fault of our own that one page ran into."""

from __future__ import annotations

from pathlib import Path


def describe(error: Exception) -> str:
    """Names the kind and the place. The message is left out, since it may quote a secret."""
    import traceback

    package = Path(__file__).parents[1]
    frames = [(Path(frame.f_code.co_filename), line) for frame, line in traceback.walk_tb(error.__traceback__)]
    places = [f"{file.relative_to(package).as_posix()}:{line}" for file, line in frames if package in file.parents]
    return f"{type(error).__name__}{f' at {places[-1]}' if places else ''} is a bug in memory-hygiene; please report it"
