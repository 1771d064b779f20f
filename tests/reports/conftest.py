from pathlib import Path

import pytest

from memory_hygiene.core.model import Entry, Finding, Proposal, Repair, Report, Root, Run
from tests.helpers import TODAY

# Every address is on the discard port of loopback, and the browser fixture stops each request before it is sent.
HOSTILE = (
    '<img id=injected src="http://127.0.0.1:9/a.png" onerror="window.ran=1"> </script><script>window.ran=1</script> '
    "![pixel](http://127.0.0.1:9/b.png) [click](http://127.0.0.1:9/c) <http://127.0.0.1:9/d> www.example.invalid "
    "a@example.invalid \x1b]0;title\x07\x1b[2J \u202e "
    "| \\| `` ` &lt; {0} {{ 7 * 7 }}\n```\n\n<h1 id=injected>big</h1>\n<!--"
)


@pytest.fixture
def hostile():
    """A report with the same hostile text in every field that memory can reach."""
    root = Path("/memory") / HOSTILE.replace("/", "")
    page = root / f"{HOSTILE.replace('/', '')}.md"
    removed = [f"-{line}\n" for line in HOSTILE.split("\n")]
    diff = f"@@ -1,{len(removed)} +1,1 @@\n{''.join(removed)}+new\n"
    return Report(
        TODAY,
        (
            Root(root, "EXISTS", "folder", root, 1, (page,)),
            Root(root / "a", "ABSENT", "folder"),
            Root(root / "b", "UNREADABLE", "folder", problem=HOSTILE),
        ),
        (Entry(page, root, HOSTILE, "", TODAY, 40, "mtime", 14, "STALE", "DRIFTED", HOSTILE),),
        (Finding("path-gone", "error", page, 3, *[HOSTILE] * 4, "abc", Repair("update"), proposal="0123456789"),),
        (Proposal("0123456789", "update", page, root, HOSTILE, HOSTILE, diff, rule="path-gone"),),
        (HOSTILE,),
        (HOSTILE,),
        (0,),
        Run("pending", page, page, stamped=(page,), refused=(HOSTILE,), message=HOSTILE),
    )


@pytest.fixture
def browse(browser, tmp_path):
    """Opens HTML from a file. The test fails if it asks for anything else, or logs an error."""
    problems, tabs = [], []

    def stop(route):
        problems.append(route.request.url)
        route.abort()

    def open_text(html, **options):
        file = tmp_path / "report.html"
        file.write_text(html, encoding="utf-8")
        tabs.append(tab := browser.new_page(**options))
        tab.route(lambda url: url.partition("#")[0] != file.as_uri(), stop)
        tab.on("console", lambda message: message.type == "error" and problems.append(message.text))
        tab.on("pageerror", problems.append)
        tab.goto(file.as_uri())
        return tab

    yield open_text
    for tab in tabs:
        tab.close()
    assert problems == []
