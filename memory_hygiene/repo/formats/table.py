"""Which files are build files, and who reads each. To add a format, write a reader beside this and list it here."""

import re
from collections.abc import Callable, Iterable
from typing import NamedTuple

from memory_hygiene.core.errors import Unreadable
from memory_hygiene.repo.formats import apple, dotnet, jvm, packages, python, tasks, toolchains
from memory_hygiene.repo.formats.manifest import Manifest
from memory_hygiene.text import filenames
from memory_hygiene.text.encoding import decode

_LARGEST = 1_000_000  # bytes


class Format(NamedTuple):
    names: str  # a pattern for the file's name
    read: Callable[[str], Manifest]
    runner: str = ""  # the program that runs its targets
    folder: str = ""  # the one that it must lie in


# The folder of such a file is a sub-project.
PACKAGES = (
    Format(r"package\.json", packages.package_json, "npm"),
    Format(r"deno\.jsonc?", packages.package_json, "deno"),
    Format(r"composer\.json", packages.package_json, "composer"),
    Format(r"pyproject\.toml", python.pyproject, "poe"),
    Format(r"requirements[\w.-]*\.txt", python.requirements),
    Format(r"Cargo\.toml", packages.cargo),
    Format(r"go\.mod", packages.go_mod),
    Format(r"Gemfile", packages.gemfile),
    Format(r"pubspec\.yaml", packages.pubspec),
    Format(r"libs\.versions\.toml", jvm.catalog),
    Format(r"(?:GNUm|[Mm])akefile|.*\.mk", tasks.makefile, "make"),
    Format(r"\.?[Jj]ustfile|.*\.just", tasks.justfile, "just"),
    Format(r"[Tt]askfile[\w.]*\.ya?ml", tasks.taskfile, "task"),
)
_DEPENDENCIES = (
    Format(r"pnpm-workspace\.yaml", packages.pnpm_catalog),
    Format(r"requirements[\w.-]*\.in|\w+[-_]requirements\.txt", python.requirements),
    Format(r"Pipfile", python.pipfile),
    Format(r"setup\.(?:py|cfg)", python.setup),
    Format(r"environment\.ya?ml", python.conda),
    Format(r".*\.gemspec", packages.gemfile),
    Format(r"mix\.exs", packages.mix),
    Format(r".*\.gradle(?:\.kts)?", jvm.gradle),
    Format(r".*\.versions\.toml", jvm.catalog),
    Format(r"pom\.xml", jvm.maven),
    Format(r"build\.sbt", jvm.sbt),
    Format(r".*\.(?:[cf]sproj|vbproj|props)", dotnet.project),
    Format(r"manifest\.json", dotnet.unity_packages, folder="Packages"),
    Format(r"(?:Package|Project)\.swift", apple.swift),
    Format(r"Podfile", apple.podfile),
)
# These are read for their versions alone, or are too large to search the history of.
SETTINGS = (
    Format(r"Gemfile\.lock", packages.gemfile_lock),
    Format(r"(?:gradle|(?:gradle|maven)-wrapper|versions?)\.properties", jvm.properties),
    Format(r"global\.json", dotnet.global_json),
    Format(r".*\.xcconfig|project\.pbxproj", apple.xcode),
    Format(r"\.nvmrc", toolchains.single("node")),
    *(
        Format(rf"\.{tool}-version", toolchains.single(tool))
        for tool in ("node", "python", "ruby", "java", "go", "swift", "xcode", "bun", "terraform", "php")
    ),
    Format(r"\.tool-versions|\.sdkmanrc", toolchains.tool_versions),
    Format(r"\.?mise\.toml", toolchains.mise),
    Format(r"rust-toolchain(?:\.toml)?", toolchains.rust),
    Format(r"\.fvmrc|fvm_config\.json", toolchains.fvm),
    Format(r"CMakeLists\.txt", toolchains.cmake),
    Format(r"project\.godot", toolchains.godot),
    Format(r"ProjectVersion\.txt", dotnet.unity_editor),
    Format(r"(?:Docker|Container)file(?:[.-][\w.-]+)?|.*\.[Dd]ockerfile", toolchains.dockerfile),
    Format(r"(?:docker-)?compose[\w.-]*\.ya?ml|\.gitlab-ci\.yml", toolchains.compose),
    Format(r".*\.ya?ml", toolchains.workflow, folder=".github"),
)
# The first that has a file's name decides, so a pattern that needs its folder comes after those that it covers.
FORMATS = (*PACKAGES, *_DEPENDENCIES, *SETTINGS, Format(r".*\.txt", python.requirements, folder="requirements"))
_ANY = re.compile("|".join(f"({form.names})" for form in FORMATS))


def among(paths: Iterable[str]) -> dict[str, Format]:
    """The project's own build files, in order."""
    found = ((path, _ANY.fullmatch(path, path.rfind("/") + 1)) for path in paths)
    named = sorted((path, match.lastindex) for path, match in found if match and match.lastindex)
    forms = ((path, FORMATS[number - 1]) for path, number in named if not filenames.is_foreign(path))
    return {path: form for path, form in forms if not form.folder or f"/{form.folder}/" in f"/{path}"}


def parse(form: Format, data: bytes) -> Manifest | None:
    """None for a file that is not valid, or is half merged, and so proves nothing."""
    try:
        if len(data) > _LARGEST or "\n>>>>>>> " in (text := decode(data).text):
            return None
        return form.read(text)
    except (Unreadable, ValueError, TypeError, AttributeError, LookupError, RecursionError):
        return None
