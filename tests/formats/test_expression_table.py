"""The `mwe` column of CUPT, against a direct implementation of its notation."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from phraseme.formats.tagged.blocks import Block
from phraseme.runtime.arrays import to_arrow_strings

SENTENCE_COUNT, SENTENCE_LENGTH = 3, 5
WORD_IDS = st.lists(st.integers(1, SENTENCE_LENGTH), min_size=1, unique=True)
EXPRESSIONS = st.lists(st.tuples(st.sampled_from(["VID", "a:b", ""]), WORD_IDS), max_size=4)
BLOCK = Block.from_words(
    np.full(SENTENCE_COUNT, SENTENCE_LENGTH),
    form=to_arrow_strings(["word"] * SENTENCE_COUNT * SENTENCE_LENGTH),
)


def format_cell(expressions, word_id):
    codes = [
        f"{number}:{label}" if word_id == min(word_ids) else str(number)
        for number, (label, word_ids) in enumerate(expressions, 1)
        if word_id in word_ids
    ]
    return ";".join(codes) or "*"


@given(st.dictionaries(st.integers(0, SENTENCE_COUNT - 1), EXPRESSIONS))
def test_cells_follow_the_notation_and_parse_to_the_same_expressions(annotations):
    block = BLOCK.with_annotations(annotations)
    assert block["mwe"].to_pylist() == [
        format_cell(annotations.get(sentence, []), word_id)
        for sentence in range(SENTENCE_COUNT)
        for word_id in range(1, SENTENCE_LENGTH + 1)
    ]
    assert block.get_annotations() == {
        sentence: sorted(
            [(label, sorted(word_ids)) for label, word_ids in expressions],
            key=lambda expression: expression[1][0],
        )
        for sentence, expressions in annotations.items()
        if expressions
    }
