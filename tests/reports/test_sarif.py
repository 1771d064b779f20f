import json
import re
import shutil

import pytest
from pydantic import ValidationError
from sarif_pydantic import Sarif

from memory_hygiene.reports import line_hashes, sarif
from tests.helpers import command


def results(folder):
    done = command("scan", ".claude/memory", "--offline", "--format", "sarif", cwd=folder)
    Sarif.model_validate_json(done.stdout)
    return json.loads(done.stdout)["runs"][0]


def test_a_finding_has_its_rule_and_a_place_in_the_repository(project):
    project.page("merge freeze 冻.md", "No merges.", index=False, expires="2026-01-01")
    run = results(project.path)
    (result,) = (each for each in run["results"] if each["ruleId"] == "expired")
    assert run["tool"]["driver"]["rules"][result["ruleIndex"]]["id"] == "expired"
    assert result["level"] == "error"
    assert result["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": ".claude/memory/merge%20freeze%20%E5%86%BB.md", "uriBaseId": "SRCROOT"},
        "region": {"startLine": 6},
    }


def test_fingerprints_survive_another_checkout_and_new_lines(project, tmp_path):
    project.page("freeze.md", "No merges.", expires="2026-01-01")
    shutil.copytree(project.path, tmp_path / "elsewhere")
    project.page("freeze.md", "No merges.", index=False, owner="ops", expires="2026-01-01")
    here, there = (results(folder)["results"][0] for folder in (project.path, tmp_path / "elsewhere"))
    assert here["locations"] != there["locations"]
    assert here["partialFingerprints"] == there["partialFingerprints"]


def test_hostile_text_makes_no_link_and_an_unreadable_root_is_a_failure(hostile, project):
    text = sarif.render(hostile, project.settings())
    Sarif.model_validate_json(text)
    run = json.loads(text)["runs"][0]
    assert not re.search(r"(?<!\\)\[|\x1b", run["results"][0]["message"]["text"])
    assert run["invocations"][0]["executionSuccessful"] is False
    with pytest.raises(ValidationError):
        Sarif.model_validate_json(text.replace('"level": "error"', '"level": "fatal"'))


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_line_hashes_are_those_of_githubs_upload_action(end):
    """The values are from the tests of github/codeql-action."""
    assert line_hashes.of(b"") == ["c129715d7a2bc9a3:1"]
    hashes = ["271789c17abda88f:1", "54703d4cd895b18:1", "180aee12dab6264:1", "a23a3dc5e078b07b:1"]
    assert line_hashes.of(end.join([" a", "b", "  \t\tc", " d"]).encode()) == hashes
    twins = line_hashes.of(f"Lorem ipsum dolor sit amet.{end}".encode() * 10)
    assert twins[4:7] == ["a7f2ff13bc495cf2:5", "a7f2ff13bc495cf2:6", "a7f2ff1481e87703:1"]


def test_a_result_has_the_hash_of_its_line(project):
    page = project.page("freeze.md", "No merges 🧊.", expires="2026-01-01")
    fingerprints = results(project.path)["results"][0]["partialFingerprints"]
    assert fingerprints["primaryLocationLineHash"] == line_hashes.of(page.read_bytes())[5]
