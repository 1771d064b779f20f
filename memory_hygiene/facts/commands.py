"""`command-gone`: a command runs one of the project's own programs with a subcommand or flag that was removed."""

import re
from collections.abc import Iterator
from itertools import pairwise

from memory_hygiene.core.model import Fact
from memory_hygiene.facts import renames, withdrawn
from memory_hygiene.facts.context import SUBJECT, CheckContext, Result
from memory_hygiene.repo.command_readers import COMMANDS, FLAG, SUBCOMMAND
from memory_hygiene.repo.declared import is_own, stem
from memory_hygiene.repo.target_readers import PROGRAM, TARGETS
from memory_hygiene.statements import shell
from memory_hygiene.statements.page import Statements
from memory_hygiene.text import filenames

_RULE = "command-gone"
_INTERPRETER = re.compile(r"python[\d.]*|py|node|tsx|ts-node|bun|(?:ba|z)?sh|php|ruby")
_FRAMEWORKS = ("manage.py", "artisan", "console")  # their commands lie anywhere in the project
_OTHERS = frozenset(
    "git gh npm pnpm yarn make just docker kubectl curl grep rg ls cat rm cp mv pip uv pytest ruff gradlew dotnet "  # noqa: SIM905
    "echo export import from const let await return if for async def fn type new use pub".split()
)
_PROGRAM = re.compile(r"[\w./-]*\w")
_SUBCOMMAND, _FLAG = re.compile(r"[a-z][a-z\d_:-]*[a-z\d]"), re.compile(r"\[?(--[a-z][\w-]*\w)(?:[=\]].*)?")
_SHARED = r"main|root|cli|app|index|args|options|flags|common|base|util|shared|config|init"
_MOST_READ = 80  # files


def read(statements: Statements) -> Iterator[Fact]:
    """The target is the subcommand or flag. `stated` is the program, then the subcommands before the target."""
    for command in shell.commands(statements):
        program, first = _program(command.words)
        if not _PROGRAM.fullmatch(program) or program.removeprefix("./") in _OTHERS:
            continue
        before = [program]
        for at, word in enumerate(command.words[first:], first):
            if word == "--":
                break
            if flag := _FLAG.fullmatch(word):
                start, end = (command.starts[at] + each for each in flag.span(1))
                yield statements.fact("command", start, end, flag[1], " ".join(before))
            elif at == first + len(before) - 1 and len(before) < 3 and _SUBCOMMAND.fullmatch(word):
                yield statements.fact("command", *command.span(at), word, " ".join(before))
                before.append(word)


def _program(words: tuple[str, ...]) -> tuple[str, int]:
    """A name or a path, and where its own arguments begin. "run.rs" and "run.go" stand for any of that language."""
    if words[:2] == ("cargo", "run"):
        named = (name for flag, name in pairwise(words) if flag in ("--bin", "-p", "--package"))
        return (next(named, "run.rs"), words.index("--") + 1) if "--" in words else ("", 0)
    if words[:2] == ("go", "run"):
        return "run.go", 3
    if not _INTERPRETER.fullmatch(words[0]):
        # `file.ts name` says where a name is.
        is_cited = (
            filenames.is_source(words[0]) and not words[0].startswith("./") and not words[0].endswith(("sh", "py"))
        )
        return ("", 0) if is_cited else (words[0], 1)
    if words[1] == "-m" and len(words) > 2:
        return f"{words[2].replace('.', '/')}.py", 3
    return (words[1], 2) if "." in words[1] or stem(words[1]) in _FRAMEWORKS else ("", 0)


def check(facts: list[Fact], context: CheckContext) -> Result | None:
    (program, *before), word = facts[0].stated.split(), facts[0].target
    kind, name = (FLAG, word[2:]) if word.startswith("--") else (SUBCOMMAND, word)
    offers, (script, folder) = context.revision.offers, _home(program, context)
    if folder is None and not script:
        return None if before or kind == FLAG else _program_gone(facts, program, context)
    holds = withdrawn.declares(COMMANDS, lambda each: each[:2] == (kind, name), context)
    if script and holds(context.file(script)):
        return Result("holds", f"`{SUBJECT}` is in {script}")
    paths = [script] if script else []
    if folder is not None:

        def declaring(ever: bool) -> list[str]:
            found = (path for path in offers.declaring(COMMANDS.name, kind, name, ever) if path.startswith(folder))
            return [path for path in found if _is_part(path, program)]

        if now := declaring(False):
            return Result("holds", f"`{SUBJECT}` is in {now[0]}")
        paths = sorted({*paths, *declaring(True)})
        if before and kind == SUBCOMMAND:
            # It may be a mere argument; and where the first subcommand is gone too, that is the finding.
            above = offers.declaring(COMMANDS.name, kind, before[0])
            paths = [path for path in paths if above and (path in above or before[0] in path)]
    if not paths or not (offered := context.statements.possibly_current(facts)):
        return None
    observed = (
        f"`{SUBJECT}`: {'the program' if program.startswith('run.') else f'`{program}`'} has no {kind} `{word}` now"
    )
    result = withdrawn.proof(_RULE, observed, offered[0], paths, holds, context)
    if result and _is_still_spelled(word, paths, folder, context):
        return Result("unknown", f"`{SUBJECT}` may be declared in a form that was not read")
    return result and result._replace(follow=renames.following(word, context, within=True))


