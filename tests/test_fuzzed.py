"""Regression tests for the classes of bug that the fuzzer found. See fuzz/."""

import json
import shutil
import subprocess
import sys

import pyarrow as pa
import pytest

import phraseme
from phraseme import PhrasemeError
from phraseme.formats.documents.subtitles import extract_subtitle_text
from phraseme.matching.patterns.loading import parse_any_notation
from support.samples import OPENERS, STORED

# More digits than `int()` converts.
OVERLONG_NUMBER = "9" * 5000
INVALID_PATTERNS = {
    "doubled": ("A = a b\n" + "A = A A\n" * 40 + "~A", "too complex"),
    "chained": ("A = a\n" + "A = A?\n" * 3000 + "A", "too complex"),
    "empty repeats": ("(" * 6 + "a{0}" + "){60}" * 6, "too complex"),
    "deep": (f"<patterns>{'<pat>' * 390}<w/>{'</pat>' * 390}</patterns>", "too complex"),
    "digits": (f"a{{{OVERLONG_NUMBER}}}", "is not a repeat"),
    "brackets": ("[" * 100_000, "a test such as"),
    "open classes": ("[form=" + "[a" * 50_000, "invalid regular expression"),
    "surrogate": ("[form=\udcff]", "not valid text"),
}
UCS_TEMPLATE = "id\tl1\tl2\tf\tf1\tf2\tN\n1\tred\ttape\t{}\t5\t5\t99\n"
XML_TEMPLATE = (
    '<candidates><cand><ngram><w lemma="a"/><freq value="{}"/></ngram></cand></candidates>'
)
INVALID_LEXICONS = {
    "infinite.ucs": UCS_TEMPLATE.format("inf"),
    "huge.ucs": UCS_TEMPLATE.format("9" * 30),
    "infinite.xml": XML_TEMPLATE.format("inf"),
    "huge.xml": XML_TEMPLATE.format("9" * 30),
    "huge.tsv": f"expression\tvariants\nred tape\tred tape ({'9' * 30})\n",
    "digits.tsv": f"expression\tvariants\nred tape\tred tape ({OVERLONG_NUMBER})\n",
}


@pytest.mark.parametrize("name", INVALID_PATTERNS)
def test_pathological_pattern_raises(name):
    text, message = INVALID_PATTERNS[name]
    with pytest.raises(PhrasemeError, match=message):
        parse_any_notation(text)


@pytest.mark.parametrize("name", INVALID_LEXICONS)
def test_out_of_range_count_raises(name, tmp_path):
    (tmp_path / name).write_text(INVALID_LEXICONS[name])
    with pytest.raises(PhrasemeError, match=f"Cannot parse the lexicon .*{name}"):
        phraseme.load(tmp_path / name)


def test_annotation_with_out_of_range_token_index_raises(tmp_path):
    annotations = (
        f'<mweoccurs><mweoccur><mwepart index="{OVERLONG_NUMBER}"/></mweoccur></mweoccurs>'
    )
    (tmp_path / "a.xml").write_text(f'<corpus><s><w surface="a"/>{annotations}</s></corpus>')
    with pytest.raises(PhrasemeError, match="has no word"):
        phraseme.convert(tmp_path / "a.xml", tmp_path / "a.cupt", "en")


@pytest.mark.parametrize("cell", ["n/a", 3, None, ["a"], {"a": 1}, [{"a": 1}]], ids=str)
def test_columns_of_any_type_can_be_exported(cell, tmp_path):
    names = ["lemmas", "pattern", "count", "score", "variants", "word_counts", "custom"]
    rows = [{"expression": text, **dict.fromkeys(names, cell)} for text in ("red tape", None)]
    (path := tmp_path / "a.jsonl").write_text("\n".join(map(json.dumps, rows)))
    lexicon = phraseme.load(path)
    assert lexicon.expressions == ["red tape"] and "red tape" in repr(lexicon)
    for suffix in "tsv", "tbx", "xml":
        lexicon.write(tmp_path / f"b.{suffix}")
        assert len(phraseme.load(tmp_path / f"b.{suffix}")) == 1


def test_non_numeric_count_raises(tmp_path):
    (tmp_path / "a.csv").write_text("expression,count\nred tape,3\ngive up,n/a\n")
    with pytest.raises(PhrasemeError, match="no numeric counts"):
        phraseme.convert(tmp_path / "a.csv", tmp_path / "b.csv", min_count=2)


@pytest.mark.parametrize("metadata", ['{"words": "x"}', '{"language": 3}', '{"corpus": [1]}', ""])
def test_invalid_metadata_sidecar_raises(metadata, tmp_path):
    (tmp_path / "a.csv").write_text("expression\nred tape\n")
    (tmp_path / "a.csv.about.json").write_text(metadata)
    with pytest.raises(PhrasemeError, match=r"about\.json is corrupt"):
        phraseme.load(tmp_path / "a.csv")


@pytest.mark.slow
def test_fuzz_seeds_are_valid(tmp_path):
    """With an invalid seed, the fuzzer would exercise only the reader's first check."""
    script = (
        "import pathlib, sys, fuzz.targets\n"
        "for name, prepare_target in fuzz.targets.TARGETS.items():\n"
        "    (directory := pathlib.Path(sys.argv[1], name)).mkdir()\n"
        "    for path, read in prepare_target(directory).items():\n"
        "        assert read(), path"
    )
    subprocess.run([sys.executable, "-c", script, tmp_path], cwd=STORED.parent.parent, check=True)


def test_corrupt_parquet_page_header_allocates_little_memory(tmp_path):
    valid_bytes = (STORED / "lexicon.parquet").read_bytes()
    (path := tmp_path / "a.parquet").write_bytes(
        valid_bytes[:716] + "İ".encode() + valid_bytes[720:]
    )
    with pytest.raises(PhrasemeError, match="cannot be read"):
        phraseme.load(path)
    assert pa.default_memory_pool().max_memory() < 10**9


@pytest.mark.parametrize("name", [name for name in OPENERS if name.endswith(".sqlite")])
def test_sqlite_schema_with_invalid_utf8_raises(name, tmp_path):
    shutil.copytree(STORED, tmp_path, dirs_exist_ok=True)
    (tmp_path / name).write_bytes((STORED / name).read_bytes().replace(b"TABLE", b"T\xbdBLE"))
    with pytest.raises(PhrasemeError, match=name):
        OPENERS[name](tmp_path / name)


def test_long_caption_line_is_read_without_backtracking():
    text = "red tape " * 200_000
    cues = f"WEBVTT\n\n00:01.000 --> 00:02.000\n{text}"
    assert extract_subtitle_text(cues, "a.vtt", keep_code=False) == text.strip()
