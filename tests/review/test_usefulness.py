import json
from concurrent.futures import ThreadPoolExecutor

from memory_hygiene.core.cache import Cache
from memory_hygiene.layouts import transcripts
from memory_hygiene.state import reads
from tests.helpers import found


def unread(report, severity="warning"):
    return [each.subject for each in found(report, "unread", severity)]


def pages(project, names, age=10):
    return [project.page(f"{name}.md", name, age=age) for name in names]


def test_no_read_data_means_unknown(project, talks):
    pages(project, "abc")
    talks.say("one", 1)
    report = project.scan(conversations=1, max_pages=1)
    assert not found(report, "unread")
    assert not [each for each in report.remarks if "read" in each]
    assert "no read data" in found(report, "over-size")[0].message


def test_reads_come_from_transcripts_and_from_the_log(project, talks):
    a, b, c, d, _ = pages(project, "abcde")
    project.page("new.md", "New", age=0)
    talks.call("early", 9, "Read", file_path=str(d))
    talks.call("one/subagents/agent-1", 3, "Read", file_path=str(a))
    talks.add("two", 2, "attachment", [], attachment={"type": "relevant_memories", "memories": [{"path": str(b)}]})
    reads.record(project.settings().state_dir, project.memory, c)
    report = project.scan(conversations=2)
    assert unread(report) == ["d.md", "e.md"]
    assert f"3 of 6 pages (50%) in {project.memory} were read in the last 2 conversations." in report.remarks
    too_few = project.scan(conversations=20)
    assert (unread(too_few), unread(too_few, "note")) == ([], ["e.md"])


def test_over_the_cap_the_least_recently_read_are_archived(project, talks, mend):
    a, b, _ = pages(project, "abc")
    project.page("rule.md", "Rule", type="feedback", age=50)
    talks.call("one", 5, "Read", file_path=str(a))
    talks.call("one", 2, "Read", file_path=str(b))
    assert {each.path.name for each in project.scan(max_pages=2).proposals if each.action == "archive"} == {
        "a.md",
        "c.md",
    }
    assert [each.path.name for each in mend("unread", max_pages=2).entries] == ["b.md", "rule.md"]


def test_a_transcript_is_read_on_from_where_it_ended(tmp_path):
    file, seen = tmp_path / "t.jsonl", []
    extractor = transcripts.Extractor(
        "t", "", lambda _: True, lambda record: seen.append(record["n"]) or [[record["n"]]]
    )

    def numbers(content):
        file.write_bytes(content)
        with Cache() as cache:
            rows = transcripts.extract(transcripts.Transcript(str(file), "t", len(content), 0), cache, extractor)
        return [(line, number) for line, _, number in rows]

    start = b'{"n": 1}\n[2]\n\xff{\n{"n": '
    assert numbers(start) == [(1, 1)]
    assert numbers(start + b"4}") == [(1, 1), (4, 4)]
    assert numbers(start + b'4}\n{"n": 5}\n') == [(1, 1), (4, 4), (5, 5)]
    assert seen == [1, 4, 5]
    assert numbers(json.dumps({"n": 9, "rewritten": "x" * 99}).encode()) == [(1, 9)]


def test_the_log_loses_no_concurrent_read_and_stays_bounded(tmp_path, monkeypatch):
    def record(number):
        reads.record(tmp_path, tmp_path, tmp_path / f"{number}.md", "c")

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(record, range(200)))
    with reads.files(tmp_path, tmp_path)[1].open("a") as log:
        log.write('\n[17, "cut')
    record(200)
    assert len({name for *_, name in reads.load(tmp_path, tmp_path)}) == 201
    monkeypatch.setattr(reads, "LOG_BYTES", 1000)
    for number in range(300):
        record(number)
    assert sum(file.stat().st_size for file in reads.files(tmp_path, tmp_path) if file.exists()) < 2100
    assert list(reads.load(tmp_path, tmp_path))[-1][2] == "299.md"
