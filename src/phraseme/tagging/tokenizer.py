"""Splits text into tokens and sentences.

The text is first split at white space into chunks such as `(l'eau),`. The regular expression runs
once per distinct chunk, and the remaining work is on integer arrays.
"""

import re
from itertools import accumulate, pairwise

import numpy as np

from phraseme.formats.documents.line_wrapping import WRAP_FILLER
from phraseme.languages import NEVER_MATCH, LanguagePack
from phraseme.languages.normalization import ASCII_PUNCTUATION, replace_inner_dashes
from phraseme.runtime.cache import PackedStringCache
from phraseme.runtime.packed_strings import PackedStrings
from phraseme.tagging.chunks import FLAG_BYTE, assemble_tokens, compute_boundary_flags, find_chunks
from phraseme.tagging.context_rules import iter_final_stop_offsets, iter_placeholder_spans
from phraseme.tagging.placeholders import NON_CODE_PLACEHOLDER, PLACEHOLDER
from phraseme.tagging.simple_chunks import SimpleChunkSplitter
from phraseme.tagging.tokens import SEPARATOR, TokenizedText

# Every quantifier is bounded, so that no input makes matching quadratic.
LETTER = r"[\w\u0300-\u036f\u00ad\u200c\u200d]"
EMAIL_ADDRESS = r"\w[\w.+-]{0,63}+@[\w-]{1,63}(?:\.[\w-]{1,63}){1,8}"
INITIALS = r"(?:[^\W\d_]\.){2,8}|[A-HJ-Z]\.(?!\S)"
NUMBER = r"\d{1,30}(?:[.,:/]\d{1,30}){1,9}(?!\w)"
# An emoji keeps its variation selector or skin tone modifier.
PUNCTUATION = r"[.!?]{1,50}|-{2,50}|[^\s\u00ad][\ufe0f\U0001f3fb-\U0001f3ff]?"
SUPERSCRIPT_DIGITS = "⁰¹²³⁴-⁹"
# A superscript that is part of its token: 10⁻³, x², km², ¹⁴C.
SUPERSCRIPT_TOKEN = (
    rf"(?<!\w)(?:(?:\d{{1,3}}⁻?[{SUPERSCRIPT_DIGITS}]{{1,3}}|[b-zB-HJ-Z]⁻?[{SUPERSCRIPT_DIGITS}]"
    rf"|\d{{0,9}}(?:[cdkmnµμ]?m|ft|yd|mi|mc)⁻?[²³]|[{SUPERSCRIPT_DIGITS}]{{1,3}}[A-Z])(?!\w))"
)
# Note marks and emphasis marks are in no token, so they do not separate their neighbours.
IGNORED_MARK = (
    rf"[{SUPERSCRIPT_DIGITS}]{{1,9}}(?:[,˒⁻–-][{SUPERSCRIPT_DIGITS}]{{1,9}}){{0,9}}"
    r"|(?<=[^\s\d(\[])(?:\[(?:[1-9]\d{0,2}(?:[,–-]\d{1,3}){0,9}|\^\w{1,30})\]|[†‡]{1,3})"
    r"|(?<![\w*/.])[*_]{1,3}+(?=[^\W\d_])"
    r"""|(?:(?<=[^\W\d_])|(?<=[^\W\d_][.,;:!?]))[*_]{1,3}+(?![\w*])"""
)
# An identifier such as __init__ keeps its underscores.
_replace_marks = re.compile(
    rf"{PLACEHOLDER}|{SUPERSCRIPT_TOKEN}|__\w{{1,60}}__|({IGNORED_MARK})"
).sub
_search_mark_character = re.compile(rf"[{SUPERSCRIPT_DIGITS}\[†‡*_]").search

# Tabs and line breaks are already white space, and need no translation.
_TRANSLATED_CHARACTERS = "".join(
    character for character in map(chr, ASCII_PUNCTUATION) if character not in "\t\n\r"
)
_search_translated_character = re.compile(f"[{_TRANSLATED_CHARACTERS}–]").search


def _mask_ignored_marks(text: str) -> str:
    """Replace each IGNORED_MARK by white space of the same length."""
    if not _search_mark_character(text):
        return text
    return _replace_marks(lambda match: WRAP_FILLER * len(match[1] or "") or match[0], text)


