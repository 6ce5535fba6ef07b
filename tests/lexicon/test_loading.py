"""Glossaries as users bring them: which column, sheet and language is read, and what is decided."""

import gzip
import zipfile

import openpyxl
import pytest

import phraseme
from phraseme import PhrasemeError
from phraseme.formats.lexicons import spreadsheet
from phraseme.lexicon.loading import load_lexicon, load_word_list
from support.lexicons import build_lexicon, write_sheets

ENGLISH = ["red tape", "human rights"]
FRENCH = ["paperasserie", "droits de l'homme"]
HEBREW = ["סחבת", "זכויות אדם"]
TEXT = "She gave it up because of the red tape. We took human rights into account."
TERMBASE = """<martif xml:lang="en"><text><body><termEntry>
<langSet xml:lang="en-GB"><tig><term>red tape</term></tig></langSet>
<langSet xml:lang="de"><tig><term>Bürokratie</term></tig></langSet>
<langSet xml:lang="FR-ca"><tig><term>lourdeur administrative</term></tig></langSet>
<langSet xml:lang="iw"><tig><term>סחבת</term></tig></langSet>
</termEntry></body></text></martif>"""


@pytest.fixture
def write_file(tmp_path):
    def write(text, name="glossary.csv"):
        (tmp_path / name).write_text(text, "utf-8")
        return tmp_path / name

    return write


def format_rows(header, *columns):
    return "\n".join([header, *map(",".join, zip(*columns, strict=True))]).lstrip()


def annotate_text(path, text=TEXT, language="en", **options):
    annotation = phraseme.annotate(text, language, lexicon=path, **options)
    return [match["expression"] for match in annotation.expressions]


@pytest.mark.parametrize(
    "header",
    [
        *("en,fr", "EN,FR", "en-US,fr_CA", "eng,fra", "English,French", "Anglais,Français"),
        *(
            "Englisch,Französisch",
            "אנגלית,צרפתית",
            "Term (EN),Term (FR)",
            "English term,French term",
        ),
        *("Terme anglais,Terme en français", "English (United States),French (Canada)"),
        *("Source term,Target term", "Source,Target", "Term,Translation", "Term,French"),
        *("Term,Terme", "expression,French", "Client glossary,\n,\nen,fr", ""),
        "Client:,Acme\nSource language:,English\nEnglish,French",
    ],
)
def test_column_in_the_texts_language_is_read(write_file, header):
    path = write_file(format_rows(header, ENGLISH, FRENCH))
    assert load_word_list(path, language="en").forms == ENGLISH
    assert load_word_list(path, language="fr").forms == FRENCH


@pytest.mark.parametrize(
    "header", ["English,Hebrew", "en,iw", "מונח באנגלית,מונח בעברית", "מקור,תרגום"]
)
def test_hebrew_column_is_read(write_file, header):
    assert (
        load_word_list(write_file(format_rows(header, ENGLISH, HEBREW)), language="he").forms
        == HEBREW
    )


@pytest.mark.parametrize(
    "header",
    [
        "ID,Source term,Target term",
        "Entry,English,French",
        "#,en,fr",
        "Term ID,Term,Définition",
        "",
    ],
)
@pytest.mark.parametrize("identifiers", [["1", "2"], ["T-001", "T-002"]])
def test_identifier_column_is_skipped(write_file, header, identifiers):
    assert annotate_text(write_file(format_rows(header, identifiers, ENGLISH, FRENCH))) == ENGLISH


def test_annotate_selects_the_french_column(write_file):
    path = write_file(format_rows("en,fr", ENGLISH, FRENCH))
    assert annotate_text(path, "Nous défendons les droits de l'homme.", "fr") == FRENCH[1:]


@pytest.mark.parametrize(
    ("header", "language"),
    [("en,fr", None), ("en,fr", "he"), ("fr-FR,fr-CA", "fr"), ("Term,Term", None)],
)
def test_ambiguous_column_raises_and_term_column_chooses(write_file, header, language):
    path = write_file(format_rows(header, ENGLISH, FRENCH))
    with pytest.raises(PhrasemeError, match=f"`term_column` to one of: '{header.split(',')[0]}', "):
        phraseme.load(path, language)
    assert phraseme.load(path, language, term_column="2").expressions == FRENCH


def test_term_column_names_any_header(write_file):
    path = write_file(format_rows("Ours,Theirs", ENGLISH, FRENCH))
    assert phraseme.load(path, term_column="theirs").expressions == FRENCH
    with pytest.raises(PhrasemeError, match="no column 'Their'"):
        phraseme.load(write_file(format_rows("en,fr", ENGLISH, FRENCH)), term_column="Their")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("English\nwind\nwind farm", ["wind", "wind farm"]),
        ("Our glossary\nBegriff\nwind", ["wind"]),
        ("de\nla\nle", ["de", "la", "le"]),
        ("wind\nterm\nrotor", ["wind", "term", "rotor"]),
        ("first come, first served\nred tape", ["first come, first served", "red tape"]),
        ("term\nwind\nterm\nrotor", ["wind", "rotor"]),
    ],
)
def test_single_column(write_file, text, expected):
    assert load_word_list(write_file(text), language="en").forms == expected


