"""What a page is about, which names the file that holds its answers."""

import re
from itertools import takewhile

from memory_hygiene.core import digests, places
from memory_hygiene.core.model import Root
from memory_hygiene.pages.page import Page


def digest(*parts: object) -> str:
    return digests.of(parts)[:16]


def package_of(root: Root) -> str:
    """Packages of one repository often have the same note, each about itself."""
    if not root.project:
        return ""
    top = places.repository_of(root.project) or root.project
    folder = root.folder if root.folder.is_relative_to(top) else root.project
    parts = folder.relative_to(top).parts if folder.is_relative_to(top) else ()
    return "/".join(takewhile(lambda name: name[0] != "." and "memor" not in name.lower(), parts))


def of(page: Page, package: str) -> str:
    """A page with a name or a title keeps its topic when its file is renamed."""
    title = re.search(r"(?m)^# +(\S.*)", page.body[:2000])
    return digest(package, page.get("name") or (title[1].strip() if title else page.path.stem))
