import errno
from contextlib import contextmanager
from pathlib import Path
from unittest import mock

import pytest

from memory_hygiene.core.cache import Cache
from memory_hygiene.core.errors import HygieneError
from memory_hygiene.judge.scratch import scratch_copy
from memory_hygiene.repo.clone import Clone
from memory_hygiene.repo.repository import Repository
from tests.helpers import tree

TOKEN = "ghp_" + "k3Xq9ZbT7mWv2LcR8nYd5HsJ4fGa6PeU1oBi"


@contextmanager
def copy_of(folder, known=None):
    with Cache() as cache, scratch_copy(Repository(Clone(folder), ("kept/",), "", cache), known or {}, cache) as copy:
        yield copy


def files_of(folder, known=None):
    with copy_of(folder, known) as copy:
        return tree(copy)


def test_it_holds_only_tracked_text_that_may_be_sent(project, tmp_path):
    shown = ["src/app.py", "README.md", ".env.example", ".github/workflows/ci.yml"]
    private = [".env", "deploy/site.pem", "CLAUDE.md", "src/AGENTS.md", "memory-bank/state.json", "kept/page.txt"]
    agents = [".claude/settings.json", "src/.Claude/hook.sh", ".codex/config.toml", ".mcp.json", ".vscode/mcp.json"]
    for name in (*shown, *private, *agents, "deleted.py", "swapped/file.py"):
        project.write(name)
    project.write("logo.png", b"\x89PNG\0")
    outside = project.write(tmp_path / "outside/file.py")
    (project.path / "link.py").symlink_to(outside)
    project.commit()
    project.write("untracked.py")
    project.write("src/app.py", "edited\n")
    (project.path / "deleted.py").unlink()
    (project.path / "swapped").rename(tmp_path / "moved")
    (project.path / "swapped").symlink_to(outside.parent)
    with copy_of(project.path) as copy:
        assert tree(copy) == dict.fromkeys(shown, b"x\n") | {"src/app.py": b"edited\n"}
        assert copy.stat().st_mode & 0o077 == 0 and not (copy / ".git").exists()
    assert not copy.exists()


def test_paths_start_at_a_project_that_lies_below_the_top(project):
    for name in ("app/src/main.py", "app-two/main.py", "top.py"):
        project.write(name)
    project.commit()
    assert [*files_of(project.path / "app")] == ["src/main.py"]


def test_without_git_nothing_is_tracked(tmp_path):
    (tmp_path / "main.py").write_text("x")
    assert files_of(tmp_path) == {}


def test_secrets_are_masked_and_the_other_bytes_stay(project):
    project.write("a.py", b"# caf\xe9\r\nuse('%b')\r\nopen('plum-Tree-88')\r\n" % TOKEN.encode())
    project.commit()
    expected = b"# caf\xe9\r\n" + f"use('ghp_{'•' * 36}')\r\nopen('{'•' * 12}')\r\n".encode()
    assert files_of(project.path, {"plum-Tree-88": "password"}) == {"a.py": expected}


def test_only_changed_files_are_searched_again_and_the_cache_holds_no_secret(project, home):
    project.write("a.py", f"use('{TOKEN}')\nopen('plum-Tree-88')\n")
    project.write("b.py")
    project.commit()
    first = files_of(project.path)
    with mock.patch("memory_hygiene.text.secrets.find", side_effect=AssertionError):
        assert files_of(project.path) == first
        assert b"plum" not in files_of(project.path, {"plum-Tree-88": "password"})["a.py"]
    project.write("b.py", TOKEN)
    assert TOKEN.encode() not in files_of(project.path)["b.py"]
    stored = b"".join(tree(home).values())
    assert b"secret-places" in stored and TOKEN[4:].encode() not in stored and b"plum" not in stored


def test_a_full_disk_is_reported_and_leaves_nothing(project, tmp_path, monkeypatch):
    project.write("src/a.py")
    project.commit()
    (temporary := tmp_path / "temporary").mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(temporary))
    monkeypatch.setattr(Path, "write_bytes", mock.Mock(side_effect=OSError(errno.ENOSPC, "No space left")))
    with pytest.raises(HygieneError, match=r"could not be copied.*No space left"):
        files_of(project.path)
    assert not [*temporary.iterdir()]
