"""Hostile input, through the real command, in a process whose memory and CPU time are capped."""

import difflib
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from memory_hygiene.changes.diffs import diff_of
from memory_hygiene.core import limits
from memory_hygiene.layouts.roots import enumerate_roots, relist
from memory_hygiene.pages import page as pages
from memory_hygiene.reports import FORMATS, render
from tests.helpers import command

resource = pytest.importorskip("resource")
WRONG = "Prices are set in `src/prices.py`."
PRIVATE = "See [[the-private-words]].\n"


def capped(project):
    def cap():
        resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
        if sys.platform == "linux":
            resource.setrlimit(resource.RLIMIT_DATA, (1 << 29, 1 << 29))

    result = command("scan", project.memory, "--offline", "--format", "json", preexec_fn=cap)
    assert result.returncode == 1, result.stderr
    findings = json.loads(result.stdout)["findings"]
    assert ("path-gone", "wrong.md") in {(each["rule"], Path(each["path"]).name) for each in findings}
    return {each["subject"]: each["message"] for each in findings if each["rule"] == "unreadable"}


def fenced(fields):
    return f"---\nname: x\n{fields}\n---\nText.\n"


def test_past_a_limit_that_page_alone_is_refused(code):
    laughs = "".join(f"l{n + 1}: &l{n + 1} [{f'*l{n},' * 9}]\n" for n in range(10))
    past = {
        "line.md": ("a" * (limits.LINE_CHARS + 1), "100,000 characters"),
        "deep.md": (fenced("a: " + "[" * 40 + "]" * 40), "deeper than the limit of 32"),
        "aliases.md": (fenced(f"a: &a x\nb: [{'*a,' * 101}]"), "aliases than the limit of 100"),
        "laughs.md": (fenced(f"l0: &l0 x\n{laughs}"), "20,000 values"),
        "long-laughs.md": (fenced(f"l0: &l0 {'x ' * 45_000}\n{laughs[: laughs.index('l5:')]}"), "2,097,152 characters"),
        "wide.md": (fenced("a: [\n" + f" {'1,' * 40_000}\n" * 20 + " ]"), "20,000 values"),
        "tall.md": (fenced("a: b: c\n" * 200_000), "more lines than the limit"),
        "sparse.md": ("", "over the limit of 2,097,152"),
    }
    for name, (text, _) in past.items():
        code.write(code.memory / name, text)
    os.truncate(code.memory / "sparse.md", 1 << 32)
    code.page("wrong.md", WRONG, age=10)
    refused = capped(code)
    assert refused.keys() == past.keys()
    assert all(words in refused[name] for name, (_, words) in past.items()), refused


@pytest.mark.slow
def test_long_runs_within_the_limits_are_read(code):
    """A pattern that tried every split of such a run would pass the cap."""
    run = " " * 99_000
    code.write(code.memory / "keys.md", fenced(f"a{run}!\n" * 20))
    code.write(code.memory / "brackets.md", fenced("a: " + "[" * 90_000))
    code.write(code.memory / "comment.md", "[[nothing]]\n" + f"<!-- memory-hygiene: ignore{run}!\n" * 20)
    code.page("wrong.md", WRONG, age=10)
    assert not capped(code)


