"""The file through which a team shares answers. It has one on each line, so that git can merge it."""

import json
import os
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from memory_hygiene.core import codec, disk
from memory_hygiene.core.errors import Unreadable
from memory_hygiene.state.answers import SHARED_FILE, VERDICTS, Answer
from memory_hygiene.state.records import VERSION
from memory_hygiene.text.encoding import read_bytes

_LARGEST = 32 * 1024 * 1024
LONGEST_QUOTE = 2000


class Shared(NamedTuple):
    topics: dict[str, list[Answer]]
    problem: str = ""


def load(project: Path | None) -> Shared:
    """Never raises. A line that cannot be read is passed over, and counted."""
    if project is None or not os.path.isfile(file := project / SHARED_FILE):
        return Shared({})
    try:
        if os.path.islink(file):
            raise Unreadable("it is a symlink")
        lines = read_bytes(file, _LARGEST)[0].splitlines()
    except Unreadable as error:
        return Shared({}, f"{file} was not read: {error}")
    topics, bad = defaultdict[str, list[Answer]](list), []
    for number, line in enumerate(lines, 1):
        try:
            if line.strip():
                topic, answer = _read(line)
                topics[topic].append(answer)
        except (ValueError, KeyError, TypeError, RecursionError) as error:
            bad.append(f"line {number}: {error}")
    return Shared(topics, f"{file}: passed over {len(bad)} of its lines, such as {bad[0][:200]}" if bad else "")


def _read(line: bytes) -> tuple[str, Answer]:
    data = json.loads(line)
    if data["format"] > VERSION:
        raise ValueError("it is from a newer memory-hygiene")
    answer = _bare(codec.load(Answer, data))
    texts = [*(each.text for each in answer.quotes), *(each.text + each.path for each in answer.searches)]
    if answer.verdict not in VERDICTS or any(len(text) > LONGEST_QUOTE for text in texts):
        raise ValueError("it is no answer")
    is_bound = all(each.around for each in answer.quotes)
    if answer.verdict in ("holds", "false") and not (texts and is_bound):
        raise ValueError("it has no evidence")
    return str(data["topic"]), answer


def save(project: Path, answers: Iterable[tuple[str, Answer]]) -> int:
    """Takes each with its topic, and returns their number."""
    lines = {json.dumps({"format": VERSION, "topic": topic, **codec.dump(_bare(each))}) for topic, each in answers}
    disk.write(project / SHARED_FILE, "".join(f"{line}\n" for line in sorted(lines)), mode=None)
    return len(lines)


def _bare(answer: Answer) -> Answer:
    """Without the words of a page or of a model. The key is a digest. With no blob, each quotation is looked up."""
    quotes = tuple(replace(each, blob="") for each in answer.quotes)
    return replace(Answer(answer.key, answer.verdict, answer.day), quotes=quotes, searches=answer.searches)
