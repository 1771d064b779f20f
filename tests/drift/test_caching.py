"""A cached result is the one that a cold scan gives, and only what a change bears on is worked out again."""

import json
import random
import shutil
import subprocess

import pytest

from memory_hygiene.core import places
from memory_hygiene.core.rules import RULES
from memory_hygiene.facts import examine
from memory_hygiene.layouts.claude_settings import own_folder
from memory_hygiene.pipeline import ahead
from tests.helpers import Project, days_ago, found
from tests.review.conftest import Talks
from tests.stores import agents

BODY = "See `src/auth.py`, `src/util.py` and `out/x.js`. Call `check_password()`, `slugify_title()`, `make ship`."
LESSON = "Always run the migrations before the seed script, because the seed needs the tables and fails without them."
FILES = ["src/auth.py", "src/util.py", "lib/auth.py", "app/src/util.py", "app/cart/page.tsx", "src/limits.py"]
CODE = ["def check_password(): ...\n", "def slugify_title(): ...\n", "# check_password\n", "MAX_TRIES = 5\n"]
BODIES = [
    *(f"## Layout\n- Use `{each}`." for each in (*FILES, "auth.py", "/cart", "check_password()", "slugify_title()")),
    "Release with `make ship`.",
    "We use httpx 0.27.",
    "Work continues on branch `feat/cart`.",
    "`MAX_TRIES` is 3.",
    "`MAX_TRIES` is 5.",
    "`lib/auth.py` was deleted.",
    f"Merges are frozen until {days_ago(30)}.",
    "The migration ships this week.",
    "See [[p1]] and [[release-steps]], then [the guide](../../docs/guide.md).",
    "The deploy token is ghp_" + "a1B2c3D4" * 4 + "e5F6",
    "<<<<<<< HEAD\nMonday\n=======\nFriday\n>>>>>>> other",
    LESSON,
    f"{LESSON} Really.",
]
ROLES, ROUTE = (
    "class UserRole(Enum):\n    ADMIN = 1\n    MEMBER = 2\n",
    'app = FastAPI()\n@app.{}("/orders")\ndef a(): ...\n',
)
PROJECT = '[project.scripts]\nops = "cli:main"\n[project.optional-dependencies]\ndocs = []\n'
# One page makes these statements. Each has the file that it rests on, before and after.
OVERTAKEN = {
    "`PAGE_SIZE` is 20.": ("pages.py", "PAGE_SIZE = 20\n", "PAGE_SIZE = 50\n"),
    "Call `fetch_page(url)`.": ("net.py", "def fetch_page(url): ...\n", "def fetch_page(client, url): ...\n"),
    "`UserRole` enum: ADMIN, MEMBER": ("roles.py", ROLES, f"{ROLES}    VIEWER = 3\n"),
    "`lib/` holds 3 files.": ("lib/more.py", None, "x = 1\n"),
    '`trade.py` sets `currency="USD"`.': ("trade.py", 'save(currency="USD")\n', "save(currency=own)\n"),
    "`export_csv()` is not implemented yet.": ("export.py", None, "def export_csv(): return 1\n"),
    "`draw_page()` is defined in `trade.py`.": ("view.py", "def draw_page(): ...\n", "def draw_page(): ...\n"),
    "See `README.md#setup`.": ("README.md", "# Setup\n", "# Use\n"),
    "Orders go to `PUT /orders`.": ("api.py", ROUTE.format("put"), ROUTE.format("post")),
    "The nightly job runs `ops sync`.": ("cli.py", 'sub.add_parser("sync")\n', 'sub.add_parser("check")\n'),
    "Events go to the `old_logs` table.": ("migrations/2.sql", None, "DROP TABLE old_logs;\n"),
    "We use zustand for client state.": ("package.json", '{"dependencies": {"zustand": "4.0.0"}}', "{}"),
    "Run `uv sync --extra dev`.": ("pyproject.toml", f"{PROJECT}dev = []\n", PROJECT),
    "Set up with `yarn install`.": ("yarn.lock", "# v1\n", None),
}
# These need a network or a model.
NOT_LOCAL = {"link-dead", "link-moved", "status-changed", "content-changed", "disputed"}


