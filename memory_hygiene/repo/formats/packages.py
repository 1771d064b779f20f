"""The manifests of JavaScript, PHP, Rust, Go, Ruby, Dart and Elixir."""

import json
import re

from memory_hygiene.repo.formats.manifest import OWN, Manifest, declaring, matched, own, toml, versions
from memory_hygiene.text import comments

_TABLES = ("dependencies", "devDependencies", "optionalDependencies", "require", "require-dev")


def package_json(text: str) -> Manifest:
    """Also deno.json and composer.json."""
    data = json.loads(text)
    needed = [pair for name in _TABLES for pair in (data.get(name) or {}).items()]
    needed += [(name, None) for name in data.get("peerDependencies") or ()]
    manager, _, release = str(data.get("packageManager", "")).partition("@")
    engines, volta = (
        [*data[name].items()] if isinstance(data.get(name), dict) else [] for name in ("engines", "volta")
    )
    return declaring(
        (pair for pair in needed if pair[0] != "php"),
        own(data),
        versions([(manager, release), *volta], "pin"),
        versions([*engines, *(pair for pair in needed if pair[0] == "php")], "minimum"),
        scripts=tuple({**(data.get("scripts") or {}), **(data.get("tasks") or {})}),
        manager=manager if manager in ("npm", "yarn", "pnpm", "bun") else "",
        name=str(data.get("name", "")),
    )


def pnpm_catalog(text: str) -> Manifest:
    catalogs = "".join(re.findall(r"^catalogs?:.*\n((?:[ #].*\n?|\n)*)", text, re.M))
    return declaring(re.findall(r"^ +['\"]?([\w@./-]+)['\"]?: +['\"]?([^\s'\"]+)", catalogs, re.M))


def cargo(text: str) -> Manifest:
    data = toml(text)
    tables = (data, data.get("workspace", {}), *data.get("target", {}).values())
    kinds = ("dependencies", "dev-dependencies", "build-dependencies")
    specs = [pair for table in tables for kind in kinds for pair in table.get(kind, {}).items()]
    optional = [name for name, spec in specs if isinstance(spec, dict) and spec.get("optional")]
    numbers = ((name, str(spec.get("version") if isinstance(spec, dict) else spec)) for name, spec in specs)
    packages = [table.get("package", {}) for table in tables[:2]]
    return declaring(
        ((name, re.sub(r"^(?=\d)", "^", number)) for name, number in numbers),  # to Cargo, a bare number is a range
        *map(own, packages),
        versions((("rust", each.get("rust-version")) for each in packages), "minimum"),
        versions((("msrv", each.get("rust-version")) for each in packages), "pin"),
        versions((("edition", each.get("edition")) for each in packages), "pin"),
        options=tuple(f"feature {name}" for name in (*data.get("features", ()), *optional)),
        name=str(packages[0].get("name", "")),
    )


def go_mod(text: str) -> Manifest:
    return declaring(
        re.findall(r"^(?:require |\t| +)(\S+) (v\d\S*)[ \t\r]*(?:$|//(?! indirect))", text, re.M),
        matched("go", r"^go (\S+)", text, "minimum"),
        matched("go", r"^toolchain go(\S+)", text, "pin"),
    )


def gemfile(text: str) -> Manifest:
    """Also a gemspec."""
    gem = r"^[ \t]*(?:gem|\w+\.add_\w*dependency)[ (]+['\"]([\w-]+)['\"](?:, *['\"]([^'\"\n]+))?"
    return declaring(
        re.findall(gem, text, re.M),
        matched("ruby", r"^ruby[ (]+['\"]([^'\"\n]+)", text, "pin"),
        matched("ruby", r"\.required_ruby_version *=[^'\"\n]{0,40}['\"]([^'\"\n]+)", text, "minimum"),
        matched(OWN, r"\.version *= *['\"]([^'\"\n]+)", text),
    )


def gemfile_lock(text: str) -> Manifest:
    """A Gemfile often gives no versions. Gems that only other gems need are left out."""
    direct = set(re.findall(r"^  ([\w-]+)", text.partition("\nDEPENDENCIES")[2], re.M))
    locked = re.findall(r"^    ([\w-]+) \((\d[^)\n]*)\)", text, re.M)
    return Manifest(versions=versions(pair for pair in locked if pair[0] in direct))


def pubspec(text: str) -> Manifest:
    def entries(section: str) -> list[tuple[str, str]]:
        body = "".join(re.findall(rf"^{section}:.*\n((?:[ #].*\n?|\r?\n)*)", text, re.M))
        return re.findall(r"^  (\w+): *['\"]?(\S*)", body, re.M)

    return declaring(
        entries("(?:dev_)?dependencies"),
        versions((("dart" if name == "sdk" else name, spec) for name, spec in entries("environment")), "minimum"),
        matched(OWN, r"^version: *['\"]?(\S+)", text),
    )


def mix(text: str) -> Manifest:
    text = comments.removed("mix.exs", text)
    return declaring(
        re.findall(r"\{:(\w+),\s*(?:\"([~>= ]*\d[^\"\n]*)|(?:git|github|path|in_umbrella):)", text),
        matched("elixir", r"\belixir: *\"([^\"\n]+)", text, "minimum"),
        matched(OWN, r"(?:\bversion:|@version) *\"([^\"\n]+)", text),
    )
