"""SwiftPM, Tuist, CocoaPods and Xcode's settings."""

import re

from memory_hygiene.repo.formats.manifest import OWN, Manifest, declaring, matched, versions
from memory_hygiene.text import comments

_PACKAGE = r"\b(?:url: *\"[^\"\n]*/|id: *\"[\w-]+\.)([\w.-]+?)(?:\.git)?/?\"\s*,([^\"]{0,80})\"([^\"\n]*)"
_IN_A_PROJECT = (
    r"repositoryURL = \"[^\"\n]*/([\w.-]+?)(?:\.git)?/?\";\s*requirement = \{([^{}]*?)(?:ersion = ([\d.]+)|\})"
)
_PLATFORMS = {"IPHONEOS": "ios", "MACOSX": "macos", "TVOS": "tvos", "WATCHOS": "watchos"}


def swift(text: str) -> Manifest:
    code = comments.removed("Package.swift", text)
    platforms = re.findall(r"\.(iOS|macOS|tvOS|watchOS|visionOS)\((?:\.v|\"|targetVersion: *\")([\d._]+)", code)
    products = re.findall(r"(?:\bproduct: *|\.(?:product|external)\(name: *)\"([\w-]+)", code)
    return declaring(
        [*_packages(re.findall(_PACKAGE, code)), *((name, None) for name in products)],
        versions(((name, number.replace("_", ".")) for name, number in platforms), "minimum"),
        matched("swift", r"swift-tools-version: *(\S+)", text, "minimum"),
        matched(OWN, r"\"MARKETING_VERSION\": *\"([\d.]+)", code),
    )


def podfile(text: str) -> Manifest:
    return declaring(
        re.findall(r"^[ \t]*pod +['\"]([\w.+-]+)[\w/]*['\"](?:, *['\"]([^'\"\n]+))?", text, re.M),
        matched("ios", r"^[ \t]*platform :ios, *['\"]([\d.]+)", text, "minimum"),
    )


def xcode(text: str) -> Manifest:
    """An xcconfig or a project.pbxproj."""
    targets = re.findall(rf"^[ \t]*({'|'.join(_PLATFORMS)})_DEPLOYMENT_TARGET *= *\"?([\d.]+)", text, re.M)
    return declaring(
        _packages(re.findall(_IN_A_PROJECT, text)),
        versions(((_PLATFORMS[name], number) for name, number in targets), "minimum"),
        matched("swift", r"^[ \t]*SWIFT_VERSION *= *\"?([\d.]+)", text, "mode"),
        matched(OWN, r"^[ \t]*MARKETING_VERSION *= *\"?([\d.]+)", text),
    )


def _packages(rows: list[tuple[str, str, str]]) -> list[tuple[str, str]]:
    return [
        (name, "" if re.search("branch|revision", rule) else number if "exact" in rule else f"^{number}")
        for name, rule, number in rows
    ]
