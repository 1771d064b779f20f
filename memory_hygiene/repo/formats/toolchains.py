"""Files that say which compiler, runtime or image to run."""

import re
from collections.abc import Callable, Iterable

from memory_hygiene.repo.formats.manifest import Manifest, Version, matched, toml, versions
from memory_hygiene.text import comments

_VENDOR = r"^[A-Za-z][A-Za-z-]*[-@]"  # as in "temurin-21" and "ruby-3.3"
_STEP = r"^[ \t-]*uses: *['\"]?([\w./-]+)@(\S+)"
_TOOL_SETTING = r"^[ \t-]*(?:([a-z]+)[-_]version|(node|python|go|java|ruby|php|otp|elixir|xcode)|(toolchain|rust))s?:"


def single(tool: str) -> Callable[[str], Manifest]:
    """For a file such as .nvmrc."""
    return lambda text: _pinned((tool, line.strip()) for line in text.split("\n"))


def tool_versions(text: str) -> Manifest:
    """Also .sdkmanrc."""
    return _pinned(re.findall(r"^([\w-]+)[ \t=]+(\S+)", text, re.M))


def mise(text: str) -> Manifest:
    tools = toml(text).get("tools", {}).items()
    listed = ((name, each) for name, spec in tools for each in (spec if isinstance(spec, list) else [spec]))
    return _pinned(
        (re.split("[:/]", name)[-1], str(spec.get("version") if isinstance(spec, dict) else spec))
        for name, spec in listed
    )


def rust(text: str) -> Manifest:
    return Manifest(versions=matched("rust", r"^(?:channel *= *['\"])?(\d[\d.]*)", text, "pin"))


def fvm(text: str) -> Manifest:
    return Manifest(versions=matched("flutter", r"\"flutter(?:SdkVersion)?\": *\"([^\"\n]*)", text, "pin"))


def cmake(text: str) -> Manifest:
    return Manifest(
        versions=matched("cmake", r"(?i)^cmake_minimum_required *\( *VERSION +([\d.]+)", text, "minimum")
        + matched("cpp", r"^ *set *\( *CMAKE_CXX_STANDARD +(\d+)", text, "pin")
    )


def godot(text: str) -> Manifest:
    return Manifest(versions=matched("godot", r"^config/features=\w+\(\"([\d.]+)", text, "pin"))


def dockerfile(text: str) -> Manifest:
    defaults = dict(re.findall(r"^ARG +(\w+)=['\"]?([\w.:/-]+)", text, re.M))
    images = re.findall(r"(?im)^FROM +(?:--\S+ +)?(\S+)", text)
    return Manifest(versions=_images(re.sub(r"\$\{?(\w+)\}?", lambda m: defaults.get(m[1], ""), x) for x in images))


def compose(text: str) -> Manifest:
    """Also .gitlab-ci.yml."""
    images = re.findall(r"^[ \t-]*(?:image|container): *['\"]?([^\s'\"]+)", text, re.M)
    return Manifest(versions=_images(re.sub(r"\$\{\w+:?-([^{}]*)\}", r"\1", each) for each in images))


def workflow(text: str) -> Manifest:
    text = comments.removed("ci.yml", text)
    tools: list[tuple[str, str]] = []
    # A value, a list in brackets, or a list on the lines below.
    for *names, values in re.findall(rf"(?i){_TOOL_SETTING}(.*(?:\n[ \t]*- *['\"]?\d.*)*)", text, re.M):
        name = "rust" if names[2] else "".join(names)
        tools += [(name, each) for each in re.findall(r"(?<![\w.-])v?(\d+(?:\.\d+)*)(?![\w-])", values)]
    steps = re.split(_STEP, text, flags=re.M)
    for action, settings in zip(steps[1::3], steps[3::3], strict=True):
        if number := re.search(r"^ +version: *['\"]?(\S+)", re.split(r"\n *- ", settings)[0], re.M):
            tools += [(action, number[1]), (re.sub(r".*/|setup-|-setup|-action|action-", "", action), number[1])]
    tools += re.findall(r"\b(ubuntu|macos|windows)-(\d[\d.]*)", text) + re.findall(r"\b(Xcode)_(\d[\d.]*)", text)
    # One that is pinned to a commit has no version.
    actions = (pair for pair in zip(steps[1::3], steps[2::3], strict=True) if len(pair[1]) < 20)
    return Manifest(versions=versions(tools, "ci") + versions(actions, "action") + compose(text).versions)


def _pinned(pairs: Iterable[tuple[str, str]]) -> Manifest:
    return Manifest(versions=versions(((name, re.sub(_VENDOR, "", spec)) for name, spec in pairs), "pin"))


def _images(references: Iterable[str]) -> tuple[Version, ...]:
    pairs = []
    for reference in references:
        path, _, tag = reference.partition("@sha")[0].rpartition(":")
        name = "dotnet" if "/dotnet/" in path else path.rpartition("/")[2]
        if name and "/" not in tag and not re.fullmatch(r"[0-9a-f]{7,}", tag):
            # An image that extends PostgreSQL is tagged with the server's version.
            pairs.append(("postgres", tag.removeprefix("pg")) if name == "postgis" or tag[:2] == "pg" else (name, tag))
    return versions(pairs, "image")
