"""The contract of every registered lexicon format, and the candidate and dictionary formats."""

import gzip
from xml.etree import ElementTree

import pytest
from scipy.io import arff

import phraseme
from phraseme import PhrasemeError
from phraseme.formats.lexicons.registry import (
    LEXICON_FORMATS,
    LEXICON_SUFFIXES,
    detect_lexicon_format,
    is_lexicon_file,
    is_phraseme_lexicon,
)
from support.lexicons import build_entry, build_lexicon, write_sheets

READABLE_SUFFIXES = [suffix for suffix in LEXICON_SUFFIXES if LEXICON_FORMATS[suffix].read]
TABLE_SUFFIXES = [suffix for suffix in LEXICON_SUFFIXES if LEXICON_FORMATS[suffix].is_table]
EXPRESSIONS = ["red tape", "café society", "בית ספר", "r&d <budget>"]
SAMPLE = build_lexicon(*(build_entry(text, word_counts=[20, 30]) for text in EXPRESSIONS))

GOLD = ["Health care", "give up", "of course", "purple zeppelin"]
DICTIONARY_TEXTS = {
    "list.txt": "# A comment\n" + "\n\n".join(GOLD),
    "a.csv": "Gold list;;\n;;\nNo;TERM;Note\n" + "".join(f"1;{term};a, b\n" for term in GOLD),
    "a.tsv": "".join(f"{term}\ttraduction\n" for term in GOLD),
    "index.noun": "  1 Licence\n"
    + "".join(f"{term.replace(' ', '_')} n 1 1 @ 1 0 00000001  \n" for term in GOLD),
    "dela.dic": "".join(f"{term},.N+z1:s\n{term}s,{term}.N+z1:p\n" for term in GOLD),
    "kaikki.jsonl": "".join(f'{{"word": "{term}", "forms": [{{"form": "x"}}]}}\n' for term in GOLD),
    "terms.ndjson": "".join(f'{{"id": 1, "Term": "{term}"}}\n' for term in GOLD),
    "dict.xml": "<dict>"
    + "".join('<entry><w lemma="{}"/><w lemma="{}"/></entry>'.format(*t.split()) for t in GOLD)
    + "</dict>",
}


@pytest.fixture(scope="module")
def measured_lexicon(demo):
    return phraseme.discover(demo, top=300, all=True, measures="pmi,t")


@pytest.mark.parametrize("suffix", LEXICON_SUFFIXES)
def test_written_file_is_recognized_and_can_be_written_again(tmp_path, suffix):
    SAMPLE.write(path := tmp_path / f"a{suffix}")
    assert all(map(is_phraseme_lexicon, tmp_path.glob("a*")))
    first_content = path.read_bytes()
    SAMPLE.write(path)
    assert suffix == ".xlsx" or path.read_bytes() == first_content  # A ZIP has timestamps.


@pytest.mark.parametrize("suffix", LEXICON_SUFFIXES)
@pytest.mark.parametrize("content", ["My notes\n", "term,definition\nred tape,rules\n"])
def test_foreign_file_is_not_replaced(tmp_path, suffix, content):
    (path := tmp_path / f"a{suffix}").write_text(content)
    assert not is_phraseme_lexicon(path)
    with pytest.raises(PhrasemeError, match="not a lexicon that phraseme wrote"):
        SAMPLE.write(path)
    assert [file.read_text() for file in tmp_path.iterdir()] == [content]


@pytest.mark.parametrize("suffix", READABLE_SUFFIXES)
def test_expressions_load_back(tmp_path, suffix):
    SAMPLE.write(path := tmp_path / f"a{suffix}")
    assert detect_lexicon_format(path) == suffix and is_lexicon_file(path)
    assert phraseme.load(path).expressions == EXPRESSIONS
    if not LEXICON_FORMATS[suffix].is_binary:
        (compressed_path := tmp_path / f"b{suffix}.gz").write_bytes(
            gzip.compress(path.read_bytes())
        )
        assert phraseme.load(compressed_path).expressions == EXPRESSIONS


