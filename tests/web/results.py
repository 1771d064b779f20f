from tests.helpers import entry

RULES = ("link-dead", "link-moved", "status-changed", "content-changed")


def alarms(report):
    return [(each.rule, each.severity) for each in report.findings if each.rule in RULES]


def only(report):
    (finding,) = (each for each in report.findings if each.rule in RULES)
    return finding


def verdict(report):
    return entry(report, "note.md").verdict


def reason(report):
    return entry(report, "note.md").reason


def repaired(report):
    """The line that the only repair leaves."""
    finding = only(report)
    (edit,) = finding.repair.edits
    assert any(edit in proposal.edits for proposal in report.proposals)
    text = finding.path.read_text()
    return (text[: edit.start] + edit.text + text[edit.end :]).split("\n")[finding.line - 1]