def test_forms_and_lemmas_are_grouped(write_file):
    word_list = load_word_list(write_file("gave up\tgive up\ngive up\tgive up\n", "a.tsv"))
    assert (word_list.forms, word_list.headwords) == (["give up", "gave up"], ["give up"] * 2)


@pytest.mark.parametrize(
    "header",
    ["Do not translate", "Delete", "DNT", "Forbidden", "Case sensitive", "Mine", "Keep in English"],
)
def test_yes_no_column_with_another_header_holds_no_decisions(write_file, tmp_path, header):
    path = write_file(format_rows(f"term,{header}", ENGLISH, ["no", "yes"]))
    assert annotate_text(path) == ENGLISH
    phraseme.convert(path, tmp_path / "out.tbx")
    assert phraseme.load(tmp_path / "out.tbx").expressions == ENGLISH


@pytest.mark.parametrize(
    ("header", "cells"),
    [
        ("Keep?", ["", "no"]),
        ("KEEP (y/n)", ["Y", "N"]),
        ("Décision", ["Oui", "Non"]),
        ("À garder ?", ["", "non"]),
        ("Entscheidung", ["ja", "nein"]),
        ("החלטה", ["כן", "לא"]),
        ("Approved", ["TRUE", "FALSE"]),
        ("Final decision", ["✔️", "x"]),
        ("Reject?", ["", "x"]),
        ("Status", ["draft", "Rejected"]),
        ("label", ["1", "0"]),
        ("decision,Keep", ["accept,no", ",no"]),
    ],
)
def test_decision_column_rejects_the_second_entry(write_file, header, cells):
    path = write_file(format_rows(f"expression,{header}", ENGLISH, cells))
    assert phraseme.load(path)[1]["decision"] == "reject"
    assert load_word_list(path).forms == ENGLISH[:1]
    assert load_word_list(path, include_rejected=True).forms == ENGLISH


@pytest.mark.parametrize(("header", "cells"), [("class", ["N", "N"]), ("Status", ["0", "2"])])
def test_codes_under_a_status_header_are_not_decisions(write_file, header, cells):
    assert (
        load_word_list(write_file(format_rows(f"term,{header}", ENGLISH, cells))).forms == ENGLISH
    )


def test_unknown_decision_raises(write_file):
    with pytest.raises(PhrasemeError, match="'yse' under 'Keep', for red tape"):
        phraseme.load(write_file("term,Keep\nred tape,yse"))


def test_ignored_yes_no_column_is_reported(write_file):
    [warning] = phraseme.load(write_file("term,Mine\na b,yes\nc d,no")).warnings
    assert "'Mine'" in warning and "rename it to 'decision'" in warning


def test_stored_decisions_apply_everywhere(write_file, tmp_path):
    build_lexicon(*ENGLISH).write(path := tmp_path / "lex.csv")
    phraseme.review(path, edits=write_file("expression,decision\nred tape,reject"))
    assert [entry["decision"] for entry in phraseme.load(path)] == ["reject", ""]
    assert "decision" not in load_lexicon(path, apply_decisions=False).table.column_names
    assert annotate_text(path) == ["human rights"]
    phraseme.convert(path, tmp_path / "synonyms.txt", to="solr")
    assert (tmp_path / "synonyms.txt").read_text() == "human rights\n"
    phraseme.convert(
        write_file("term\nred tape\nhuman rights"), tmp_path / "b.csv", dictionary=path
    )
    assert [entry["known"] for entry in phraseme.load(tmp_path / "b.csv")] == [False, True]


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "jsonl", "parquet"])
def test_user_columns_keep_their_headers_and_values(write_file, tmp_path, suffix):
    header, row = "Do not translate,Part No.,Version,Rank,Définition", "no,007,1.10,3,a b"
    phraseme.convert(write_file(f"Terme,{header}\nred tape,{row}"), tmp_path / f"out.{suffix}")
    entry = phraseme.load(tmp_path / f"out.{suffix}")[0]
    assert ",".join(str(entry[name]) for name in header.split(",")) == row


def test_ragged_row_raises_with_its_number(write_file):
    with pytest.raises(PhrasemeError, match="3 cells in row 4"):
        phraseme.load(write_file("term,note\na b,c\n\nfirst come, first served,d\ne f,g"))


@pytest.mark.parametrize(
    "sheets",
    [
        {"A-L": [["term"], ["red tape"]], "M-Z": [["Term"], ["human rights"]]},
        {"A-L": [["term"], ["red tape"]], "M-Z": [["human rights"]]},
        {"A": [["red tape"]], "Empty": [], "B": [["human rights"]]},
        {"A": [["ID", "term"], [1, "red tape"]], "B": [["term", "note"], ["human rights", "x"]]},
        {"Sheet1": [["Client glossary, version 3"]], "Terms": [["term"], *zip(ENGLISH)]},
        {"Read me": [["Language", "English"]], "Terms": [*zip(ENGLISH)]},
        {"Terms": [["term"], *zip(ENGLISH)], "Log": [["Date", "Author"], ["May", "Lee"]]},
        {"French": [["term"], *zip(FRENCH)], "English": [["term"], *zip(ENGLISH)]},
        {"French": [*zip(FRENCH)], "English": [*zip(ENGLISH)]},
    ],
)
def test_every_sheet_of_terms_is_read(tmp_path, sheets):
    assert load_word_list(write_sheets(tmp_path / "a.xlsx", sheets), language="en").forms == ENGLISH


