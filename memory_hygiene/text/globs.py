"""Globs as agents' rules write them. Where programs differ, a glob matches whatever it does in any of them."""

import re

_MOST_ALTERNATIVES, _MOST_STARS, _LONGEST = 100, 6, 300
_PARTS = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}


def alternatives(glob: str) -> list[str]:
    """One for each choice among braces. None for a glob that excludes, or that is too involved to be sure of."""
    if len(glob) > _LONGEST or re.search(r"^!|[!@+?*]\(|\\|\.\.", glob):
        return []
    done, waiting = [], [glob.removeprefix("./")]
    for each in waiting:
        if len(waiting) > _MOST_ALTERNATIVES or len(re.findall(r"\*+", each)) > _MOST_STARS:
            return []
        if braces := re.search(r"\{([^{}]*)\}", each):
            waiting += [each[: braces.start()] + part.strip() + each[braces.end() :] for part in braces[1].split(",")]
        else:
            done.append(each)
    return done


def pattern(glob: str) -> str:
    """For `re.match`. As in `.gitignore`, a glob without a slash fits at any depth, and a folder brings its files."""
    anywhere = "" if "/" in glob.rstrip("/") else _PARTS["**/"]
    return anywhere + exact(glob.strip("/")) + "(?:/|$)"


def exact(glob: str) -> str:
    """For `re.fullmatch`: the glob spells the whole path."""
    return "".join(map(_part, re.split(r"(\*{2,}+/?|[*?]|\[[^\]/]+\])", glob)))


def fixed_start(glob: str) -> str:
    return re.split(r"[*?\[]", glob.lstrip("/"))[0]


def _part(text: str) -> str:
    if text.startswith("[") and text.endswith("]"):  # one of these characters, or a route's own name, as `[id]`
        return f"(?:{re.escape(text)}|[^/])"
    return _PARTS.get(re.sub(r"\*{3,}", "**", text)) or re.escape(text)
