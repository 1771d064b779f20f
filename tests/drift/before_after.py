"""A project's files before and after a change. `files` maps a path to its text, or to both texts; None is no file."""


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
