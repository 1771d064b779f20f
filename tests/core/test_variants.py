"""Files as people save them. Each test is one file, so that the number of tests is the number of variants."""

import time
import unicodedata
from datetime import date

import pytest

from memory_hygiene.changes import stamp
from memory_hygiene.core.errors import HygieneError
from memory_hygiene.layouts.memory import opened
from memory_hygiene.pages import page as pages
from memory_hygiene.text.encoding import decode
from tests.core.saved import FORMS
from tests.helpers import TODAY, approve, entry, found

BODY = "\nThe café starts in `src/main.py`.\n"
FIELDS = "name: menu\ndescription: The café's menu\nmetadata:\n  type: reference\n  modified: 2026-03-04\n"
PAGE = f"---\n{FIELDS}---\n{BODY}"
CLEAN = ("reference", date(2026, 3, 4), "modified", "STALE", "VERIFIED")
STAMP = f"verified_at: {TODAY}"
NESTED = "metadata:\n  type: reference\n  modified: 2026-03-04\n"

# The page, and what a stamp inserts.
SHAPES = {
    "blank lines above": ("\n\n" + PAGE, f"  {STAMP}\n"),
    "a title above": ("# Menu\n\n" + PAGE, f"  {STAMP}\n"),
    "an underlined title above": ("Menu\n====\n\n" + PAGE, f"  {STAMP}\n"),
    "a comment above": ("<!-- generated -->\n" + PAGE, f"  {STAMP}\n"),
    "spaces after the fences": (PAGE.replace("---\n", "---  \n"), f"  {STAMP}\n"),
    "closed with dots": (f"---\n{FIELDS}...\n{BODY}", f"  {STAMP}\n"),
    "no final line break": (PAGE.rstrip(), f"  {STAMP}\n"),
    "trailing spaces": (PAGE.replace("\n", " \n"), f"  {STAMP}\n"),
    "blank lines between fields": (PAGE.replace("\n  ", "\n\n  "), f"  {STAMP}\n"),
    "four spaces": (PAGE.replace("\n  ", "\n    "), f"    {STAMP}\n"),
    "tabs after colons": (PAGE.replace(": ", ":\t"), f"  {STAMP}\n"),
    "comments": (PAGE.replace("reference\n", "reference # kind\n# when\n"), f"  {STAMP}\n"),
    "quoted": (PAGE.replace("type: reference", "\"type\": 'reference'"), f"  {STAMP}\n"),
    "capitals": (PAGE.replace("metadata:\n  type: reference", "Metadata:\n  Type: Reference"), f"  {STAMP}\n"),
    "a folded description": (PAGE.replace("description: ", "description: >\n  "), f"  {STAMP}\n"),
    "NFD text": (unicodedata.normalize("NFD", PAGE), f"  {STAMP}\n"),
    "flow style": (PAGE.replace(NESTED, "metadata: {type: reference, modified: 2026-03-04}\n"), f"{STAMP}, "),
    "top-level fields": (PAGE.replace(NESTED, "Type: Reference\nmodified: 2026-03-04\n"), f"metadata:\n  {STAMP}\n"),
    "a repeated key": (PAGE.replace("name: menu\n", "name: menu\nname: menu\n"), f"  {STAMP}\n"),
    "metadata in two parts": (PAGE.replace("  modified", "metadata:\n  modified"), f"  {STAMP}\n"),
    "an alias": (PAGE.replace("name: menu", "name: &n menu\ntitle: *n"), f"  {STAMP}\n"),
}
# These read like the clean page too, with a warning that has these words.
LENIENT = {
    "indented with tabs": (PAGE.replace("\n  ", "\n\t"), "not valid YAML"),
    "an unquoted colon": (PAGE.replace("The café's", "Note: the"), "not valid YAML"),
    "a leading backtick": (PAGE.replace("The café's", "`The`"), "not valid YAML"),
    "no-break spaces": (PAGE.replace(": ", ":\xa0").replace("\n  ", "\n\xa0\xa0"), "lenient reading"),
    "no space after a colon": (PAGE.replace("type: ", "type:"), "not valid YAML"),
    "no space after any nested colon": (PAGE.replace("type: ", "type:").replace("fied: ", "fied:"), "a plain space"),
    "a number sign": (PAGE.replace("'s menu", " #2"), "cuts `description` short"),
    "a key with two values": (PAGE.replace("  type:", "  type: user\n  type:"), "`type` is given twice"),
    "no closing fence": (f"---\n{FIELDS}{BODY}", "no closing ---"),
}
DATES = (
    "'2026-03-04'", "2026-3-4", "2026/03/04", "2026.03.04", "20260304", "2026-03-04 09:30", "2026-03-04T09:30:00Z",
    "2026-03-04t09:30:00z", "2026-03-04T09:30:00.123456789Z", "2026-03-05T01:30:00+09:00", "2026-03-03T20:00:00-0800",
    "2026-03-04T09:30:00+01:00[Europe/Paris]", "2026-03-05 00:30:00 +0100 CET", "2026-03-03 20:00 PST",
    "2026-03-05 01:00 JST", "2026-03-05 01:00 GMT+2", "2026-03-04 09:30 UTC", "March 4, 2026", "Mar 4th 2026",
    "4 March 2026", "04-Mar-2026", "Wednesday, 4 March 2026", "Wed, 04 Mar 2026 09:30:00 GMT",
    "March 4, 2026 at 9:30 PM", "Wed Mar 4 09:30:00 2026 +0100",
    "Wed Mar 04 2026 09:30:00 GMT+0100 (Central European Standard Time)", "04.03.2026", "4. 3. 2026", "04.03.26",
    "Wed 04.03.2026", "2026年3月4日", "2026年3月4日 9時30分", "2026년 3월 4일", "２０２６－０３－０４", "2026. 3. 4.",
    "1772616600", "1772616600000", "2026-W10-3",
)  # fmt: skip
UNCLEAR = {
    "03/04/2026": "day/month or month/day",
    "3-4-2026": "day/month or month/day",
    "03 04 2026": "day/month or month/day",
    "Wed 03/04/2026 09:30": "day/month or month/day",
    "26-03-04": "begin or end with the year",
    "March 2026": "is not a date",
    "March 4": "is not a date",
    "2026-02-30": "is not a date",
    "yesterday": "is not a date",
}
NAMES = (
    "menu.MD",
    "menu.markdown",
    "the menu.md",
    "献立 メモ.md",
    unicodedata.normalize("NFD", "café.md"),
    "sub/menu.md",
)
ENCODED = {
    "cp1250": "Plik został usunięty, bo już nie był potrzebny. Nowy moduł obsługuje wszystkie płatności.",
    "latin-1": "It takes 20 µs. © Acme",
    "cp1251": "Меню лежит здесь, а старый файл был удалён.",
    "cp1252": "Voilà, the naïve crème is “quoted” — and so on.",
    "cp1254": "Dosya silindi, çünkü artık gerekli değildi. Yeni modül bütün ödemeleri işliyor.",
    "shift_jis": "献立はここにあります。古いファイルは削除されました。",
    "gbk": "文件已经删除，不再需要。新的模块处理所有付款。",
    "cp949": "파일은 삭제되었습니다. 새 모듈이 모든 결제를 처리합니다.",
}
# Plain UTF-8 that names another encoding, or has signs of one.
LOOKALIKES = (
    'Use <meta charset="koi8-r">.',
    "It prints \x1b[31mred\x1b[0m.",
    "Write ~{ab~} or +AGE- there.",
    "GIF89a é",
)
UNDECODABLE = {
    "a picture": (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256)), "binary"),
    "UTF-16 cut short": (PAGE.encode("utf-16")[:-1], "not valid UTF-16"),
}

