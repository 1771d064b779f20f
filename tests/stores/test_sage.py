import hashlib
import json
import sqlite3
import subprocess
import sys
from contextlib import closing, contextmanager

import pytest

from memory_hygiene.core.cache import Cache
from memory_hygiene.layouts import checks
from memory_hygiene.layouts.classify import classify
from memory_hygiene.layouts.memory import Memory
from memory_hygiene.layouts.roots import enumerate_roots
from memory_hygiene.layouts.sage import storage
from memory_hygiene.pipeline.verdicts import conclude
from memory_hygiene.pipeline.verify import verify_local
from tests.helpers import days_ago, entry, found, tree
from tests.stores.sage_store import STORE, database, log, log_text, record

SOURCE = b"def total(cart):\n    return 1\n"
SHA256 = f"sha256:{hashlib.sha256(SOURCE).hexdigest()}"


@pytest.fixture(params=[database, log])
def save(request, project):
    project.write("src/cart.py", SOURCE)
    return lambda *records, candidates=(): request.param(project.path / STORE, records, candidates)


def exported(project, trigger="manual", **flags):
    settings = project.settings(**flags)
    with Cache() as cache:
        memory = Memory(*enumerate_roots([STORE], settings), settings, cache)
        classify(memory)
        (text,) = checks.export(memory, conclude(memory, verify_local(memory))[1], trigger).values()
    return json.loads(text)


def calls(whole, tool):
    return {
        each["input"].get("id") or each["input"]["memory_id"]: each["input"]
        for each in whole["calls"]
        if each["tool"] == tool
    }


def test_live_records_are_entries_with_their_own_age_and_type(project, save):
    old = f"{days_ago(40)}T12:00:00Z"
    save(
        record("old", "One.", updatedAt=old),
        record("checked", "Two.", updatedAt=old, lastVerifiedAt=f"{days_ago(2)}T12:00:00Z"),
        record("taste", "Three.", kind="preference"),
        record("../../odd id", "Four.", scope="user"),
        *(record(status, status=status) for status in ("deleted", "archived", "superseded")),
    )
    report = project.scan(STORE)
    assert {each.path.parent for each in report.entries} == {project.path / STORE}
    rows = sorted((each.type, each.age_days, each.freshness) for each in report.entries)
    assert rows == [("feedback", 1, "FRESH"), ("project", 2, "FRESH"), ("project", 40, "STALE"), ("user", 1, "FRESH")]


@pytest.mark.parametrize(
    ("anchor", "rule"),
    [
        ({"type": "file", "path": "src/cart.py", "contentHash": SHA256}, None),
        ({"type": "symbol", "path": "src\\cart.py", "symbol": "Cart.total()"}, None),
        ({"type": "directory", "path": "src"}, None),
        ({"type": "file", "path": "src/till.py"}, "path-gone"),
        ({"type": "package", "path": "src/cart.py"}, "path-gone"),
        ({"type": "symbol", "path": "src/cart.py", "symbol": "tot"}, "symbol-gone"),
        ({"type": "test", "path": "src/cart.py", "contentHash": "sha256:" + "0" * 64}, "anchor-changed"),
        ({"type": "git", "path": "src/cart.py", "gitBlobHash": "0" * 40}, "anchor-changed"),
    ],
)
def test_a_broken_anchor_makes_the_record_stale(project, save, anchor, rule):
    save(record("one", anchors=[anchor], revision=3))
    report, whole = project.scan(STORE, all=True), exported(project)
    assert [each.rule for each in report.findings] == ([rule] if rule else [])
    assert entry(report, "one").reason.startswith("nothing proved") == (rule is None)  # anchors prove no text
    assert calls(whole, "memory_update") == (
        {"one": {"id": "one", "expectedRevision": 3, "status": "stale"}} if rule else {}
    )
    assert (whole["report"]["verified"], whole["report"]["staled"]) == ((0, 1) if rule else (1, 0))


def test_a_deleted_anchor_names_its_commit(project, save):
    project.commit(age=9)
    project.git("rm", "-q", "src/cart.py")
    commit = project.commit("Drop the cart", age=5)
    save(record("one", anchors=[{"type": "file", "path": "src/cart.py"}]))
    assert [(each.commit, "Drop the cart" in each.evidence) for each in project.scan(STORE).findings] == [
        (commit, True)
    ]


def test_hashes_agree_with_git_and_survive_converted_line_ends(project, save):
    blob = project.git("hash-object", "src/cart.py").strip()
    save(record("one", anchors=[{"type": "git", "path": "src/cart.py", "gitBlobHash": blob, "contentHash": SHA256}]))
    project.write("src/cart.py", SOURCE.replace(b"\n", b"\r\n"))
    assert exported(project)["report"]["verified"] == 1