@pytest.mark.parametrize("suffix", READABLE_SUFFIXES)
def test_rejected_entry_is_not_gold_after_a_round_trip(tmp_path, suffix):
    decisions = {"red tape": "", "of the": "No"}
    entries = (
        build_entry(text, word_counts=[20, 30], decision=decisions[text]) for text in decisions
    )
    build_lexicon(*entries).write(path := tmp_path / f"a{suffix}")
    scores = phraseme.evaluate(build_lexicon("red tape", "of the"), path).overall
    assert (scores["hits"], scores["recall"]) == (1, 1)


@pytest.mark.parametrize("suffix", [suffix for suffix in LEXICON_FORMATS if suffix != ".html"])
def test_missing_and_binary_files_raise(tmp_path, suffix):
    with pytest.raises(PhrasemeError, match="does not exist"):
        phraseme.load(path := tmp_path / f"a{suffix}")
    path.write_bytes(b"\0\1\2\xff" * 50 + b"\0" * 99)
    with pytest.raises(PhrasemeError, match=path.name):
        phraseme.load(path)


@pytest.mark.parametrize("suffix", TABLE_SUFFIXES)
def test_table_formats_keep_every_value(measured_lexicon, tmp_path, suffix):
    measured_lexicon.write(path := tmp_path / f"a{suffix}")
    loaded = phraseme.load(path)
    assert loaded.table.select(measured_lexicon.table.column_names).to_pylist() == list(
        measured_lexicon
    )
    assert loaded.about == measured_lexicon.about


@pytest.mark.parametrize("name", [*DICTIONARY_TEXTS, "a.xlsx"])
def test_dictionary_formats(lexicon, tmp_path, name):
    if name == "a.xlsx":
        write_sheets(tmp_path / name, {"A": [["Our terms"], [], ["Id", "Term"], *enumerate(GOLD)]})
    else:
        (tmp_path / name).write_text(DICTIONARY_TEXTS[name])
    scores = phraseme.evaluate(lexicon, tmp_path / name).overall
    assert (scores["hits"], scores["recall"]) == (3, 3 / 4)


def test_xml_keeps_counts_and_measures(measured_lexicon, tmp_path):
    measured_lexicon.write(path := tmp_path / "a.xml")
    corpus_size = ElementTree.parse(path).find("meta/corpussize").get("value")
    assert corpus_size == str(measured_lexicon.about["tokens"])
    names = ["lemmas", "pattern", "count", "word_counts", "score", "pmi", "accepted"]
    expected = measured_lexicon.table.select(names).to_pylist()
    assert phraseme.load(path).table.select(names).to_pylist() == expected


def test_measures_from_ucs_counts_equal_those_from_the_corpus(measured_lexicon, tmp_path):
    measured_lexicon.write(tmp_path / "a.ucs")
    phraseme.convert(tmp_path / "a.ucs", tmp_path / "b.tsv", measures="pmi")
    expected = [entry["pmi"] for entry in measured_lexicon if len(entry["word_counts"]) == 2]
    assert [entry["pmi"] for entry in phraseme.load(tmp_path / "b.tsv")] == pytest.approx(expected)


def test_scipy_reads_arff(measured_lexicon, tmp_path):
    measured_lexicon.write(tmp_path / "a.arff")
    # SciPy does not support string attributes, so the expression is removed.
    lines = (tmp_path / "a.arff").read_text().splitlines()
    numeric_lines = [line.rpartition("',")[2] for line in lines if not line.endswith("string")]
    (tmp_path / "b.arff").write_text("\n".join(numeric_lines).replace("'", ""))
    expected = [entry["t"] for entry in measured_lexicon]
    assert list(arff.loadarff(tmp_path / "b.arff")[0]["t"]) == expected
