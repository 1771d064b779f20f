"""A project's files before and after a change. `files` maps a path to its text, or to both texts; None is no file."""

from tests.helpers import approve


def changed(text, old, new=""):
    assert old in text
    return text, text.replace(old, new)


def write_before(project, files):
    for name, text in files.items():
        if before := text if isinstance(text, str) else text[0]:
            project.write(name, before)


def commit_change(project, files):
    for name, text in files.items():
        if not isinstance(text, str):
            (project.path / name).unlink() if text[1] is None else project.write(name, text[1])
    project.commit("Change", age=20)


def rewritten(finding):
    """What its repair writes first. A strike, or a mark as past, writes nothing new."""
    return "" if not finding.repair or finding.repair.way else finding.repair.edits[0].text


def repaired(project, report, count):
    """Applies every update, and gives the text of each `pN.md`. What was repaired holds, and nothing new is found."""
    updates = [each for each in report.proposals if each.action == "update"]
    assert not approve(project, report, updates).refused
    ids = {each.id for each in updates}
    old = {(each.path, each.rule) for each in report.findings if each.proposal not in ids}
    new = [each for each in project.scan().findings if each.severity != "note" and (each.path, each.rule) not in old]
    # Two of a test's pages may differ only in what was false.
    assert {each.rule for each in new} <= {"duplicate"}, [(each.message, each.words) for each in new]
    return [(project.memory / f"p{at}.md").read_text().partition("\n---\n")[2].strip() for at in range(count)]
