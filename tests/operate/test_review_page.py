import re
from uuid import uuid4

import httpx
import pytest

from memory_hygiene.changes import snapshot
from memory_hygiene.state import dismissals, plans
from tests.helpers import tree
from tests.reports.conftest import HOSTILE

pytestmark = pytest.mark.xdist_group("serve")
MOVES = {"billing": 60, "search": 25, "mail": 20, "legacy": 10, "later": 2}
GONE = ("dropped", "unused")


@pytest.fixture
def neglected(project):
    """A commit for each cause, and a line of memory for each proposal."""
    for name in (*MOVES, *GONE):
        lines = []
        for number in range(MOVES.get(name, 1)):
            project.write(path := f"src/{name}/part{number}.py", f"def {name}_{number}():\n    return {number}\n")
            lines.append(f"- Step {number} of {name} lives in `{path}`.")
        project.page(f"{name}.md", "\n".join([*lines, "", "Ask the owner before you change it."]))
    project.write("src/wiki.py", "def wiki():\n    return 1\n")
    project.page("hostile.md", f"Wikis live in `src/wiki.py`, not in {HOSTILE}")
    project.commit("Start", age=12)
    (project.path / "lib").mkdir()
    for name in MOVES:
        project.git("mv", f"src/{name}", f"lib/{name}")
        project.commit(f"Move {name}", age=10)
    for name in GONE:
        project.git("rm", "-r", f"src/{name}")
        project.commit(f"Remove {name}", age=9)
    project.git("mv", "src/wiki.py", "lib/wiki.py")
    project.commit("<img id=injected src=x>", age=8)
    project.state = project.path.parent / "state"
    return project


class User:
    """Counts each key, click and text entry as an action, and waits for the page after it."""

    def __init__(self, tab):
        self.tab, self.actions = tab, 0

    def acted(self):
        self.actions += 1
        self.tab.wait_for_selector("body[aria-busy=false]")

    def press(self, *keys):
        for key in keys:
            self.tab.keyboard.press(key)
            self.acted()

    def click(self, within, name):
        self.tab.locator(within).get_by_role("button", name=name).click()
        self.acted()

    def fill(self, selector, text):
        self.tab.fill(selector, text)
        self.actions += 1

    def sees(self, selector):
        return self.tab.inner_text(selector)


