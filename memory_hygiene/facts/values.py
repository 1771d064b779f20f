"""`value-changed`: a constant, default, port, setting or style token is not what the page says."""

import re

from memory_hygiene.core.model import Fact, Proof, Splice
from memory_hygiene.facts import past, subjects
from memory_hygiene.facts.context import SUBJECT, CheckContext, Result, contradicted
from memory_hygiene.repo.contents import File
from memory_hygiene.statements import mood, tokens
from memory_hygiene.text import assignments, filenames, literals, secrets, words
from memory_hygiene.text.assignments import Setting
from memory_hygiene.text.literals import Literal

_MOST_FILES = 12
_STYLES = ("css", "scss", "less")
# Where a string needs no quotes.
_BARE = {*_STYLES, "", "env", "example", "sample", "ini", "cfg", "conf", "properties", "xcconfig", "mk"}
_BARE |= {"xml", "plist", "props", "csproj", "yml", "yaml", "sh"}
_SHORT = 100  # characters; a longer statement says more than a value
_A_RESULT = re.compile(r"(?:[^=`,;]* )?[-+*/×] [^=`,;]* [=≈] ~?\d| ?\([^()]*\) [=≈] ~?\d")
_SETS = re.compile(
    r"(?i)\b(?:set(?:ting)?|export|pass(?:ing)?|use|when|try|override|run|recommended|minimum|maximum|tests?|staging|prod\w*)\b"
)


def key(fact: Fact) -> tuple[object, ...]:
    return (fact.target, fact.stated, fact.form) if fact.target else (fact.start,)


