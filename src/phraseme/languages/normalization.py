"""String normalization. Each level names the differences that it ignores.

| Level    | Ignores                                                    | Used for               |
|----------|------------------------------------------------------------|------------------------|
| token    | Unicode encoding, typographic punctuation, Hebrew points   | every corpus token     |
| spelling | the pack's alternative spellings                           | counting and matching  |
| lookup   | letter case, hyphens, apostrophes, ligatures, points       | comparing list entries |
| search   | as lookup, and diacritics                                  | search boxes, sorting  |
| letters  | letter case, diacritics, final letter forms, punctuation   | acronyms               |

A function whose name ends in `_array` is the vectorized equivalent of the scalar one.
"""

import re
import unicodedata
from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from phraseme.languages import LanguagePack, load_language_packs
from phraseme.runtime.arrays import find_indices, map_where, match_regex, to_arrow_strings

# A private-use character with which the segmenter marks the side where an affix was attached.
# In input text it counts as white space.
ATTACHMENT_MARK = "\ue000"
INVISIBLE_CODE_POINTS = [
    *range(32),  # control characters
    *(0x200B, 0xFEFF),  # zero-width spaces
    *(0x200E, 0x200F, *range(0x202A, 0x202F), *range(0x2066, 0x206A)),  # direction marks
    ord(ATTACHMENT_MARK),
]
# One character maps to one, so offsets in the translated text are offsets in the original.
ASCII_PUNCTUATION = {
    **dict.fromkeys(map(ord, "’‘ʼ´\u05f3"), "'"),
    **dict.fromkeys(map(ord, "“”„\u05f4"), '"'),
    **dict.fromkeys(map(ord, "\u2010\u2011\u05be"), "-"),
    **dict.fromkeys(INVISIBLE_CODE_POINTS, " "),
}
INNER_DASH = re.compile(r"–(?<=[^\W\d_]–)(?=[^\W\d_])")
LIGATURES = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl", "\u00ad": ""})
# Hebrew vowel points and cantillation marks, which are optional in writing.
OPTIONAL_MARKS = re.compile("[\u0591-\u05bd\u05bf\u05c1\u05c2\u05c4\u05c5\u05c7]")

# A fast path, not a language setting: token normalization leaves these frequent characters
# (ASCII, Latin-1 and Russian letters, Hebrew consonants) unchanged.
UNSTABLE_CHARACTER = "[^\\x00-\\x7fÀ-ÿ\u0410-\u044f\u0401\u0451\u05d0-\u05ea]"
_search_unstable_character = re.compile(UNSTABLE_CHARACTER).search
# Another fast path: without a match, lookup normalization only lowers ASCII capitals.
IRREGULAR_LOOKUP_TEXT = "[^ 0-9A-Za-zà-öø-ÿа-яא-ת]|^ | $|  "


def replace_inner_dashes(text: str) -> str:
    """Replace each en dash between two letters by a hyphen: "cost–benefit", but not "3–5"."""
    return INNER_DASH.sub("-", text) if "–" in text else text


def normalize_token(token: str) -> str:
    """Apply NFC, and unify apostrophes, quotation marks, hyphens, ligatures and optional marks."""
    if token.isascii() or not _search_unstable_character(token):
        return token
    composed = unicodedata.normalize("NFC", token.translate(ASCII_PUNCTUATION).translate(LIGATURES))
    return replace_inner_dashes(OPTIONAL_MARKS.sub("", composed)) or token


def normalize_tokens(tokens: list[str]) -> list[str]:
    """Apply `normalize_token` to each token. Returns `tokens` itself if none can change."""
    if not _search_unstable_character("".join(tokens)):
        return tokens
    return list(map(normalize_token, tokens))


def normalize_token_array(tokens: pa.Array) -> pa.Array:
    return map_where(match_regex(tokens, UNSTABLE_CHARACTER), normalize_token, tokens)


def normalize_spelling(word: str, language: LanguagePack) -> str:
    """Apply the pack's `spelling_pairs`, then its `same_spelling`, to the lowercase `word`."""
    if language.spelling_pairs:
        word = _parse_spelling_pairs(language).get(word, word)
    for letters, replacement in language.same_spelling:
        word = word.replace(letters, replacement)
    return word


