from memory_hygiene.core.cache import Cache
from memory_hygiene.repo.names import Files, Index


def test_every_name_of_a_large_file_is_present_whole(tmp_path):
    top = tmp_path.resolve()
    names = [f"handle_event_{number}_now" for number in range(5000)]
    (top / "events.py").write_text(",".join(names))
    with Cache(top / "cache") as cache:
        present = Index(Files(top), lambda path, data: None, set()).of({"events.py": "1"}, cache).in_code
    assert [name for name in names if name not in present] == []
    assert "handle_event_5000_now" not in present
