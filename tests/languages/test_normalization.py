import pytest
from hypothesis import given
from hypothesis import strategies as st

from phraseme.languages import load_language_packs, require_language
from phraseme.languages.detokenization import detokenize, detokenize_array
from phraseme.languages.normalization import (
    generate_typographic_variants,
    normalize_for_lookup,
    normalize_for_search,
    normalize_spelling,
    normalize_spelling_array,
    normalize_to_letters,
    normalize_token,
    normalize_token_array,
    normalize_tokens,
)
from phraseme.runtime.arrays import to_arrow_strings

LANGUAGES = st.sampled_from(list(load_language_packs().values()))
WORDS = st.sampled_from(
    [
        *("do", "n't", "'s", "'", "shoe", "à", "À", "de", "le", "les", "qu'", "l'", "eau", "œuvre"),
        *("ו", "ב", "ה", "כש", "בית", 'דו"ח', "ג'", "תכנית", "שווק", "ביי", "3", "-"),
    ]
)


@pytest.mark.parametrize(
    ("token", "expected"),
    [("l’", "l'"), ("e\u0301te\u0301", "été"), ("ﬁn", "fin"), ("בֵּית", "בית"), ("דו״ח", 'דו"ח')],
)
def test_token_level(token, expected):
    assert normalize_token(token) == expected


@given(st.lists(st.text(st.characters(exclude_categories=["Cs"]), max_size=5) | WORDS))
def test_token_level_implementations_agree(tokens):
    expected = list(map(normalize_token, tokens))
    assert normalize_tokens(tokens) == expected
    assert normalize_token_array(to_arrow_strings(tokens)).to_pylist() == expected


@given(st.lists(WORDS), LANGUAGES)
def test_spelling_level_implementations_agree(words, language):
    expected = [normalize_spelling(word, language) for word in words]
    assert normalize_spelling_array(to_arrow_strings(words), language).to_pylist() == expected


def test_spelling_level_uses_the_pack():
    hebrew, french = require_language("he"), require_language("fr")
    assert normalize_spelling("תכנית", hebrew) == "תוכנית"
    assert normalize_spelling("תכנית", french) == "תכנית"
    assert normalize_spelling("oeuvre", french) == "œuvre"


def test_lookup_level_keeps_diacritics_and_search_level_removes_them():
    texts = to_arrow_strings([" Chef-d’Œuvre ", "Pâte  brisée", "בֵּית־סֵפֶר"])
    assert normalize_for_lookup(texts).to_pylist() == ["chef d oeuvre", "pâte brisée", "בית ספר"]
    assert normalize_for_search(texts).to_pylist() == ["chef d oeuvre", "pate brisee", "בית ספר"]


def test_letters_level():
    assert normalize_to_letters("É.-U.", require_language("fr")) == "e-u"
    assert normalize_to_letters('או"ם', require_language("he")) == "אומ"


@pytest.mark.parametrize(
    ("form", "expected"),
    [
        ("red tape", {"red tape"}),
        ("d’œuvre", {"d’œuvre", "d'œuvre", "d'oeuvre"}),
        ('דו"ח-על', {'דו"ח-על', "דו״ח-על", 'דו"ח על', 'דו"ח־על'}),
    ],
)
def test_typographic_variants(form, expected):
    assert set(generate_typographic_variants(form)) == expected


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("en", "do n't go", "don't go"),
        ("fr", "à le fond de l' eau", "au fond de l'eau"),
        ("fr", "parce qu'", "parce que"),
        ("he", 'ו ב דו"ח', "ובדו״ח"),
    ],
)
def test_detokenization(language, text, expected):
    assert detokenize(text, require_language(language).spelling) == expected


@given(st.lists(st.lists(WORDS, max_size=6).map(" ".join)), LANGUAGES)
def test_detokenization_implementations_agree(texts, language):
    expected = [detokenize(text, language.spelling) for text in texts]
    assert detokenize_array(to_arrow_strings(texts), language.spelling).to_pylist() == expected


def test_detokenization_rules_may_use_any_unicode_script():
    rules = [[r"(\p{Cyrillic}) -то", r"\1-то"]]
    assert detokenize("кто -то", rules) == "кто-то"
    assert detokenize_array(to_arrow_strings(["кто -то"]), rules).to_pylist() == ["кто-то"]
