"""Compression, encodings and line endings do not change the text that is read."""

import chardet
import pytest
from hypothesis import given
from hypothesis import strategies as st
from xopen import xopen

import phraseme
from phraseme import PhrasemeError
from phraseme.formats.text import DETECTED_ENCODINGS, SAMPLE_BYTE_COUNT, _select_encoding, open_text

FRENCH = (
    "Nous avons mis en œuvre l’accord à côté du café.\nLa mise en œuvre a été déjà difficile.\n"
)
HEBREW = "ובבית הספר יש ילדים ליד בתי החולים של העיר"
RUSSIAN = "С этой точки зрения железная дорога играет важную роль"


def discover_entries(source):
    lexicon = phraseme.discover(source, "fr", all=True, min_count=1)
    return lexicon.table.drop_columns("document").to_pylist()


def decode(directory, content):
    path = directory / "a.txt"
    path.write_bytes(content)
    with open_text(path) as file:
        return file.read()


@pytest.mark.parametrize("suffix", [".gz", ".bz2", ".xz", ".zst"])
def test_compression_changes_no_entry(tmp_path, suffix):
    with xopen(tmp_path / f"a.txt{suffix}", "wb", threads=0) as file:
        file.write(FRENCH.encode())
    assert discover_entries(tmp_path / f"a.txt{suffix}") == discover_entries(FRENCH) != []


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("line_ending", ["\n", "\r\n", "\r"])
def test_encoding_and_line_endings_change_no_entry(tmp_path, encoding, line_ending):
    (tmp_path / "a.txt").write_bytes(FRENCH.replace("\n", line_ending).encode(encoding))
    assert discover_entries(tmp_path / "a.txt") == discover_entries(FRENCH)


@pytest.mark.parametrize(
    ("text", "code_page"),
    [
        (FRENCH, "cp1252"),
        ("café", "cp1252"),
        ("It’s red tape.", "cp1252"),
        ("expression,note\nred tape,déjà vu\n", "cp1252"),
        ("word " * 100_000 + "été", "cp1252"),
        (HEBREW, "cp1255"),
        ("בית ספר", "cp1255"),
        ("הספר של ג׳ורג׳", "cp1255"),
        ("expression,decision\nבית ספר,accept\n", "cp1255"),
        (RUSSIAN, "cp1251"),
        (RUSSIAN, "koi8-r"),
        ("term,note\nточка зрения,Гёте\n", "cp1251"),
        ("term\nmise à jour\n", "cp1252"),
    ],
    ids=lambda value: value[:12],
)
def test_encoding_is_detected(tmp_path, text, code_page):
    for encoding in ("utf-8", "utf-8-sig", "utf-16", code_page):
        assert decode(tmp_path, text.encode(encoding)) == text


@given(st.text(st.characters(exclude_categories=["C"])))
def test_valid_utf8_is_never_misread(tmp_path_factory, text):
    assert decode(tmp_path_factory.getbasetemp(), f"The {text}".encode()) == f"The {text}"


@pytest.mark.parametrize("padding", [-1, 10])
def test_first_accent_may_be_at_or_after_the_end_of_the_sample(tmp_path, padding):
    text = "a" * (SAMPLE_BYTE_COUNT + padding) + "été"
    assert decode(tmp_path, text.encode()) == text


@pytest.mark.parametrize(
    "content",
    [
        b"It is red tape at the caf\xc3",
        b"It is red tape\xe2\x80",
        HEBREW.encode()[:-1],
        RUSSIAN.encode()[:-1],
        FRENCH.encode() + b"caf\xc3\n" + FRENCH.encode(),
        FRENCH.encode() + FRENCH.encode("cp1252"),
    ],
    ids=["accent", "quote", "hebrew", "russian", "middle", "mixed"],
)
def test_damaged_utf8_raises(tmp_path, content):
    with pytest.raises(PhrasemeError, match=r"a\.txt is not valid utf-8"):
        decode(tmp_path, content)


def test_binary_file_raises(tmp_path):
    with pytest.raises(PhrasemeError, match="binary"):
        decode(tmp_path, bytes(range(256)) * 9)


@given(
    st.sampled_from([FRENCH, HEBREW, RUSSIAN, '<meta charset="latin1">é', ""]),
    st.sampled_from(["utf-8", "utf-16", "cp1252", "cp1255", "koi8-r"]),
    st.binary(max_size=3),
    st.sampled_from([None, DETECTED_ENCODINGS]),
)
def test_detection_without_a_language_guess_equals_chardet_detect(text, codec, noise, encodings):
    sample = text.encode(codec, "ignore") + noise
    expected = chardet.detect(
        sample,
        include_encodings=encodings,
        prefer_superset=encodings is None,
        no_match_encoding=None,
        compat_names=False,
    )
    assert _select_encoding(sample, encodings) == expected["encoding"]
