import pytest

from memory_hygiene.text.hints import Hinted
from memory_hygiene.text.secret_shapes import SHAPES


@pytest.mark.parametrize(("before", "after"), [("", ""), ("a_b-", "_c"), ("__", "--"), ("令牌", "。"), ("word", "s")])
def test_every_hint_of_a_secret_finds_its_line_whatever_it_touches(before, after):
    for hint in {hint for shape in SHAPES for hint in shape.hints}:
        spelled = hint.upper().replace("0", "7") if hint.isascii() else hint
        line = f"{before}{spelled}{after}\n"
        assert Hinted(f"\n{line}\n").lines([hint]) == [(1, 1 + len(line))], hint


def test_lines_come_once_and_in_order():
    text = "zed_one zed_two\nzed-three\nabc zed_four"
    assert [text[slice(*span)] for span in Hinted(text).lines(["abc", "zed_", "none_"])] == [
        "zed_one zed_two\n",
        "abc zed_four",
    ]


def test_places_come_once_and_in_order():
    assert Hinted("密码 Key, PASSkey").places(["key", "pass", "pa", "密码"]) == [0, 3, 8, 12]
