import pytest

from memory_hygiene.pipeline import decisions
from memory_hygiene.state import plans
from tests.helpers import approve


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("name", ["notes.md", "MEMORY.md"])
def test_an_edit_leaves_room_for_the_other_repairs_of_its_line(project, name, newline):
    project.write("src/auth.py", "def log_in():\n    return True\n")
    project.write("src/cart.py", "def total():\n    return 0\n")
    page = project.write(project.memory / name, f"Login is in `src/auth.py`. Carts are in `src/cart.py`.{newline}")
    project.commit("Start", age=9)
    project.git("mv", "src", "lib")
    project.commit("Move", age=2)
    report, settings = project.scan(), project.settings()
    (root,) = report.roots
    plans.save(settings.state_dir, plans.Plan(root, report.proposals))
    login, carts = (each for part in ("auth", "cart") for each in report.proposals if part in each.reason)

    text, digest = decisions.text_to_edit(login, root, settings)
    own = decisions.edited(login, root, text.replace("Login is", "Signing in lives"), digest, settings)

    assert approve(project, report, [carts, own]).refused == {}
    assert page.read_bytes().decode() == f"Signing in lives in `lib/auth.py`. Carts are in `lib/cart.py`.{newline}"
