"""Encoding tagged text for the lexicon trie and the annotator: integer attributes per word type."""

import re
import struct
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from hashlib import blake2b
from itertools import count

import numpy as np

from phraseme.languages import LanguagePack
from phraseme.languages.detokenization import detokenize
from phraseme.languages.normalization import normalize_spelling
from phraseme.languages.reference_statistics import load_reference_statistics
from phraseme.matching.rules import BARRIER_TAGS, SLOT_TAGS, build_slot_table, is_gap_barrier
from phraseme.matching.word_parts import get_acronym, lemmatize_parts, split_hyphenated_word
from phraseme.runtime.arrays import HASH_MULTIPLIER, Array, compile_kernel, compute_offsets
from phraseme.runtime.cache import FunctionCache, PackedStringCache
from phraseme.runtime.intrinsics import count_trailing_zeros
from phraseme.runtime.packed_strings import PackedStrings
from phraseme.tagging.built_in import TaggedText, get_lemmatizer
from phraseme.tagging.lemmatizer import Paradigm
from phraseme.tagging.particles import link_particles
from phraseme.tagging.word_types import HEADING, PLACEHOLDER, WordType, parse_word_type
from phraseme.tags import TAG_IDS, TAGS

# The columns of `EncodedTokens.attributes`. The first three are the string hashes that entry
# patterns match. Stored models refer to these names, and hash the values into their weights.
TOKEN_ATTRIBUTES = (
    *("form", "lemma", "class", "tag", "role", "frequency", "letters"),
    *("shape", "readings", "field", "sense"),
    *("part_forms", "part_lemmas", "part_acronyms", "part_multiplier"),
)
# The first three hash the parts of a hyphenated word as a trie path of that many words: as forms,
# as lemmas, and with acronyms in capitals. The last is HASH_MULTIPLIER to the number of parts.
PART_FORMS, PART_LEMMAS, PART_ACRONYMS, PART_MULTIPLIER = range(11, 15)
FORM, LEMMA, CLASS, TAG, ROLE, FREQUENCY, LETTERS = range(7)
# The values of ROLE. A barrier ends a gap. The last three are skipped where they are attached.
ORDINARY, BARRIER, HYPHEN, ARTICLE, SUFFIX = range(5)
# A word of several characters with any other tag is ORDINARY.
ROLE_TAGS = frozenset([*BARRIER_TAGS, "DET", "PRON"])
NO_TAG, DET = len(TAGS), TAG_IDS["DET"]
# Classes are upper-case, so that no normalized word equals one. Stored models contain them.
CAPITALISED_CLASS, HYPHENATED_CLASS, HYPHEN_CLASS = "CAPITALISED", "HYPHENATED", "HYPHEN"
# No entry has this word, because a tab separates the words of an entry pattern.
UNMATCHABLE = "\t"
# A word vector's first dimensions have the most variance, so their signs form semantic clusters:
# coarse ones ("field") and fine ones ("sense").
FIELD_BITS, SENSE_BITS = 4, 8
# Each token of a mask, and an article before it.
MAX_CITATION_LENGTH = 2 * 64
ROW_FORMAT = struct.Struct(f"={len(TOKEN_ATTRIBUTES)}q")
# Copying a hash object is quicker than constructing one.
_copy_empty_hash = blake2b(digest_size=8).copy
_unpack_int64 = struct.Struct("<q").unpack


def hash_string(text: str) -> int:
    """Return an int64 hash that is the same in every process and release."""
    state = _copy_empty_hash()
    state.update(text.encode())
    code: int = _unpack_int64(state.digest())[0]
    return code


def _hash_path(codes: list[int]) -> int:
    """Return the int64 key of a trie path, from the hashes of its words."""
    key = 0
    for code in codes:
        key = key * HASH_MULTIPLIER + code
    return (key + 2**63) % 2**64 - 2**63