SETTINGS = (
    '# Le café\nmax-confirms = 3\nas-of = 2026-03-04\n\n[thresholds]\nproject = 7\n\n[rules]\nlink-moved = "off"\n'
)
TOOL = "[tool.memory-hygiene]\n" + SETTINGS.replace("\n[", "\n[tool.memory-hygiene.")
SETTINGS_SHAPES = {
    "underscores": ("memory-hygiene.toml", SETTINGS.replace("x-c", "x_c").replace("k-m", "k_m")),
    "capitals": ("memory-hygiene.toml", SETTINGS.title()),
    "tabs": ("memory-hygiene.toml", SETTINGS.replace(" = ", "\t=\t").replace("\np", "\n\tp")),
    "quoted numbers": ("memory-hygiene.toml", SETTINGS.replace("= 3", '= "3"').replace("= 7", "= '7'")),
    "inline tables": ("memory-hygiene.toml", SETTINGS.replace("[thresholds]\nproject = 7", "thresholds = {project=7}")),
    "false for off": ("memory-hygiene.toml", SETTINGS.replace('"off"', "false")),
    "a date in words": ("memory-hygiene.toml", SETTINGS.replace("2026-03-04", '"March 4, 2026"')),
    "a time with a zone": ("memory-hygiene.toml", SETTINGS.replace("2026-03-04", "2026-03-05T01:00:00+09:00")),
    "the tool header": ("memory-hygiene.toml", TOOL),
    "a bare header": ("memory-hygiene.toml", TOOL.replace("tool.", "")),
    "pyproject": ("pyproject.toml", f'[project]\nname = "x"\n\n{TOOL}'),
    "pyproject with an underscore": ("pyproject.toml", TOOL.replace("memory-hygiene", "memory_hygiene")),
    "pyproject with quotes": ("pyproject.toml", TOOL.replace("memory-hygiene", "'memory-hygiene'")),
}
BAD_SETTINGS = {
    'as-of = "03/04/2026"': "as-of: 03/04/2026 could be day/month",
    "max-confirms = 1\nmax-confirms = 2\n": "not valid TOML.*line 2",
    "format = “json”": "not valid TOML.*line 1",
    "max-confirm = 1": "no setting 'max-confirm'; did you mean max-confirms",
    'thresholds.project = "two weeks"': "thresholds: 'two weeks' is not a whole number",
    "scheduled-agents = 5": "scheduled-agents: 5 is not text",
    'rules.path-gnoe = "off"': "rules: 'path-gnoe' is not one of",
}


