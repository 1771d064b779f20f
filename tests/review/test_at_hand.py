import pytest

from memory_hygiene.core.cache import Cache
from memory_hygiene.crosspage import at_hand
from memory_hygiene.layouts.memory import Memory
from memory_hygiene.layouts.roots import enumerate_roots

PNPM = "Install dependencies with pnpm, because the workspace lockfile is shared by every package."


@pytest.fixture(params=["cold", "warm"])
def ask(project, request):
    for number in range(50):
        project.page(f"other-{number}.md", f"Topic{number} concerns widget{number} and gadget{number // 2}.")
    project.page("pnpm.md", PNPM)
    project.page("port.md", "The API listens on port 8080. Edit `src/db.py` for queries.")
    project.write("src/db.py")
    if request.param == "warm":
        project.scan()

    def ask(function, *arguments):
        (root,) = enumerate_roots([project.memory], project.settings())
        with Cache() as cache:
            return function(Memory(root, project.settings(), cache, only=frozenset()), *arguments)

    return ask


def test_the_page_most_like_a_text(ask):
    assert ask(at_hand.most_like, "The workspace lockfile is shared: install with pnpm").path.name == "pnpm.md"
    assert ask(at_hand.most_like, PNPM, lambda page: page.path.name != "pnpm.md") is None
    assert ask(at_hand.most_like, "Releases are cut on Fridays") is None


@pytest.mark.parametrize(
    ("body", "rules"),
    [
        (PNPM, ["duplicate"]),
        ("The API listens on port 9090.", ["conflict"]),
        ("`src/db.py` was deleted.", ["conflict"]),
        ("The password is hunter" + "22", ["secret"]),
        ("Releases are cut on Fridays.", []),
    ],
)
def test_a_page_that_was_just_written(project, ask, body, rules):
    assert [each.rule for each in ask(at_hand.findings_for, project.page("new.md", body))] == rules


def test_the_index(project, ask):
    index = project.write(project.memory / "MEMORY.md", "line\n" * 201)
    assert [each.rule for each in ask(at_hand.findings_for, index)] == ["index-overflow"]
