import json
import re
import shutil

import pytest
from pydantic import ValidationError
from sarif_pydantic import Sarif

from memory_hygiene.reports import sarif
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