@pytest.mark.slow
def test_long_runs_of_labels_are_read(code):
    """Each label could send the search for secrets along the rest of its line."""
    starts = ("password: 'a", "token=", "password: “", "<password>", "://a:", "curl -u a:", "|password|\n|-|\n")
    for number, start in enumerate(starts):
        code.write(code.memory / f"{number}.md", (start * (99_000 // len(start)) + "\n") * 2)
    code.page("wrong.md", WRONG, age=10)
    assert not capped(code)


def test_a_diff_of_many_edits_compares_a_few_lines_at_a_time(monkeypatch):
    sizes, real = [], difflib.SequenceMatcher
    monkeypatch.setattr(difflib, "SequenceMatcher", lambda *given: sizes.append(len(given[1])) or real(*given))
    page = pages.parse(Path("/a.md"), b"- done\n- open\n" * 500)
    splices = [page.splice(*page.line_span(line), "") for line in range(1, 1000, 2)]
    assert diff_of(splices, {page.path: page}, Path("/")).endswith(
        "@@ -1,1000 +1,500 @@\n" + "-- done\n - open\n" * 500
    )
    assert max(sizes) == 2


def test_a_root_with_too_many_pages_is_refused_alone(project, monkeypatch):
    monkeypatch.setattr(limits, "PAGES_PER_ROOT", 2)
    for name in ("big/a.md", "big/b.md", "big/c.md", "small/a.md", "small/b.md"):
        project.write(name)
    big, small = project.scan("big", "small").roots
    assert (big.state, "limit of 2" in big.problem, small.entries) == ("UNREADABLE", True, 2)


def test_odd_files_neither_hang_nor_leak_nor_break_a_format(code, tmp_path):
    outside = code.write(tmp_path / "outside" / "private.md", PRIVATE)
    os.mkfifo(code.memory / "pipe.md")
    links = {"loop.md": "loop.md", "out.md": outside, "zero.md": "/dev/zero", "dangling.md": "nowhere.md"}
    for name, target in {**links, "folder": outside.parent, "up": ".."}.items():
        (code.memory / name).symlink_to(target)
    code.page("wrong.md", WRONG, age=10)
    if sys.platform == "linux":  # other systems refuse such a name
        code.write(code.memory / os.fsdecode(b"caf\xe9\n.md"), "Tea costs what `src/prices.py` says.", age=40)
    assert capped(code).keys() == {"pipe.md", *links}
    report = code.scan()
    for name in FORMATS:
        text = render(report, code.settings(format=name, verbose=True))
        assert b"private-words" not in text.encode()
        assert "pipe.md" in text


def test_a_committed_link_cannot_lead_a_scan_out_of_the_project(project, tmp_path):
    outside = project.write(tmp_path / "outside" / "private.md", PRIVATE)
    link, settings = project.path / "memory", project.settings()
    link.symlink_to(outside.parent)
    assert outside in {page for root in enumerate_roots([], settings) for page in root.pages}  # the user's own link
    project.commit()
    roots = enumerate_roots([], settings)
    assert not any(root.pages for root in (*roots, *relist(roots, settings)))
    assert [root.path for root in roots if "committed symlink" in root.problem] == [link]
    assert enumerate_roots([link], settings)[0].pages == (outside,)


def test_a_root_that_links_to_another_kind_of_file_is_not_read(project, tmp_path):
    (project.path / "CLAUDE.md").symlink_to(project.write(tmp_path / "credentials", PRIVATE))
    (project.path / "AGENTS.md").symlink_to(project.write(".cursorrules"))
    outside, inside = project.scan("CLAUDE.md", "AGENTS.md").roots
    assert (outside.state, "not markdown" in outside.problem, inside.state) == ("UNREADABLE", True, "EXISTS")


@pytest.mark.skipif(sys.platform != "linux", reason="uses Linux capabilities")
def test_what_may_not_be_read_is_named(code):
    # Root keeps its files but loses the two capabilities that override their modes, from the next exec on.
    drop = "import ctypes, os, sys; [ctypes.CDLL(None).prctl(24, each, 0, 0, 0) for each in (1, 2)]; "
    drop += "os.execv(sys.executable, [sys.executable, *sys.argv[1:]])"

    def unprivileged(*arguments):
        return subprocess.run([sys.executable, "-c", drop, *arguments], capture_output=True, text=True, check=False)

    code.page("wrong.md", WRONG, age=10)
    locked = [code.page("page.md", "A."), code.write(code.memory / "sub/a.md").parent, code.write("root/a.md").parent]
    for path in locked:
        path.chmod(0)
    try:
        if unprivileged("-c", "import os; os.listdir('root')").returncode == 0:
            pytest.skip("this process cannot give up its right to read everything")
        result = unprivileged("-m", "memory_hygiene", "scan", "--offline", ".claude/memory", "root")
    finally:
        for path in locked:
            path.chmod(0o700)
    assert result.returncode == 2
    assert "root cannot be read: permission denied" in result.stderr
    assert "page.md cannot be read: permission denied" in result.stdout
    assert "sub cannot be read: the folder cannot be listed: permission denied" in result.stdout
    assert "path-gone" in result.stdout


def test_the_manual_states_every_limit():
    text = (Path(__file__).parents[2] / "docs" / "files.md").read_text("utf-8")
    rows = re.findall(r"(?m)^\| .+? \| ([\d,]+)( MiB)? \| `(\w+)` \|", text)
    stated = {name: int(number.replace(",", "")) << (20 if unit else 0) for number, unit, name in rows}
    assert stated == {name: value for name, value in vars(limits).items() if name.isupper()}