def test_no_command_is_run_and_nothing_outside_is_read(project, save, tmp_path):
    (tmp_path / "outside.py").write_bytes(SOURCE)
    (project.path / "link.py").symlink_to(tmp_path / "outside.py")
    outside = ("../outside.py", str(tmp_path / "outside.py"), "link.py")
    save(
        record("run", "Build it.", anchors=[{"type": "command", "command": "touch ran"}]),
        *(
            record(f"out{n}", f"Note {n}.", anchors=[{"type": "file", "path": path, "contentHash": SHA256}])
            for n, path in enumerate(outside)
        ),
    )
    report = project.scan(STORE, all=True)
    assert not (project.path / "ran").exists()
    assert {each.verdict for each in report.entries} == {"UNVERIFIABLE"}
    assert len(found(report, "malformed")) == 3
    assert any("commands are never run" in line for line in exported(project)["report"]["skipped"])


def test_the_export_corrects_and_proposes_but_never_removes(project, save):
    past = f"{days_ago(3)}T12:00:00Z"
    save(
        record("keep", importance=0.9, supersedes=["long-gone"]),
        record("copy", "prices  are kept in CENTS."),
        record("alike", "The prices are kept in cents"),
        record("theirs", audience={"roles": ["reviewer"]}),
        record("rotten", importance=1, anchors=[{"type": "file", "path": "gone.py"}]),
        record("before", "We use Redis.", supersededBy="after"),
        record("after", "We use Valkey."),
        record("freeze", "Merges are frozen.", expiresAt=past),
        record("forever", "Never force-push.", expiresAt=past, persistence="permanent"),
        record("waiting", "The demo is on.", expiresAt=past),
        candidates=[{"id": "c", "status": "pending", "targetMemoryId": "waiting"}],
    )
    before = tree(project.path)
    whole = exported(project, "schedule")
    assert tree(project.path) == before
    updates, candidates = calls(whole, "memory_update"), calls(whole, "memory_candidates")
    assert len(updates) + len(candidates) == len(whole["calls"])
    assert {id: each.get("status") for id, each in updates.items()} == {
        **dict.fromkeys(("copy", "rotten", "before"), "superseded"),
        **dict.fromkeys(("freeze", "forever", "waiting"), "stale"),
        **dict.fromkeys(("keep", "after")),
    }
    assert (updates["keep"]["supersedes"], updates["after"]["supersedes"]) == (
        ["long-gone", "copy", "rotten"],
        ["before"],
    )
    actions = {id: each["suggested_action"] for id, each in candidates.items()}
    assert actions == {"alike": "investigate", "freeze": "archive", "forever": "investigate"}
    assert {(each["action"], *sorted(each)) for each in candidates.values()} == {
        ("propose", "action", "kind", "memory_id", "reason", "suggested_action", "text")
    }
    assert whole["report"] | {"skipped": [line for line in whole["report"]["skipped"] if "pending" in line]} == {
        "trigger": "cron",
        "examined": 10,
        "deduplicated": 2,
        "verified": 0,
        "staled": 3,
        "superseded": 3,
        "candidates": {"delete": 0, "archive": 1, "investigate": 2},
        "skipped": ["waiting: a candidate for it is already pending"],
    }
    assert not any(each.edits for each in project.scan(STORE).proposals)


def test_a_silenced_rule_exports_nothing(project, save):
    save(record("one"), record("two"))
    assert exported(project)["calls"]
    assert exported(project, rules="duplicate=off")["calls"] == []


def test_a_candidate_is_a_review_that_cannot_be_accepted_as_a_fact(project, save):
    save(record("one", "WIP", revision=4, anchors=[{"type": "file", "path": "src/gone.py"}]))
    (candidate,) = calls(exported(project), "memory_candidates").values()
    assert candidate["kind"] == "memory_review"
    assert candidate["text"].startswith("Review memory one, read at revision 4: ")
    assert "WIP" not in candidate["text"]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ({"text": "Clean up with git branch -d."}, {"text": "Clean up with git branch -D."}),
        ({"text": "Page when load is ≥ 5."}, {"text": "Page when load is ≤ 5."}),
        ({"kind": "convention"}, {"kind": "anti_pattern"}),
        ({"validity": {"statement": "on staging"}}, {"validity": {"statement": "in production"}}),
        ({"text": "One.", "supersededBy": "none"}, {"text": "Two."}),
    ],
)
def test_records_that_say_different_things_both_stay(project, save, one, other):
    save(record("a", **one), record("b", **other))
    assert not calls(exported(project), "memory_update")
    assert not found(project.scan(STORE), "malformed")


