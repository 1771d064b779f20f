"""`count-changed`: a number of files, members, tests or lines was right, and is not now.

The past picks the meaning. Of the ways to count what the statement points at, those count that gave the page's number.
"""

import json
import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from memory_hygiene.core.model import Fact
from memory_hygiene.facts import owners, past, subjects
from memory_hygiene.facts.context import CheckContext, Result, contradicted
from memory_hygiene.repo.contents import File
from memory_hygiene.statements.page import Statements
from memory_hygiene.text import filenames, words

_RULE = "count-changed"
_WORDS = ["two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve"]
_COUNT = re.compile(
    rf"(?<![\w.,/#:+<>≥≤–-])(?P<number>\d{{1,3}}(?:,\d{{3}})+|[1-9]\d{{0,5}}|(?i:{'|'.join(_WORDS)}))\*{{0,2}}"
    r"(?P<before>(?: [A-Za-z`][\w.`-]*){0,2}?) (?P<noun>[A-Za-z]{3,}s|LOC)\b"
)
_NO_COUNT = re.compile(
    r"(?i)\b(?:seconds|minutes|hours|days|weeks|months|years|times|bytes|chars|characters|tokens|points|this|has|was"
    r"|new|more|other|remaining|failing|extra|additional|of|in|the|and|to|for|is|are|per)\b"
)
_A_BOUND = re.compile(r"(?i)\b(?:over|under|than|least|most|max\w*|min\w*|first|last|top|only|added|phase|step)\W*$")
# What stands before a number that takes stock. Any other counts hits, failures or the next few words.
_TAKES_STOCK = re.compile(
    r"(?i)(?:^|[:(—–|,#=;+.-]|\b(?:has|have|holds?|contains?|is|are|with|defines?|exposes?|provides?|supports?|lists?"
    r"|ships?|includes?|currently|now|total|across|and|the))[\s*`~≈]*(?:(?:about|around|roughly|exactly) \**)?$"
)
_NARROWS = re.compile(
    r"\**(?: (?:that|which|who|of|are|were|run|fail|need|use|have|do|still|remain)\b"
    r"| [a-z]+ed\b(?<!located)(?<!defined))"
)
# What any folder or type may be said to have. Another noun must be in its name.
_OF_A_FOLDER = r"files|modules|folders|(?:sub)?dir\w*s|packages|crates|components|entries|classes|migrations"
_OF_A_TYPE = (
    r"variants|values|members|fields|keys|entries|items|options|cases|states|kinds|types|columns|properties|props"
)
_ROUGH = re.compile(r"(?i)(?:[~≈]|\b(?:about|around|roughly|approx\w*\.?|some) )\**$")
_A_TEST = (
    r"(?m)^\s*(?:(?:it|test)(?:\.\w+)?\(|(?:async )?def test_|func Test|#\[(?:\w+::)?test|@Test\b|\[(?:Fact|Test)\]"
    r"|it ['\"])"
)
_LANGUAGES = {"python": "py", "typescript": "ts", "rust": "rs", "kotlin": "kt", "ruby": "rb"}
_KEPT_IN = {"migrations": ("db/migrate", "db/changelog", "db/migration", "alembic/versions", "migrations/versions")}
_FEWEST_UNNAMED = 5  # a smaller number fits something by chance
_OFF = {"exact": 0.08, "rough": 0.25}  # of a number of lines, or a rounded one, that is still about right


def read(statements: Statements) -> Iterator[Fact]:
    """The target is the noun, with the words before it."""
    text = statements.page.text
    for found in _COUNT.finditer(text):
        told, block = found["before"] + " " + found["noun"], statements.outline.block_at(found.start())
        if not block or found["number"] == "1" or _NO_COUNT.search(told):
            continue
        before = text[max(statements.outline.sentence_at(found.start())[0], found.start() - 24) : found.start()]
        is_told = statements.is_told(found.start()) or (block.kind == "code" and block.language in ("", "text"))
        after = text[found.end() : min(block.end, found.end() + 40)]
        if is_told and _TAKES_STOCK.search(before) and not _A_BOUND.search(before) and not _NARROWS.match(after):
            form = "rough" if _ROUGH.search(before) else "exact"
            fact = statements.fact("count", *found.span(), told.strip().lower(), found["number"], form=form)
            yield replace(fact, stated_at=found.span("number"))


def check(facts: list[Fact], context: CheckContext) -> Result | None:
    fact, noun = facts[0], facts[0].target.rpartition(" ")[2]
    said = _WORDS.index(fact.stated.lower()) + 2 if fact.stated.isalpha() else int(fact.stated.replace(",", ""))
    if not context.statements.current(facts):
        return None
    if noun in ("lines", "loc"):
        return _lines(fact, said, context)
    results = (*_of_folders(fact, said, context), *(_of_files(fact, said, context) if fact.form == "exact" else ()))
    return None if not results or None in results else results[0]