@dataclass(frozen=True)
class EncodedTokens:
    """The tokens of a tagged text, without attached articles, suffixes and joining hyphens."""

    types: PackedStrings  # the distinct word types
    attributes: Array  # (type_count + 1, attribute_count) int64; the last row is a sentence edge
    type_ids: Array  # (token_count,) int32
    sentence_offsets: Array  # (sentence_count + 1,) int32
    text_indexes: Array  # (token_count,) int64: each token's index in the tagged text
    text_type_ids: Array  # the type ids of the tagged text, skipped tokens included

    def get_citation_type_ids(self, start: int, mask: int) -> Array:
        """Apply `write_citation_type_ids` to one match."""
        type_ids = np.empty(MAX_CITATION_LENGTH, np.int32)
        count = write_citation_type_ids(
            start, mask, self.text_indexes, self.text_type_ids, self.attributes, type_ids
        )
        return type_ids[:count]


@compile_kernel
def write_citation_type_ids(
    start: int,
    mask: int,
    text_indexes: Array,  # (token_count,) int64
    text_type_ids: Array,  # (text_token_count,) int32
    attributes: Array,  # (type_count + 1, attribute_count) int64
    type_ids: Array,  # (MAX_CITATION_LENGTH,) int32, output
) -> int:
    """Write the types of a match with its articles, and return their number.

    So the citation form is "au niveau", not "à niveau".
    """
    count, previous_index = 0, -1
    while mask:
        index, mask = text_indexes[start + count_trailing_zeros(mask)], mask & mask - 1
        preceding_id = text_type_ids[index - 1]
        has_article = index > 0 and attributes[preceding_id, ROLE] == ARTICLE
        has_one_token_gap = 0 <= previous_index == index - 2
        type_ids[count] = preceding_id
        count += has_article or (has_one_token_gap and attributes[preceding_id, TAG] == DET)
        type_ids[count] = text_type_ids[index]
        count, previous_index = count + 1, index
    return count


