"""What every corpus reader must do."""

import unicodedata
import zipfile

import pytest

import phraseme
from phraseme.formats import archives, files
from phraseme.formats.documents.registry import BINARY_READERS, MARKUP_READERS
from support.corpora import discover_all_candidates
from support.document_writers import DOCUMENT_WRITERS, strip_markers

FRENCH = "Il a dit \"la mise en œuvre\" ; c'est enfin l'officier de police. Le café noir est prêt."


def discover_entries(source, **options):
    table = phraseme.discover(source, all=True, **options).table
    return table.select(["expression", "category", "count", "score", "variants"]).to_pylist()


def discover_expressions(source, **options):
    return phraseme.discover(source, "en", all=True, min_count=1, **options).expressions


@pytest.fixture(scope="module")
def expected_entries(paragraphs):
    entries = discover_entries("\n".join(strip_markers(paragraphs)))
    assert len(entries) > 100
    return entries


def test_every_document_reader_has_a_writer():
    readers = BINARY_READERS | MARKUP_READERS
    tested_readers = {readers.get(name[name.index(".") :].lower()) for name in DOCUMENT_WRITERS}
    assert set(readers.values()) <= tested_readers


@pytest.mark.parametrize("name", DOCUMENT_WRITERS)
def test_every_format_gives_the_same_lexicon(paragraphs, expected_entries, tmp_path, name):
    DOCUMENT_WRITERS[name](tmp_path / name, paragraphs)
    assert discover_entries(tmp_path / name) == expected_entries


@pytest.mark.parametrize("suffix", [*BINARY_READERS, ".zip", ".xml", ".xlsx", ".srt"])
def test_corrupt_file_is_skipped_and_named(tmp_path, caplog, suffix):
    (tmp_path / "a.txt").write_text("It is red tape.")
    (tmp_path / f"b{suffix}").write_text("<TEI>cold water")
    assert discover_expressions(tmp_path) == ["red tape"]
    assert f"b{suffix}" in caplog.text


@pytest.mark.parametrize(
    "text",
    [
        unicodedata.normalize("NFD", FRENCH),
        FRENCH.replace("'", "’").replace(' "', " “").replace('"', "”"),
        FRENCH.replace(" ", "\u00a0"),
        FRENCH.replace(" ;", "\u202f;"),
        FRENCH.replace("police", "po\u00adlice"),
        FRENCH.replace("ffi", "ﬃ").replace("fi", "ﬁ"),
    ],
)
def test_typography_changes_nothing(text):
    options = {"language": "fr", "min_count": 1}
    assert discover_entries(text, **options) == discover_entries(FRENCH, **options)


@pytest.mark.parametrize("heading", ["CUTTING THE RED TAPE", "Cutting the Red Tape"])
def test_headings_make_no_names(heading):
    entry = discover_all_candidates([heading, f"{heading} Again", "It is red tape."])["red tape"]
    assert (entry["category"], entry["count"]) == ("compound", 3)
    assert discover_all_candidates(["Tony Blair"])["Tony Blair"]["category"] == "name"


def test_boilerplate_is_not_listed(speech):
    lines = enumerate(speech.splitlines())
    text = "\n".join(f"{line}\nAcme quarterly bulletin, page {number}" for number, line in lines)
    assert "bulletin" not in " ".join(phraseme.discover(text).expressions)
    assert "bulletin" in " ".join(phraseme.discover(text, keep_repeats=True, all=True).expressions)


def test_duplicated_document_changes_only_the_counts(speech):
    once, twice = (phraseme.discover(iter([speech] * count), measures="mle") for count in (1, 2))
    assert [(entry["expression"], entry["score"], 2 * entry["count"]) for entry in once] == [
        (entry["expression"], entry["score"], entry["count"]) for entry in twice
    ]
    assert twice[0]["mle"] == pytest.approx(twice[0]["count"] / twice.about["tokens"])


def test_example_names_its_document(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("x/b.txt", "It is red tape.")
        archive.writestr("c.csv", "id,text\n1,Yes.\n2,It is cold water.")
    lexicon = phraseme.discover(tmp_path / "a.zip", "en", all=True, min_count=1)
    actual = {entry["expression"]: entry["document"].rpartition("a.zip/")[2] for entry in lexicon}
    assert actual == {"red tape": "x/b.txt", "cold water": "c.csv:2"}


def test_ambiguous_text_column_raises(tmp_path):
    (tmp_path / "a.csv").write_text("Question,Answer\nIs it red tape?,It is cold water.\n")
    with pytest.raises(phraseme.PhrasemeError, match=r"`text_column`.*question, answer"):
        discover_expressions(tmp_path / "a.csv")
    assert discover_expressions(tmp_path / "a.csv", text_column="ANSWER") == ["cold water"]


def test_xml_loads_no_external_entity(tmp_path):
    (tmp_path / "other.txt").write_text("cold water")
    template = "<!DOCTYPE TEI [<!ENTITY e {}>]><TEI><p>It is &e;.</p></TEI>"
    (tmp_path / "a.xml").write_text(template.format('"red tape"'))
    assert discover_expressions(tmp_path / "a.xml") == ["red tape"]
    (tmp_path / "a.xml").write_text(template.format('SYSTEM "other.txt"'))
    with pytest.raises(phraseme.PhrasemeError, match="entities"):
        discover_expressions(tmp_path / "a.xml")


def test_input_beyond_a_limit_raises(tmp_path, monkeypatch):
    monkeypatch.setattr(archives, "MIN_EXPANSION_LIMIT_BYTES", 1000)
    monkeypatch.setattr(files, "MAX_LINE_LENGTH", 1000)
    with zipfile.ZipFile(tmp_path / "a.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a.txt", "a" * 1_000_000)
    (tmp_path / "a.txt").write_text("red tape " * 100_000)
    (tmp_path / "a.xml").write_text("<TEI>" + "<p>\n" * 999)
    (tmp_path / "a.html").write_text("<div>" * 999)
    (tmp_path / "a.rtf").write_text("{\\rtf1" + "{" * 999)
    messages = {"a.zip": "times its size", "a.txt": "a line of over"}
    for name in ("a.zip", "a.txt", "a.xml", "a.html", "a.rtf"):
        with pytest.raises(phraseme.PhrasemeError, match=messages.get(name, "400")):
            discover_expressions(tmp_path / name)
