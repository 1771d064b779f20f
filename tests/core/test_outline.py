import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memory_hygiene.text.markdown import parse
from tests.core.fragments import PIECES


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("- a\n          - b", [("item", "a"), ("item", "b")]),
        ("Text\n\n        deep", [("text", "Text"), ("text", "deep")]),
        ("Steps\n12. a\n• b", [("text", "Steps"), ("item", "a"), ("item", "b")]),
        ("| a |\n| b |\n---", [("row", " a |"), ("row", " b |")]),
        ("<rules>\n- a\n</rules>", [("text", "<rules>"), ("item", "a\n</rules>")]),
        ("[a]: b.md", [("text", "[a]: b.md")]),
        ("a\n**Why:** b\nc", [("text", "a"), ("text", "**Why:** b\nc")]),
        ("Title\n===\na\nb\n---", [("heading", "Title"), ("text", "a\nb")]),
        ("- a\n  ```\nx\n  ```\nb", [("item", "a"), ("code", "x"), ("text", "b")]),
        ("1. ```sh\n   x\n   ```\nb", [("code", "   x"), ("text", "b")]),
        ("> ```\n> x\n\nb", [("code", "> x"), ("text", "b")]),
        ("````\n```\n> ````\n````\nb", [("code", "```\n> ````"), ("text", "b")]),
        ("```a` b", [("text", "```a` b")]),
        ("```\nopen\n", [("code", "open\n")]),
        ("価格 😀\n# é", [("text", "価格 😀"), ("heading", "é")]),
    ],
)
def test_sloppy_markdown_is_read_as_it_was_meant(text, expected):
    outline = parse(text)
    assert [(block.kind, outline.text_of(block)) for block in outline.blocks] == expected


@given(st.lists(st.sampled_from(PIECES[:40]), max_size=40).map("".join), st.booleans())
def test_blocks_come_in_order_and_do_not_overlap(text, forgiving):
    offsets = [at for block in parse(text, forgiving=forgiving).blocks for at in (block.start, block.end)]
    assert offsets == sorted(offsets)


def test_the_parser_is_loaded_only_when_something_is_parsed():
    code = "import sys, memory_hygiene.text.markdown; sys.exit('pyromark' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