class Changes:
    """Each public method is one kind of change."""

    def __init__(self, app, dice):
        self._app, self._dice, self._age = app, dice, 45

    def _page(self):
        return self._dice.choice(sorted(self._app.memory.glob("p*.md")))

    def _file(self):
        return self._app.path / self._dice.choice(FILES)

    def _new_name(self):
        return f"p{self._dice.randrange(100, 10**6)}.md"

    def edit_page(self):
        page = self._page()
        self._app.write(page, f"{page.read_text()}\n{self._dice.choice(BODIES)}\n", self._age)

    def add_page(self):
        self._app.page(self._new_name(), self._dice.choice(BODIES), age=self._age, index=self._dice.random() < 0.5)

    def remove_page(self):
        self._page().unlink()

    def rename_page(self):
        self._page().rename(self._app.memory / self._new_name())

    def touch_page(self):
        self._app.write(page := self._page(), page.read_bytes(), self._age)

    def edit_code(self):
        self._app.write(self._file(), self._dice.choice(CODE), self._age)

    def delete_code(self):
        self._file().unlink(missing_ok=True)

    def move_code(self):
        if (file := self._file()).exists():
            file.replace(self._app.write(f"moved/{file.name}"))

    def edit_build_files(self):
        self._app.write("Makefile", self._dice.choice(["ship:\n\tx\n", "all:\n"]))
        self._app.write("requirements.txt", f"httpx==0.{self._dice.choice([27, 29])}.0\n")

    def add_or_remove_guide(self):
        guide = self._app.path / "docs/guide.md"
        guide.unlink() if guide.exists() else self._app.write(guide)

    def ignore(self):
        self._app.write(self._dice.choice([".gitignore", ".git/info/exclude"]), self._dice.choice(["", "lib/\n"]))
        self._app.write("lib/auth.py", age=self._age)

    def stage(self):
        self._app.git("add", "-A")

    def commit(self):
        self._app.commit(age=self._age)

    def switch_branch(self):
        self.commit()
        self._app.git("checkout", "-q", "side" if "main" in self._app.git("branch", "--show-current") else "main")

    def rewrite_history(self):
        self.commit()
        self._app.git("reset", "-q", "--soft", "HEAD~1")

    def add_or_remove_branch(self):
        self._app.git("branch", *["-D"] * bool(self._app.git("branch", "--list", "feat/cart")), "feat/cart")

    def advance_the_date(self):
        self._age -= 9


@pytest.fixture
def cold_scan(app, monkeypatch, tmp_path):
    def scan(*roots, **flags):
        shutil.rmtree(tmp_path / "cold", ignore_errors=True)
        with monkeypatch.context() as patch:
            patch.setenv("XDG_CACHE_HOME", str(tmp_path / "cold"))
            return app.scan(*roots, **flags)

    return scan


@pytest.fixture
def examined(monkeypatch):
    names, real = [], examine.examine

    def spy(page, *rest):
        names.append(page.path.name)
        return real(page, *rest)

    monkeypatch.setattr(examine, "examine", spy)
    return names


@pytest.fixture
def git_calls(monkeypatch):
    """The arguments of each process that is started. The processes are real."""
    calls, real = [], subprocess.Popen

    def spy(argv, **options):
        calls.append(argv[argv.index("-C") + 2 :])
        return real(argv, **options)

    monkeypatch.setattr(subprocess, "Popen", spy)
    return calls


def other_stores(app, tmp_path):
    """For the rules that need transcripts, a lost project or another layout."""
    lost = app.write(own_folder(tmp_path / "lost") / "a.md", "Ask Kim.\n", age=58).parent
    app.write(lost.parent / "one.jsonl", json.dumps({"cwd": str(tmp_path / "lost")}) + "\n")
    talks = Talks(app)
    own = app.write(
        own_folder(app.path) / "leak.md", f"See {tmp_path}/lost/a.py and {tmp_path}/lost/b.py.\n", 58
    ).parent
    app.page("feedback_tools.md", "Never use `npm install`.", type="feedback", age=58)
    talks.say("one", 37, "Run npm install now.")
    talks.say("one", 36, "Just use `npm install` here.")
    talks.call("one", 36, "Read", file_path=str(app.memory / "p0.md"))
    agents.agent(app, events=f"[{agents.at(100)}] ran: a batch\n", long_term="word " * 2049, age=58)
    return [lost, agents.SCOUT, *[own] * (own != app.memory)]


