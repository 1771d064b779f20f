"""The agent's side in every layout."""

import pytest

from memory_hygiene.layouts import LAYOUTS
from tests.helpers import tree
from tests.stores.samples import SAMPLES, build
from tests.stores.test_contract import DRIFTED, with_history

pytestmark = pytest.mark.parametrize("layout", LAYOUTS)


def test_a_drifted_page_is_recalled_with_its_proof_and_warned_of(layout, project, home, cli, hook, monkeypatch):
    root = build(layout, with_history(project), home, DRIFTED)
    if not SAMPLES[layout].has_project:
        monkeypatch.setenv("MEMORY_HYGIENE_PROJECT", str(project.path))
    recalled = cli("recall", "prices", "--root", root).out
    assert recalled.startswith("DRIFTED") and "Drop prices" in recalled
    if not LAYOUTS[layout].virtual:
        live = hook(root / SAMPLES[layout].page)
        hook()
        assert "Drop prices" in live and hook(root / SAMPLES[layout].page) == live


def test_a_note_is_written_in_the_layout_and_undone_or_is_refused(layout, project, home, cli):
    root = build(layout, project, home, "Be brief.")
    before, known = tree(root.parent), {each.message for each in project.scan(root).findings}
    done = cli("remember", "Invoices go out on Mondays.", "--root", root, "--source", "run-a", "--as-of", "2026-06-15")
    if layout in ("sage", "codex", "instructions"):
        assert done.status == 2 and "nothing was written" in done.err
    else:
        report = project.scan(root)
        assert report.roots[0].layout == layout
        assert {each.message for each in report.findings if each.severity != "note"} <= known
        assert "Invoices go out" in cli("recall", "invoice", "--root", root).out
        assert cli("restore").status == 0
    assert tree(root.parent) == before
