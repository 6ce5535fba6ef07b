"""Splitting a segment into words."""

import regex
from hypothesis import given
from hypothesis import strategies as st

from phraseme.checking.words import LETTER, PLACEHOLDER, UNSPACED, WORD_SEPARATOR, WordAnalyzer
from phraseme.languages import resolve_language

PLACEHOLDER_OR_WORD = regex.compile(
    rf"(?V1){PLACEHOLDER}|([{UNSPACED}]|{LETTER}+(?:[_&]{LETTER}+)*(?:\+\+|#)?)"
)
FRAGMENTS = [*"aé字 \n_&-.#<>{}%1😀", "++", "http://", "<b x>", "%s"]


@given(st.lists(st.lists(st.sampled_from(FRAGMENTS), max_size=12).map("".join), max_size=3))
def test_words_equal_those_of_a_token_scan(texts):
    for text, words in zip(texts, WordAnalyzer("xx").iter_word_lists(texts), strict=True):
        expected, end = [], 0
        for match in PLACEHOLDER_OR_WORD.finditer(text):
            if match[1]:
                follows_break = not WORD_SEPARATOR.fullmatch(text[end : match.start()])
                expected.append((match[1], match.start(), follows_break))
                end = match.end()
        assert [(word.text, word.start, word.follows_break) for word in words] == expected


def test_words_get_their_own_tokens_after_multibyte_characters():
    texts = ["字😀 été\n", "", "Ils aiment les chevaux."]
    *_, words = WordAnalyzer("fr", resolve_language("fr")).iter_word_lists(texts)
    assert [word.tag for word in words] == ["PRON", "VERB", "DET", "NOUN"]
    assert "cheval" in words[-1].lemmas
