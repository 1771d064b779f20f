"""Seeded, so that every run tries the same inputs."""

import random
import re
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memory_hygiene.changes import edits
from memory_hygiene.changes.diffs import diff_of
from memory_hygiene.changes.merge import merge
from memory_hygiene.core import codec
from memory_hygiene.core.cache import Cache
from memory_hygiene.core.errors import Unreadable
from memory_hygiene.core.model import Append, Archive, Proposal, Splice
from memory_hygiene.pages import page as pages
from memory_hygiene.pages.fields import set_metadata
from memory_hygiene.text import dates
from memory_hygiene.text.encoding import decode
from tests.core.fragments import PIECES
from tests.core.saved import FORMS
from tests.stores.samples import DAY, SAMPLES, build

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=150)
PATH = Path("/memory/a.md")
forms = st.sampled_from(list(FORMS.values()))
words = st.text("ab \n", max_size=12)
noise = st.lists(st.sampled_from(PIECES), max_size=10).map("".join)
FIELDS = (
    "name: a\n", "description: a: b\n", "description: |\n  verified_at: no\n", "# a comment\n", "\n",
    "type: project\n", "metadata:\n", "metadata: \n  type: user\n", "metadata:\n    verified_at: '2020-01-01' # old\n",
    "metadata: {}\n", "metadata:\n  verified_at: # none\n", "metadata: { a: b }\n",
    "metadata:\n  tags:\n  - a\n  - b\n", "tags: [a, b]\n",
)  # fmt: skip


@st.composite
def edited(draw):
    """A page, and splices of it that do not overlap."""
    page = pages.parse(PATH, f"The café opens.\n{draw(words)}{draw(words)}".encode())
    cuts = sorted(draw(st.lists(st.integers(16, len(page.text)), max_size=6)))
    return page, [page.splice(start, end, draw(words)) for start, end in zip(cuts[::2], cuts[1::2], strict=False)]


@seeded
@given(edited(), forms)
def test_an_edited_file_is_the_edited_text_in_the_same_form(case, save):
    page, splices = case
    data = decode(save(page.text)).spliced((each.start, each.end, each.text) for each in splices)
    assert data == save(edits.spliced(page.text, splices))
    assert pages.parse(PATH, data).text == edits.spliced(page.text, splices)


@seeded
@given(edited())
def test_the_diff_shows_the_edit_that_is_made(case):
    page, splices = case
    lines, shift = page.text.splitlines(), 0
    for first, hunk in re.findall(r"(?m)^@@ -(\d+),.*\n((?:[-+ ].*\n)*)", diff_of(splices, {PATH: page}, PATH.parent)):
        old, new = ([line[1:] for line in hunk.splitlines() if line[0] != sign] for sign in "+-")
        at = int(first) - 1 + shift
        assert lines[at : at + len(old)] == old
        lines[at : at + len(old)] = new
        shift += len(new) - len(old)
    assert lines == edits.spliced(page.text, splices).splitlines()


@seeded
@given(edited())
def test_an_anchored_edit_finds_its_line_again(case):
    page, splices = case
    moved = pages.parse(PATH, f"New.\n{page.text}".encode())
    for splice in splices:
        if (bound := edits.anchored(page, splice)).anchor:
            assert (
                edits.spliced(moved.text, [edits.located(moved, bound)])
                == f"New.\n{edits.spliced(page.text, [splice])}"
            )


@seeded
@given(st.lists(st.sampled_from(FIELDS), max_size=4, unique_by=lambda each: each[:4]), forms)
def test_a_stamp_changes_one_field_and_settles(fields, save):
    page = pages.parse(PATH, save(f"---\ntitle: Café\n{''.join(fields)}---\nText.\n"))
    splice = set_metadata(page, "verified_at", "2026-06-15")
    if splice is None:
        assert page.front_problem
        return
    after = pages.parse(PATH, decode(page.data).spliced([(splice.start, splice.end, splice.text)]))
    assert after.meta == page.meta | {"metadata": {**(page.meta.get("metadata") or {}), "verified_at": "2026-06-15"}}
    assert after.body == page.body
    assert page.text[splice.start : splice.end] in ("", "'2020-01-01'")
    assert edits.spliced(after.text, [set_metadata(after, "verified_at", "2026-06-15")]) == after.text