def _home(program: str, context: CheckContext) -> tuple[str, str | None]:
    """The program's file, if it is a script, and the folder in which its commands may lie."""
    revision, name = context.revision, program.rpartition("/")[2]
    if program in ("run.rs", "run.go") or name in _FRAMEWORKS:
        return "", context.prefix
    if name in revision.offers.names(TARGETS.name, PROGRAM):
        files = revision.offers.declaring(TARGETS.name, PROGRAM, name)
        # In a workspace, the commands may lie in a sibling of the package that names the program.
        return "", context.prefix if files[0].startswith(context.prefix) else ""
    if "/" not in program and "." not in program:
        return "", None
    target = program.removeprefix("./")
    for each in (target, target.removesuffix(".py") + "/__main__.py")[: 1 + target.endswith(".py")]:
        found = revision.paths.locate(each, context.spellings(each))
        if len(found) == 1 and revision.paths.is_file(found[0]):
            is_entry = stem(found[0]) in ("__main__", "main", "cli", "index") and not each.endswith("sh")
            return found[0], found[0][: found[0].rfind("/") + 1] if is_entry else None
    return "", None


def _is_part(path: str, program: str) -> bool:
    """A script beside the program has flags of its own."""
    ending = {"artisan": "php", "console": "php"}.get(stem(program), filenames.extension(program))
    is_kin = ending not in ("py", "rs", "go", "php") or path.endswith(ending)
    return is_kin and ("scripts/" in program or not re.search(r"(?:^|/)(?:scripts|examples|benchmarks)/", path))


def _is_still_spelled(word: str, paths: list[str], folder: str | None, context: CheckContext) -> bool:
    """Whether the word stands in quotes, or as a key, where the program reads its arguments."""
    name, revision = word.lstrip("-"), context.revision
    if word != name:
        pattern = rf"{word}(?![\w-])|[\"']{name}[\"']|\b{name.replace('-', '_').removeprefix('no_')}\??:"
        others = revision.code.files_with(word) if folder is not None or not paths[0].endswith("sh") else []
    else:
        pattern = (
            rf"[\"'`]{name}[\"'`]|\b(?:def|fn|function) (?:cmd_|do_)?{name.replace('-', '_')}\b|^\s*{name}(?::|\(\))"
        )
        holders = revision.code.files_with(max(re.findall(r"\w+", name), key=len)) if folder is not None else []
        others = [path for path in holders if re.search(_SHARED, stem(path)) and re.search(COMMANDS.named, path)]
    ending = filenames.extension(paths[0])
    kin = [path for path in others if is_own(path) and filenames.extension(path) == ending][:_MOST_READ]
    quoted = rf"[\"']{word}[\"'=]"
    texts = ((path, context.contents.code(context.file(path)) or "") for path in (*paths, *kin))
    return any(re.search(pattern if path in paths else quoted, text, re.M) for path, text in texts)


def _program_gone(facts: list[Fact], name: str, context: CheckContext) -> Result | None:
    """An entry point that left the manifest. A word that the project still has as a file may still run."""
    revision = context.revision
    if name not in revision.offers.names(TARGETS.name, PROGRAM, "", True):
        return None
    paths = revision.offers.declaring(TARGETS.name, PROGRAM, name, True)
    paths = [path for path in paths if path.endswith(("pyproject.toml", "package.json", "setup.py", "setup.cfg"))]
    is_other = revision.manifests.versions(name) or any(map(revision.paths.is_file, revision.paths.ending(name)))
    if is_other or not (offered := context.statements.possibly_current(facts)):
        return None
    holds = withdrawn.declares(TARGETS, lambda each: each[:2] == (PROGRAM, name), context)
    observed = f"`{SUBJECT}`: the project no longer installs a program `{name}`"
    return withdrawn.proof(_RULE, observed, offered[0], paths, holds, context)
