"""Takes the comments out of source text, by its marks alone. Parsing would take a hundred times as long."""

import re

from memory_hygiene.text import filenames

_STRING = r"""("(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+')"""
_BLOCK = r"/(?<![\w*/.]/)\*.*?\*/"
_SLASHES = rf"{_STRING}|/(?<![:\\]/)/[^\n]*+|{_BLOCK}"
_HASH = r"#(?<!\S#)(?![{\[])[^\n]*+"
_MARKUP = r"<!--.*?-->"
_DOCSTRING = r"""(?:\A|\n)[ \t]*+r?(?:"{3}.*?"{3}|'{3}.*?'{3})"""
_LONG_STRING = r"""("{3}.*?"{3}|'{3}.*?'{3}|"(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+')"""
_PATTERNS = {
    ending: pattern
    for endings, pattern in {
        "js jsx mjs cjs ts tsx mts cts go rs java kt kts scala groovy gradle swift m mm c h cc cpp cxx hpp hh cs dart "
        "zig sol proto prisma jsonc json5 css scss less xcconfig": _SLASHES,
        "vue svelte astro html htm razor cshtml": f"{_SLASHES}|{_MARKUP}",
        "php tf": f"{_SLASHES}|{_HASH}",
        "py pyi pyx": f"{_DOCSTRING}|{_LONG_STRING}|{_HASH}",
        "rb rake sh bash zsh fish ps1 pl pm ex exs r jl nim gd yaml yml toml ini cfg conf env properties mk cmake "
        "graphql gql example sample": f"{_STRING}|{_HASH}",
        "sql lua hs": rf"{_STRING}|--[^\n]*+|{_BLOCK}",
        "xml csproj props plist xaml": f"{_STRING}|{_MARKUP}",
    }.items()
    for ending in endings.split()
}


def removed(path: str, text: str) -> str:
    """Unchanged where the file's marks are not known."""
    pattern = _PATTERNS.get(filenames.extension(path) or "sh")
    return "".join(filter(None, re.split(pattern, text, flags=re.S))) if pattern else text


def blanked(path: str, text: str) -> str:
    """As `removed`, but each line keeps its number. A long string that is no docstring stays."""

    def kept(found: re.Match[str]) -> str:
        is_long = found[0].lstrip().lstrip("r")[:3] in ('"""', "'''")
        is_value = is_long and text[max(0, found.start() - 200) : found.start()].rstrip()[-1:] in tuple("(,=[{+\\")
        return found[0] if found.lastindex or is_value else "\n" * found[0].count("\n")

    pattern = _PATTERNS.get(filenames.extension(path) or "sh")
    return re.sub(pattern, kept, text, flags=re.S) if pattern else text


def hides(path: str, text: str, at: int) -> bool:
    """Whether the offset lies in a comment or a docstring."""
    openings = [at]
    if text.count('"""', 0, at) % 2:
        openings.append(text.rfind('"""', 0, at))
    if (block := text.rfind("/*", 0, at)) > text.rfind("*/", 0, at):
        openings.append(block)
    # A mark opens nothing inside a string, which its own line shows.
    closing = '*/"""' if len(openings) > 1 else ""
    return "\0" not in removed(path, text[text.rfind("\n", 0, min(openings)) + 1 : at] + "\0" + closing)
