"""The demo's project: a small shop whose code has moved on from what its agent remembers."""

import os
from datetime import datetime, timedelta
from pathlib import Path

from memory_hygiene.core import disk
from memory_hygiene.repo.git import git

_CODE = {
    "src/auth.py": "def log_in(user, password):\n    return user.check(password)\n",
    "src/prices.py": "def total_in_cents(items):\n    return sum(item.cents for item in items)\n",
    "src/uploads.py": "UPLOAD_TIMEOUT = 45\n",
    "src/cart.py": "def merge_guest_cart(guest, user):\n    user.cart += guest.cart\n",
}
_PAGES = (
    ("login", "project", "Where login lives", "Login is handled in `src/auth.py`. Start there for any session bug."),
    ("money", "project", "Where prices live", "Prices are defined in `src/prices.py`."),
    ("uploads", "project", "Slow uploads", "`UPLOAD_TIMEOUT` is 45 seconds, so split any large file."),
    ("guest-carts", "project", "Carts at login", "At login, `merge_guest_cart()` in `src/cart.py` merges the carts."),
    ("release-freeze", "project", "Merge freeze for the launch", "Nothing is merged to main before the launch."),
    ("small-commits", "feedback", "Keep commits small", "Make one commit for each working step."),
)


def build(project: Path) -> Path:
    """Returns the memory folder."""
    memory = project / ".claude" / "memory"
    memory.mkdir(parents=True)
    git(project, "init", "-q")
    for name, source in _CODE.items():
        disk.write(project / name, source, None)
    _commit(project, "Open the shop", 70)

    for name, kind, description, body in _PAGES:
        expiry = f"  expires: {_ago(20).date()}\n" if name == "release-freeze" else ""
        front = f"name: {name}\ndescription: {description}\nmetadata:\n  type: {kind}\n{expiry}"
        disk.write(memory / f"{name}.md", f"---\n{front}---\n\n{body}\n", None)
    disk.write(
        memory / "MEMORY.md", "".join(f"- [{name}]({name}.md) — {about}\n" for name, _, about, _ in _PAGES), None
    )
    _commit(project, "Note how the shop works", 45)

    os.renames(project / "src/auth.py", project / "src/accounts/login.py")
    _commit(project, "Move login into the accounts package", 12)
    disk.write(project / "src/uploads.py", "UPLOAD_TIMEOUT = 300\n", None)
    _commit(project, "Give slow uploads more time", 9)
    disk.write(project / "src/cart.py", "def cart_of(session):\n    return session.cart\n", None)
    _commit(project, "Keep one cart per session", 5)
    return memory


def _ago(days: int) -> datetime:
    return datetime.now().astimezone() - timedelta(days=days)


def _commit(project: Path, subject: str, days_ago: int) -> None:
    facts = {"NAME": "demo", "EMAIL": "demo@example.invalid", "DATE": _ago(days_ago).isoformat(timespec="seconds")}
    identity = {f"GIT_{role}_{name}": value for role in ("AUTHOR", "COMMITTER") for name, value in facts.items()}
    git(project, "add", "--all", "--force")
    git(project, "commit", "-q", "--no-gpg-sign", "-m", subject, variables=identity)
