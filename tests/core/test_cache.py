from memory_hygiene.core.cache import Cache


def test_expected_slots_read_as_they_would_one_by_one(tmp_path):
    slots = [f"page-{number}" for number in range(250)]
    with Cache(tmp_path) as cache:
        for slot in slots[::2]:
            cache.put("kind", slot, "old", slot)
    with Cache(tmp_path) as cache:
        cache.expect(slots)
        assert cache.get("kind", slots[0], "old") == slots[0]
        cache.put("kind", slots[1], "old", "added")
        cache.put("kind", slots[2], "new", "changed")
        cache.flush()
        assert [cache.get("kind", slot, "old") for slot in slots[:4]] == [slots[0], "added", None, None]
        assert [cache.get("kind", slot, "old") for slot in slots[4:]] == [
            None if number % 2 else slots[number] for number in range(4, 250)
        ]
        assert cache.get("other", slots[4], "old") is None