def normalize_spelling_array(words: pa.Array, language: LanguagePack) -> pa.Array:
    if pairs := _parse_spelling_pairs(language):
        rows = find_indices(words, to_arrow_strings(pairs))
        standard_words = to_arrow_strings(pairs.values()).take(np.maximum(rows, 0))
        words = pc.if_else(rows >= 0, standard_words, words)
    for letters, replacement in language.same_spelling:
        words = pc.replace_substring(words, letters, replacement)
    return words


@cache
def _parse_spelling_pairs(language: LanguagePack) -> dict[str, str]:
    return dict(pair.split(":") for pair in language.spelling_pairs.split())


def normalize_for_lookup(texts: pa.Array) -> pa.Array:
    """Apply NFKC, lowercase, and reduce each run of spaces, hyphens and apostrophes to a space."""
    texts = texts.combine_chunks() if isinstance(texts, pa.ChunkedArray) else texts
    is_irregular = pc.match_substring_regex(texts, IRREGULAR_LOOKUP_TEXT)
    normalized = _normalize_irregular_texts(texts.filter(is_irregular))
    return pc.replace_with_mask(pc.ascii_lower(texts), is_irregular, normalized)


def _normalize_irregular_texts(texts: pa.Array) -> pa.Array:
    # NFKC does not decompose this ligature.
    texts = pc.replace_substring(pc.utf8_lower(pc.utf8_normalize(texts, "NFKC")), "œ", "oe")
    has_marks = match_regex(texts, r"[\x{591}-\x{5c7}\x{5f4}“”\p{Cf}]")
    texts = map_where(has_marks, normalize_token, texts)
    return pc.utf8_trim(pc.replace_substring_regex(texts, r"[\s\pZ_'’ʼ\x{5f3}‐–\-]+", " "), " ")


def normalize_for_search(texts: pa.Array) -> pa.Array:
    """Apply `normalize_for_lookup`, and remove diacritics."""
    decomposed = pc.utf8_normalize(normalize_for_lookup(texts), "NFD")
    return pc.replace_substring_regex(decomposed, r"\p{Mn}", "")


def normalize_to_letters(text: str, language: LanguagePack) -> str:
    """Keep the lowercase base letters, digits and hyphens of `text`, in their non-final forms."""
    letters = re.sub(r"[^\w-]", "", unicodedata.normalize("NFD", text.lower()))
    return normalize_final_letters(letters, language)


def normalize_final_letters(text: str, language: LanguagePack) -> str:
    """Replace each word-final letter form in the pack's `final_letters` by its ordinary form."""
    # For a few letters, `str.replace` is faster than `str.translate`.
    for final_letter, ordinary_letter in zip(*language.final_letters, strict=True):
        text = text.replace(final_letter, ordinary_letter)
    return text


def generate_typographic_variants(form: str) -> list[str]:
    """Invert token normalization: list `form` with ASCII and with typographic punctuation.

    A form in the `script` of a pack gets that pack's `typographic_marks`, whatever the language of
    the lexicon. The result may contain duplicates.
    """
    if form.isascii() and "'" not in form:
        return [form]
    ascii_form = form.translate(_build_ascii_quote_table())
    for pack in load_language_packs().values():
        if pack.typographic_marks and pack.script and re.search(f"[{pack.script}]", form):
            quotes = dict(pack.typographic_marks)
            hyphen = quotes.pop("-", "-")
            inner_hyphen = f"[-{hyphen}](?=.)"
            return [
                form,
                ascii_form,
                ascii_form.translate(str.maketrans(quotes)),
                *(re.sub(inner_hyphen, joiner, ascii_form) for joiner in (" ", "-", hyphen)),
            ]
    return [form, ascii_form, ascii_form.replace("'", "’"), ascii_form.replace("œ", "oe")]


@cache
def _build_ascii_quote_table() -> dict[int, str]:
    """Map the curly apostrophe and every pack's typographic quotes to ASCII."""
    table = {ord("’"): "'"}
    for pack in load_language_packs().values():
        marks = pack.typographic_marks.items()
        table |= {ord(mark): ascii_mark for ascii_mark, mark in marks if ascii_mark != "-"}
    return table