def fill_with_faults(app):
    for name, text in {"Makefile": "ship:\n\tx\n", "requirements.txt": "httpx==0.27.0\n"}.items():
        app.write(name, text)
    for name in FILES[2:]:
        app.write(name, f"MAX_TRIES = 3  # {name}\n")
    for number, body in enumerate(BODIES):
        app.page(f"p{number}.md", body, age=58)
    app.page("overtaken.md", "\n\n".join(f"## Part {n}\n{each}" for n, each in enumerate(OVERTAKEN)), age=58)
    app.write("migrations/1.sql", "CREATE TABLE old_logs (id int);\n")
    app.write("lib/one.py")
    app.write("lib/two.py")
    for name, before, _ in OVERTAKEN.values():
        if before:
            app.write(name, before)
    app.page("condition.md", "There is no guide.", age=58, false_if="test -f docs/guide.md")
    app.page("stray.md", "Ask Kim.", age=58, index=False)
    app.write(app.memory / "binary.md", b"\0\1\2" * 9, age=58)
    app.write(app.memory / "colon.md", "---\nname: colon\ndescription: Fix: retry\n---\nRetry.\n", age=58)
    for name, other in (("hen", "egg"), ("egg", "hen")):
        app.page(f"{name}.md", f"The {name} came first.", age=58, superseded_by=f"{other}.md")
    app.page("ended.md", "A fox kept watch.", age=58, status="retired")
    app.page("yard.md", "At night, follow [[ended]].", age=58)
    index = app.memory / "MEMORY.md"
    app.write(index, index.read_text() + "- [Lost](lost.md)\n" + "".join(f"- note {n}\n" for n in range(200)), 58)
    app.commit(age=58)
    app.write("Makefile", "all:\n")
    app.write("requirements.txt", "httpx==0.28.0\n")
    app.write("src/util.py", "\n")
    app.git("rm", "-q", "app/cart/page.tsx")
    app.write("pnpm-lock.yaml", "lockfileVersion: '9.0'\n")
    for name, _, after in OVERTAKEN.values():
        app.write(name, after) if after else (app.path / name).unlink()
    app.commit(age=50)


@pytest.mark.parametrize(("seed", "outside"), [(0, False), (1, True)])
def test_cached_and_cold_results_are_equal(app, cold_scan, examined, tmp_path, seed, outside):
    if outside:
        app.memory = own_folder(app.path)
    roots = [app.memory, *other_stores(app, tmp_path)]
    fill_with_faults(app)
    app.git("branch", "side")
    dice, met, spared = random.Random(seed), set(), 0
    changes, names = Changes(app, dice), [name for name in vars(Changes) if name[0] != "_"] + ["commit"] * 3
    dice.shuffle(names)
    steps = [[], *(names[at : at + 3] for at in range(0, len(names), 3))]
    for number, step in enumerate(steps):
        for name in step:
            getattr(changes, name)()
        examined.clear()
        flags = {"as_of": days_ago(changes._age - 10), "conversations": 1}
        cached = app.scan(*roots, **flags)
        spared += len(cached.entries) - len(examined)
        assert cached == cold_scan(*roots, **flags), steps[: number + 1]
        met.update(each.rule for each in cached.findings)
    assert RULES.keys() - NOT_LOCAL - met == set()
    assert spared > len(steps) * len(BODIES) / 3, "the cache was hardly used"