def test_over_a_hundred_proposals_are_settled_in_under_thirty_actions(serving, browser, neglected):
    memory, state = neglected.memory, neglected.state
    run = serving.launch(serving.deployment("manual"), serving.parameters(neglected, offline=True))
    assert serving.rest(run)["name"] == "Suspended"
    (plan,) = plans.stored(state)
    assert len(plan.proposals) == 120
    guards_hold(serving, run, [each.id for each in plan.proposals], neglected.path.parent)

    user, strays = User(tab := browser.new_page()), []
    tab.set_default_timeout(120_000)
    tab.on("pageerror", strays.append)
    elsewhere = re.compile(f"^(?!{re.escape(serving.address)}/review)")
    tab.route(elsewhere, lambda route: strays.append(route.request.url) or route.abort())
    tab.goto(f"{serving.address}/review?run={run}")
    user.fill("#password", serving.password)
    user.press("Enter")
    assert user.sees("h1") == "120 proposals, 8 causes"

    user.click("#causes", "<img id=injected src=x>")
    user.press("p")
    assert "<img id=injected" in user.sees(".current .diff >> nth=0") and "<h1 id=injected>" in user.sees(".whole")
    assert (tab.locator("#injected, img").count(), tab.evaluate("window.ran")) == (0, None)
    assert not set(user.sees("body")) & set("\x1b\x07\u202e")
    user.press("a")

    user.click("#causes", "Move billing")
    assert (user.sees(".current del"), user.sees(".current ins")) == ("src", "lib")
    assert user.sees(".current .command").startswith("git ")
    user.press("d", "a")  # all but its first, though not all are drawn yet
    user.click("#causes", "Move search")
    user.click("#cause-actions", "Approve all 25")
    user.click("#causes", "Move mail")
    user.press("a")
    user.click("#causes", "Move legacy")
    user.press("I")

    user.click("#causes", "Remove dropped")
    ways = [user.sees(".current .tag")]
    user.press("o")
    ways.append(user.sees(".current .tag"))
    assert sorted(ways) == ["MARK AS PAST", "STRIKE INTO THE ARCHIVE"]
    user.click(".current", "Approve")
    user.click("#causes", "Remove unused")
    user.press("e")
    edited = re.sub(r"- Step 0.*\n", "- Nothing is left of it.\n", (memory / "unused.md").read_text())
    user.fill("textarea", edited)
    user.press("Control+Enter", "y")
    assert user.sees("#tally") == "107 approved · 11 dismissed · 2 to decide"

    with (memory / "mail.md").open("a") as page:
        page.write("Written meanwhile.\n")
    before = tree(memory)
    reloaded = serving.api.get(f"{serving.address}/review/api/pending?run={run}").json()["causes"]
    assert {row["page"] for cause in reloaded for row in cause["rows"] if "unfit" in row} == {"mail.md"}
    user.press("Control+Enter")

    assert user.actions < 30
    assert user.sees("#result h2") == "87 applied, 20 refused, 11 dismissed"
    assert "mail.md: 20 × mail.md changed since" in user.sees("#result")
    assert "billing.md: 59 × update" in user.sees("#result")
    assert serving.rest(run)["name"] == "Partly applied"
    after = tree(memory)
    moved = {name: before[name].replace(b"`src/", b"`lib/") for name in ("billing.md", "search.md", "hostile.md")}
    moved["billing.md"] = moved["billing.md"].replace(b"`lib/", b"`src/", 1)
    assert after == before | moved | {"unused.md": edited.encode(), "dropped.md": after["dropped.md"]}
    assert (b"part0.py" in after["dropped.md"]) == (ways[1] == "MARK AS PAST")
    assert after["dropped.md"] != before["dropped.md"]
    (taken,) = snapshot.listed(state)
    held = snapshot.open_snapshot(taken).files
    assert {name: held[memory / name].data for name in before} == before and taken.name in user.sees("#result")
    assert sorted(each.why for each in dismissals.load(state).values()) == ["history"] * 10 + ["not a problem"]

    # No run waits any more, so the rest goes through the apply flow.
    assert user.sees("h1") == "2 proposals, 1 cause"
    user.press("a", "Control+Enter")
    assert (user.sees("h1"), user.sees("#result h2")) == ("Nothing is pending", "2 applied")
    assert tree(memory) == after | {"later.md": before["later.md"].replace(b"`src/", b"`lib/")}
    overtaken = serving.api.post(f"{serving.address}/review/api/runs/{run}/undo")
    assert overtaken.status_code == 409 and "changed again since" in overtaken.text

    tab.reload()
    user.click("#result", "Undo")
    assert (user.sees("#result h2"), tree(memory)) == ("This change was undone", after)
    assert user.sees("h1") == "2 proposals, 1 cause"
    assert strays == []
    tab.close()


def guards_hold(serving, run, ids, folder):
    before, api = tree(folder), f"{serving.address}/review/api"
    requests = [
        ("GET", "pending", None),
        ("POST", "settle", {"approve": ids}),
        ("POST", "settle", {"dismiss": {ids[0]: "history"}}),
        ("GET", f"proposals/{ids[0]}/page", None),
        ("POST", f"proposals/{ids[0]}/edit", {"text": "", "digest": ""}),
        ("POST", f"proposals/{ids[0]}/other-way", {}),
        ("POST", "check", {}),
        ("POST", f"runs/{run}/undo", {}),
    ]
    strangers = [
        ({"auth": None}, 401),
        ({"auth": ("admin", "a guess")}, 401),
        ({"headers": {"Origin": "http://example.invalid"}}, 403),
        ({"headers": {"Host": "rebound.invalid"}}, 403),
    ]
    for method, path, body in requests:
        for options, status in strangers:
            answer = serving.api.request(method, f"{api}/{path}?run={run}", json=body, **options)
            assert (answer.status_code, "part0" in answer.text) == (status, False), (path, options)
    page = httpx.get(f"{serving.address}/review", trust_env=False)
    assert "frame-ancestors 'none'" in page.headers["Content-Security-Policy"] and "part0" not in page.text
    assert "no longer has the run" in serving.api.get(f"{api}/pending?run={uuid4()}").text
    assert serving.api.post(f"{api}/settle?run={run}", json={"dismiss": {ids[0]: "boring"}}).status_code == 422
    assert (tree(folder), serving.rest(run)["name"]) == (before, "Suspended")
