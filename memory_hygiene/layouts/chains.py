"""Follows chains of successors, in layouts where a page or record has one successor at most."""

from collections.abc import Mapping


def follow(successors: Mapping[str, str]) -> tuple[list[list[str]], dict[str, str]]:
    """The cycles, and where each name's chain ends. One that runs into a cycle ends in an empty string."""
    cycles = []
    ends: dict[str, str] = {}
    for name in successors:
        trail: dict[str, int] = {}
        while name in successors and name not in ends and name not in trail:
            trail[name] = len(trail)
            name = successors[name]
        if name in trail:
            cycles.append(list(trail)[trail[name] :])
        ends.update(dict.fromkeys(trail, "" if name in trail else ends.get(name, name)))
    return cycles, ends
