"""The manual and the packaging stay in step with the code."""

import re
import tomllib
from pathlib import Path

import pytest

import memory_hygiene
from memory_hygiene.cli import COMMANDS, main
from memory_hygiene.cli.rules import reference
from memory_hygiene.core.rules import RULES

TOP = Path(__file__).parents[1]
PAGES = [TOP / "README.md", TOP / "CONTRIBUTING.md", TOP / "CHANGELOG.md", *sorted(TOP.glob("docs/*.md"))]


def prose(page):
    return re.sub(r"(?ms)^ *```.*?^ *```|`[^`\n]*`", "", page.read_text(encoding="utf-8"))


def test_the_rule_reference_is_the_commands_own_text():
    assert (TOP / "docs/rules.md").read_text(encoding="utf-8").endswith(reference(RULES.values()))


def test_rules_explains_one_rule_and_names_the_others(capsys):
    assert main(["rules", "path-gone"]) == 0 and "Example:" in capsys.readouterr().out
    assert main(["rules", "nonsense"]) == 2 and "symbol-gone" in capsys.readouterr().err


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose(page)):
        file = page.parent / target if target else page
        assert file.exists(), target
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", file.read_text(encoding="utf-8"))
            assert anchor in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings]


@pytest.mark.parametrize("name", COMMANDS)
def test_every_documented_flag_is_in_the_help(name, capsys):
    with pytest.raises(SystemExit):
        main([name, "--help"])
    text = "\n".join(page.read_text(encoding="utf-8") for page in PAGES)
    uses = re.findall(rf"(?m)(?:memory-hygiene |`){name}\b([^`#|\n]*)", text)
    assert uses
    assert {flag for use in uses for flag in re.findall(r" (--[a-z-]+)", use)} <= set(
        re.findall(r"--[a-z-]+", capsys.readouterr().out)
    )


def test_the_wheel_lists_every_package_and_data_file():
    build = tomllib.loads((TOP / "pyproject.toml").read_text(encoding="utf-8"))["tool"]["setuptools"]
    tops = {name.rpartition(".")[2]: name for name in build["package-dir"]}
    shipped = set()
    for package in build["packages"]:
        top, name = max(
            (pair for pair in tops.items() if f"{package}.".startswith(f"{pair[1]}.")), key=lambda pair: pair[1]
        )
        folder = TOP.joinpath(top, *package.removeprefix(name).split("."))
        shipped |= {
            file for pattern in ["*.py", *build["package-data"].get(package, [])] for file in folder.glob(pattern)
        }
    present = {file for top in tops for file in (TOP / top).rglob("*") if file.is_file() and file.suffix != ".pyc"}
    assert shipped == present


def test_the_python_interface_gives_the_json_report(project):
    project.page("a.md", "Text.", expires="2020-01-01")
    report = memory_hygiene.scan(project.memory, offline=True, as_of="2026-06-15")
    assert (report["schema"], report["findings"][0]["rule"]) == (1, "expired")
    with pytest.raises(TypeError, match="ofline"):
        memory_hygiene.scan(ofline=True)
    with pytest.raises(memory_hygiene.HygieneError, match="not a date"):
        memory_hygiene.scan(as_of="soon")
