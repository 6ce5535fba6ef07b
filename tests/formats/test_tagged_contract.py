"""The contract that every entry of TAGGED_FORMATS must satisfy."""

import io
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from phraseme.formats.tagged.blocks import ABSENT, Block
from phraseme.formats.tagged.line_reader import LineReader
from phraseme.formats.tagged.registry import (
    TAGGED_FORMATS,
    detect_format,
    lookup_format,
    read_blocks,
)
from phraseme.runtime.arrays import to_arrow_strings

pytestmark = pytest.mark.parametrize("format_name", TAGGED_FORMATS)

# Every format preserves forms and sentence boundaries. A format that is not listed here must
# preserve everything else too.
LOST_DATA = {
    "conllu": {"annotations"},
    "conllx": {"annotations"},
    "treetagger": {"annotations", "head", "deprel"},
    "vertical": {"annotations", "head", "deprel"},
    "pwac": {"annotations"},
    "moses": {"annotations"},
    "wordtag": {"annotations", "lemma", "head", "deprel"},
    "plaincorpus": {"lemma", "upos", "head", "deprel"},
    "taggedplaincorpus": {"lemma", "upos", "head", "deprel"},
}
COLUMNS = ("form", "lemma", "upos", "head", "deprel")
SENTENCES = [
    [
        ("Cut", "cut", "VERB", "0", "root"),
        ("red", "red", "ADJ", "3", "amod"),
        ("tapes", "tape", "NOUN", "1", "obj"),
    ],
    [("Cafés", "café", "NOUN", "2", "nsubj"), ("closed", "close", "VERB", "0", "root")],
    [("בית", "בית", "NOUN", "0", "root"), ("ספר", "ספר", "NOUN", "1", "compound")],
]
ANNOTATIONS = {0: [("1", [2, 3])], 2: [("2", [1, 2])]}


def build_block(sentences):
    words = [word for sentence in sentences for word in sentence]
    columns = dict(zip(COLUMNS, map(to_arrow_strings, zip(*words, strict=True)), strict=False))
    return Block.from_words(np.array(list(map(len, sentences))), **columns)


SAMPLE = build_block(SENTENCES).with_annotations(ANNOTATIONS)


def write_text(format_name, blocks):
    return b"".join(TAGGED_FORMATS[format_name].write(iter(blocks))).decode()


def read_text(format_name, text, block_size=100_000):
    stream = io.StringIO(text, newline="")
    head = stream.read(500) + stream.readline()
    return list(read_blocks(format_name, LineReader("sample", head, stream, block_size)))


def to_lists(blocks):
    """Return the data of `blocks` as comparable values."""
    block = Block.concatenate(blocks)
    data = {name: block[name].to_pylist() for name in COLUMNS}
    data["sentence_offsets"] = block.sentence_offsets.tolist()
    data["annotations"] = block.get_annotations()
    return data


def test_round_trip_preserves_everything_except_the_declared_losses(format_name):
    expected = to_lists([SAMPLE])
    for name in LOST_DATA.get(format_name, ()):
        expected[name] = {} if name == "annotations" else [ABSENT] * len(SAMPLE)
    assert to_lists(read_text(format_name, write_text(format_name, [SAMPLE]))) == expected


@given(st.lists(st.text("aé#|/_<>&\"$'", min_size=1, max_size=3), min_size=1, max_size=4))
def test_special_characters_round_trip(format_name, forms):
    block = build_block([[(form, form, "NOUN") for form in forms]] * 2)
    actual = to_lists(read_text(format_name, write_text(format_name, [block])))
    assert actual["form"] == forms * 2
    assert actual["sentence_offsets"] == [0, len(forms), 2 * len(forms)]


def test_writer_output_is_independent_of_block_boundaries(format_name):
    blocks = [SAMPLE.take(np.array([index])) for index in range(len(SENTENCES))]
    assert write_text(format_name, blocks) == write_text(format_name, [SAMPLE])


@pytest.mark.parametrize("line_break", ["\n", "\r\n"])
def test_reader_output_is_independent_of_block_size_and_line_breaks(format_name, line_break):
    text = write_text(format_name, [SAMPLE] * 30)
    blocks = read_text(format_name, text.replace("\n", line_break), block_size=1)
    assert len(blocks) > 1
    assert to_lists(blocks) == to_lists(read_text(format_name, text))


def test_empty_corpus_round_trips(format_name):
    assert read_text(format_name, write_text(format_name, [])) == []


def test_written_file_is_detected_without_an_extension(format_name):
    text = write_text(format_name, [SAMPLE])
    detected_format = detect_format(Path("corpus"), text)
    assert to_lists(read_text(detected_format, text)) == to_lists(read_text(format_name, text))


def test_name_and_aliases_resolve_to_the_format(format_name):
    for name in (format_name, *TAGGED_FORMATS[format_name].aliases):
        assert lookup_format(f".{name.upper()}") == format_name
