"""Reads the routes of one file. A route's `kind` is its method; a `MOUNT` puts another router below a prefix."""

import re
from collections.abc import Iterator
from typing import Any

from memory_hygiene.repo import routes
from memory_hygiene.repo.declared import Declared, Family, nested
from memory_hygiene.text import comments, filenames

ANY, MOUNT = "ANY", "mount"
METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS")
_VERB = "|".join(METHODS)
_TEXT = r"""[fr]?["'`]([^"'`\n]{0,200})["'`]"""
_ARGUMENTS = r"((?:[^()]|\((?:[^()]|\([^()]{0,300}\)){0,600}+\)){0,1500}+)"
_PREFIX = rf"(?:\b\w*[pP]refix\s*[=:]\s*(?:[\w.]+ ?\+ ?)?|\.(?:basePath|prefix)\(){_TEXT}"
_CALL = (
    rf"\.(?:Map)?((?i:{_VERB}|all|any)|route|api_route|add_url_rule|add_api_route|websocket|Handle|HandleFunc|Methods?)"
    rf"(?:<[^()]{{0,400}}>)?\(\s*(?:[\w.]+ ?\+ ?)?{_TEXT}\s*([,)])"
)
_ROUTER = r"(?i)app|server|fastify|instance|r|\w*(?:router|routes?|app)"
_MADE = r"\b(?:\w*Router|express|[fF]astify|\w*Hono|Elysia|Blueprint|Group|MapGroup|PathPrefix|basePath)\b"
_ANNOTATION = (
    rf"(?:@|#\[|\[|, )(?:Http)?((?i:{_VERB})|All|Request|Route|RoutePrefix|Path|Controller)(?:Mapping)?\b"
    rf"(?:\({_ARGUMENTS}\))?"
)
_ACTIONS = (
    ("index", "GET", ""), ("create", "POST", ""), ("new", "GET", "/new"), ("show", "GET", "/:id"),
    ("edit", "GET", "/:id/edit"), ("update", "PUT", "/:id"), ("update", "PATCH", "/:id"), ("destroy", "DELETE", "/:id"),
)  # fmt: skip


def _read(path: str, text: str) -> Iterator[Declared]:
    ending = filenames.extension(path)
    if (route := routes.of_file(path)) is not None and "createFileRoute" not in text:
        yield from _of_file(route, path, text)
    elif ending in ("rb", "ex"):
        yield from _blocks(comments.removed(path, text)) if "route" in path else ()
    elif re.search(r"""\(\s*[fr]?["'`](?:[A-Z]+ )?/|Controller|Mapping|Route|urlpatterns|refix""", text):
        code = comments.removed(path, text)
        if ending in ("java", "kt", "cs", "php", "rs") or "@Controller" in code:
            yield from _annotated(code)
        if ending == "php":
            yield from _laravel(code, "/api" * path.endswith("routes/api.php"))
        elif ending == "kt":
            yield from _ktor(code)
        elif ending == "rs":
            yield from _chained(code)
        else:
            yield from _called(code, ending)
            yield from _mounts(code) if ending not in ("go", "cs", "java") else ()


def _of_file(route: str, path: str, text: str) -> Iterator[Declared]:
    """A page may take a form's post too, and a default export takes every method."""
    is_handler = re.search(r"/(?:route|\+server)\.", path) and not re.search(r"export \*|\bfallback\b", text)
    exports = re.findall(r"export\s+(?:(?:async\s+)?function\s+\w+|(?:const\s*)?\{[^}]*|(?:const|let)\s+\w+)", text)
    methods = re.findall(rf"\b(?:{_VERB})\b", " ".join(exports)) if is_handler else []
    return (Declared(each, route) for each in methods or [ANY])


def _methods(text: str) -> list[str]:
    return [each.upper() for each in re.findall(rf"(?i)(?:\b|(?<=Method))({_VERB})\b", text)]


def _before(code: str, offset: int) -> str:
    """The name that ends there, with its `@`."""
    found = re.search(r"@?[\w.]*\w$", code[max(0, offset - 60) : offset].rstrip())
    return found[0] if found else ""


