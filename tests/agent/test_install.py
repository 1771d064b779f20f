import json
import shlex
import subprocess
from pathlib import Path

import pytest

from memory_hygiene import __version__
from memory_hygiene.agent import install
from memory_hygiene.pages import page as pages
from tests.agent.conftest import TOKEN

TOP = Path(__file__).parents[2]
OTHER = '{"matcher": "Bash", "hooks": [{"type": "command", "command": "echo memory-hygiene hook"}]}'


@pytest.mark.parametrize(
    "text",
    [
        "{}\n",
        '{"model":"é","n":1.50}',
        f'\ufeff{{\r\n\t"allow": ["a", "b"],\r\n\t"env": {{"KEY": "{TOKEN}"}}\r\n}}\r\n',
        f'{{\n    "hooks": {{\n        "PostToolUse": [{OTHER}],\n        "Setup": []\n    }},\n    "z": null\n}}\n',
    ],
)
def test_install_keeps_the_rest_and_uninstall_gives_the_bytes_back(project, cli, text):
    file = project.write("settings.json", text)
    file.chmod(0o640)
    done = cli("hook", "install", "--settings", file)
    assert "\n+" in done.out and "SessionStart" in done.out and TOKEN not in done.out
    before, after = json.loads(text.encode()), json.loads(file.read_bytes())
    assert after["hooks"]["PostToolUse"][:-1] == before.get("hooks", {}).get("PostToolUse", [])
    assert after | {"hooks": None} == before | {"hooks": None}
    assert "already" in cli("hook", "install", "--settings", file).out
    cli("hook", "uninstall", "--settings", file)
    assert (file.read_bytes().decode(), file.stat().st_mode & 0o777) == (text, 0o640)


def test_the_installed_command_runs(cli, home):
    file = home / ".claude" / "settings.json"
    assert "SessionStart" in cli("hook", "install", "--dry-run").out and not file.exists()
    cli("hook", "install")
    command = json.loads(file.read_text())["hooks"]["SessionStart"][0]["hooks"][0]["command"]
    assert "not usable" in subprocess.run(shlex.split(command), input="", capture_output=True, text=True).stderr


def test_a_link_stays_a_link_and_a_shared_group_keeps_its_other_hook(project, cli):
    hooks = [{"command": "'/old place/memory-hygiene' hook"}, {"command": "date"}]
    real = project.write("dotfiles/settings.json", json.dumps({"hooks": {"SessionStart": [{"hooks": hooks}]}}))
    (link := project.path / "settings.json").symlink_to(real)
    cli("hook", "uninstall", "--settings", link)
    assert link.is_symlink() and json.loads(real.read_text()) == {"hooks": {"SessionStart": [{"hooks": hooks[1:]}]}}


@pytest.mark.parametrize("text", ['{"a": 1,}', "[]", '{"hooks": []}', '{"hooks": {"PostToolUse": {}}}'])
def test_broken_settings_are_left_alone(project, cli, text):
    file = project.write("settings.json", text)
    done = cli("hook", "install", "--settings", file)
    assert (done.status, file.read_text()) == (2, text) and str(file) in done.err


def test_the_plugin_bundles_this_version_of_the_hook_the_server_and_the_skill():
    (listed,) = json.loads((TOP / ".claude-plugin/marketplace.json").read_text())["plugins"]
    plugin = TOP / listed["source"]
    manifest, hooks, servers = (
        json.loads((plugin / name).read_text())
        for name in (".claude-plugin/plugin.json", "hooks/hooks.json", ".mcp.json")
    )
    assert (manifest["name"], manifest["version"]) == (listed["name"], __version__)
    assert hooks["hooks"] == {event: [group] for event, group in install.groups("memory-hygiene hook").items()}
    assert list(servers["mcpServers"].values()) == [{"command": "memory-hygiene", "args": ["mcp"]}]
    (skill,) = map(pages.read, plugin.glob("skills/*/SKILL.md"))
    assert (skill.get("name"), skill.front_problem) == (skill.path.parent.name, "")
