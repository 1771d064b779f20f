"""The notes with which a repair marks words as past, or says where their subject went."""

import re

from memory_hygiene.text.markdown import MARK, Outline

NEVER = "not in the project"
_NOTE = rf"(?:{MARK}|\(moved to [^()\s]+(?:\([^()\s]*\)[^()\s]*)*\))"
_AFTER = re.compile(rf"(?: {_NOTE})+")
_CLOSING = re.compile(r"""(?:\]\([^()\s]*\)|[*"”']+)*""")
_WHOLE = re.compile(  # links and tags, which a note must not split
    r"\[\[[^\[\]\n]+\]\]|\[(?:[^\[\]\n]|\[[^\[\]\n]*\])*\](?:\((?:[^()\n]|\([^()\n]*\))*\)|\[[^\[\]\n]*\])"
    r"""|<a [^<>\n]*>[^<\n]*</a>|<[a-z]+ [^<>\n]*=["'][^<>\n]*>"""
)
_ADDRESS_END = re.compile(r"[^()\s]*\)")


def since(verb: str, commit: str, now: str = "") -> str:
    """The verb is "gone", "changed" or "done". `now` is what holds today, and is left out if it is unwieldy."""
    whole = f"({verb} since {commit[:7]}, now {now})"
    if now and re.fullmatch(MARK, whole):
        return whole
    return f"({verb} since {commit[:7]})" if commit else f"({NEVER})"


def place(outline: Outline, start: int, end: int) -> int:
    """Where a note on these words stands: after their markup, or at the end of a line of code."""
    text, block = outline.text, outline.block_at(start)
    if block and block.kind == "code":
        return start + len(text[start : block.end].partition("\n")[0].rstrip())
    if code := outline.code_around(start):
        end = code[1] + (2 if text.startswith("``", code[1]) else 1)
    elif (
        re.search(r"\]\([^()\s]*\Z", text[max(0, start - 300) : start]) and (rest := _ADDRESS_END.match(text, end))
    ) or (rest := re.compile(r"(?:[\w/?]|\(\)|::|[.-](?=\w)|[>+](?!\w))*").match(text, end)):
        end = rest.end()
    around = _WHOLE.finditer(text, max(0, start - 300), end + 300)
    end = next((each.end() for each in around if each.start() < start and end < each.end()), end)
    if block and block.kind == "front":  # a quotation mark there may end the YAML value
        return end
    closing = _CLOSING.match(text, end)
    return closing.end() if closing and not text[closing.end() : closing.end() + 1].isalnum() else end


def has(outline: Outline, start: int, end: int) -> bool:
    if not re.search(rf" since |{NEVER}|moved to ", outline.text[end : end + 2000]):
        return False
    at, block = place(outline, start, end), outline.block_at(start)
    if block and block.kind == "code":
        return bool(re.search(_NOTE, outline.text[start:at]))
    return bool(_AFTER.match(outline.text, at))