def test_a_second_process_changes_no_result(app, cold_scan, examined, monkeypatch):
    for number in range(ahead._WORTH_A_PROCESS):
        app.page(f"q{number}.md", f"Step {number} calls `slugify_title()` in `{FILES[number % 2]}`.", age=58)
    fill_with_faults(app)
    monkeypatch.setattr("os.cpu_count", lambda: 2)
    shared = app.scan()
    assert len(examined) < len(shared.entries) * 0.6, "the second process did not take its half"
    monkeypatch.setattr("os.cpu_count", lambda: 1)
    assert shared == cold_scan()


def test_a_commit_has_only_the_pages_that_cite_its_files_examined(app, examined):
    app.page("auth.md", "Login is in `src/auth.py`.", age=30)
    app.page("util.md", "Slugs are in `src/util.py`.", age=30)
    app.page("slug.md", "Call `slugify_title()`.", age=30)
    app.page("check.md", "Call `check_password()` and `requests.get_json()`.", age=30)
    app.commit(age=30)
    app.scan()
    examined.clear()
    app.write("src/util.py", "\n")
    app.commit(age=10)
    app.scan()
    assert sorted(examined) == ["slug.md", "util.md"]


def test_only_the_difference_is_worked_out(app, git_calls):
    app.page("auth.md", BODY, age=30)
    app.git("rm", "-q", "src/auth.py")
    old = app.commit(age=20)
    app.scan()
    git_calls.clear()
    app.scan()
    assert {call[0] for call in git_calls} == {"rev-parse", "ls-files", "for-each-ref", "check-ignore"}
    app.write("src/util.py", "\n")
    new = app.commit(age=10)
    git_calls.clear()
    assert len(found(app.scan(), "symbol-gone", "error")) == 2
    walks = [call for call in git_calls if call[0] == "log" and "--topo-order" in call]
    assert [call[-2] for call in walks] == [f"{old}..{new}"]


def test_roots_of_one_project_share_the_work(app, git_calls):
    for agent in ("one", "two", "three"):
        app.write(f".claude/agent-memory/{agent}/auth.md", BODY, age=30)
    app.git("rm", "-q", "src/auth.py")
    app.commit(age=20)
    git_calls.clear()
    assert len(found(app.scan(app.path / ".claude/agent-memory"), "symbol-gone")) == 3
    assert [call[0] for call in git_calls].count("ls-files") == 1


def test_no_secret_reaches_the_cache_or_the_report(app):
    token = "ghp_" + "a1B2c3D4" * 4 + "e5F6"
    app.write("src/keys.py", f'{token} = "{token}"\n')
    app.write("package.json", f'{{"dependencies": {{"x": "git+https://{token}@example.com/x"}}}}')
    app.page("auth.md", f"{BODY} We use React 18.", age=30)
    app.commit(age=30)
    app.git("rm", "-q", "src/auth.py", "src/keys.py")
    app.commit(f"Drop {token}", age=10)
    report = app.scan()
    assert found(report, "symbol-gone", "error") and token not in repr(report)
    assert not [
        file for file in places.cache_dir().rglob("*") if file.is_file() and token.encode() in file.read_bytes()
    ]


def test_a_commit_that_a_fetch_brought_is_known(app, tmp_path):
    other = Project(tmp_path / "other")
    other.write("a.py")
    sha = other.commit()
    app.page("fix.md", f"The fix is `{sha[:12]}`.", age=30)
    app.commit(age=30)
    assert found(app.scan(), "ref-gone")
    app.git("fetch", "-q", other.path)
    app.write("notes.txt")
    app.commit(age=10)
    assert not found(app.scan(), "ref-gone")


def test_a_shallow_clone_leaves_nothing_wrong_in_the_cache(app, tmp_path):
    app.page("util.md", "Call `slugify_title()` first.", age=30)
    app.commit(age=30)
    app.write("src/util.py", "\n")
    app.commit(age=10)
    app.git("clone", "-q", "--depth=1", app.path.as_uri(), tmp_path / "clone")
    memory = tmp_path / "clone" / app.memory.relative_to(app.path)
    assert not found(app.scan(memory), "symbol-gone", "error")
    app.git("-C", tmp_path / "clone", "fetch", "-q", "--unshallow")
    assert found(app.scan(memory), "symbol-gone", "error")
