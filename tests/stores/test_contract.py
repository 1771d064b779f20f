"""What every layout must do."""

import os
import unicodedata

import pytest

from memory_hygiene.layouts import LAYOUTS
from memory_hygiene.layouts.roots import enumerate_roots
from tests.helpers import Project, found, tree
from tests.stores.samples import DAY, SAMPLES, build

DRIFTED = "The café's prices are set in `src/prices.py`."
pytestmark = pytest.mark.parametrize("layout", LAYOUTS)

SAVED = {
    "CRLF": {"save": lambda text: text.replace("\n", "\r\n").encode()},
    "CR": {"save": lambda text: text.replace("\n", "\r").encode()},
    "no final line break": {"save": lambda text: text.rstrip("\n").encode()},
    "tabs": {"save": lambda text: text.replace("- ", "-\t").encode()},
    "BOM": {"save": lambda text: text.encode("utf-8-sig")},
    "UTF-16": {"save": lambda text: text.encode("utf-16")},
    "Latin-1": {"save": lambda text: text.encode("cp1252")},
    "NFD text": {"save": lambda text: unicodedata.normalize("NFD", text).encode()},
    **{form: {"day": f"{DAY:{form}}"} for form in ("%B %d, %Y", "%d.%m.%Y", "%Y/%m/%d", "%Y-%m-%dT12:00:00+01:00")},
}


def with_history(project):
    """The project once had src/prices.py."""
    project.write("src/prices.py", "TEA = 3\nCOFFEE = 4\n")
    project.write("src/main.py")
    project.commit("Add prices", age=60)
    project.git("rm", "-q", "src/prices.py")
    project.commit("Drop prices", age=5)
    return project


def scan(layout, project, *roots):
    return project.scan(*roots, project=None if SAMPLES[layout].has_project else project.path)


def result(report):
    (root,) = report.roots
    entries = sorted(
        (each.type, each.age_days, each.age_source, each.freshness, each.verdict) for each in report.entries
    )
    return root.layout, entries, sorted((each.rule, each.severity, each.line or 0) for each in report.findings)


def test_it_is_found_without_flags_once_with_its_count_and_project(layout, project, home):
    sample, path = SAMPLES[layout], build(layout, project, home, "Be brief.")
    project.write(path.parent / ".archive" / path.name / sample.page)
    project.write(path / ".archive" / sample.page)
    (root,) = (each for each in enumerate_roots([], project.settings()) if each.entries)
    assert (root.path, root.layout, root.entries) == (path, layout, sample.entries)
    assert root.project == (project.path if sample.has_project else None)
    assert enumerate_roots([path], project.settings()) == (root,)
    assert path / sample.page in LAYOUTS[layout].files(root)
    if sample.has_project:
        assert root in enumerate_roots([project.path], project.settings())


def test_one_page_has_the_layout_type_and_project_of_its_root(layout, project, home):
    root = build(layout, project, home, "Be brief.")
    whole, single = project.scan(root), project.scan(root / SAMPLES[layout].page)
    assert [(each.layout, each.project) for each in single.roots] == [(layout, whole.roots[0].project)]
    assert single.entries[0].threshold == next(
        each.threshold for each in whole.entries if each.path == single.entries[0].path
    )
    assert set(single.findings) <= set(whole.findings)


def test_a_drifted_path_is_found_and_scanning_changes_no_byte(layout, project, home):
    root = build(layout, with_history(project), home, DRIFTED)
    before = tree(root.parent), tree(project.path)
    report = scan(layout, project, root)
    assert {each.subject for each in found(report, "path-gone", "error")} == {"src/prices.py"}
    assert [each.verdict for each in report.entries].count("DRIFTED") == 1
    assert (tree(root.parent), tree(project.path)) == before


def test_a_secret_is_found_and_masked(layout, project, home):
    token = "ghp_" + "a1B2c3D4e5" * 4
    report = project.scan(build(layout, project, home, f"Deploy with {token} as the token."))
    assert found(report, "secret", "error")
    assert token not in repr(report)
    assert not any(token.encode() in data for data in tree(home / "cache").values())
    assert any(each.edits for each in report.proposals) == LAYOUTS[layout].writable


def test_bad_files_get_findings_while_the_rest_are_checked(layout, project, home, tmp_path):
    root = build(layout, with_history(project), home, DRIFTED)
    if LAYOUTS[layout].virtual:
        with (root / SAMPLES[layout].page).open("a") as log:
            log.write('{"recordType": "memory", "memory": {"id": "binary.md", "text": "\\u0000"}}\n')
        bad = {"binary.md"}
    else:
        project.write(root / "binary.md", b"\x89PNG\0\0\xff\xfe\x81")
        (root / "loop.md").symlink_to("loop.md")
        (root / "outside.md").symlink_to(project.write(tmp_path / "private.txt"))
        os.mkfifo(root / "pipe.md")
        bad = {"binary.md", "loop.md", "outside.md", "pipe.md"}
    report = scan(layout, project, root)
    assert {each.path.name for each in found(report, "unreadable", "error")} == bad
    assert len(report.entries) == SAMPLES[layout].entries + len(bad)
    assert found(report, "path-gone", "error")


def test_files_as_people_save_them_give_the_clean_result(layout, project, home):
    clean = result(scan(layout, project, build(layout, with_history(project), home, DRIFTED)))
    for variant, options in SAVED.items():
        assert result(scan(layout, project, build(layout, project, home, DRIFTED, **options))) == clean, variant


def test_names_as_people_write_them_give_the_clean_result(layout, project, home, tmp_path):
    sample, root = SAMPLES[layout], build(layout, with_history(project), home, DRIFTED)
    clean = result(scan(layout, project, root))
    names = [sample.page.replace(".md", ".MD")]
    names += [unicodedata.normalize("NFD", "café.md"), "価格 メモ.md"] * sample.any_name
    (root / sample.page).unlink()
    other = with_history(Project(tmp_path.resolve() / unicodedata.normalize("NFD", "mon café 店")))
    for name in names:
        root = build(layout, other, home, DRIFTED, page=name)
        assert result(scan(layout, other, root)) == clean, name
        (root / name).unlink()
