import os
import shutil
import sys

import pytest

from memory_hygiene.core import places
from memory_hygiene.crosspage import across
from memory_hygiene.pipeline import ahead
from memory_hygiene.repo import removed_names
from tests.helpers import found


@pytest.fixture
def drifted(project, monkeypatch):
    monkeypatch.setattr(ahead, "_WORTH_A_PROCESS", 2)
    monkeypatch.setattr(os, "cpu_count", lambda: 2)
    project.write("src/app.py", "def load_user(): ...\ndef save_user(): ...\n")
    project.page("load.md", "Call `load_user()` first.", age=10)
    project.page("save.md", "Call `save_user()` last.", age=10)
    project.commit(age=10)
    project.write("src/app.py", "def save_user(): ...\n")
    project.commit()
    return project


def gone(project):
    return [each.subject for each in found(project.scan(), "symbol-gone", "error")]


def test_the_second_process_does_the_reading_and_changes_no_result(drifted, monkeypatch):
    with monkeypatch.context() as here:
        here.delattr(across, "check")
        here.delattr(removed_names, "_defined_in")
        shared = drifted.scan()
    assert len(found(shared, "symbol-gone", "error")) == 1
    shutil.rmtree(places.cache_dir())
    monkeypatch.setattr(os, "cpu_count", lambda: 1)
    assert drifted.scan() == shared


@pytest.mark.parametrize("program", ["no-such-python", "false"])
def test_a_second_process_that_fails_costs_nothing(drifted, monkeypatch, program):
    monkeypatch.setattr(sys, "executable", program)
    assert len(gone(drifted)) == 1


def test_the_second_process_imports_nothing_from_the_project(drifted, monkeypatch):
    drifted.write("json.py", "open('imported', 'w')\n")
    monkeypatch.chdir(drifted.path)
    assert len(gone(drifted)) == 1
    assert not (drifted.path / "imported").exists()
