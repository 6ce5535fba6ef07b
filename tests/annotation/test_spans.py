"""Byte spans as character spans, and the JSON text that they refer to."""

import json
from itertools import accumulate

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from phraseme.annotation.spans import convert_to_character_spans
from phraseme.annotation.writers import _escape_json


@st.composite
def draw_text_with_spans(draw):
    """Spans are in any order, as those of a match in another's gap are."""
    text = draw(st.text("aé€🙂", min_size=1, max_size=8))
    span = st.sets(st.integers(0, len(text)), min_size=2, max_size=2).map(sorted)
    return text, draw(st.lists(span, max_size=3))


@given(st.lists(draw_text_with_spans(), min_size=1, max_size=4))
def test_character_spans_count_from_the_start_of_their_text(items):
    data, text_starts, byte_spans = b"", [], []
    for text, spans in items:
        text_starts.append(len(data))
        byte_spans += [[len(data + text[:index].encode()) for index in span] for span in spans]
        data += text.encode()
    actual, match_offsets = convert_to_character_spans(
        np.array(byte_spans, np.int64).reshape(-1, 2),
        np.arange(len(byte_spans) + 1),
        data,
        np.array(text_starts),
    )
    assert actual.tolist() == [span for _, spans in items for span in spans]
    assert match_offsets == [0, *accumulate(len(spans) for _, spans in items)]


def test_text_is_escaped_as_json_escapes_it():
    text = "".join(map(chr, range(0x2100))) + '\\n\\"🙂'
    assert _escape_json(text.encode()) == json.dumps(text, ensure_ascii=False)[1:-1].encode()
