"""The judge as the classifier of a compaction."""

import pytest

from memory_hygiene.core.cache import Cache
from memory_hygiene.judge.batches import BATCH_CHARS
from memory_hygiene.judge.classes import classify
from memory_hygiene.layouts.memory import Memory
from memory_hygiene.layouts.roots import enumerate_roots


def classified(project, model, context=None, **flags):
    settings = project.settings(**model.flags(**flags))
    with Cache() as cache:
        memory = Memory(*enumerate_roots([project.memory], settings), settings, cache)
        return classify(memory, memory.pages, {"contradicted": "a document says otherwise."}, context or {})


def test_no_secret_and_no_file_outside_the_tracked_project_is_sent(project, model, tmp_path):
    token = "ghp_" + "a1B2c3D4e5" * 4
    (tmp_path / "outside.py").write_text("PRIVATE outside\n")
    (project.path / "link.py").symlink_to(tmp_path / "outside.py")
    project.write("deploy.py", f"SHARED = '{token}'\n")
    project.write(".env", "PRIVATE tracked\n")
    project.commit()
    project.write("local.py", "PRIVATE untracked\n")
    cited = f"`link.py`, `../outside.py`, `{tmp_path}/outside.py`, `.env`, `.git/config`, `local.py`, `deploy.py`"
    project.page("deploy.md", f"Use {token} with {cited}.")
    classified(project, model)
    (question,) = model.questions
    assert "SHARED = 'ghp_••••" in question
    assert not [text for text in (token[4:12], "PRIVATE", "[core]") if text in question]


def test_batches_are_bounded_and_hold_the_lines_that_matter(project, model):
    project.write("src/big.py", "filler = 1\n" * 9000 + "UPLOAD_QUOTA = 7\n" + "filler = 2\n" * 9000)
    project.commit()
    project.page("long.md", "The upload quota is in `big.py`.\n" + "More words here.\n" * 3000)
    report = classified(project, model)
    assert max(map(len, model.questions)) < BATCH_CHARS + 1000
    assert "UPLOAD_QUOTA = 7" in model.questions[0]
    assert "only their first 32,000 characters are read: long.md" in " ".join(report.skipped)


@pytest.mark.parametrize(("writer", "warning"), [("", "may be of"), ("Qwen/QwQ-32B", "is of"), ("claude-opus", None)])
def test_classes_for_compaction(retries, model, writer, warning):
    model.says("net.md", "contradicted", "retries three times", "DESIGN.md", "The client never retries")
    model.says("net.md", "contradicted", "retries three times", "DESIGN.md", "an invented line")
    context = {"DESIGN.md": "# Design\nThe client never retries.\n"}
    result = classified(retries, model, context, writer_model=writer)
    assert classified(retries, model, context, writer_model=writer) == result and len(model.requests) == 1
    assert [(each.kind, each.other, each.other_line) for each in result.opinions] == [("contradicted", "DESIGN.md", 2)]
    assert result.assessed == {retries.memory / "net.md"}
    assert [f"{warning} the same model family" in line for line in result.skipped] == ([True] if warning else [])
