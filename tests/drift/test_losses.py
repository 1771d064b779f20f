import random

from memory_hygiene.repo.removed_lines import _lost


def test_no_lost_line_is_missed_or_cut():
    dice = random.Random(1)
    for _ in range(300):
        old = [f"line {number} {'x' * dice.randrange(200)}".encode() for number in range(dice.randrange(1, 60))]
        new = [*old]
        for _ in range(dice.randrange(3)):
            at = dice.randrange(len(new) + 1)
            new[at : at + dice.randrange(3)] = [b"added"] * dice.randrange(3)
        if new and dice.random() < 0.5:
            at = dice.randrange(len(new))
            new[at] = dice.choice([b"# " + new[at], new[at] + b" more"])
        lost = _lost(*(b"\n".join([b"", *lines, b""]) for lines in (old, new)))
        assert lost == [line for line in old if line not in new]
