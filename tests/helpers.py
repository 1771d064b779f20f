import os
import re
import shutil
import subprocess
import sys
import tempfile
from datetime import date, datetime, timedelta
from functools import cache

from memory_hygiene.changes import snapshot, writer
from memory_hygiene.changes.apply import apply
from memory_hygiene.core import settings
from memory_hygiene.pipeline.scan import scan

TODAY = date(2026, 6, 15)


def days_ago(days):
    return TODAY - timedelta(days=days)


def isolated_environment(home):
    return {
        "HOME": str(home),
        "USERPROFILE": str(home),
        "XDG_CACHE_HOME": str(home / "cache"),
        "XDG_CONFIG_HOME": str(home / "config"),
        "XDG_STATE_HOME": str(home / "state"),
        "GIT_CONFIG_NOSYSTEM": "1",
        # Otherwise each commit starts a second process, to look for upkeep to do.
        "GIT_CONFIG_COUNT": "1",
        "GIT_CONFIG_KEY_0": "maintenance.auto",
        "GIT_CONFIG_VALUE_0": "false",
        "GLIBC_TUNABLES": "",  # large memory pages only slow git down in repositories this small
        "GIT_AUTHOR_NAME": "test",
        "GIT_AUTHOR_EMAIL": "test@example.invalid",
        "GIT_COMMITTER_NAME": "test",
        "GIT_COMMITTER_EMAIL": "test@example.invalid",
    }


def command(*arguments, **options):
    """Runs the real command line in a process of its own."""
    argv = [sys.executable, "-m", "memory_hygiene", *map(str, arguments)]
    options = {"timeout": 300} | ({} if "input" in options else {"stdin": subprocess.DEVNULL}) | options
    return subprocess.run(argv, capture_output=True, text=True, check=False, **options)


def tree(folder):
    """Every file's bytes under a folder, by relative path; `.git` is left out."""
    files = (path for path in sorted(folder.rglob("*")) if ".git" not in path.parts and path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def found(report, rule, severity=None):
    return [each for each in report.findings if each.rule == rule and severity in (None, each.severity)]


def entry(report, name):
    (match,) = (each for each in report.entries if each.path.name == name)
    return match


@cache
def _empty_repository():
    """Made once, since copying it is quicker than `git init`."""
    folder = tempfile.TemporaryDirectory()
    subprocess.run(["git", "init", "-q", "-b", "main", "--template=", folder.name], check=True)
    for name in ("hooks", "info"):
        os.mkdir(os.path.join(folder.name, ".git", name))
    return folder


class Project:
    def __init__(self, path):
        self.path, self.memory = path, path / ".claude" / "memory"
        self.memory.mkdir(parents=True)
        shutil.copytree(os.path.join(_empty_repository().name, ".git"), path / ".git", dirs_exist_ok=True)

    def git(self, *arguments, **environment):
        argv = ["git", "-C", str(self.path), *map(str, arguments)]
        return subprocess.run(argv, check=True, capture_output=True, text=True, env=os.environ | environment).stdout

    def write(self, name, content="x\n", age=None):
        file = self.path / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content.encode() if isinstance(content, str) else content)
        if age is not None:
            noon = datetime.fromisoformat(f"{days_ago(age)}T12:00").timestamp()
            os.utime(file, (noon, noon))
        return file

    def page(self, name, body, type="project", age=0, index=True, **metadata):
        """A Claude Code page whose mtime is `age` days before TODAY, with an index line."""
        stem = name.removesuffix(".md")
        fields = "".join(f"  {key}: {value}\n" for key, value in {"type": type, **metadata}.items())
        text = f"---\nname: {stem}\ndescription: About {stem}\nmetadata:\n{fields}---\n\n{body}\n"
        file = self.write(self.memory / name, text, age)
        if index:
            with (self.memory / "MEMORY.md").open("a", encoding="utf-8") as lines:
                lines.write(f"- [{stem}]({name}) — about {stem}\n")
        return file

    def commit(self, subject="Work", age=0):
        when = f"{days_ago(age)}T12:00:00"
        self.git("add", "-A")
        arguments = ("-c", "core.abbrev=no", "commit", "--allow-empty", "-m", subject)
        said = self.git(*arguments, GIT_AUTHOR_DATE=when, GIT_COMMITTER_DATE=when)
        return re.search(r" ([0-9a-f]{40,})\]", said)[1]

    def settings(self, **flags):
        return settings.load({"offline": True, "as_of": TODAY, **flags}, self.path)

    def scan(self, *roots, **flags):
        return scan(roots or [self.memory], self.settings(**flags))


def approve(project, report, proposals, **flags):
    """Applies proposals behind a snapshot, as the flow does, but without Prefect."""
    settings = project.settings(**flags)
    with writer.locked(settings.state_dir, [root.path for root in report.roots]) as held:
        return apply(
            held, list(proposals), report.roots, settings, snapshot.take(report.roots, settings.state_dir).path
        )