def test_a_secret_is_masked_in_the_export(project, save):
    token = "ghp_" + "a1B2c3D4e5" * 4
    save(record("one", f"The token is {token}", anchors=[{"type": "file", "path": token}]))
    assert calls(exported(project), "memory_candidates")
    assert token not in json.dumps(exported(project)) + repr(project.scan(STORE))


def test_bad_records_are_entries_with_a_finding_and_are_never_retired(project, save):
    save(
        record("a", "One.", supersededBy="b"),
        record("b", "Two.", supersededBy="a"),
        record("lost", "Three.", supersededBy="mem_404"),
        {"id": "bare", "anchors": "src", "importance": "high", "expiresAt": "03/04/2026"},
    )
    assert {each.path.name for each in found(project.scan(STORE), "malformed")} == {"a", "b", "lost", "bare"}
    whole = exported(project)
    assert calls(whole, "memory_update") == {}
    assert whole["report"]["candidates"]["investigate"] == 4


def test_the_log_is_replayed_by_revision_until_it_has_been_migrated(project):
    revisions = [record("one", revision=2, status="deleted"), record("one"), record("two", "Two.")]
    project.write(f"{STORE}/memories.jsonl", log_text(revisions).encode() + b'{"recordType": "mem\xff\0')
    report = project.scan(STORE)
    assert [each.path.name for each in report.entries] == ["two"]
    assert [each.evidence for each in found(report, "malformed")] == ["line 4"]
    database(project.path / STORE, [record("three", "Three.")])
    assert project.scan(f"{STORE}/sage.db").roots[0].entries == 2
    database(project.path / STORE, [], legacy_jsonl_migrated=1)
    assert [each.path.name for each in project.scan(STORE).entries] == ["three"]


@pytest.mark.parametrize(
    ("harm", "cause"),
    [
        ("UPDATE schema_meta SET value = 6", "unknown schema: version 6"),
        ("ALTER TABLE memories RENAME TO notes", "unknown schema: it has no table `memories`"),
        ("ALTER TABLE memories RENAME data TO body", "has no column `data`"),
        (lambda data: b"not a database" * 99, "corrupt"),
        (lambda data: data[: len(data) // 2], "corrupt"),
    ],
)
def test_an_unknown_schema_or_a_corrupt_database_is_refused_with_the_cause(project, harm, cause):
    database(project.path / STORE, [record(f"r{number}") for number in range(200)])
    file = project.path / STORE / "sage.db"
    if callable(harm):
        file.write_bytes(harm(file.read_bytes()))
    else:
        with closing(sqlite3.connect(file)) as connection, connection:
            connection.execute(harm)
    (root,) = project.scan(STORE).roots
    assert root.state == "UNREADABLE"
    assert cause in root.problem


@pytest.mark.parametrize("line", ['{"entity": "x"}', '{"recordType": "memory", "schemaVersion": 2}'])
def test_a_log_of_another_kind_is_refused(project, line):
    project.write(f"{STORE}/memories.jsonl", line)
    assert "unknown schema" in project.scan(STORE).roots[0].problem


@contextmanager
def writer(project, program):
    """Another process with the database open, as SAGE would have it."""
    opening = "import sqlite3, sys\ndb = sqlite3.connect(sys.argv[1], isolation_level=None)\n"
    argv = [sys.executable, "-c", opening + program, project.path / STORE / "sage.db"]
    with subprocess.Popen(argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        try:
            assert process.stdout.readline()
            yield
        finally:
            process.kill()


def test_an_open_store_is_read_with_its_log_and_left_as_it_was(project):
    database(project.path / STORE, [record("settled")])
    insert = "db.execute('INSERT INTO memories VALUES (?, ?, 1)', ({0!r}, {1!r}))\n"
    committed, unfinished = (insert.format(id, json.dumps(record(id, id))) for id in ("committed", "unfinished"))
    with writer(project, f"{committed}db.execute('BEGIN')\n{unfinished}print(flush=True)\ninput()"):
        before = tree(project.path / STORE)
        assert sorted(before) == ["sage.db", "sage.db-shm", "sage.db-wal"]
        assert [each.path.name for each in project.scan(STORE).entries] == ["committed", "settled"]
        assert tree(project.path / STORE) == before


def test_a_store_is_read_at_one_moment_while_it_is_rewritten_and_checkpointed(project):
    database(project.path / STORE, [record(f"r{number}", "x" * 900) for number in range(100)])
    program = """
import itertools, time
db.execute("PRAGMA wal_autocheckpoint=100")
for turn in itertools.count(2):
    db.execute("UPDATE memories SET data = json_set(data, '$.revision', ?)", [turn])
    turn == 2 and print(flush=True)
    time.sleep(0.001)
"""
    seen = set()
    with writer(project, program):
        while len(seen) < 30:
            (revision,) = {each.number("revision") for each in storage.load(project.path / STORE).live}
            seen.add(revision)