def _translate_punctuation(text: str) -> str:
    return replace_inner_dashes(text.translate(ASCII_PUNCTUATION))


def _join_slices(text: str, parts: list[str]) -> str:
    """Cut `text` into slices with the lengths of `parts`, and join them by SEPARATOR."""
    offsets = accumulate(map(len, parts), initial=0)
    return SEPARATOR.join([text[start:end] for start, end in pairwise(offsets)])


class Tokenizer:
    """A rule-based tokenizer and sentence splitter, configured by a language pack.

    With `keep_code`, inline code, format specifiers and variables are split like any other text.
    """

    def __init__(self, language: LanguagePack, keep_code: bool = False) -> None:
        self._language, self._keep_code = language, keep_code
        word_end = rf"(?!-?{LETTER})"
        enclitic = rf"(?i:{language.enclitics})(?=(?i:{language.enclitics}){{0,3}}{word_end})"
        abbreviations = "|".join(map(re.escape, language.abbreviations)) or NEVER_MATCH
        # The first alternative that matches wins.
        alternatives = [
            NON_CODE_PLACEHOLDER if keep_code else PLACEHOLDER,
            EMAIL_ADDRESS,
            rf"(?:{abbreviations})\.(?!\.)",
            INITIALS,
            NUMBER,
            SUPERSCRIPT_TOKEN,
            language.word.replace("H", language.letter),
            rf"(?i:{language.unsplit}){word_end}",
            rf"(?i:{language.proclitics})",
            rf"(?<={LETTER}){enclitic}|(?=')(?:{enclitic})",
            rf"{LETTER}(?:(?!{enclitic})(?:{LETTER}|[-'&](?={LETTER}))){{0,200}}",
            PUNCTUATION,
        ]
        # With one capturing group, `re.split` returns gaps and tokens alternately. The lookahead
        # spares white space the alternatives.
        self._token_pattern = re.compile(rf"(?=\S)({'|'.join(alternatives)})")
        self._split_simple_chunks = SimpleChunkSplitter(language)
        self._split_cache = PackedStringCache(self._split_chunks)

    def __call__(self, text: bytes) -> TokenizedText:
        """Tokenize the UTF-8 `text`."""
        placeholder_spans = () if self._keep_code else iter_placeholder_spans(text)
        chunk_ids, chunk_starts, distinct_chunks = find_chunks(
            text, placeholder_spans, iter_final_stop_offsets(text, self._language)
        )
        return assemble_tokens(self._split_cache(distinct_chunks), chunk_ids, chunk_starts)

    def split(self, text: str) -> list[str]:
        """Return the tokens of a short text, in their original spelling."""
        matches = self._token_pattern.finditer(_translate_punctuation(_mask_ignored_marks(text)))
        return [text[match.start() : match.end()] for match in matches]

    def _split_chunks(self, chunks: PackedStrings) -> PackedStrings:
        split_chunks, other_rows = self._split_simple_chunks(chunks)
        if not len(other_rows):
            return split_chunks
        others = map(self._split_chunk, chunks.take(other_rows).to_texts())
        rows = np.arange(chunks.size)
        rows[other_rows] = np.arange(chunks.size, chunks.size + len(other_rows))
        return (split_chunks + PackedStrings.from_texts(others)).take(rows).compact()

    def _split_chunk(self, chunk: str) -> str:
        """Return the chunk in the split format that `chunks` describes."""
        chunk = chunk.replace(SEPARATOR, " ")
        masked_chunk = _mask_ignored_marks(chunk)
        if _search_translated_character(masked_chunk):
            # Match the translated text, but keep the original characters.
            parts = self._token_pattern.split(_translate_punctuation(masked_chunk))
            split_chunk = _join_slices(chunk, parts)
            masked_chunk = (
                split_chunk if masked_chunk == chunk else _join_slices(masked_chunk, parts)
            )
        else:
            split_chunk = masked_chunk = SEPARATOR.join(self._token_pattern.split(chunk))
        return split_chunk + chr(FLAG_BYTE | compute_boundary_flags(masked_chunk))
