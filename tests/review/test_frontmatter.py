import pytest
import yaml

from tests.helpers import found


@pytest.mark.parametrize(
    "value",
    ["Fix: retry twice", "`x` is first", '"Done" means C:\\new "merged"', "see issue #12 too", "Fix: one\n  and two"],
)
def test_a_value_is_quoted_and_nothing_else_changes(project, mend, value):
    rest = "\nmetadata: \n  type: feedback # kept\ntags:\n  - a\n---\nBody\n"
    file = project.write(project.memory / "a.md", f"---\nname: a\ndescription: {value}{rest}")
    assert [each.line for each in found(project.scan(), "frontmatter-broken")] == [3]
    mend("frontmatter-broken")
    text = file.read_text()
    assert text.startswith("---\nname: a\n")
    assert text.endswith(rest)
    assert yaml.safe_load(text.split("---")[1])["description"] == " ".join(value.split())


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("---\nname: a\ntype: user\n\nBody\n", "---\nname: a\ntype: user\n---\n\nBody\n"),
        ("---\nname: a\nmetadata:\n\ttype: user\n---\n", "---\nname: a\nmetadata:\n  type: user\n---\n"),
        ('---\nname: ""\ndescription:\n---\nUse it.\n', '---\nname: "a"\ndescription: "Use it."\n---\nUse it.\n'),
    ],
)
def test_other_repairs(project, mend, before, after):
    file = project.write(project.memory / "a.md", before)
    mend("frontmatter-broken")
    assert file.read_text() == after


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ("name: b", "given twice"),
        ("modified: 03/04/2026", "day/month or month/day"),
        ("metadata:\n  verified_at: soon", "is not a date"),
    ],
)
def test_what_only_the_owner_can_decide_is_named_and_left(project, fields, cause):
    project.write(project.memory / "a.md", f"---\nname: a\n{fields}\n---\nBody\n")
    (finding,) = found(project.scan(), "frontmatter-broken")
    assert cause in finding.message
    assert finding.repair is None
