"""A small project, and one page for each kind of fact about it."""

import json

from tests.helpers import Project

CART = "def add_to_cart(item):\n    return [item]\n\n\ndef empty_cart():\n    return []\n"
TAX = "def tax_of(price):\n    rate = 0.2\n    return price * rate\n"
PAGES = {
    "path.md": "Tax lives in `lib/tax.py`.",
    "script.md": "Run `npm run lint` before a release.",
    "symbol.md": "Call `empty_cart()` after each order.",
    "version.md": "We use Vue 3.4.1.",
}
ALL = [*PAGES]


def manifest(vue, *scripts):
    return json.dumps({"dependencies": {"vue": vue}, "scripts": dict.fromkeys(scripts, "x")})


class Shop(Project):
    def __init__(self, path):
        super().__init__(path)
        self.build()
        self.commit("Open the shop", age=90)

    def build(self, folder=""):
        self.write(f"{folder}lib/cart.py", CART)
        self.write(f"{folder}lib/tax.py", TAX)
        self.write(f"{folder}package.json", manifest("3.4.1", "lint", "dev"))

    def rework(self, folder=""):
        """Makes each of the pages false."""
        self.git("mv", f"{folder}lib/tax.py", f"{folder}lib/vat.py")
        self.write(f"{folder}lib/cart.py", CART.partition("\n\n")[0] + "\n")
        self.write(f"{folder}package.json", manifest("3.5.2", "dev"))

    def remember(self, age=60):
        for name, body in PAGES.items():
            self.page(name, body, age=age)

    def keep_memory_outside(self):
        self.memory = self.path.parent / "notes"

    def look(self, checkout=None, **flags):
        """Scans the memory against a checkout."""
        checkout = checkout or self.path
        inside = self.memory.is_relative_to(self.path)
        root = checkout / self.memory.relative_to(self.path) if inside else self.memory
        return self.scan(root, **({} if inside else {"project": checkout}), **flags)

    def clone(self, *options):
        self.git("clone", "-q", *options, self.path.as_uri(), target := self.path.parent / "clone")
        return target

    def worktree(self, *options):
        self.git("worktree", "add", "-q", target := self.path.parent / "worktree", *options)
        return target


def flagged(report, severity="error"):
    return sorted({each.path.name for each in report.findings if each.severity == severity})


def having(report, verdict):
    return sorted(each.path.name for each in report.entries if each.verdict == verdict)


def proposed(report):
    """The pages that would be repaired or archived. A stamp goes to those that are VERIFIED."""
    return sorted({each.path.name for each in report.proposals if each.edits})