def test_skipped_sheet_is_reported(tmp_path):
    path = write_sheets(tmp_path / "a.xlsx", {"Cover": [["Version 3"]], "A": [["term"], ["a b"]]})
    [warning] = phraseme.load(path).warnings
    assert warning.startswith("Skipped the sheet 'Cover'")


def test_termbase_language_follows_the_text(write_file):
    path = write_file(TERMBASE, "a.tbx")
    assert phraseme.load(path).expressions == ["red tape"]
    assert phraseme.load(path, "he").expressions == ["סחבת"]
    assert phraseme.load(path, "en", term_column="German").expressions == ["Bürokratie"]
    assert annotate_text(path, "Quelle lourdeur administrative !", "fr") == [
        "lourdeur administrative"
    ]
    assert len(load_word_list(path).forms) == 4
    with pytest.raises(PhrasemeError, match=r"no terms in the language 'es'.*'en', 'de', 'fr'"):
        phraseme.load(path, "es")


def test_exclude_drops_only_listed_entries_and_stop_words_drop_more(write_file, demo, lexicon):
    path = write_file("English\ntape\nhealth care")
    removed = {*lexicon.expressions} - {*phraseme.discover(demo, exclude=path).expressions}
    assert removed == {"health care"}
    assert "red tape" in lexicon
    assert "red tape" not in phraseme.discover(demo, stop_words=path)


@pytest.mark.parametrize("reference", ["Z1048576", "XFD900"])
def test_stray_cell_raises_before_the_sheet_is_loaded(tmp_path, reference):
    workbook = openpyxl.load_workbook(write_sheets(tmp_path / "a.xlsx", {"A": [["term"], ["a b"]]}))
    workbook.active[reference].number_format = "0.0"  # A style alone takes no memory.
    workbook.save(path := tmp_path / "a.xlsx")
    assert phraseme.load(path).expressions == ["a b"]
    workbook.active[reference] = "x"
    workbook.save(path)
    with pytest.raises(PhrasemeError, match="stray cell"):
        phraseme.load(path)


def test_stray_cell_in_ods_raises(tmp_path):
    cell = '<table:table-cell office:value-type="string"><text:p>x</text:p></table:table-cell>'
    with zipfile.ZipFile(path := tmp_path / "a.ods", "w") as archive:
        archive.writestr(
            "content.xml",
            f'<table:table table:name="A"><table:table-row>{cell}</table:table-row>'
            '<table:table-row table:number-rows-repeated="999998"/><table:table-row>'
            f'<table:table-cell table:number-columns-repeated="25"/>{cell}',
        )
    with pytest.raises(PhrasemeError, match="row 1,000,000 and column 26"):
        phraseme.load(path)


def test_overlong_line_raises(tmp_path, monkeypatch):
    monkeypatch.setattr(spreadsheet, "MAX_LIST_LINE_LENGTH", 1000)
    (path := tmp_path / "a.csv.gz").write_bytes(gzip.compress(b"term\n" + b"a" * 5000))
    with pytest.raises(PhrasemeError, match=r"a\.csv\.gz:2 is longer than the limit"):
        phraseme.load(path)


@pytest.mark.parametrize("depth", [1000, 100_000])
@pytest.mark.parametrize("template", ["%s", '{"expression": "a b", "x": %s}'])
@pytest.mark.parametrize("first_line", ["", '{"expression": "a b"}\n'])
def test_deeply_nested_json_raises(write_file, depth, template, first_line):
    path = write_file(first_line + template % ("[" * depth + "]" * depth), "a.jsonl")
    with pytest.raises(PhrasemeError, match=r"a\.jsonl:\d [^\n]{,200}$"):
        phraseme.load(path)


@pytest.mark.parametrize(
    "text",
    [
        "term,count\ncafe\u0301 society,2\nred\u00a0tape,3\nTotal,5",
        "```csv\nterm,count\ncafé  society,2\nred tape,3\n```",
    ],
)
def test_pasted_text_and_total_rows_do_not_change_the_entries(write_file, text):
    assert phraseme.load(write_file(text)).expressions == ["café society", "red tape"]


def test_list_of_only_rejected_entries_knows_nothing(write_file):
    gold = write_file("term,keep\nred tape,no")
    assert phraseme.evaluate(build_lexicon("red tape"), gold).overall["hits"] == 0


@pytest.mark.parametrize("text", ["", "term,note\n"])
def test_glossary_without_entries_raises(write_file, text):
    with pytest.raises(PhrasemeError, match="no entries"):
        annotate_text(write_file(text))


def test_list_in_another_language_is_reported(write_file):
    [warning] = phraseme.load(write_file("French\npaperasserie"), "en").warnings
    assert warning.endswith("are in 'fr', not in 'en'.")
