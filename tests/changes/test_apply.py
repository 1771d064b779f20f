import stat
import sys
import threading
import time
from dataclasses import replace

import pytest

from memory_hygiene.changes import swap
from memory_hygiene.core import disk
from memory_hygiene.core.errors import Refused
from tests.helpers import TODAY, approve, entry, tree


def append(path, text):
    with path.open("a", encoding="utf-8") as file:
        file.write(text)


def test_edits_to_one_page_compose_together_or_one_after_the_other(project, offer):
    page = project.page("a.md", "one two three")
    first, second, third = offer("a.md", "one", "1"), offer("a.md", "two", "twenty-two"), offer("a.md", "three", "3")
    applied = approve(project, project.scan(), [first, second])
    assert not approve(project, project.scan(), applied.remaining([first, second, third])).refused
    assert page.read_text().endswith("\n1 twenty-two 3\n")


def test_overlapping_edits_refuse_the_later_one(project, offer):
    page = project.page("a.md", "one two three")
    first, second = offer("a.md", "one two", "x"), offer("a.md", "two three", "y")
    assert list(approve(project, project.scan(), [first, second]).refused) == [second.id]
    assert page.read_text().endswith("\nx three\n")


def test_archiving_outranks_editing_and_never_covers_an_earlier_copy(project, offer):
    first = project.page("sub/a.md", "first").read_bytes()
    assert not approve(project, project.scan(), [offer("sub/a.md", "first", "edited"), offer("sub/a.md")]).refused
    second = project.page("sub/a.md", "second").read_bytes()
    approve(project, project.scan(), [offer("sub/a.md")])
    assert tree(project.path / ".claude") == {
        ".archive/memory/sub/a.md": first,
        ".archive/memory/sub/a.2.md": second,
        "memory/MEMORY.md": b"",
    }


def test_an_index_edit_is_bound_to_its_line_alone(project, offer):
    project.page("a.md", "A")
    project.page("b.md", "B")
    index, (a, b) = project.memory / "MEMORY.md", (offer("a.md"), offer("b.md"))
    index.write_text("# New title\n" + index.read_text().replace("about b", "reworded"))
    assert list(approve(project, project.scan(), [a, b]).refused) == [b.id]
    assert index.read_text() == "# New title\n- [b](b.md) — reworded\n"


def test_a_line_that_names_several_pages_loses_one_link(project, offer):
    for name in "ab":
        project.page(f"{name}.md", name, index=False)
    index = project.write(project.memory / "MEMORY.md", "- [A](a.md), [B](b.md)\n")
    approve(project, project.scan(), [offer("a.md")])
    assert index.read_text() == "- [B](b.md)\n"


def test_trimmed_text_goes_to_the_archive_and_mode_and_time_stay(project, offer):
    page = project.page("a.md", "keep\ndrop\nkeep", age=30)
    page.chmod(0o640)
    mtime = page.stat().st_mtime_ns
    approve(project, project.scan(), [offer("a.md", "drop\n", keep=True)])
    assert tree(project.path / ".claude/.archive") == {f"memory/a.trimmed-{TODAY}.md": b"drop\n"}
    assert (stat.S_IMODE(page.stat().st_mode), page.stat().st_mtime_ns) == (0o640, mtime)


@pytest.mark.parametrize("kind", ["feedback", "User"])
def test_what_a_person_said_is_never_rewritten_or_archived(project, offer, kind):
    project.page("a.md", "Status: retired. Be brief, see [[typo]].", type=kind, age=400)
    for arguments in ((), ("brief", "long")):
        with pytest.raises(Refused, match="flagged"):
            offer("a.md", *arguments)
    assert offer("a.md", "typo", "a").edits
    assert not [each for each in project.scan().proposals if each.action == "archive"]


def test_a_confirmation_restarts_the_clock_for_those_bytes_only(project):
    page = project.page("a.md", "The team prefers mornings.", age=30)
    before, report = page.read_bytes(), project.scan()
    approve(project, report, report.proposals)
    assert (entry(project.scan(), "a.md").age_source, page.read_bytes()) == ("confirmation", before)
    project.page("a.md", "The team prefers evenings.", age=30, index=False)
    assert entry(project.scan(), "a.md").freshness == "STALE"


def test_an_archive_that_is_a_symlink_is_not_written_through(project, offer, tmp_path):
    project.page("a.md", "A")
    (tmp_path / "elsewhere").mkdir()
    (project.path / ".claude/.archive").symlink_to(tmp_path / "elsewhere")
    with pytest.raises(Refused, match="symlink"):
        approve(project, project.scan(), [offer("a.md")])
    assert (project.memory / "a.md").exists() and not tree(tmp_path / "elsewhere")