@pytest.fixture(autouse=True)
def utc(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "UTC")
        time.tzset()
        yield
    time.tzset()


def each(variants):
    return pytest.mark.parametrize("variant", variants)


def read(project, content, name="menu.md"):
    file = project.write(project.memory / name, content, age=1)
    report = project.scan()
    (row,) = report.entries
    warnings = [finding.message for finding in report.findings if finding.rule in ("frontmatter-broken", "unreadable")]
    return file, report, (row.type, row.dated, row.age_source, row.freshness, row.verdict), warnings


def stamp_all(project, report):
    with opened(report.roots, project.settings(), report.entries) as (memory,):
        approve(project, report, stamp.due(memory, report.entries).stamps)


@each(FORMS)
def test_a_saved_form_reads_as_clean_and_survives_a_stamp(code, variant):
    file, report, *result = read(code, FORMS[variant](PAGE))
    assert result == [CLEAN, []]
    stamp_all(code, report)
    assert file.read_bytes() == FORMS[variant](PAGE.replace("04\n", f"04\n  {STAMP}\n"))


@each(FORMS)
def test_a_saved_form_survives_a_splice_a_dropped_line_and_an_added_one(code, variant):
    save, kept = FORMS[variant], "# Café\n\n- [Menu](menu.md) — the menu\n"
    page = code.write(code.memory / "menu.md", save(PAGE))
    code.page("old.md", "Superseded by the menu.", age=40, index=False)
    code.page("lost.md", "Nothing leads here.", index=False)
    index = code.write(code.memory / "MEMORY.md", save(f"{kept}- [Old](old.md) — the last one\n"))
    code.git("mv", "src/main.py", "src/app.py")
    code.git("commit", "-qm", "Rename")
    report = code.scan()
    approve(code, report, [each for each in report.proposals if each.edits])
    assert page.read_bytes() == save(PAGE.replace("main.py", "app.py"))
    assert index.read_bytes() == save(f"{kept}- [lost](lost.md) — About lost\n")