def _prefixes(code: str) -> dict[str, list[tuple[int, str]]]:
    """For each variable that holds a router, where it is assigned and the prefix that it then has."""
    known: dict[str, list[tuple[int, str]]] = {}
    for found in re.finditer(rf"=\s*(?:new )?([\w.]{{1,80}})(?:<[^()]{{0,200}}>)?\({_ARGUMENTS}\)([^\n]*)", code):
        name = re.search(r"(\w+)(?:: ?[\w.<>]+)? *:?$", code[max(0, found.start() - 80) : found.start()])
        if name and re.search(_MADE, found[1]):
            own = re.search(_PREFIX, found[0]) or (
                re.match(_TEXT, found[2]) if re.search("Group|Prefix|Path", found[1]) else None
            )
            above = _prefix(known, found[1].partition(".")[0], found.start())
            known.setdefault(name[1], []).append((found.start(), f"{above}/{own[1]}" if own else above))
    return known


def _prefix(known: dict[str, list[tuple[int, str]]], name: str, offset: int) -> str:
    return next((prefix for start, prefix in reversed(known.get(name, ())) if start < offset), "")


def _called(code: str, ending: str) -> Iterator[Declared]:
    """`app.get("/x", …)`, as Express, FastAPI, Flask, Go's routers and their kin have it."""
    known, is_script = _prefixes(code), ending not in ("py", "go", "cs", "java")
    if ending == "go" and ".Route(" in code:  # the groups of chi are closures
        lines = nested(code, lambda line: _group(re.search(rf"\.Route\({_TEXT}", line)))
        code = "\n".join(re.sub(r'\("(?=/)', lambda _, a=above: '("' + "".join(a), line) for line, above in lines)  # type: ignore[misc]
        known = _prefixes(code)
    chained = ""
    for found in re.finditer(_CALL, code):
        verb, route, before = found[1], found[2], _before(code, found.start())
        owner, rest = before.lstrip("@").rpartition(".")[2], code[found.end() - 1 : found.end() + 1500]
        arguments = _group(re.match(_ARGUMENTS, rest)) or ""
        methods = _methods(verb) or [ANY]
        if ending == "py":
            if not (before.startswith("@") or verb.startswith("add_")) or owner == "mock":
                continue
            if verb.endswith(("route", "rule")):
                listed = re.search(r"methods\s*=\s*([\[({][^\])}]*)?", arguments)
                methods = (_methods(listed[1] or "") or [ANY]) if listed else ["GET" if verb == "route" else ANY]
        elif is_script:
            if not owner and re.search("Hono|Elysia", code):
                owner = chained or next(reversed(known), "app")
            chained = owner
            # A client's `api.get("/x")` looks the same, but for its name and its lack of a handler.
            if not (owner in known or re.fullmatch(_ROUTER, owner)) or (verb == "route") == (found[3] == ","):
                continue
            if verb == "route":
                chain = re.split(r";\n(?:\n|\S)|\.route\(|\n\w", code[found.end() : found.end() + 5000])[0]
                methods = _methods(" ".join(re.findall(r"(?:^|[)\n])\s*\.(\w+)\(", chain))) or [ANY]
        elif found[3] != ",":
            continue
        elif verb.startswith("Handle"):
            method, _, route = route.rpartition(" ")
            methods = _methods(method or _group(re.match(r"\)\.\s*Methods\(([^)]*)", rest[len(arguments) :])) or "")
            methods = methods or [ANY]
        if route.startswith("/") or (not is_script and (owner in known or not route or ".Map" in found[0])):
            yield from (Declared(each, f"{_prefix(known, owner, found.start())}/{route}", owner) for each in methods)
    for found in re.finditer(rf"\bmethod:\s*(\[[^\]]*\]|\S+),\s*(?:url|path):\s*{_TEXT}", code):
        if ".route(" in code or "createRoute(" in code:
            yield from (Declared(each, found[2]) for each in _methods(found[1]))
    if "urlpatterns" in code:
        for found in re.finditer(rf"\b(path|url|re_path|register)\(\s*{_TEXT},\s*(include\()?", code):
            route = re.sub(r"\(\?P(<\w+>)[^)]*\)|[$^]", r"\1", found[2])
            tails = () if found[3] else ("", "/:id") if found[1] == "register" else ("",)
            yield from (Declared(ANY, route + tail) for tail in tails)


