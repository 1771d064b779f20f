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