def _lines(fact: Fact, said: int, context: CheckContext) -> Result | None:
    def measure(file: File) -> int:
        return (context.contents.text(file) or "").count("\n")

    def holds(file: File) -> bool:
        return abs(measure(file) - said) <= said * _OFF["rough" if said % 10 == 0 else fact.form]

    path = subjects.file_before(fact.start, context)
    if not path or said < 30 or holds(now := context.file(path)) or not measure(now):
        return None
    observed = _observed(fact, path, measure(now), context)
    if then := past.held(
        fact, path, lambda file: holds(file) and abs(measure(file) - said) <= said * 0.1, context, earlier=True
    ):
        return _told(past.broken(_RULE, observed, then, holds, context), measure(now), context)
    if _is_said_of(path, fact, r"(?: is| has| [-—–:] [^()]{1,60})? \(?", context):
        return _told(contradicted(_RULE, observed, context.place(path)), measure(now), context)
    return None


def _is_said_of(path: str, fact: Fact, between: str, context: CheckContext) -> bool:
    """Whether the statement opens with the file or folder, and says next how large it is."""
    before = context.page.text[context.statements.at(fact.start).start : fact.start]
    return bool(re.fullmatch(rf"\W*[\w./-]*{re.escape(path.rpartition('/')[2])}/?[`*]*{between}~?", before))


def _of_folders(fact: Fact, said: int, context: CheckContext) -> Iterator[Result | None]:
    """None for a way of counting that gives the number today."""
    revision, (*before, noun) = context.revision, fact.target.split()
    ending = _LANGUAGES.get("".join(before[-1:]), "".join(before[-1:]).strip(".`"))
    folders = [*filter(None, [owners.folder_before(fact.start, context, inherited=False)])]
    if re.match(r" (?:green|pass)", context.page.text[fact.end : fact.end + 6]):
        return  # the result of a run counts no files
    if not folders and said >= _FEWEST_UNNAMED:
        named = [each for name in (noun, noun.title(), *_KEPT_IN.get(noun, ())) for each in revision.paths.ending(name)]
        folders = [each for each in named if revision.paths.is_folder(each) and not filenames.is_foreign(f"{each}/")][
            :3
        ]
        folders += filter(None, [owners.folder_before(fact.start, context)])
        folders += [""] * (noun == "files" and ending in filenames.SOURCE)
    for folder in folders:
        files = revision.paths.below(folder) if folder else revision.paths.all()
        if not re.fullmatch(_OF_A_FOLDER, noun) and words.stem(noun) not in f"{folder} {files[-1:]}".lower():
            continue
        now = _sizes(files, folder, ending)
        off = said * _OFF["rough"] * (fact.form == "rough")
        if any(abs(len(own) - said) <= off for own in now.values()):
            yield None
            continue
        then = _sizes(revision.history.files_in(folder, context.written_in(fact)), folder, ending)
        for way in (way for way, own in then.items() if abs(len(own) - said) <= off / 3 and now.get(way)):
            changed = [f"{folder}/{each}".strip("/") for each in sorted({*then[way]} ^ {*now[way]})]
            observed = _observed(fact, folder or "the project", len(now[way]), context)
            yield _told(past.added(_RULE, observed, changed, context), len(now[way]), context)
            break
        else:
            yield from _never_so(fact, said, folder, now["all"], context)


def _never_so(fact: Fact, said: int, folder: str, files: list[str], context: CheckContext) -> Iterator[Result]:
    """Only files can be counted with no past to say how. The whole project's are told roughly."""
    if folder:
        is_meant = fact.target == "files" and _is_said_of(
            folder, fact, r"(?: (?:has|holds|contains) |.{0,80}\()", context
        )
    else:
        is_whole = re.search(r"(?i)\b(?:repo\w*|codebase|project)\b", context.statements.at(fact.start).text)
        is_meant = bool(is_whole) and not 0.5 < len(files) / said < 2.5
    if is_meant and files and not context.revision.history_problem:
        observed = _observed(fact, folder or "the project", len(files), context)
        evidence = f"check: git ls-files -- {context.pathspec(folder or '.')}"
        yield _told(contradicted(_RULE, observed, evidence), len(files), context)


