"""The forms in which people's editors save one text."""

import codecs


def _form(codec="utf-8", end="\n", bom=b""):
    return lambda text: bom + text.replace("\n", end).encode(codec)


FORMS = {
    "UTF-8": _form(),
    "CRLF": _form(end="\r\n"),
    "CR": _form(end="\r"),
    "BOM": _form(bom=codecs.BOM_UTF8),
    "BOM and CRLF": _form(end="\r\n", bom=codecs.BOM_UTF8),
    "UTF-16 LE and CRLF": _form("utf-16-le", "\r\n", codecs.BOM_UTF16_LE),
    "UTF-16 BE": _form("utf-16-be", bom=codecs.BOM_UTF16_BE),
    "UTF-16 without a BOM": _form("utf-16-le"),
    "UTF-32": _form("utf-32-le", bom=codecs.BOM_UTF32_LE),
    "Latin-1": _form("cp1252"),
    "Latin-1 and CRLF": _form("cp1252", "\r\n"),
}
