import json
import tarfile

from memory_hygiene.changes import snapshot
from tests.helpers import TODAY, command


def test_propose_then_accept_through_the_flow(store, cli):
    for number in range(41):
        store.page(f"p{number}", f"Item{number}")
    store.page("old", status="retired")
    store.project.write("MEMORY_ARCHIVE.md", "# Archive\n")
    store.project.commit()

    status, output, _ = cli("compact", "--as-of", TODAY)
    assert status == 0
    assert "42 → 41 pages" in output
    assert "cannot be met without losing current pages" in output
    assert "diff -ruN memory memory.proposed" in output
    data = json.loads(cli("compact", "memory", "--as-of", TODAY, "--format", "json")[1])
    assert (data["classes"]["retired"], data["after"]["pages"], data["within_ceiling"]) == (1, 41, False)

    status, output, _ = cli("compact", "--accept", "--format", "json")
    assert status == 0
    with tarfile.open(json.loads(output)["accepted"]["snapshot"]) as tarball:
        assert {"old.md", "MEMORY.md", "MEMORY_ARCHIVE.md"} <= {name.rpartition("/")[2] for name in tarball.getnames()}
    assert store.project.git("log", "-1", "--format=%s") == "memory.compact: 42 → 41 pages\n"

    status, _, errors = cli("compact", "--accept")
    assert status == 2
    assert "no proposal" in errors


def test_a_bad_snapshot_stops_the_swap(store, cli, monkeypatch):
    store.page("old", status="retired")
    store.compact()
    before, take = store.files(), snapshot.take

    def damaged(*arguments):
        taken = take(*arguments)
        taken.path.write_bytes(b"cut short")
        return taken

    monkeypatch.setattr(snapshot, "take", damaged)
    status, _, errors = cli("compact", "--accept")
    assert status == 2
    assert "G4" in errors
    assert store.files() == before


def test_another_layout_is_refused_at_once(project):
    project.page("note.md", "A note.")
    for folder in (project.memory, project.path):
        done = command("compact", folder)
        assert done.returncode == 2
        assert str(folder) in done.stderr
