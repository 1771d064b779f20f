import json

from memory_hygiene.layouts.claude_settings import own_folder
from tests.helpers import found


def store(project, of, *held_in, text="Text\n"):
    memory = own_folder(of)
    project.write(memory / "a.md", text)
    for number, folder in enumerate(held_in):
        project.write(memory.parent / f"{number}.jsonl", json.dumps({"cwd": str(folder)}) + "\n")
    return memory


def test_a_project_that_vanished(project, tmp_path):
    for memory in (store(project, tmp_path / "recorded", tmp_path / "recorded"), store(project, tmp_path / "unknown")):
        assert [each.path for each in found(project.scan(memory), "project-gone")] == [memory]
    assert not found(project.scan(store(project, project.path)), "project-gone")


def test_two_projects_with_one_slug(project, tmp_path):
    one, other = tmp_path / "my-app", tmp_path / "my.app"
    for folder in (one / "sub", other):
        folder.mkdir(parents=True)
    assert not found(project.scan(store(project, one, one, one / "sub")), "scope-leak")
    (finding,) = found(project.scan(store(project, one, one, one / "sub", other)), "scope-leak")
    assert f"{one} and {other}" in finding.message


def test_a_page_about_another_project(project, tmp_path):
    other = tmp_path / "billing"
    store(project, other)
    text = f"Invoices are built in {other}/src/invoice.py and sent by {other}/src/mail.py.\n"
    (finding,) = found(project.scan(store(project, project.path, text=text)), "scope-leak")
    assert finding.subject == str(other)
    assert not found(
        project.scan(store(project, project.path, text=f"{text}We call it in `src/pay.py`.")), "scope-leak"
    )
