import re
from dataclasses import fields
from pathlib import Path

import pytest

from memory_hygiene.core import places, settings
from memory_hygiene.core.errors import HygieneError

DOCS = Path(__file__).parents[2] / "docs"
WIDENING = """
state-dir = "/elsewhere"
project = "/"
Allow_Host = ["127.0.0.1"]
github-api = "https://example.invalid"
apis.pypi = "https://example.invalid"
judge = true
judge-model = "m"
skill-folders = ["/"]
scope = "user:root"
notify = "slack-webhook/x"
dask = "tcp://example.invalid:1"
http-retries = 1000
"""


@pytest.fixture
def users_file(project):
    return lambda text: project.write(places.config_dir() / settings.FILE, text)


def test_a_flag_beats_a_variable_beats_the_project_beats_the_user(project, users_file, monkeypatch):
    assert project.settings().max_confirms == 10
    users_file("max-confirms = 1\nthresholds.user = 5")
    assert project.settings().max_confirms == 1
    project.write("pyproject.toml", "[tool.memory-hygiene]\nmax-confirms = 2")
    assert project.settings().max_confirms == 2
    project.write(settings.FILE, "max-confirms = 3\nthresholds.project = 6")
    assert settings.load({}, project.memory).max_confirms == 3
    monkeypatch.setenv("MEMORY_HYGIENE_MAX_CONFIRMS", "4")
    monkeypatch.setenv("MEMORY_HYGIENE_THRESHOLDS", "feedback=7, claim=8")
    assert project.settings(max_confirms=None).max_confirms == 4
    assert project.settings(max_confirms=0).max_confirms == 0
    assert project.settings().thresholds == settings.THRESHOLDS | {"user": 5, "project": 6, "feedback": 7, "claim": 8}


@pytest.mark.parametrize(("name", "header"), [(settings.FILE, ""), ("pyproject.toml", "[tool.memory-hygiene]")])
def test_a_project_cannot_widen_access(project, caplog, name, header):
    before = project.settings()
    project.write(name, header + WIDENING)
    assert project.settings() == before
    assert all(word in caplog.text for word in (name, "allow_host", "apis", "judge"))


def test_the_user_can(project, users_file):
    users_file(WIDENING)
    loaded = project.settings()
    assert (loaded.allow_host, loaded.judge, sorted(loaded.apis)) == (("127.0.0.1",), True, ["github", "pypi"])


def test_a_project_can_switch_the_network_off_but_not_on(project, users_file):
    project.write(settings.FILE, "offline = true")
    assert project.settings(offline=None).offline
    users_file("offline = true")
    project.write(settings.FILE, "offline = false")
    assert project.settings(offline=None).offline


def test_state_goes_to_tracks_meta_unless_that_leads_out_of_the_project(project, tmp_path):
    (tmp_path / "_meta").mkdir()
    (project.path / "tracks").symlink_to(tmp_path)
    assert project.settings().state_dir == places.user_state_dir()
    (project.path / "tracks").unlink()
    project.write("tracks/_meta/log.md")
    assert project.settings().state_dir == project.path / "tracks" / "_meta"


def test_another_tools_broken_pyproject_is_not_our_error(project):
    project.write("pyproject.toml", '[project]\ndependencies = [\n  "memory-hygiene==1",\n')
    assert project.settings().max_confirms == 10
    project.write(settings.FILE, f"max-confirms = {'9' * 5000}")
    with pytest.raises(HygieneError, match="not valid TOML"):
        project.settings()


def test_the_manual_gives_every_setting_its_default_and_who_may_set_it(project, users_file):
    rows = re.findall(r"(?m)^\| `([\w-]+)` \| (.+?) \| (anyone|you) \|", (DOCS / "settings.md").read_text("utf-8"))
    defaults = settings.load()
    assert sorted(name.replace("-", "_") for name, *_ in rows) == sorted(
        each.name for each in fields(defaults) if each.name not in ("cwd", "staged")
    )
    for name, default, who in rows:
        key = name.replace("-", "_")
        assert (who == "you") == (key in settings.USER_ONLY), name
        if default.startswith("`"):
            users_file(f"{name} = {default.strip('`')}")
            assert settings.load() == defaults, name
        else:
            assert key in ("as_of", "state_dir", "project", "baseline")
