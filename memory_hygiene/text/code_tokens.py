"""Code as a list of tokens that a formatter leaves as it is, and that any other edit changes."""

import re

_TOKEN = re.compile(r""""{3}.*?"{3}|'{3}.*?'{3}|"(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'|`[^`]*+`|\w+|=>|\S""", re.S)
_ONE_PARAMETER = re.compile(r"(?<![\w>])\((\w+)\)(?= =>)")
# Brackets that only let a value go on over several lines.
_WRAPPED = re.compile(
    r"(?m)^([ \t]*+)(.*(?:[=>:]|\b(?:return|if|while|assert|import)) )\(\n((?:\1[ \t].*\n|\n)++)\1\)(?=[:;,]?$)"
)


def tokens(code: str) -> list[str]:
    unwrapped = 1
    while unwrapped:
        code, unwrapped = _WRAPPED.subn(r"\1\2\3", code)
    found = [each for each in _TOKEN.findall(_ONE_PARAMETER.sub(r"\1", code)) if each != ";"]
    kept = (
        each
        for each, following in zip(found, [*found[1:], ")"], strict=False)
        if each != "," or following not in ")]}>"
    )
    return [f'"{each[1:-1]}"' if len(each) > 1 and each[0] == "'" else each for each in kept]


def nesting(code: str) -> list[int]:
    """How deep each statement stands, for languages in which that has a meaning. A line in brackets is only wrapped."""
    indents, brackets = [], 0
    for line in filter(str.strip, code.split("\n")):
        indents += [len(line) - len(line.lstrip())] * (brackets <= 0)
        brackets += sum(map(line.count, "([{")) - sum(map(line.count, ")]}"))
    steps = sorted(set(indents))
    return [*map(steps.index, indents)]
