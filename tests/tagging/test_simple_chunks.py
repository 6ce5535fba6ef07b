"""The tokenizer's fast path for a single word agrees with its general path."""

from functools import cache

from hypothesis import given
from hypothesis import strategies as st

from phraseme.languages import resolve_language
from phraseme.runtime.packed_strings import PackedStrings
from phraseme.tagging.simple_chunks import SimpleChunkSplitter
from phraseme.tagging.tokenizer import Tokenizer

WORDS = st.sampled_from(["Mr", "etc", "M", "bzw", "ул", "www", "a" * 40, "é" * 41]) | st.text(
    "aAéБяאs€😀", min_size=1
)
CHUNKS = st.builds(
    lambda *parts: "".join(parts),
    WORDS,
    st.text(".?,;:)!", max_size=2),
    st.sampled_from(["", " ", "  ", "\n", "   ", "\r\n", "\t", " \0", "\u00a0"]),
)


@cache
def create_tokenizer(code):
    return Tokenizer(resolve_language(code))


def parse_split_chunk(split_chunk):
    """Return the gaps and tokens without the last gap, and the flag byte."""
    return split_chunk.split("\0")[:-1], split_chunk[-1]


@given(st.sampled_from(["en", "fr", "de", "ru", "he"]), st.lists(CHUNKS, max_size=20))
def test_fast_path_agrees_with_the_general_path(code, chunks):
    tokenizer = create_tokenizer(code)
    actual = tokenizer._split_chunks(PackedStrings.from_texts(chunks)).to_texts()
    expected = map(tokenizer._split_chunk, chunks)
    assert list(map(parse_split_chunk, actual)) == list(map(parse_split_chunk, expected))


def test_fast_path_takes_plain_words_only():
    chunks = ["word ", "Mr. ", "Élan,\n", "it's ", "мир. ", "A. "]
    splitter = SimpleChunkSplitter(resolve_language("en"))
    _, other_rows = splitter(PackedStrings.from_texts(chunks))
    assert other_rows.tolist() == [1, 3, 5]
