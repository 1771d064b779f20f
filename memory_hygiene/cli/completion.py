"""Prints a script that completes commands, options and rule names in your shell.

examples:
  memory-hygiene completion bash > ~/.local/share/bash-completion/completions/memory-hygiene
  memory-hygiene completion zsh > ~/.zfunc/_memory-hygiene      a folder in $fpath
  memory-hygiene completion fish > ~/.config/fish/completions/memory-hygiene.fish
"""

import re
from argparse import SUPPRESS, Action, ArgumentParser, Namespace
from collections.abc import Iterator
from importlib import import_module
from shlex import quote

from memory_hygiene.cli import COMMANDS
from memory_hygiene.core.rules import RULES

_PROGRAM = "memory-hygiene"
_PATHS = {"ROOT", "DIR", "FILE", "PAGE", "SNAPSHOT"}
Commands = dict[str, list[Action]]


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("shell", choices=tuple(_SHELLS))


def execute(given: Namespace) -> int:
    print("\n".join(_SHELLS[given.shell]({name: _actions(name) for name in COMMANDS})))
    return 0


def _actions(name: str) -> list[Action]:
    parser = ArgumentParser()
    import_module(f"memory_hygiene.cli.{name}").arguments(parser)
    return [each for each in parser._actions if each.help != SUPPRESS]


def _values(action: Action) -> str:
    return " ".join(RULES if action.metavar == "RULE" else map(str, action.choices or ()))


def _takes_path(action: Action) -> bool:
    return (action.metavar or action.dest.upper()) in _PATHS


def _bash(commands: Commands) -> Iterator[str]:
    """Where nothing matches, `-o default` has bash complete a file's name."""
    yield "_memory_hygiene() {"
    yield "  local word=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD-1]} words= head="
    yield "  [[ $word == = ]] && word="
    yield "  [[ $before == = ]] && before=${COMP_WORDS[COMP_CWORD-2]}"
    yield "  [[ $word == *,* ]] && head=${word%,*}, word=${word##*,}"
    yield f"  if ((COMP_CWORD == 1)); then words={quote(' '.join([*commands, '--help', '--version']))}"
    yield '  else case "${COMP_WORDS[1]} $before" in'
    for name, actions in commands.items():
        for action in (each for each in actions if each.option_strings and each.nargs != 0):
            patterns = "|".join(quote(f"{name} {flag}") for flag in action.option_strings)
            yield f"    {patterns}) words={quote(_values(action))} ;;"
        flags = quote(" ".join(flag for each in actions for flag in each.option_strings))
        plain = quote(" ".join(_values(each) for each in actions if not each.option_strings))
        yield f"    '{name} '*) [[ $word == -* ]] && words={flags} || words={plain} ;;"
    yield "  esac; fi"
    yield '  COMPREPLY=($(compgen -P "$head" -W "$words" -- "$word"))'
    yield "}"
    yield f"complete -o default -F _memory_hygiene {_PROGRAM}"


def _zsh(commands: Commands) -> Iterator[str]:
    def specs(action: Action) -> Iterator[str]:
        values = _values(action)
        completer = f"({values})" if values else "_files" if _takes_path(action) else " "
        value = f":{action.metavar or action.dest}:{completer}"
        about = re.sub(r"([][:\\])", r"\\\1", action.help or "")
        if not action.option_strings:
            yield {"*": "*", "+": "*", "?": ":"}.get(str(action.nargs), "") + value
        for flag in action.option_strings:
            yield f"*{flag}[{about}]" if action.nargs == 0 else f"*{flag}=[{about}]{value}"

    yield f"#compdef {_PROGRAM}"
    yield "_memory_hygiene() {"
    yield "  if ((CURRENT == 2)); then"
    yield f"    local -a commands=({' '.join(quote(f'{name}:{COMMANDS[name]}') for name in commands)})"
    yield "    _describe command commands; return"
    yield "  fi"
    yield "  shift words; ((CURRENT--))"
    yield "  case $words[1] in"
    for name, actions in commands.items():
        yield f"    {name}) _arguments {' '.join(quote(spec) for each in actions for spec in specs(each))} ;;"
    yield "  esac"
    yield "}"
    yield f'if [[ $funcstack[1] == _{_PROGRAM} ]]; then _memory_hygiene "$@"'
    yield f"else compdef _memory_hygiene {_PROGRAM}; fi"


def _fish(commands: Commands) -> Iterator[str]:
    yield f"complete -c {_PROGRAM} -f"
    for name, actions in commands.items():
        yield f"complete -c {_PROGRAM} -n __fish_use_subcommand -a {name} -d {quote(COMMANDS[name])}"
        for action in actions:
            words = [f"-l {flag[2:]}" if flag[1] == "-" else f"-s {flag[1:]}" for flag in action.option_strings]
            words += ["-r"] * bool(action.option_strings and action.nargs != 0)
            words += [f"-a {quote(_values(action))}"] * bool(_values(action))
            words += ["-F" if _takes_path(action) else "-f"]
            words += [f"-d {quote(action.help or '')}"] * bool(action.option_strings)
            yield f"complete -c {_PROGRAM} -n '__fish_seen_subcommand_from {name}' {' '.join(words)}"


_SHELLS = {"bash": _bash, "zsh": _zsh, "fish": _fish}