class TokenFeatureEncoder:
    """Computes TOKEN_ATTRIBUTES for one language, once per word type."""

    def __init__(self, language: LanguagePack) -> None:
        self.language = language
        statistics = load_reference_statistics(language)
        words = PackedStrings.from_arrow(statistics.words).to_texts()
        self._reference_rows = dict(zip(words, count()))
        senses = (statistics.vectors[:, :SENSE_BITS] > 0) @ (1 << np.arange(SENSE_BITS))
        self._senses = np.where(statistics.vectors.any(axis=1), senses, -1).tolist()
        zipf = np.maximum(statistics.lemma_zipf, statistics.form_zipf)
        self._frequency_bins = (zipf * 1.5).astype(int).tolist()
        # An entry cites one person of a reflexive pronoun ("se rendre compte") and matches all.
        persons = {form: forms[0] for forms in language.persons for form in forms}
        self.slots = build_slot_table(language) | persons
        self._lemmatizer = get_lemmatizer(language)
        self._encoded_types = PackedStringCache(self._encode_new_types)
        self._recurring_codes = FunctionCache(hash_string)  # of classes, and of parts of words
        self._possible_tags = FunctionCache(self._compute_possible_tags)

    def encode_types(self, types: list[str]) -> Array:
        """Return the `EncodedTokens.attributes` of the word types."""
        return self._look_up_types(PackedStrings.from_texts(types))

    def _look_up_types(self, types: PackedStrings) -> Array:
        # The sentence edge is the empty string.
        starts, ends = np.zeros((2, types.size + 1), np.int32)
        starts[:-1], ends[:-1] = types.starts, types.ends
        rows = self._encoded_types(PackedStrings(types.data, starts, ends)).concatenate()
        return rows.view(np.int64).reshape(-1, len(TOKEN_ATTRIBUTES))

    def encode(self, text: TaggedText) -> EncodedTokens:
        """Link separable verbs, which renumbers the word types, and encode the tokens."""
        text = link_particles(text, self.language)
        types = PackedStrings.from_arrow(text.types)
        attributes = self._look_up_types(types)
        type_ids, sentence_offsets = text.type_ids, text.sentence_offsets
        if self.language.attached_article:
            roles = attributes[:, ROLE].take(type_ids)
            keep = ~_find_attached_tokens(roles, text.starts, text.lengths)
            sentence_offsets = compute_offsets(keep, np.int32)[sentence_offsets]
            type_ids, indexes = type_ids[keep], np.flatnonzero(keep)
        else:
            indexes = np.arange(len(type_ids))
        return EncodedTokens(types, attributes, type_ids, sentence_offsets, indexes, text.type_ids)

    def normalize(self, word: str) -> str:
        return normalize_spelling(word.lower(), self.language)

    def get_match_strings(self, word_type: str) -> tuple[str, str, str]:
        """Return the normalized form, the normalized lemma and the class of a word type."""
        form, lemma, tag = parse_word_type(word_type)
        paradigm = self._lemmatizer.get_paradigm(form.lower()) if tag == "PROPN" else {}
        return self._compute_match_strings(form, form.lower(), lemma, tag, paradigm)

    def _compute_match_strings(
        self, form: str, lowercase_form: str, lemma: str, tag: str, paradigm: Paradigm
    ) -> tuple[str, str, str]:
        if tag in SLOT_TAGS and lowercase_form in self.slots:
            lemma = self.slots[lowercase_form]
        elif tag in self.language.uninflected_tags:
            lemma = form
        elif tag == "PROPN" and "NOUN" in paradigm:
            lemma = self._lemmatizer(lowercase_form, "NOUN", paradigm)
        if tag == "PROPN" or (form[0].isupper() and tag in ("NOUN", "ADJ", "X")):
            token_class = CAPITALISED_CLASS
        elif form == "-":
            token_class = HYPHEN_CLASS
        elif "-" in form and re.search(r"[^\W\d]-[^\W\d]", form):
            token_class = HYPHENATED_CLASS
        else:
            token_class = tag
        match_form = normalize_spelling(lowercase_form, self.language)
        is_lemma = lemma in (lowercase_form, form)
        match_lemma = match_form if is_lemma else self.normalize(lemma)
        return match_form, match_lemma, token_class

    def split_parts(self, word: WordType) -> tuple[list[str], list[str]]:
        """Return the forms and the lemmas of the parts of a normalized word."""
        forms = split_hyphenated_word(word.form, self.language)
        if len(forms) == 1:
            return forms, [word.lemma]
        lemmas = lemmatize_parts(forms, word.upos, self.language, self._lemmatizer)
        return forms, list(map(self.normalize, lemmas))

    def build_citation_form(self, types: Sequence[str], lemmatize_verb: bool = True) -> str:
        """Return a citation form for a match that is in no lexicon. A name stays as written."""
        words = list(map(parse_word_type, types))
        forms = [word.form for word in words]
        if any(word.upos != "PROPN" and word.form.islower() for word in (words[0], words[-1])):
            if (words[0].upos, words[-1].upos) == ("NOUN", "VERB"):
                words.reverse()
            forms = []
            for form, lemma, tag in words:
                is_initial = all(previous in self.language.reflexives for previous in forms)
                if lemmatize_verb and is_initial and tag in ("VERB", "AUX"):
                    forms.append(lemma)
                else:
                    forms.append(form.lower() if tag != "PROPN" and lemma.islower() else form)
        return detokenize(" ".join(forms), self.language.spelling)

    def _encode_new_types(self, types: PackedStrings) -> PackedStrings:
        fields = [word_type.split("\t") for word_type in types.to_texts()]
        lowercase_forms = [row[0].lower() for row in fields]
        paradigm_ids = self._lemmatizer.get_paradigm_ids(lowercase_forms)
        rows = map(self._encode_type, fields, lowercase_forms, paradigm_ids)
        return PackedStrings.from_rows(
            np.frombuffer(b"".join(rows), np.int64).reshape(len(fields), -1)
        )

    def _encode_type(self, fields: list[str], lowercase_form: str, paradigm_id: int) -> bytes:
        """Return the TOKEN_ATTRIBUTES of a word type as packed int64 values."""
        if len(fields) == 1:
            return ROW_FORMAT.pack(*[NO_TAG] * len(TOKEN_ATTRIBUTES))
        form, lemma, tag, note = fields[0], fields[1], fields[2], fields[-1]
        match_form, match_lemma, token_class = self._compute_match_strings(
            form, lowercase_form, lemma, tag, self._lemmatizer.paradigms[paradigm_id]
        )
        if note == PLACEHOLDER:
            match_form = match_lemma = token_class = UNMATCHABLE
        form_code = hash_string(match_form)
        lemma_code = form_code if match_lemma == match_form else hash_string(match_lemma)
        row = self._reference_rows.get(lemma.lower(), -1)
        if row < 0 and lemma != lowercase_form:
            row = self._reference_rows.get(lowercase_form, -1)
        is_inflected, sense = lowercase_form != match_lemma, self._senses[row]
        shape = form[0].isupper() + 2 * form.isupper() + 4 * form.isalpha() + 8 * is_inflected
        part_forms, part_lemmas, part_acronyms = form_code, lemma_code, lemma_code
        multiplier = HASH_MULTIPLIER
        if "-" in form or form != lowercase_form:
            # In a heading, a word that stays capitalized is not a common word: "Nato" for "NATO".
            is_recased_name = note == HEADING and not form.islower()
            written_form = form.upper() if is_recased_name else form
            if "-" in form or "-" in match_form or get_acronym(written_form):
                parts = self._encode_parts(written_form, WordType(match_form, match_lemma, tag))
                part_forms, part_lemmas, part_acronyms, multiplier = parts
        role = self._get_role(form, tag) if tag in ROLE_TAGS or len(form) == 1 else ORDINARY
        return ROW_FORMAT.pack(
            form_code, lemma_code, self._recurring_codes[token_class],
            TAG_IDS[tag], role, self._frequency_bins[row], len(form), shape,
            self._possible_tags[paradigm_id], sense if sense < 0 else sense % (1 << FIELD_BITS),
            sense, part_forms, part_lemmas, part_acronyms, multiplier,
        )  # fmt: skip

    def _compute_possible_tags(self, paradigm_id: int) -> int:
        return sum(1 << TAG_IDS[tag] for tag in self._lemmatizer.paradigms[paradigm_id])

    def _encode_parts(self, written_form: str, word: WordType) -> list[int]:
        """Return the attributes from PART_FORMS on, for a form and its normalized `word`."""
        forms, lemmas = self.split_parts(word)
        written_parts = split_hyphenated_word(written_form, self.language)
        acronyms = [
            get_acronym(written) or part
            for written, part in zip(written_parts, forms, strict=False)
        ]
        if word.form == UNMATCHABLE:
            acronyms = forms
        paths = map(self._recurring_codes.get_many, (forms, lemmas, acronyms))
        return [*map(_hash_path, paths), _hash_path([1] + [0] * len(forms))]

    def _get_role(self, form: str, tag: str) -> int:
        if form == "-" or (form == "–" and self.language.attached_article):
            return HYPHEN
        if tag == "DET" and form == self.language.attached_article:
            return ARTICLE
        if tag == "PRON" and form in self.language.suffixes:
            return SUFFIX
        return BARRIER if is_gap_barrier(form, tag) else ORDINARY


def _find_attached_tokens(roles: Array, starts: Array, lengths: Array) -> Array:
    """Flag attached articles, suffixes and joining hyphens. Without them, בית־הספר is בית ספר."""
    # Index i describes the boundary before token i. Segments of one written word share a start.
    is_same_word, is_adjacent = np.zeros((2, len(roles) + 1), bool)
    is_same_word[1:-1] = starts[1:] == starts[:-1]
    is_adjacent[1:-1] = starts[1:] == starts[:-1] + lengths[:-1]
    return np.asarray(
        (roles == ARTICLE) & (is_same_word[1:] | is_adjacent[1:])
        | (roles == SUFFIX) & is_same_word[:-1]
        | (roles == HYPHEN) & is_adjacent[:-1] & is_adjacent[1:]
    )


@cache
def get_token_encoder(language: LanguagePack) -> TokenFeatureEncoder:
    return TokenFeatureEncoder(language)
