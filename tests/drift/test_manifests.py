import json

import pytest

from tests.drift.test_paths import repaired
from tests.helpers import entry, found


def package(**fields):
    return json.dumps(fields, indent=2)


def change(project, name, before, after, body):
    project.write(name, before)
    project.page("build.md", body, age=30)
    project.commit(age=30)
    project.write(name, after)
    sha = project.commit("Change the build", age=10)
    project.write(name, f"{after}\n")
    project.commit("Touch it again", age=5)
    return sha


@pytest.mark.parametrize(
    ("name", "before", "after", "command"),
    [
        ("package.json", package(scripts={"ship": "x"}), package(scripts={}), "npm run ship"),
        ("web/package.json", package(scripts={"db:seed": "x"}), package(), "pnpm db:seed"),
        ("Makefile", ".PHONY: ship\nship: all\n\tx\n", ".PHONY: ship\nall:\n", "make ship"),
        ("justfile", "ship target='a':\n  x\n", "all:\n  x\n", "just ship"),
    ],
)
def test_a_removed_target(project, name, before, after, command):
    sha = change(project, name, before, after, f"Release with `{command}`. Try `make never` or `npm run never`.")
    (finding,) = found(project.scan(), "script-gone")
    assert (finding.severity, finding.subject, finding.commit) == ("error", command, sha)


@pytest.mark.parametrize(
    ("name", "before", "after", "command"),
    [
        ("package.json", package(scripts={"tsc": "x"}), package(devDependencies={"tsc": "1.0"}), "pnpm tsc"),
        ("package.json", package(scripts={"ship": "x"}), "{ broken", "npm run ship"),
        ("Makefile", "ship:\n\tx\n", "%:\n\tx\n", "make ship"),
    ],
)
def test_a_target_that_may_still_work(project, name, before, after, command):
    change(project, name, before, after, f"Release with `{command}`.")
    assert not found(project.scan(), "script-gone")


REACT = "package.json", package(dependencies={"react": "^18.2.0"}), package(dependencies={"react": "^19.1.0"})


@pytest.mark.parametrize(
    ("name", "before", "after", "body", "expected"),
    [
        (*REACT, "We use React 18.2.0 here.", "We use React 19.1.0 here."),
        (*REACT, "## Stack\n- **React** 18 for all of the screens", "- **React** 19 for"),
        ("requirements.txt", "httpx==0.27.0", "httpx==0.28.1", "Pinned: `httpx==0.27.0`.", "`httpx==0.28.1`"),
        ("Cargo.toml", '[dependencies]\naxum = "0.6"', '[dependencies]\naxum = "0.8"', "- axum 0.6", "- axum 0.8"),
        (
            "pyproject.toml",
            '[project]\nversion = "1.2.0"',
            '[project]\nversion = "1.3.0"',
            "The current version is 1.2.0.",
            "version is 1.3.0.",
        ),
    ],
)
def test_a_changed_version_is_mended(project, name, before, after, body, expected):
    sha = change(project, name, before, after, body)
    (finding,) = found(project.scan(), "version-changed")
    assert (finding.severity, finding.commit) == ("error", sha)
    assert expected in repaired(finding)


@pytest.mark.parametrize(
    "body",
    [
        "Needs React 18.2.0 or later.",
        "Works since React 18.2.0.",
        "React 18.2.0 has a bug in its hydration of tables.",
        "We use React 17.",
        "We use Vue 18.2.0.",
    ],
)
def test_a_version_that_proves_nothing(project, body):
    change(project, *REACT, body)
    assert not found(project.scan(), "version-changed", "error")


def test_a_version_that_agrees_verifies(project):
    change(project, *REACT, "We use React 19.")
    assert entry(project.scan(), "build.md").verdict == "VERIFIED"


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "utf-8-sig"])
def test_requirements_as_powershell_writes_them(project, encoding):
    project.write("requirements.txt", "httpx==0.27.0\r\nrich==13.7.1\r\n".encode(encoding))
    project.page("http.md", "We use httpx 0.27.0.", age=30)
    project.commit(age=30)
    project.write("requirements.txt", "httpx==0.28.1\r\nrich==13.7.1\r\n".encode(encoding))
    project.commit(age=10)
    assert [each.fix for each in found(project.scan(), "version-changed", "error")] == ["Write 0.28.1."]
