"""Locating an entry in its example without a corpus."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from phraseme.formats.lexicons.highlighting import highlight_forms


@pytest.mark.parametrize(
    ("sentence", "forms", "expected"),
    [
        ("Please back it up now.", ["back up", "back … up"], ["back", "up"]),
        ("She backed it up.", ["back up"], ["backed", "up"]),
        ("We held it back.", ["hold back"], ["held", "back"]),
        ("A driver’s licence.", ["driver's licence"], ["driver’s licence"]),
        ("After takeoff, take off.", ["take-off"], ["takeoff"]),
        ("Her ÉLAN  VITAL", ["elan vital"], ["ÉLAN  VITAL"]),
        ("Sacred tapes, then red tape.", ["red tape"], ["red tape"]),
        ("I cannot now say.", ["not now"], ["cannot now"]),
        ("נסעתי לתל-אביב היום", ["תל אביב"], ["לתל-אביב"]),
        ("גר בתל־אביב", ["תל אביב"], ["בתל־אביב"]),
        ("זה בֵּית סֵפֶר חדש", ["בית ספר"], ["בֵּית סֵפֶר"]),
        ("ביקר בבית הלבן", ["הבית הלבן"], ["בבית הלבן"]),
        ("בניגוד לחוק", ["בניגוד ל־"], ["בניגוד לחוק"]),
        ("Real trees.", ["red tape"], []),
        ("Nothing.", ["", "…", "?"], []),
    ],
)
def test_entry_is_found_however_it_is_written(sentence, forms, expected):
    assert highlight_forms(sentence, forms)[1::2] == expected


TEXTS = st.text("abİßﬁ -…'בה־ְ😀", max_size=12)


@given(TEXTS, st.lists(TEXTS, max_size=3))
def test_segments_add_up_to_the_sentence(sentence, forms):
    assert "".join(highlight_forms(sentence, forms)) == sentence