changes = st.lists(st.sampled_from(["keep", "keep", "drop", "change", "add"]), min_size=6, max_size=6)


def revised(plan, who):
    made = {"keep": "line {0}\n", "drop": "", "change": "{1} {0}\n", "add": "line {0}\n{1} {0}\n"}
    return "".join(made[step].format(number, who) for number, step in enumerate(plan))


@seeded
@given(changes, changes, forms)
def test_a_merge_never_loses_what_they_wrote_and_says_when_it_loses_ours(ours, theirs, save):
    texts = [f"Le café\n{revised(*each)}" for each in ((["keep"] * 6, ""), (ours, "ours"), (theirs, "theirs"))]
    data, whole = merge(*map(save, texts))
    merged = decode(data).text
    assert data == save(merged)
    base, mine, other, result = (set(text.splitlines()) for text in (*texts, merged))
    assert other - base <= result <= mine | other
    assert not (base - other) & result
    assert base & mine & other <= result
    if whole:
        assert result == (base & mine & other) | (mine - base) | (other - base)


@seeded
@given(changes, changes, forms)
def test_changes_to_different_parts_always_merge(ours, theirs, save):
    def text(top, bottom):
        return save(f"Le café\n{revised(top, 'ours')}between\n{revised(bottom, 'theirs').upper()}")

    same = ["keep"] * 6
    assert merge(text(same, same), text(ours, same), text(same, theirs)) == (text(ours, theirs), True)


@seeded
@given(st.binary(max_size=40) | noise.map(str.encode))
def test_any_bytes_are_refused_or_come_back_as_they_were(data):
    with suppress(Unreadable):
        assert decode(data).spliced([]) == data


@seeded
@given(noise)
def test_any_text_is_a_date_or_a_clear_refusal(text):
    try:
        day = dates.parse(text)
    except ValueError as error:
        assert "YYYY-MM-DD" in str(error)
    else:
        assert dates.parse(str(day)) == day


@pytest.mark.parametrize("layout", ["claude-auto", "claim-pages", "four-tier", "sage"])
def test_noise_breaks_no_check(code, home, layout):
    choose, sample = random.Random(layout).choices, SAMPLES[layout]
    root = build(layout, code, home, "Be brief.")
    texts = [sample.form(" ".join(choose(PIECES, k=20)), choose([str(DAY), *PIECES])[0]) for _ in range(40)]
    for number, text in enumerate(texts if sample.any_name else ["".join(texts)]):
        code.write(root / (f"p{number}.md" if sample.any_name else sample.page), text, age=40)
    report = code.scan(root)
    assert report.entries
    assert "is a bug" not in repr(report)


def test_a_proposal_survives_being_stored():
    own = (Splice(PATH, "d", 0, 1, "é", anchor="a"), Append(PATH, "b"), Archive(PATH, "d"))
    proposal = Proposal("1", "update", PATH, PATH.parent, "why", edits=own)
    assert codec.load(Proposal, codec.dump(proposal)) == proposal


def test_a_cache_follows_its_fingerprint_and_survives_damage(tmp_path):
    def memo(mark, value):
        with Cache(tmp_path) as cache:
            return cache.memo("kind", "caf\udce9", mark, lambda: value)

    assert [memo("a", 1), memo("a", 2), memo("b", 3)] == [1, 1, 3]
    (file,) = tmp_path.iterdir()
    file.write_bytes(b"not a database" * 100)
    assert [memo("b", 4), memo("b", 5), memo("b", 6)] == [4, 5, 5]
