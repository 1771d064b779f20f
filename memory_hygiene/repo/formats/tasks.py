"""The files of task runners."""

import re

from memory_hygiene.repo.formats.manifest import Manifest


def makefile(text: str) -> Manifest:
    heads = [head for head in re.findall(r"^([^\s:=#][^:=#\n]{0,300})::?(?!=)", text, re.M) if not head.startswith(".")]
    targets = tuple(name for head in heads for name in head.split())
    return Manifest(targets, dynamic=any("$" in name or ("%" in name and "." not in name) for name in targets))


def justfile(text: str) -> Manifest:
    recipes = re.findall(r"^@?([\w-]+)[^\n:]{0,200}:(?!=)", text, re.M)
    return Manifest((*recipes, *re.findall(r"^(?:alias|mod) ([\w-]+)", text, re.M)))


def taskfile(text: str) -> Manifest:
    return Manifest(
        tuple(re.findall(r"^ {2,4}['\"]?([\w:-]+)['\"]?:(?:\s|$)", text, re.M)), dynamic="\nincludes:" in text
    )
