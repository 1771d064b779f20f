""".NET's project files, and Unity's."""

import json
import re

from memory_hygiene.repo.formats.manifest import OWN, Manifest, declaring, matched, versions

_REFERENCE = r"<(?:(?:Global)?PackageReference|PackageVersion)\b([^<>]*)>(?:\s*<Version>([^<]*))?"


def project(text: str) -> Manifest:
    text = re.sub(r"(?s)<!--.*?(?:-->|\Z)", "", text)
    if not re.search(r"</Project>|<Project\b[^<>]*/>", text):
        raise ValueError("the file is cut short")
    values = dict(re.findall(r"<(\w+)>([^<]*)</\1>", text))
    pairs = []
    for attributes, inner in re.findall(_REFERENCE, text):
        given = dict(re.findall(r"\b(\w+)=\"([^\"]*)", attributes))
        spec = given.get("Version", inner)
        pairs.append((given.get("Include", ""), values.get(spec[2:-1]) if spec.startswith("$(") else spec))
    targets = " ".join(re.findall(r"<TargetFrameworks?\b[^<>]*>([^<]*)", text))
    return declaring(
        pairs,
        matched("dotnet", r"\bnet(?:coreapp)?(\d+\.\d+)", targets, "minimum"),
        matched("csharp", r"<LangVersion>([^<]*)", text, "pin"),
        matched(OWN, r"<Version(?:Prefix)?>([^<]*)", re.sub(_REFERENCE, "", text)),
    )


def global_json(text: str) -> Manifest:
    """An SDK builds no framework that is newer than itself, so none older is admitted."""
    return Manifest(versions=matched("dotnet", r"\"sdk\"\s*:\s*\{[^{}]*\"version\"\s*:\s*\"(\d+\.\d+)", text, "pin"))


def unity_packages(text: str) -> Manifest:
    return declaring(json.loads(text).get("dependencies", {}).items())


def unity_editor(text: str) -> Manifest:
    """Editor 6000.3 is known as Unity 6.3."""
    numbers = re.findall(r"^m_EditorVersion: *(\S+)", text, re.M)
    spellings = (each for number in numbers for each in (number, re.sub(r"^(\d)000", r"\1", number)))
    return Manifest(versions=versions((("unity", each) for each in spellings), "pin"))
