"""Reads the subcommands and flags that one file of a program declares."""

import re
from collections.abc import Iterator

from memory_hygiene.repo.declared import Declared, Family, stem
from memory_hygiene.text import comments, filenames

SUBCOMMAND, FLAG = "subcommand", "flag"
_NAME = r"([a-z][\w:-]*)"
_QUOTED = rf"""["'`]{_NAME}"""
_SUBCOMMANDS = (
    rf"""(?:\.(?:add_parser|command|group|alias)|new Command|(?:Command|App)::(?:new|with_name)"""
    rf"""(?=[^;]{{0,80}}\.about)|AsCommand|->setName|Artisan::command|\bdesc)[( ]\s*(?:name ?[=:] ?)?{_QUOTED}""",
    rf"\.add_(?:command|typer)\([\w.]+,\s*(?:name=)?{_QUOTED}",
    rf"(?:\bUse: +|cli\.Command\{{\s*Name: +|\$(?:signature|defaultName) = |\bcommand(?::| =) (?=.*\n.*desc)){_QUOTED}",
)
_BY_HAND = rf"(?:\bcase |\b(?:cmd|command|subcommand|action|argv\[\d\]|args\[\d\]) ===? ){_QUOTED}[\"'`]"
_FLAGS = (
    r"""["'](?:-\w[, |]+|--[\w-]+/)?--([a-z][\w-]*)(?=["'=/]| [<\[A-Z])""",
    rf"(?:[fF]lags?(?:\(\))?|\bfs)\.(?:String|Bool|Int|Uint|Float|Duration|Count)\w*\((?:&[\w.]+, )?{_QUOTED}",
    rf"(?:\.option\(|\.long\(|\blong = |addOption\(|\{{--(?=\w)){_QUOTED}",
    r"\{--([a-z][\w-]*)",
)
_DJANGO = r"/management/commands/[a-z]\w*\.py$"


def _read(path: str, text: str) -> Iterator[Declared]:
    code, ending = comments.removed(path, text), filenames.extension(path)
    if ending in ("sh", "bash", "zsh") or re.match(r"#!.*sh\b", text):
        for arm in re.findall(r"(?m)(?:^|;;| in)[ \t]*\(?([\w\"'|=*: -]+)\)", code) if "esac" in code else ():
            for word in re.findall(r"[\w:-]+", arm):
                yield Declared(FLAG, word[2:]) if word.startswith("--") else Declared(SUBCOMMAND, word)
    elif re.search(_DJANGO, path):
        yield Declared(SUBCOMMAND, stem(path))
    else:
        patterns = (*_SUBCOMMANDS, *[_BY_HAND] * bool(re.search(r"\bargv\b|os\.Args", code)))
        yield from (Declared(SUBCOMMAND, name) for each in patterns for name in re.findall(each, code))
    yield from (Declared(FLAG, name) for each in _FLAGS for name in re.findall(each, code))
    if ending == "py":
        # Click and Typer name a command after its function, and Typer a flag after its parameter.
        unnamed = r"\.(?:command|group)\((?![\"']|name=)[^\n]*\n(?:(?!def |async )[^\n]*\n){0,80}?(?:async )?def (\w+)"
        yield from (Declared(SUBCOMMAND, _dashed(name)) for name in re.findall(unnamed, code))
        options = re.findall(r"\b(\w+): [^\n]{0,80}?\bOption\((?![^)]*\"--)", code) if "typer" in code else ()
        yield from (Declared(FLAG, _dashed(name)) for name in options)
    elif ending == "rs":
        for body in re.findall(r"(?s)derive\([^)]*(?:Subcommand|Parser)[^{]*?enum \w+ \{(.*?)\n\}", code):
            yield from (Declared(SUBCOMMAND, _dashed(name)) for name in re.findall(r"(?m)^ {4}([A-Z]\w*)", body))
        fields = re.findall(
            r"#\[(?:arg|clap|structopt)\([^\]]*?\blong\b(?! ?=)[^\]]*\]+\)?\]?\s*(?:pub\S* )?(\w+):", code
        )
        yield from (Declared(FLAG, _dashed(name)) for name in fields)


def _dashed(name: str) -> str:
    return re.sub(r"(?<=[a-z\d])(?=[A-Z])|_", "-", name).lower()


_ENDINGS = ("py", "js", "mjs", "cjs", "ts", "mts", "go", "rs", "php", "rb")
COMMANDS = Family(
    "commands",
    _read,
    rf"(?:(?:^|/)(?:cli|cmd|[cC]ommands?)/(?:[^/]+/)?[^/]+|\b_*(?:cli|main|args|commands?)_*|Command)"
    rf"\.(?:{'|'.join(_ENDINGS)})$",
    tuple(f".{each}" for each in _ENDINGS),
    (
        *("argparse", "add_argument", "add_parser", "typer", "commander", "yargs", "cac", "argv", "cobra", "urfave"),
        *("pflag", "Flags", "clap", "structopt", "AsCommand", "Artisan", "Thor", "OptionParser", "option"),
    ),
)
