"""Pieces of syntax that each parser reacts to. Random strings of them reach far deeper than random characters."""

PIECES = (
    "---", "\n---\n", "...", "\n", "\n\n", "\r", "\t", "  ", "# ", "## ", "- ", "- [x] ", "1. ", "> ", "|", "|---|",
    "```", "`", "``", "~~", "**", "_", "<!--", "-->", "[", "]", "(", ")", "[[", "]]", "{", "}", '"', "'", "\\", ":",
    ": ", ",", "#", "&a ", "*a", "!!set ", "? ", "%", "%00", "%ff", '"\\ud800"', '"\\0"', '"\\U00110000"',
    "metadata:", "metadata: {", "name: ", "description: ", "type: ", "modified: ", "expires: ", "verified_at: ",
    "false_if: ", "superseded_by: ", "supersedes: ", "anchors: ", "scope: ", "status: closed", "[p1](p1.md)", "[[p2]]",
    "](../../x.md)", "mem:p3", "@x.md", "2026-01-05", "2026-02-30", "0001-01-01", "9999-12-31", "0000-00-00",
    "9999-12-31T23:59:59-12:00", "0001-01-01T00:00+14:00", "03/04/2026", "Feb 29", "March 2026", "Q5 2026", "1e999",
    "2026年1月5日", "12:61", "+99:00", "²", "٣", "9" * 30, "until ", "by ", "today", "next week", "in 99999999 days",
    "was ", "removed", "no longer ", "is open", "pending", "PR #12", "a/b#3", "`src/a.py`", "`src/gone.py`",
    "`src/a.py:9-2`", "`../..`", "`~nobody/x.py`", "`fetchUser()`", "`npm run x`", "`make`", "react 18.2.0",
    "branch `x`", "commit abc1234", "https://a.example/x", "http://[", "https://a.example:99999", "http://xn--",
    "https://github.com/a/b/pull/1", "doi:10.1000/x", "arXiv:2401.00001", "password=", "token: ", "4111 1111 ",
    "test -f ", "grep -q ", "git log ", " && ", "! ", "## Last Updated\n", "## Recent Actions\n", "## Pending\n",
    "## Evidence\n", "**Occurrences:** ", "**Last confirmed:** ", "Status: ", "False if: ", "Expires: ", "done",
    "<!-- memory-hygiene: ignore ", "é", "e\u0301", "İ", "ß", "価格", "😀", "\u2028", "\x85", "\x0c", "\x1b", "\ufeff",
)  # fmt: skip
