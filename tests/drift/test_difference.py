"""After a change to the project, only the pages that it bears on are examined again."""

import random

import pytest

from memory_hygiene.facts import examine
from tests.helpers import Project, found

FILES = ["src/auth.py", "src/util.py", "lib/auth.py", "app/src/util.py", "app/cart/page.tsx", "src/CartPanel.vue"]
NAMES = ["check_password", "slugify_title", "load_user", "CartPanel"]
SUBJECTS = [*FILES, "auth.py", "lib/", "/cart", "make ship", "Store.load_user", *NAMES]


@pytest.fixture
def examined(monkeypatch):
    names, real = [], examine.examine

    def spy(page, *rest):
        names.append(page.path.name)
        return real(page, *rest)

    monkeypatch.setattr(examine, "examine", spy)
    return names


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


def change(app, dice):
    file, name = app.path / dice.choice(FILES), dice.choice(NAMES)
    match dice.randrange(8):
        case 0 | 1 | 2:
            text = dice.choice([f"def {name}(): ...\n", f"# {name}\n", f"{name}()\n", "class Store: ...\n"])
            app.write(file, text)
        case 3:
            file.unlink(missing_ok=True)
        case 4 if file.exists():
            file.replace(app.write(dice.choice(["moved/a.py", *(each for each in FILES if app.path / each != file)])))
        case 5:
            app.write("Makefile", dice.choice(["ship:\n\tx\n", "all:\n"]))
            app.write("requirements.txt", f"httpx==0.{dice.choice([27, 28])}.0\n")
        case 6:
            app.write(".gitignore", dice.choice(["", "lib/\n"]))
        case 7:
            app.git("branch", *(["-D"] if app.git("branch", "--list", "feat/cart") else []), "feat/cart")


@pytest.mark.parametrize("seed", range(3))
def test_spared_pages_have_the_results_of_a_cold_scan(app, examined, monkeypatch, tmp_path, seed):
    dice, spared = random.Random(seed), 0
    bodies = [
        *(f"## Layout\n- Use `{each}`." for each in SUBJECTS),
        "We use httpx 0.27.",
        "Work on branch `feat/cart`.",
    ]
    for number, body in enumerate(bodies):
        app.page(f"p{number}.md", body, age=50)
    app.commit(age=50)
    for step in range(15):
        for _ in range(dice.randrange(1, 4)):
            change(app, dice)
            if dice.random() < 0.6:
                app.commit(f"Step {step}", age=40 - step)
        examined.clear()
        cached = app.scan()
        spared += len(bodies) + 1 - len(examined)
        with monkeypatch.context() as patch:
            patch.setenv("XDG_CACHE_HOME", str(tmp_path / f"cold{step}"))
            assert cached == app.scan(), step
    assert spared > 50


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
