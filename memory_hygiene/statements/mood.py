"""Tells what is offered as so from a plan, an invented example or a selection."""

import re

from memory_hygiene.statements.page import Statements

_REACH = 200  # characters of a heading or lead-in
_PLANS = (
    r"plan(?:s|ned|ning)?|propos\w+|roadmap|future|to-?dos?|next steps?|backlog|ideas?|suggest\w+|recommend\w+"
    r"|wish\w*|target (?:state|structure|architecture|layout)|remaining|pending|deferred|not yet|upcoming|options?"
    r"|alternatives?|pendientes?|geplant|pendentes?"
)
_EXAMPLES = (
    r"e\.g|for (?:example|instance)|examples?|samples?|templates?|like (?:this|so)|something like|imagine|suppose"
    r"|hypothetical\w*|placeholders?|ejemplos?|exemplos?|exemples?|beispiel\w*"
)
_UNSPACED = r"计划|計画|予定|例如|示例|예정|계획|예시|❌|\[ \]"
_IN_A_SENTENCE = (
    rf"(?i)\b(?:{_EXAMPLES}|will|would|could|might|should|shall|plan(?:s|ned)? to|planned|propos\w+|consider|todo|tbd"
    rf"|to be|going to|needs? to|not yet|eventually|later|future|if|unless|once|optional\w*)\b|{_UNSPACED}"
    r"|^\W*(?:\d+\W+)?(?:then |also )?(?:create|add|write|make|introduce|implement|extract|move|rename|split|generate"
    r"|copy|save|put|change|set|raise|lower|bump|increase|reduce|try)\b|\(new\b"
)
_ABOVE = (
    rf"(?i)\b(?:{_PLANS}|{_EXAMPLES}|will|would|adding|creating|to (?:add|create)|(?:add|create) an?|new"
    rf"|bad|wrong|incorrect|(?<!to )avoid|don't|anti-?patterns?)\b|{_UNSPACED}"
)
_SELECTION = (
    r"(?i)\b(?:e\.g|etc|such as|for example|includ(?:es?|ing)|like|among|some|others?|more|key|main|major|notable"
    r"|important|common(?:ly)?|relevant|core|most|mostly|typical\w*|partial|selected|new|added|examples?|and so on"
    r"|plus|also|useful|primary|essential)\b|\.\.\.|…|等|など|등"
)
_OPENS = (
    r"(?i)(?:^|[.;:(|—–→]|\s-|\]|, and)"
    r"[\s*`_]*(?:(?:the|our|default|const|fn|def|class|function|enum) [*`]*){0,2}$"
)
_ENDS = (
    r"(?i)[`*\"']*(?:\s*(?:$|[^\w\s`])"
    r"| (?:by default|seconds?|ms|bytes|char\w*|total|and|with|covering|across|constant)\b"
    r"| (?:in|under|at) (?:`|[\w-]+[./]\w)|\s*[^\x00-\x7f])"
)
_DISOWNS = r"(?i)\b(?:used to|never|avoid|don't|do not|tried)\b[^.;:,—]*$"
# What stands just before a name that need not exist: a ban with examples, a promise, a return, or the Chinese "former".
_UNCLAIMED = (
    r"(?i)(?:\b(?:never|avoid|don't|do not|must not)\b[^.;:,—]* (?:such as|like)(?: `[^`]+`,?| or| and)*"
    r"|\b(?:future|planned|upcoming|proposed|re-?(?:create|add|introduce)|bring back)"
    r"|(?<![还還复復])原(?: [!-~]+ 的)?) ?(?:`[^`]+`/)*`[^`]*$"
)
# A clause in the past, unless it tells where something went.
_RECALLS = r"(?i)\b(?:(?<!is )(?<!are )used to|was|were|moved [\w ]*out of)\b[^.;:,—`]*(?<!to )`$"
_FAILS = r".{0,3}(?:used to|raises|throws|fails|breaks)\b"
_WANTED = r".*\b(?:replace|change|swap|rewrite)\b.* (?:with|to|as):\W*"
_WAS = r"\W*(?:the )?(?:old|previous|former|original|before)\b[\w ]{0,24}\W*"


def is_supposed(statements: Statements, offset: int) -> bool:
    """Whether the statement, or what it stands under, plans, supposes or illustrates."""
    statement, plain = statements.at(offset), statements.outline.plain
    if statement.block.kind != "code" and re.search(_IN_A_SENTENCE, plain[statement.start : statement.end]):
        return True
    above = (*statements.outline.lead_ins(statement.block), *statements.outline.headings(statement.block))
    return any(re.search(_ABOVE, plain[each.start : min(each.end, each.start + _REACH)]) for each in above)


def is_example(statements: Statements, offset: int) -> bool:
    """Whether the words just before offer it as one."""
    return bool(re.search(rf"(?i)\b(?:{_EXAMPLES})\b", statements.outline.plain[max(0, offset - 24) : offset]))


def is_selection(text: str) -> bool:
    """Whether the words around a list say that it need not be whole."""
    return bool(re.search(_SELECTION, text))


def opens_clause(before: str) -> bool:
    """Whether what follows these words is what the clause is about."""
    return bool(re.search(_OPENS, before[-60:] if len(before) < 60 else f"x{before[-60:]}"))


def ends_clause(after: str) -> bool:
    """Whether nothing follows that would narrow what was said, other than where it stands."""
    return bool(re.match(_ENDS, after))


def is_unclaimed(statements: Statements, offset: int) -> bool:
    """Whether the words just before a name show that it is not said to exist."""
    before = statements.page.text[max(statements.at(offset).start, offset - _REACH) : offset]
    return bool(re.search(_UNCLAIMED, " ".join(before.split())))


def is_recalled(statements: Statements, offset: int) -> bool:
    """Whether the words just before a name tell what once was."""
    return bool(re.search(_RECALLS, statements.page.text[max(statements.at(offset).start, offset - 50) : offset]))


def is_disowned(statements: Statements, start: int, end: int) -> bool:
    """Whether code or a value is shown as what was, what must not be, or what is to take another's place."""
    statement, plain = statements.at(start), statements.outline.plain
    if statement.block.kind == "code":
        lead = statement.block.lead
        return bool(lead and re.fullmatch(f"(?is){_WAS}|{_WANTED}", plain[lead.start : lead.end]))
    before = plain[max(statement.start, start - 50) : start]
    after = plain[(statements.outline.code_around(start) or (start, end))[1] : statement.end]
    return bool(re.search(_DISOWNS, before) or re.match(_FAILS, after))
