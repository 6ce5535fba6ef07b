"""Workbooks, termbases, dictionaries and reports, read back by other libraries."""

import csv
import json

import lxml.html
import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import etree
from translate.storage import tbx

import phraseme
from phraseme.errors import PhrasemeError
from phraseme.formats.lexicons import workbook
from phraseme.lexicon.lexicon import Lexicon
from phraseme.lexicon.loading import load_word_list
from phraseme.lexicon.review.sheet import read_edited_rows
from phraseme.tags import CATEGORIES
from support.lexicons import ABOUT, build_entry, build_lexicon

SPECIAL_TEXTS = [
    *("=1+1", "+SUM(A1)", "-2 + 3", "@user name", "'=quoted", "{=A1}", "007", "1/2", "TRUE"),
    *("</script><b>bold", "<r>rich</r>", "<dict> & <martif >", "]]> &amp;", "'; DROP TABLE x;--"),
    *("_x0041_ _x005F_", "$title ${x}", 'a "b", c', "בית ספר 😀"),
]
TEI_NAMESPACES = {"t": "http://www.tei-c.org/ns/1.0"}


def build_reviewed_entry(expression, decision="", translations=(), **columns):
    translation_counts = [{"form": form, "count": 3} for form in translations]
    defaults = {"decision": decision, "category": "idiom", "note": "", "count": 1200}
    return build_entry(expression, **defaults, translations=translation_counts) | columns


REVIEWED = build_lexicon(
    build_reviewed_entry("take place", "accept", ["avoir lieu", "se dérouler"], note="Très bien"),
    build_reviewed_entry("of the", "reject", ["de la"]),
    build_reviewed_entry("give up"),
)


def test_workbook_has_layout_filters_and_drop_downs(tmp_path):
    REVIEWED.write(path := tmp_path / "a.xlsx")
    sheet = openpyxl.load_workbook(path).active
    assert [cell.value for cell in sheet[2]][:8] == [
        *("take place", "accept", "idiom", "Très bien", "take place", "ADJ NOUN", 1200, 0.25)
    ]
    assert (sheet.freeze_panes, sheet.auto_filter.ref) == ("B2", "A1:K4")
    assert openpyxl.load_workbook(path, read_only=True).active.max_row == 4
    choices = {str(rule.sqref)[0]: rule.formula1 for rule in sheet.data_validations.dataValidation}
    assert choices == {"B": '"accept,reject"', "C": '"' + ",".join(CATEGORIES) + '"'}
    assert not sheet.sheet_view.rightToLeft
    path.unlink()
    build_lexicon(build_reviewed_entry("בית ספר"), about={}).write(path)
    assert openpyxl.load_workbook(path).active.sheet_view.rightToLeft


def test_workbook_loads_back_with_long_metadata(tmp_path):
    about = ABOUT | {"corpus": [f"file  {number}.txt" for number in range(5000)]}
    Lexicon(REVIEWED.table, about).write(path := tmp_path / "a.xlsx")
    loaded = phraseme.load(path)
    assert (list(loaded), loaded.about) == (list(REVIEWED), about)
    assert [file.name for file in tmp_path.iterdir()] == ["a.xlsx"]


def test_excel_limits_keep_long_cells_and_raise_for_rows(tmp_path, monkeypatch):
    path = tmp_path / "a.xlsx"
    build_lexicon(build_reviewed_entry("a b", example="😀" * 20_000, score=float("inf"))).write(
        path
    )
    row = phraseme.load(path)[0]
    assert (row["example"], row["score"]) == ("😀" * 20_000, float("inf"))
    cells = next(openpyxl.load_workbook(path).active.iter_rows(min_row=2, values_only=True))
    assert max(len(str(cell).encode("utf-16-le")) for cell in cells) <= 2 * 32_767
    monkeypatch.setattr(workbook, "MAX_EXCEL_ROWS", 2)
    with pytest.raises(PhrasemeError, match="Excel holds 2 rows"):
        REVIEWED.write(path)
    assert len(phraseme.load(path)) == 1


def read_report_entries(path):
    page = lxml.html.fromstring(path.read_bytes())
    assert not page.xpath("//b | //*[@src] | //*[@href != 'data:,']")
    return json.loads(page.get_element_by_id("entries").text)


def test_formulas_and_markup_are_written_as_text(tmp_path):
    lexicon = build_lexicon(*(build_reviewed_entry(text, note=text) for text in SPECIAL_TEXTS))
    for suffix in ("xlsx", "csv", "tbx", "tei", "html"):
        lexicon.write(tmp_path / f"a.{suffix}")
    cells = openpyxl.load_workbook(tmp_path / "a.xlsx").active["A"][1:]
    assert {(cell.data_type, cell.number_format) for cell in cells} == {("s", "@")}
    with (tmp_path / "a.csv").open(encoding="utf-8", newline="") as file:
        header, *rows = csv.reader(file)
    assert header[0] == "\ufeffexpression"
    assert not [cell for row in rows for cell in row if cell.startswith(tuple("=+-@"))]
    for suffix in ("xlsx", "csv", "tbx"):
        assert phraseme.load(tmp_path / f"a.{suffix}").expressions == SPECIAL_TEXTS
        assert [
            row.cells["note"] for row in read_edited_rows(tmp_path / f"a.{suffix}")
        ] == SPECIAL_TEXTS
    assert [
        unit.source for unit in tbx.tbxfile.parsefile(str(tmp_path / "a.tbx")).units
    ] == SPECIAL_TEXTS
    headwords = "//t:form[@type='lemma']/t:orth/text()"
    assert (
        etree.parse(tmp_path / "a.tei").xpath(headwords, namespaces=TEI_NAMESPACES) == SPECIAL_TEXTS
    )
    assert read_report_entries(tmp_path / "a.html")["expression"] == SPECIAL_TEXTS