def _mounts(code: str) -> Iterator[Declared]:
    """`to` is the module as far as the file says, then a space and the router's name."""
    known = _prefixes(code)
    pattern = rf"\.(use|route|mount|register|include_router|register_blueprint)\({_ARGUMENTS}\)"
    for found in re.finditer(pattern, code):
        first, owner = re.match(rf"\s*(?:[\w.]+ ?\+ ?)?{_TEXT}\s*,", found[2]), _before(code, found.start())
        prefix = _group(first or re.search(_PREFIX, found[2])) or ""
        rest = re.sub(r"\.routes\(\)|(?<!require)(?<!import)\([^()]*\)", "", found[2][first.end() if first else 0 :])
        target = rest.strip(", \n").split(",")[-1 if first else 0].strip()
        if module := re.match(rf"(?:require|import)\({_TEXT}", target):
            to = f"{module[1]} "
        elif re.fullmatch(r"[\w.]+", target):
            to = _imported(target, code)
        else:
            continue
        yield Declared(MOUNT, f"{_prefix(known, owner, found.start())}/{prefix}", owner, to)
    for found in re.finditer(rf"path\(\s*{_TEXT},\s*include\(\(?{_TEXT}", code) if "urlpatterns" in code else ():
        yield Declared(MOUNT, found[1], "", f"{found[2].replace('.', '/')} ")


def _imported(target: str, code: str) -> str:
    name, _, member = target.partition(".")
    script = (
        rf"(?:import|const|let|var)\s[\w\s,{{}}*]{{0,400}}?\b{name}\b[\w\s,{{}}]{{0,400}}?(?:from |= ?require\(){_TEXT}"
    )
    if found := re.search(script, code):
        return f"{found[1]} {member or name}"
    for module, names in re.findall(r"from ([\w.]+) import (\([^)]*|.*)", code):
        if found := re.search(rf"(\w+) as {name}\b|\b({name})\b(?! as )", names):
            module, own = module.replace(".", "/"), found[1] or found[2]
            return f"{module}/{own} {member}" if member else f"{module} {own}"
    return f"{name} {member}" if member else f" {name}"


def _annotated(code: str) -> Iterator[Declared]:
    """Spring, JAX-RS, Nest, ASP.NET, Symfony, actix and Rocket. What stands before a class is its prefix."""
    prefix, waiting = "", list[tuple[str, str]]()
    ends = r"(?m:^)[ \t]*(?:[a-z]+ ){0,4}(?:class|interface) (\w+)"
    member = r"(?m:^)[ \t]*\w[^\n(=]{0,200}\("
    for found in re.finditer(f"{_ANNOTATION}|{ends}|{member}", code):
        if found[1]:
            is_bare = found[0].startswith(", ") and not found[0].startswith((", Http", ", Route("))
            waiting += [] if is_bare else [(found[1], found[2] or "")]
        elif found[3] and (waiting or not found[0][0].isspace() or "Controller" in found[3]):
            prefix = next((path for _, arguments in waiting for path in _paths(arguments) if path), "")
            prefix, waiting = prefix.replace("[controller]", found[3].removesuffix("Controller").lower()), []
        elif waiting:
            listed = (re.search(r"methods?\s*[=:]\s*([\[{][^\]}]*|[\w.'\"]+)", each) for _, each in waiting)
            methods = _methods(" ".join([*(verb for verb, _ in waiting), *(each[1] for each in listed if each)]))
            paths = [path for _, arguments in waiting for path in _paths(arguments)] or [""]
            # In ASP.NET, a leading slash drops the prefix. Retrofit's annotations are a client's.
            is_rooted = "[Http" in code
            for path in paths if "retrofit2" not in code and "@FeignClient" not in code else ():
                whole = path if is_rooted and path.startswith(("/", "~")) else f"{prefix}/{path}"
                whole = whole.replace("[action]", found[0].strip("( ").rpartition(" ")[2].lower())
                yield from (Declared(each, whole.lstrip("~")) for each in methods or [ANY])
            waiting = []


def _paths(arguments: str) -> list[str]:
    """A constant stands as `$`, which matches no path for sure."""
    value = r"([\[{]\s*['\"].*?['\"]\s*[\]}]|\"[^\"]*\"|'[^']*'|[\w.]++(?!\s*[=:]))"
    found = re.match(rf"\s*{value}", arguments, re.S) or re.search(rf"\b(?:value|path)\s*[=:]\s*{value}", arguments)
    return (re.findall(_TEXT, found[1]) or ["$"]) if found else []


def _ktor(code: str) -> Iterator[Declared]:
    for line, above in nested(code, lambda line: _group(re.match(rf"route\({_TEXT}", line))):
        if (found := re.match(rf"({_VERB.lower()})(?:\({_TEXT}\))? ?\{{", line)) and (above or found[2]):
            yield Declared(found[1].upper(), "/".join([*above, found[2] or ""]))


