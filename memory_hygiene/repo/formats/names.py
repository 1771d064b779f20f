"""The names that people have for a package or a tool: "Next.js" for `next`, "Supabase" for `@supabase/supabase-js`."""

import re
from functools import lru_cache

_ALIASES = {
    alias: name
    for name, aliases in {
        "node": "nodejs",
        "go": "golang",
        "python": "cpython",
        "rust": "rustc",
        "msrv": "rustversion minimumsupportedrust",
        "edition": "rustedition",
        "java": "jdk openjdk jre temurin eclipsetemurin amazoncorretto",
        "dotnet": "netcore aspnetcore",
        "erlang": "otp erlangotp",
        "postgres": "postgresql",
        "mongodb": "mongo",
        "gradle": "gradlewrapper",
        "agp": "androidgradleplugin androidgradle comandroidapplication comandroidlibrary comandroidtoolsbuildgradle",
        "kotlin": "kotlingradleplugin orgjetbrainskotlinjvm orgjetbrainskotlinandroid orgjetbrainskotlinmultiplatform",
        "springboot": "orgspringframeworkboot springbootstarterparent springbootdependencies springbootgradleplugin",
        "minsdk": "minimumsdk minapi minimumapi minandroidsdk minimumandroidsdk",
        "targetsdk": "targetapi",
        "compilesdk": "compileapi",
        "junit": "junitjupiter junitjupiterapi",
        "rails": "rubyonrails",
        "tailwindcss": "tailwind",
        "torch": "pytorch",
        "efcore": "entityframeworkcore microsoftentityframeworkcore",
        "mui": "materialui muimaterial",
        "ai": "aisdk vercelaisdk",
        "antd": "antdesign",
        "reactrouter": "reactrouterdom",
        "reactquery": "tanstackquery",
        "reduxtoolkit": "reduxjstoolkit",
    }.items()
    for alias in aliases.split()
}
# The part of a family of packages that its version goes by.
_MAIN = r"core|framework|framework-bundle|kit|client|cli|sdk|test|bom|orm|js"
_GENERIC = re.compile(
    rf"{_MAIN}|types|api|app|common|shared|utils?|ui|web|server|config|runtime|compiler|plugin|android|google|go|"
    r"microsoft|apache|github|com|org|io|net|x|node|react|vue|python|java"
)


def key_of(name: str) -> str:
    return re.sub(r"[^a-z0-9]", "", name.lower())


def canonical(name: str) -> str:
    key = key_of(re.sub(r"(?i)(?<!\w)\.net\b", "dotnet", name).replace("#", "sharp").replace("++", "pp"))
    return _ALIASES.get(key, key)


def aliases(name: str) -> list[str]:
    """As `key_of` spells them."""
    own = canonical(name)
    return [alias for alias, meant in _ALIASES.items() if meant == own]


@lru_cache(maxsize=10_000)
def short_names(name: str) -> tuple[str, ...]:
    """Those that mean this very package, and so share its version."""
    if name.startswith("@types/"):
        return ()
    *owners, last = re.split(r"[/:]", re.sub(r"[/.]v\d+$", "", name).removeprefix("@"))
    owner = re.sub(r".*\.", "", owners[-1]) if owners else ""
    names = [re.sub(r"^com\.unity\.|-(?:core|bom|orm|js|rs|go|android|binary|runtime|ios-sdk)$", "", last)]
    if owner and re.fullmatch(rf"{_MAIN}|{re.escape(owner)}-(?:{_MAIN})", last):
        names = [owner, owner.rstrip("0123456789"), f"{owner} {last}"]
    elif name.startswith("@"):
        # `@sentry/react` is not React.
        names = [last] * (owner == "tanstack") + [owner] * (last in ("react", "node", "nextjs", "vue", "browser"))
    elif owner:
        names += [last, f"{owner} {last}"]
    return tuple(each for each in dict.fromkeys(names) if each not in ("", name) and not _GENERIC.fullmatch(each))


def brand(name: str) -> str:
    """The maker of a family of packages, such as "radix" for `@radix-ui/react-tabs`; else an empty string."""
    found = re.match(r"@([\w.-]+?)(?:-?(?:ui|js|sdk|ai))?/|([a-z]{5,})[-_](?:admin|sdk|client|core|python|js)$", name)
    maker = found[1] or found[2] if found else ""
    return "" if len(maker) < 4 or _GENERIC.fullmatch(maker) else maker