def _sizes(files: list[str], folder: str, ending: str) -> dict[str, list[str]]:
    """What each way of counting a folder counts."""
    deep = [path[len(folder) :].lstrip("/") for path in files]
    if ending in filenames.KNOWN:
        own = [each for each in deep if each.endswith(f".{ending}")]
        return {
            "all": own,
            "direct": [each for each in own if "/" not in each],
            "code": [each for each in own if not filenames.is_test(each)],
        }
    entries = owners.entries(files, folder)
    usual = Counter(map(filenames.extension, deep)).most_common(1)
    suffixes = Counter(each.partition(".")[2] for each in entries if each.count(".") > 1).most_common(1)
    ways = {
        "entries": entries,
        "files": [each for each in entries if not each.endswith("/")],
        "folders": [each for each in entries if each.endswith("/")],
        "all": deep,
        "suffixed": [each for each in entries if suffixes and each.endswith(f".{suffixes[0][0]}")],
        "alike": [each for each in deep if filenames.extension(each) == usual[0][0]],
    }
    return ways | {f"own {way}": [each for each in own if not owners.is_incidental(each)] for way, own in ways.items()}


def _of_files(fact: Fact, said: int, context: CheckContext) -> Iterator[Result | None]:
    for file, what, measure in _measures(fact, said, context):
        if (now := measure(file)) == said:
            yield None
            continue

        def holds(version: File, measure: Callable[[File], int] = measure) -> bool:
            return measure(version) == said

        if (
            now
            and (then := past.held(fact, file.path, holds, context, earlier=True))
            and context.contents.is_legible(file)
        ):
            yield _told(past.broken(_RULE, _observed(fact, what, now, context), then, holds, context), now, context)


def _measures(fact: Fact, said: int, context: CheckContext) -> Iterator[tuple[File, str, Callable[[File], int]]]:
    """Each file, what is counted in it, and how."""
    statement, stem = context.statements.at(fact.start), words.stem(fact.target.rpartition(" ")[2])

    def members(name: str, file: File) -> int:
        return next((len(each.members) for each in owners.in_file(file, context, name)), 0)

    def matches(pattern: str, file: File) -> int:
        return len(re.findall(pattern, context.contents.code(file) or ""))

    for name in owners.named_before(min(statement.end - 1, fact.end + 40), context):
        before = context.page.text[max(statement.start, fact.start - 80) : fact.start]
        is_its = (
            re.search(rf"\b{re.escape(name)}\b(?:\W+\w+){{0,2}}\W*$", before)
            or name in context.page.text[fact.start : fact.end + 40]
        )
        if is_its and (re.fullmatch(_OF_A_TYPE, fact.target.rpartition(" ")[2]) or stem in name.lower()):
            for file in owners.files_of(name, fact.start, context):
                if past.seen(fact, file.path, context):
                    yield file, f"`{name}`", partial(members, name)
    noun = fact.target.rpartition(" ")[2]
    for path in subjects.holders(noun, context) if said >= _FEWEST_UNNAMED else ():
        if path.endswith(".json"):
            yield context.file(path), f"`{noun}` in {path}", partial(_listed_under, noun, context)
    own = subjects.file_before(fact.start, context)
    if stem == "test" and own:
        yield context.file(own), own, partial(matches, _A_TEST)
    elif said >= _FEWEST_UNNAMED:
        for file in map(context.file, subjects.files_around(fact.start, context)):
            # As in `defineTable(`, `@app.route(`, `CREATE TABLE` and `model `.
            lines = (each for each in (context.contents.text(file) or "").split("\n") if stem in each.lower())
            starts = re.findall(rf"(?im)\b(\w*{stem}\w?\()|^ *((?:create )?{stem} )", "\n".join(lines))
            for start, _ in Counter(map("".join, starts)).most_common(2):
                yield file, file.path, partial(matches, rf"\b{re.escape(start)}")


def _listed_under(key: str, context: CheckContext, file: File) -> int:
    """The length of a list at the top of a JSON file."""
    text = context.contents.text(file) or ""
    try:
        found = json.loads(text).get(key) if f'"{key}"' in text else None
    except (ValueError, AttributeError, RecursionError):
        return 0
    return len(found) if isinstance(found, list) else 0


def _observed(fact: Fact, what: str, now: int, context: CheckContext) -> str:
    return f"the page says {fact.subject}, but {what.removeprefix(context.prefix)} has {now}"


def _told(result: Result, now: int, context: CheckContext) -> Result:
    def spelled(fact: Fact) -> str:
        word = _WORDS[now - 2] if fact.stated.isalpha() and 2 <= now < len(_WORDS) + 2 else ""
        return (word.title() if fact.stated.istitle() else word) or (f"{now:,}" if "," in fact.stated else str(now))

    return result._replace(
        fix=f"Write {now}.", repair=lambda fact: fact.stated_at and context.page.splice(*fact.stated_at, spelled(fact))
    )