def test_mixed_line_ends_each_stay(code):
    mixed = PAGE.replace("\n", "\r\n", 3)
    file, report, *result = read(code, mixed)
    assert result == [CLEAN, []]
    stamp_all(code, report)
    assert file.read_bytes() == mixed.replace("04\n", f"04\n  {STAMP}\n").encode()


@each(SHAPES)
def test_a_shape_reads_as_clean_and_a_stamp_only_inserts(code, variant):
    text, inserted = SHAPES[variant]
    file, report, *result = read(code, text)
    assert result == [CLEAN, []]
    stamp_all(code, report)
    before, stamped, after = file.read_bytes().decode().partition(inserted)
    assert (before + after, stamped) == (text, inserted)
    assert code.scan().entries[0].age_source == "verified_at"


@each(LENIENT)
def test_broken_yaml_reads_as_clean_with_a_warning(code, variant):
    text, words = LENIENT[variant]
    *_, result, (warning,) = read(code, text)
    assert result[:4] == CLEAN[:4]
    assert (result[4] == "VERIFIED") == ("café's menu" in text)  # the other descriptions say more than a topic
    assert words in warning


@each(DATES)
def test_a_date_spelling(project, variant):
    *_, result, warnings = read(project, PAGE.replace("2026-03-04", variant))
    assert (result[:4], warnings) == (CLEAN[:4], [])


@each(UNCLEAR)
def test_an_unclear_date_is_named_and_not_guessed(project, variant):
    *_, result, (warning,) = read(project, PAGE.replace("2026-03-04", variant))
    assert result[2] == "mtime"
    assert UNCLEAR[variant] in warning


@each(NAMES)
def test_a_name_is_listed_and_dated_by_its_commit(project, variant):
    file = project.write(project.memory / variant, BODY)
    project.commit(age=20)
    row = entry(project.scan(), file.name)
    assert (row.age_days, row.age_source) == (20, "commit")


@each(ENCODED)
def test_a_legacy_encoding_reads_like_utf8_and_survives_an_edit(variant, tmp_path):
    text = f"{PAGE}{ENCODED[variant]}\n".replace("é", "e", 2)
    data = text.encode(variant)
    assert pages.parse(tmp_path / "menu.md", data).text == text
    assert decode(data).spliced([(0, 0, "# Menu\n")]) == b"# Menu\n" + data


def test_an_edit_keeps_a_character_that_has_two_spellings():
    data = ENCODED["shift_jis"].encode("cp932") + b"\xfb\xfc\n"
    assert decode(data).spliced([(0, 2, "x")]) == b"x" + data[4:]


@each(LOOKALIKES)
def test_utf8_is_not_taken_for_another_encoding(variant):
    assert decode(variant.encode()).spliced([(0, 0, "ł—")]) == f"ł—{variant}".encode()


@each(UNDECODABLE)
def test_an_encoding_that_cannot_be_told_is_named(project, variant):
    data, words = UNDECODABLE[variant]
    (finding,) = found(read(project, data)[1], "unreadable", "error")
    assert "menu.md" in finding.message
    assert words in finding.message


def is_clean(project):
    loaded = project.settings(as_of=None)
    values = (loaded.max_confirms, loaded.as_of, loaded.thresholds["project"], loaded.rules)
    return values == (3, date(2026, 3, 4), 7, {"link-moved": "off"})


@each(FORMS)
def test_a_saved_form_of_the_settings(project, variant):
    project.write("memory-hygiene.toml", FORMS[variant](SETTINGS))
    assert is_clean(project)


@each(SETTINGS_SHAPES)
def test_a_shape_of_the_settings(project, variant):
    project.write(*SETTINGS_SHAPES[variant])
    assert is_clean(project)


@each(BAD_SETTINGS)
def test_bad_settings_name_the_file_and_the_cause(project, variant):
    project.write("memory-hygiene.toml", variant)
    with pytest.raises(HygieneError, match=f"memory-hygiene.toml: .*{BAD_SETTINGS[variant]}"):
        project.settings()