def check(facts: list[Fact], context: CheckContext) -> Result | None:
    if not facts[0].target:
        return _unnamed(facts[0], context)
    fact, name, said = facts[0], facts[0].target, literals.parse(facts[0].stated)
    is_flag = said.value in ("true", "false") and not name.isupper()
    if (is_flag and "efault" not in context.statements.at(fact.start).text) or not context.revision.code.has(name):
        return None
    is_distinct = tokens.is_compound(name) or name.isupper()
    paths = subjects.holders(name, context) if is_distinct else []
    around = [path for path in subjects.files_around(fact.start, context) if context.revision.code.has(name, path)]
    is_rare = len(paths) <= (_MOST_FILES if name.isupper() else _MOST_FILES // 3)
    files = [*map(context.file, dict.fromkeys([*around, *paths] if is_rare else around))]
    # A field or an option that is given a word which its file still has is seldom worth reading it for.
    told = tuple(re.findall(r"\w\w+", fact.stated, re.A)) if isinstance(said.value, str) and not is_flag else ()
    if told and not _is_constant(name) and not all(context.revision.code.lacked_by(each.path, told) for each in files):
        return None
    if not files or not context.statements.current(facts):
        return None
    now: list[tuple[File, Setting]] = []
    for file in files:
        own = _settings(file, name, context)
        if any(_agrees(said, each) for each in own):
            return _holds(facts, file, files, context)
        now += ((file, each) for each in own)
        if own and file.path in around and _is_constant(name):
            break  # the page says which file it means
    for file in dict(now):
        if result := _broken(facts, name, file, context):
            return result
    return _contradicted(facts, *now[0], context) if len(now) == 1 and fact.form == "given" else None


def _holds(facts: list[Fact], file: File, files: list[File], context: CheckContext) -> Result | None:
    """Proven only of a constant that is given its value once, in a statement that says no more."""
    name, statements = facts[0].target, context.statements
    short = [each for each in facts if each.form == "given" and len(statements.at(each.start).text) <= _SHORT]
    if not short or not _is_constant(name) or not context.record.due:
        return None
    every = [each for own in files for each in _settings(own, name, context)]
    said = literals.parse(facts[0].stated)
    if (
        len(every) != 1
        or not every[0].is_plain
        or every[0].literal != said
        or (isinstance(said.value, str) and facts[0].stated.strip("\"'") != every[0].text.strip("\"'`"))
        or any(
            re.search(rf"{re.escape(name)} ?(?:[-+*/|&]=|\+\+|--)", context.contents.text(own) or "") for own in files
        )
        or not subjects.defined(file, name, context)
    ):
        return None
    spans = (span for each in short for span in ((each.start, each.end), each.stated_at) if span)
    return Result("holds", f"`{SUBJECT}` is {facts[0].stated}", proofs=tuple(Proof("value", *span) for span in spans))


def _broken(facts: list[Fact], name: str, file: File, context: CheckContext) -> Result | None:
    fact, said = facts[0], literals.parse(facts[0].stated)

    def holds(version: File) -> bool:
        return any(_agrees(said, each) for each in _settings(version, name, context))

    then = past.held(fact, file.path, holds, context, earlier=fact.form == "given" or fact.stated[0] == "#")
    if not then:
        return None
    before, after = _settings(then, name, context), _settings(file, name, context)
    number, old = next((number, each) for number, each in enumerate(before) if _agrees(said, each))
    new = after[number] if len(before) == len(after) else after[0]
    # Among several uses of a common name, one may merely have gone. A style token's first value is the default theme's.
    is_same = len(before) == len(after) or (name.startswith("--") and number == 0)
    if new.literal is None or old.literal is None or not (is_same or (len(after) == 1 and _is_constant(name))):
        return None
    # A fallback says nothing of what a deployment sets.
    if (not new.is_plain and _is_deployed(fact, context)) or not context.contents.is_legible(file):
        return None
    factor = literals.scale(said, old.literal) if old.literal.unit == new.literal.unit else 0
    if _is_told(new.literal, fact, context) or type(old.literal.value) is not type(new.literal.value):
        return None
    result = past.differs("value-changed", _observed(fact, new, file, context), then, holds, context)
    return _with_repair(result, new, factor, context)


def _contradicted(facts: list[Fact], file: File, setting: Setting, context: CheckContext) -> Result | None:
    """A constant has one value. Anything that may be set from outside can have another."""
    fact, said, actual = facts[0], literals.parse(facts[0].stated), setting.literal
    if not (actual and setting.is_plain and _is_constant(fact.target)) or file.path.endswith("sh"):
        return None
    statement = context.statements.at(fact.start)
    before, after = (
        context.page.text[statement.start : fact.start],
        context.page.text[(fact.stated_at or (0, 0))[1] : statement.end],
    )
    is_quoted = "=" in context.page.text[fact.end : fact.end + 2]
    if statement.block.kind == "code":
        if (
            not re.search(r"\b(?:const|val|final|static|let|define)\b", before)
            or before.startswith(("-", "+"))
            or statement.block.language in tokens.SHELLS[1:]
        ):
            return None
    elif not ((mood.opens_clause(before) or is_quoted) and mood.ends_clause(after)) or _SETS.search(statement.text):
        return None
    if type(said.value) is not type(actual.value) or _is_told(actual, fact, context):
        return None
    if isinstance(said.value, float) and isinstance(actual.value, float):
        # It may be said in another unit, which the page does not name.
        if any(literals.scale(said._replace(unit=unit), actual) for unit in ("s", "min", "h", "d", "kb", "mb", "%")):
            return None
        if context.page.text[fact.end : (fact.stated_at or (0, 0))[0]].strip("`* ") in (*"(|—–-", "at"):
            return None  # a line, a count or a rank
    elif fact.stated[0] not in "\"'" or re.search(r"\.\.\.|…|<", fact.stated):
        return None
    if not (constants := [each for each in subjects.defined(file, fact.target, context) if each.kind == "constant"]):
        return None
    evidence = context.place(file.path, constants[0].first_line)
    result = contradicted("value-changed", _observed(fact, setting, file, context), evidence)
    return _with_repair(result, setting, float(said.unit == actual.unit), context)


def _unnamed(fact: Fact, context: CheckContext) -> Result | None:
    """The past picks the meaning: the one setting that had this value and is named by the statement's words."""
    said, text, code = literals.parse(fact.stated), context.page.text, context.revision.code
    near = text[max(context.statements.at(fact.start).start, fact.start - 40) : fact.end + 30]
    is_port = bool(re.fullmatch(r"\d{4,5}", fact.stated) and re.search(r"(?i)\bport|localhost", near))
    paths, is_colour = subjects.files_around(fact.start, context), fact.stated[0] == "#"
    if is_port:
        if code.outside_tests(fact.stated):
            return None
        paths += [*subjects.holders("PORT", context), *subjects.holders("port", context)]
    elif is_colour and not code.outside_tests(fact.stated[1:]):
        paths += [each for ending in _STYLES for each in context.revision.paths.matching(f"*.{ending}", _MOST_FILES)]
    told = _stems(near) | ({"port"} if is_port else set())
    if not paths or not context.statements.current([fact]):
        return None
    digits = re.sub(r"(?<=\d) ?-?[A-Za-z%]+$|,", "", fact.stated) if not is_colour else fact.stated
    for path in dict.fromkeys(paths):
        for then in past.seen(fact, path, context, earlier=is_colour):
            old = context.contents.text(then) or ""
            spellings = [digits, f"{digits}000", f"{digits}_000"] if said.unit else [digits]
            named = {name for each in spellings for name in assignments.names_near(old, each)}
            named |= {alias for name in named for alias in re.findall(rf"(--[\w-]+): *var\({re.escape(name)}\)", old)}
            meant = [name for name in sorted(named) if _is_named(name, told)]
            meant = [name for name in meant if any(_agrees(said, each) for each in _settings(then, name, context))]
            now = [each for name in meant for each in _settings(context.file(path), name, context)]
            if now and not any(_agrees(said, each) for each in now):
                return _broken(
                    [fact], max(meant, key=lambda name: len(_stems(name) & told)), context.file(path), context
                )
    return None


def _is_named(name: str, told: set[str]) -> bool:
    own = _stems(name) - {"default", "color", "max", "min", "ms", "sec", "second"}
    return bool(own) and len(own & told) * 2 >= len(own)


def _stems(text: str) -> set[str]:
    return {words.stem(each) for each in words.terms(re.sub(r"_|(?<=[a-z])(?=[A-Z])", " ", text)) if each.isalpha()}


def _settings(file: File, name: str, context: CheckContext) -> list[Setting]:
    bare = filenames.extension(file.path) in _BARE
    text = context.contents.text(file) or ""
    return assignments.of(file.path, text, name, bare=bare)


def _agrees(said: Literal, setting: Setting) -> bool:
    return bool(setting.literal and literals.scale(said, setting.literal))


def _is_deployed(fact: Fact, context: CheckContext) -> bool:
    text = context.statements.at(fact.start).text
    return f"{fact.target}={fact.stated}" in text and not re.search("(?i)default|fall", text)


def _is_constant(name: str) -> bool:
    return name.isupper() or name.startswith("--")


def _is_told(value: Literal, fact: Fact, context: CheckContext) -> bool:
    """Whether the statement gives today's value too, as in "30, or 60 in production"."""
    start, end, *_ = context.statements.at(fact.start)
    text = context.page.text[max(start, fact.start - 60) : min(end, fact.end + 60)]
    if isinstance(value.value, str):
        return len(value.value) > 2 and bool(re.search(rf"(?<![\w-]){re.escape(value.value)}(?![\w-])", text.lower()))
    spelled = re.findall(rf"(?<![\w.]){literals.NUMBER}{literals.UNIT}?", text)
    return any(literals.scale(literals.parse(each), value) for each in spelled)


def _observed(fact: Fact, setting: Setting, file: File, context: CheckContext) -> str:
    value = secrets.mask(f"{setting.name} = {setting.text}")[len(setting.name) + 3 :]
    return f"the page says {fact.stated}, but `{setting.name}` is {value} in {file.path.removeprefix(context.prefix)}"


def _with_repair(result: Result, setting: Setting, factor: float, context: CheckContext) -> Result:
    if not factor or not setting.literal or secrets.find(f"{setting.name} = {setting.text}"):
        return result
    value = setting.literal.value
    new = f"{value / factor:.12g}" if isinstance(value, float) else setting.text.strip("\"'`")

    def spelling(old: str) -> str:
        if isinstance(value, float):
            return re.sub(rf"^{literals.NUMBER}(?: ?\* ?{literals.NUMBER})*", new, old)
        return old[0] + new + old[0] if old[0] in "\"'" else new

    def repair(fact: Fact) -> Splice | None:
        # A figure that the page worked out from the old value would be false of the new one.
        if not fact.stated_at or _A_RESULT.match(
            context.page.text, fact.stated_at[1], context.statements.at(fact.start).end
        ):
            return None
        return context.page.splice(*fact.stated_at, spelling(fact.stated))

    return result._replace(fix=f"Write {new}.", repair=repair, now=new)
