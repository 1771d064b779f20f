"""Gradle, Maven and sbt. Their scripts are never run, so only what they spell out is read."""

import re
from typing import Any

from memory_hygiene.repo.formats.manifest import OWN, Manifest, Pairs, Version, declaring, matched, toml, versions
from memory_hygiene.repo.formats.names import canonical
from memory_hygiene.text import comments

_ASSIGNED = r"(?<![\w.-])([A-Za-z][\w.-]{0,60}+)(?:: String)?(?: *= *|\(| +)['\"]?(\d[\w.-]*)"
_COORDINATES = r"['\"]([a-z][\w.-]*+:[A-Za-z][\w.-]*+)(?::([^'\"\s]+))?['\"]"
_PLUGIN = r"\b(id|kotlin)[ (]+['\"]([\w.-]+)['\"]\)? +version[ (]+['\"]([^'\"\n]+)"
_JAVA = (
    r"(?:JavaVersion\.VERSION_|JvmTarget\.JVM_|JavaLanguageVersion\.of\(|jvmToolchain\("
    r"|(?:Compatibility|jvmTarget) *= *['\"]?)(?:1[._])?(\d+)"
)
_LEVELS = ("minsdk", "targetsdk", "compilesdk", "ndk", "buildtools")
_JAVA_SETTINGS = ("java", "jvm", "jvmtarget", "mavencompilersource", "mavencompilertarget", "mavencompilerrelease")
_NO_LIBRARIES = ("api", "language", "schema", "db", "database", "min", "max")


def gradle(text: str) -> Manifest:
    text = comments.removed("build.gradle", text)
    settings = re.findall(_ASSIGNED, text)
    values = {name.rpartition(".")[2]: value for name, value in settings}
    plugins = [(name if how == "id" else "kotlin", spec) for how, name, spec in re.findall(_PLUGIN, text)]
    pairs = [*re.findall(_COORDINATES, text), *plugins]
    return declaring(
        ((name, values.get(spec.strip("${}").rpartition(".")[2]) if "$" in spec else spec) for name, spec in pairs),
        _settings(settings),
        matched("java", _JAVA, text, "minimum"),
    )


def properties(text: str) -> Manifest:
    return Manifest(
        versions=_settings(re.findall(r"^([\w.-]+) *= *(\d\S*)", text, re.M))
        + matched("gradle", r"^distributionUrl.*/gradle-(\d[\d.]*)", text, "pin")
        + matched("maven", r"^distributionUrl.*/apache-maven-(\d[\d.]*)", text, "pin")
    )


def catalog(text: str) -> Manifest:
    data = toml(text)
    named = data.get("versions", {})

    def declared(entry: Any) -> tuple[str, Any]:
        if isinstance(entry, str):
            name, _, number = entry.rpartition(":")
            return (name, number) if number[:1].isdigit() else (entry, None)
        spec = entry.get("version")
        name = entry.get("module") or entry.get("id") or f"{entry.get('group')}:{entry.get('name')}"
        return name, named.get(spec.get("ref")) if isinstance(spec, dict) else spec

    entries = (*data.get("libraries", {}).values(), *data.get("plugins", {}).values())
    return declaring(map(declared, entries), _settings(named.items(), all_are_versions=True))


def maven(text: str) -> Manifest:
    from xml.etree import ElementTree

    if "<!ENTITY" in text:
        raise ValueError("entities can expand without bound")
    try:
        root = ElementTree.fromstring(text)
    except ElementTree.ParseError as error:
        raise ValueError("not XML") from error
    values = {each.tag.rpartition("}")[2]: each.text or "" for each in root.iterfind("{*}properties/*")}

    def value(element: ElementTree.Element, tag: str) -> str:
        written = (element.findtext(f"{{*}}{tag}") or "").strip()
        return values.get(written[2:-1], "") if written.startswith("${") else written

    used = (each for tag in ("parent", "dependency", "plugin") for each in root.iterfind(f".//{{*}}{tag}"))
    return declaring(
        (
            (f"{value(each, 'groupId')}:{value(each, 'artifactId')}".lstrip(":"), value(each, "version"))
            for each in used
        ),
        _settings(values.items()),
        versions([(OWN, value(root, "version"))]),
    )


def sbt(text: str) -> Manifest:
    text = comments.removed("build.scala", text)
    used = re.findall(r"\"([\w.-]+)\" *%+ *\"([\w.-]+)\" *% *(?:\"([^\"\n]+))?", text)
    return declaring(
        ((f"{group}:{name}", spec) for group, name, spec in used),
        _settings(re.findall(r"\b(\w+) *:?= *\"(\d[^\"\n]*)", text)),
    )


def _settings(pairs: Pairs, *, all_are_versions: bool = False) -> tuple[Version, ...]:
    """Of settings such as `kotlin_version`, `targetSdk` and `java.version`."""
    found: list[Version] = []
    for written, value in pairs:
        short = re.sub(r"(?i)^(?:(?:project\.)?ext\.|android[.-]?(?=\w+sdk))", "", written)
        name = canonical(bare := re.sub(r"(?i)^version[._-]|[._-]?version$", "", short))
        if re.fullmatch(r"(?i)(?:app|project|lib|library|mod|plugin)?[._-]?version(?:[._-]?name)?|revision", short):
            found += versions([(OWN, value)])
        elif name in _JAVA_SETTINGS:
            found += versions([("java", str(value).removeprefix("1."))], "minimum")
        elif name in _LEVELS:
            found += versions([(name, value)], "pin")
        elif name and name not in (*_NO_LIBRARIES, "code") and (all_are_versions or bare != short):
            found += versions([(bare, value)])
    return tuple(found)