@pytest.mark.parametrize("exchange", [True, False])
@pytest.mark.parametrize("how", ["append", "rewrite", "rename"])
@pytest.mark.parametrize("moment", range(4))
def test_an_agent_that_writes_at_the_worst_moment_loses_nothing(project, offer, monkeypatch, moment, how, exchange):
    """It writes a page and the index just before one of our swaps, after we last looked."""
    project.page("a.md", "one\n\nmiddle\n\nend")
    project.page("b.md", "B")
    project.page("c.md", "C")
    proposals, report, real, calls = [offer("a.md", "one", "1"), offer("b.md")], project.scan(), swap.swap, []

    def agent():
        for name, line in (("a.md", "By the agent.\n"), ("MEMORY.md", "- [new](new.md)\n")):
            file = project.memory / name
            if how == "append":
                append(file, line)
            elif how == "rewrite":
                file.write_text(line + file.read_text())
            else:
                project.write("next", line + file.read_text()).replace(file)

    def racing(spare, path):
        if len(calls) == moment:
            agent()
        calls.append(path)
        real(spare, path)

    monkeypatch.setattr(swap, "swap", racing)
    if not exchange:
        monkeypatch.setattr(disk, "_rename", lambda *_, **__: False)
    applied = approve(project, report, proposals)
    if len(calls) <= moment:
        agent()

    now = {name: data.decode() for name, data in tree(project.memory).items()}
    assert sorted(now) == ["MEMORY.md", "a.md", "c.md"]
    assert now["a.md"].count("By the agent.") == 1
    assert sorted(now["MEMORY.md"].splitlines()) == [
        "- [a](a.md) — about a",
        "- [c](c.md) — about c",
        "- [new](new.md)",
    ]
    assert ("\n1\n" in now["a.md"]) == (proposals[0].id not in applied.refused)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells who has a file open")
def test_a_line_written_through_a_file_opened_before_the_swap_is_kept(project, offer):
    project.page("a.md", "A page")
    proposal, report, index = offer("a.md"), project.scan(), project.memory / "MEMORY.md"

    def agent(file, inode):
        with file:
            for _ in range(1000):
                if index.stat().st_ino != inode:
                    break
                time.sleep(0.005)
            time.sleep(0.2)
            file.write("- late\n")

    slow = threading.Thread(target=agent, args=(index.open("a", encoding="utf-8"), index.stat().st_ino))
    slow.start()
    assert not approve(project, report, [proposal]).refused
    slow.join()
    assert index.read_text() == "- late\n"


@pytest.mark.skipif(sys.platform == "win32", reason="an open file cannot be replaced there")
def test_two_applies_and_a_busy_agent_at_once(project, offer, tmp_path):
    for number in range(8):
        project.page(f"p{number}.md", f"Page {number}")
    proposals, report = [offer(f"p{number}.md") for number in range(8)], project.scan()
    outcomes, done = [], threading.Event()

    def applying(share, state):
        outcomes.extend(approve(project, report, [each], state_dir=tmp_path / state).refused for each in share)

    def agent():
        while not done.wait(0.003) and len(lines) < 2000:
            lines.append(f"- note {len(lines)}")
            append(project.memory / "MEMORY.md", f"{lines[-1]}\n")

    lines = []
    appliers = [threading.Thread(target=applying, args=(proposals[at::2], f"state{at}")) for at in (0, 1)]
    busy = threading.Thread(target=agent)
    for thread in (busy, *appliers):
        thread.start()
    for thread in appliers:
        thread.join()
    done.set()
    busy.join()

    assert outcomes == [{}] * 8
    assert sorted((project.memory / "MEMORY.md").read_text().splitlines()) == sorted(lines)
    assert len(tree(project.path / ".claude/.archive")) == 8


@pytest.mark.skipif(sys.platform == "win32", reason="folders have no mode there")
def test_the_archive_of_a_private_folder_is_private(project, offer):
    project.page("a.md", "A")
    project.memory.chmod(0o700)
    approve(project, project.scan(), [offer("a.md")])
    assert stat.S_IMODE((project.path / ".claude/.archive/memory").stat().st_mode) == 0o700


def test_a_merge_is_made_whole_even_if_its_page_is_also_archived(project, offer):
    project.page("a.md", "A")
    kept = project.page("b.md", "B")
    leaving, carrying = offer("a.md"), offer("b.md", "B", "B and A")
    merging = replace(leaving, id="merging", action="merge", edits=carrying.edits + leaving.edits)
    assert not approve(project, project.scan(), [leaving, merging]).refused
    assert kept.read_text().endswith("\nB and A\n")


def test_archiving_outranks_mending_the_pages_index_line(project, offer):
    project.page("a.md", "A")
    project.page("b.md", "B")
    proposals = [offer("MEMORY.md", "about a", "on a"), offer("MEMORY.md", "about b", "on b"), offer("a.md")]
    assert not approve(project, project.scan(), proposals).refused
    assert (project.memory / "MEMORY.md").read_text() == "- [b](b.md) — on b\n"


def test_the_memory_folder_cannot_be_the_state_folder(project, offer):
    page = project.page("a.md", "A")
    with pytest.raises(Refused, match="give another --state-dir"):
        approve(project, project.scan(), [offer("a.md")], state_dir=project.memory)
    assert page.exists()