def _chained(code: str) -> Iterator[Declared]:
    """The `.route("/x", get(a).post(b))` of axum and actix."""
    lines = nested(code, lambda line: _group(re.search(rf"(?:scope|\.nest)\({_TEXT}", line)))
    flat = "\n".join(re.sub(r'(^|route\()"', lambda m, a=above: m[0] + "".join(a), line) for line, above in lines)  # type: ignore[misc]
    for found in re.finditer(rf"\.route\(\s*{_TEXT},{_ARGUMENTS}", flat):
        methods = _methods(" ".join(re.findall(r"(\w+)\(", found[2])))
        yield from (Declared(each, found[1]) for each in methods or [ANY])


def _laravel(code: str, base: str) -> Iterator[Declared]:
    def group(line: str) -> str | None:
        return _group(re.search(rf"prefix(?:\(|['\"] *=> *){_TEXT}", line))

    pattern = rf"Route::(?:.*?->)??((?i:{_VERB})|any|match|view|redirect|resource|apiResource)\((\[.*?\], *)?{_TEXT}"
    for line, above in nested(re.sub(r"\n\s*->", "->", code), group):
        if found := re.search(pattern, line):
            route = "/".join([base, *above, found[3]])
            if found[1].endswith("esource"):
                words = re.sub(r"\bstore\b", "create", re.sub(r"\bcreate\b", "new", line[found.end() :]))
                for each in _resources(route.replace(".", "/:id/"), words):
                    yield each._replace(name=re.sub("/new$", "/create", each.name))
            else:
                yield from (Declared(each, route) for each in _methods(found[2] or found[1]) or [ANY])


def _blocks(code: str) -> Iterator[Declared]:
    """The routes file of Rails, or of Phoenix."""
    named = r"[ (]+(?:path: *)?[:'\"]([\w/:*.()-]*)"

    def own(line: str, name: str) -> str:
        path = _group(re.search(rf"\bpath: *{_TEXT}", line))
        return name if path is None else path

    def block(line: str) -> str | None:
        if found := re.match(rf"(namespace|scope|resources?){named}", line):
            return own(line, found[2]) + "/:id" * (found[1] == "resources")
        return "<" if line.startswith("collection") else None

    for line, above in nested(re.sub(r",\n\s*", ", ", code), block):
        base = "/".join([*above, "<"] if "on: :collection" in line else above).replace("/:id/<", "")
        if found := re.match(rf"({_VERB.lower()}|match|live|mount){named}", line):
            yield from (Declared(each, f"{base}/{found[2]}") for each in _methods(found[1]) or [ANY])
        elif found := re.match(rf"(resources?){named}", line):
            for each in _resources(f"{base}/{own(line, found[2])}", line.replace(":delete", ":destroy")):
                single = base + each.name[len(base) :].replace("/:id", "")
                yield each if found[1] == "resources" else each._replace(name=single)


def _resources(route: str, line: str) -> Iterator[Declared]:
    limit = re.search(r"\b(only|except)\b['\"]?\s*(?:=>|:|\()\s*((?:%i)?[\[(][^\])]*|[^)\n]*)", line)
    for action, method, tail in _ACTIONS:
        if not limit or (action in limit[2]) == (limit[1] == "only"):
            yield Declared(method, route + tail)


def _group(found: re.Match[Any] | None) -> str | None:
    return found[1] if found else None


_ENDINGS = ("js", "mjs", "cjs", "ts", "mts", "py", "go", "rs", "java", "kt", "cs", "php", "rb", "ex")
ROUTES = Family(
    "routes",
    _read,
    r"(?:/\+?(?:page|route|server)\.(?:[jt]sx?|svelte)|(?:^|/)pages/[a-z0-9\[][^A-Z]*\.(?:[jt]sx?|vue|astro)"
    r"|(?:(?:^|/)(?:routes?|routers?|endpoints|[cC]ontrollers?|handlers?|api|server|blueprints)/(?:[^/]+/)?[^/]+"
    r"|(?:[rR]outes?|[rR]outer|[cC]ontroller|Resource|Endpoints|\b(?:urls|views|api|app|server|main|Program)))"
    rf"\.(?:{'|'.join(_ENDINGS)}))$",
    tuple(f".{each}" for each in _ENDINGS),
    (
        *("Router", "router", "express", "fastify", "Fastify", "FastifyInstance", "Hono", "Elysia", "Controller"),
        *("APIRouter", "FastAPI", "fastapi", "flask", "Blueprint", "urlpatterns", "HandleFunc", "gin", "chi", "echo"),
        *("fiber", "mux", "axum", "actix_web", "rocket", "RestController", "RequestMapping", "ktor", "Route", "rs"),
        *("MapGet", "MapPost", "MapGroup", "HttpGet", "HttpPost", "Express", "FastifyPluginAsync"),
    ),
)