@settings(derandomize=True, max_examples=25, deadline=None)
@given(st.lists(st.text() | st.text("\0\1\r\n\t\x0b\x1f\uffff_x0D<&"), min_size=1))
def test_any_characters_give_valid_files(tmp_path_factory, texts):
    directory, texts = tmp_path_factory.mktemp("any"), [f"a{text}z" for text in texts]
    for suffix in ("xlsx", "tbx", "tei", "html"):
        build_lexicon(*map(build_reviewed_entry, texts)).write(directory / f"a.{suffix}")
    assert phraseme.load(directory / "a.xlsx").expressions == texts
    assert len(etree.parse(directory / "a.tbx").findall(".//termEntry")) == len(texts)
    assert len(etree.parse(directory / "a.tei").findall(".//t:entry", TEI_NAMESPACES)) == len(texts)
    assert read_report_entries(directory / "a.html")["expression"] == texts


def test_termbase_is_bilingual_and_loads_as_a_word_list(tmp_path):
    REVIEWED.write(path := tmp_path / "a.tbx")
    units = tbx.tbxfile.parsefile(str(path)).units
    assert [(unit.source, unit.target) for unit in units] == [
        ("take place", "avoir lieu"),
        ("give up", None),
    ]
    assert etree.parse(path).xpath("//langSet/@xml:lang") == ["en", "fr", "en"]
    loaded = phraseme.load(path)
    assert loaded.about == {"language": "en", "target_language": "fr"}
    assert [loaded[0][name] for name in ("category", "count", "note")] == [
        "idiom",
        1200,
        "Très bien",
    ]
    word_list = load_word_list(path)
    assert dict(zip(word_list.forms, word_list.headwords, strict=True)) == {
        **dict.fromkeys(["take place", "avoir lieu"], "take place"),
        "give up": "give up",
    }


def test_tbx_3_loads(tmp_path):
    (path := tmp_path / "export.xml").write_text(
        '<?xml version="1.0" encoding="UTF-16"?><tbx xmlns="urn:iso:std:iso:30042:ed-2" '
        'xml:lang="en-US"><text><body><conceptEntry><langSec xml:lang="fr"><termSec><term>trou noir'
        '</term></termSec></langSec><langSec xml:lang="EN-GB"><termSec><term>black\n <hi>hole</hi>'
        "</term></termSec></langSec></conceptEntry></body></text></tbx>",
        "utf-16",
    )
    assert phraseme.load(path).expressions == ["black hole"]


@pytest.mark.parametrize("suffix", ["tbx", "tei"])
def test_rejected_rows_are_not_exported(tmp_path, suffix):
    path = tmp_path / f"a.{suffix}"
    build_lexicon(
        build_reviewed_entry("kept one", accepted=True),
        build_reviewed_entry("kept two", "Oui", accepted=False),
        build_reviewed_entry("lost one", "reject", accepted=True),
        build_reviewed_entry("lost two", " No", accepted=True),
        build_reviewed_entry("lost three", accepted=False),
    ).write(path)
    text = path.read_text("utf-8")
    assert "kept one" in text and "kept two" in text and "lost" not in text
    with pytest.raises(PhrasemeError, match="'nope' under 'decision', for a b"):
        build_lexicon(build_reviewed_entry("a b", "nope")).write(path)
    with pytest.raises(PhrasemeError, match="no entry that is not rejected"):
        build_lexicon(build_reviewed_entry("a b", "reject")).write(path)


@pytest.mark.parametrize("suffix", ["xlsx", "tbx", "tei", "html"])
def test_bare_list_can_be_written(tmp_path, suffix):
    build_lexicon({"expression": "by heart"}, about={}).write(path := tmp_path / f"a.{suffix}")
    if suffix in ("xlsx", "tbx"):
        assert load_word_list(path).forms == ["by heart"]
    else:
        assert "by heart" in path.read_text("utf-8")
        with pytest.raises(PhrasemeError, match="cannot be read as a list"):
            load_word_list(path)


def test_report_omits_document_names(tmp_path):
    build_lexicon(build_reviewed_entry("a b", document="/home/me/a b.txt")).write(
        path := tmp_path / "a.html"
    )
    assert "/home/me" not in path.read_text("utf-8")


def test_typed_translations_become_separate_terms(tmp_path):
    build_lexicon({"expression": "cluster", "translations": "instance; grappe"}).write(
        path := tmp_path / "a.tbx"
    )
    assert etree.parse(path).xpath("//term/text()") == ["cluster", "instance", "grappe"]
