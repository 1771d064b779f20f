import pytest

from memory_hygiene.core.cache import Cache
from memory_hygiene.core.memo import Memo, Source


class Table(Source):
    def __init__(self, changes):
        self.changes, self.rows, self.asked = changes, {}, []

    def get(self, key):
        self.asked.append(key)
        return self.rows.get(key)


class World(Source):
    def __init__(self):
        self.files, self.clock, self.blobs = Table("with the state"), Table("at any time"), Table("never")

    def state(self):
        return repr(self.files.rows)


@pytest.fixture
def world():
    return World()


@pytest.fixture
def ask(world, tmp_path):
    """Gives the result, and whether the work was done for it."""

    def ask(work, inputs=""):
        runs = []
        with Cache(tmp_path) as cache:
            result = Memo(cache, world).result("kind", "slot", inputs, lambda source: runs.append(1) or work(source))
        return result, bool(runs)

    return ask


def test_a_result_stands_while_its_inputs_and_answers_do(world, ask):
    def work(source):
        return source.files.get("a")

    world.files.rows["a"] = "private text"
    assert ask(work) == ("private text", True)
    assert ask(work) == ("private text", False) and world.files.asked == ["a"]
    world.files.rows["b"] = 1
    assert ask(work) == ("private text", False)
    world.files.rows["a"] = 2
    assert ask(work) == (2, True)
    assert ask(work, "other inputs") == (2, True)


@pytest.mark.parametrize(("part", "is_noticed"), [("clock", True), ("files", True), ("blobs", False)])
def test_an_answer_is_watched_as_its_source_asks(world, ask, part, is_noticed):
    def work(source):
        return getattr(source, part).get("a")

    getattr(world, part).rows["a"] = 1
    ask(work)
    getattr(world, part).rows["a"] = 2
    assert ask(work) == ((2, True) if is_noticed else (1, False))


def test_what_an_id_names_may_arrive_later(world, ask):
    assert ask(lambda source: source.blobs.get("a")) == (None, True)
    world.blobs.rows["a"] = world.files.rows["fetched"] = 1
    assert ask(lambda source: source.blobs.get("a")) == (1, True)


def test_a_question_that_rests_on_a_changed_answer_is_not_put(world, ask):
    def work(source):
        return source.files.get(source.files.get("pointer"))

    world.files.rows = {"pointer": "old", "old": 1}
    ask(work)
    world.files.rows, world.files.asked = {"pointer": "new", "new": 2}, []
    assert ask(work) == (2, True) and world.files.asked == ["pointer", "new"]


def test_no_answer_is_stored(world, ask, tmp_path):
    world.clock.rows["a"] = "private text"
    assert ask(lambda source: len(source.clock.get("a"))) == (12, True)
    assert b"private" not in (tmp_path / "cache-1.sqlite").read_bytes()
