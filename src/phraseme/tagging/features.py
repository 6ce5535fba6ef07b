"""The features of a word form that the tagger's network embeds.

A feature's name is the code of its template followed by its value: "3ing" is the three-letter
suffix "ing". Trained taggers store these names.
"""

import re
from typing import NamedTuple, TypeAlias

import numpy as np

from phraseme.languages.normalization import ATTACHMENT_MARK
from phraseme.runtime.arrays import Array, compile_kernel
from phraseme.runtime.cache import FunctionCache
from phraseme.runtime.intrinsics import load_int64, store_int64
from phraseme.runtime.packed_strings import PADDING, PackedStrings, StringInterner
from phraseme.tagging.lemmatizer import Lemmatizer, Paradigm, is_inflected_as
from phraseme.tagging.network import UNKNOWN_FEATURE
from phraseme.tags import TAG_IDS

# Eight substring templates: the whole word (w), its suffixes of one to five letters (1 to 5), and
# its prefixes of one and three (a, c). Then four class templates: its shape (s), its tags in the
# word list (t), both of those (u), and its inflection codes (i).
SUBSTRING_CODES = np.array(list(b"w12345ac"), np.uint8)
SUBSTRING_COUNT, CLASS_TEMPLATE_COUNT = len(SUBSTRING_CODES), 4
FEATURES_PER_FORM = SUBSTRING_COUNT + CLASS_TEMPLATE_COUNT
# A substring omits everything before a suffix, and after a prefix, of these lengths, unless 0.
SUFFIX_LENGTHS = np.array([0, 1, 2, 3, 4, 5, 0, 0])
PREFIX_LENGTHS = np.array([0, 0, 0, 0, 0, 0, 1, 3])
# The most that a word's substring features take beyond the word itself: 4 bytes per letter.
MAX_ADDED_BYTES = SUBSTRING_COUNT + 4 * int(SUFFIX_LENGTHS.sum() + PREFIX_LENGTHS.sum())
DIGIT = re.compile(r"\d")

# What determines the class features: the shape, "=" or "-" for whether the paradigm is that of the
# whole word or of its last hyphenated part, and the paradigm id.
FormClass: TypeAlias = tuple[str, str, int]


class FormBatch(NamedTuple):
    """Forms with their word list entries, which several functions need."""

    forms: list[str]
    lowercase_forms: list[str]
    paradigm_ids: list[int]
    lemmatizer: Lemmatizer

    @classmethod
    def look_up(cls, forms: list[str], lemmatizer: Lemmatizer) -> "FormBatch":
        lowercase_forms = list(map(str.lower, forms))
        return cls(forms, lowercase_forms, lemmatizer.get_paradigm_ids(lowercase_forms), lemmatizer)


class FeatureIndex:
    """Maps forms to the rows of their features in the embedding table."""

    def __init__(self, feature_ids: dict[str, int], lemmatizer: Lemmatizer) -> None:
        self._feature_ids, self._lemmatizer = feature_ids, lemmatizer
        self._interner = StringInterner(len(feature_ids))
        self._interner.intern(PackedStrings.from_texts(feature_ids))
        self._rows = np.array([*feature_ids.values(), UNKNOWN_FEATURE], np.int32)
        self._encoded_classes = FunctionCache(self._encode_class)

    def encode(self, batch: FormBatch, feature_ids: Array) -> None:
        """Fill the first FEATURES_PER_FORM columns of `feature_ids`, which has a row per form."""
        words, classes = _classify_forms(batch)
        indices = self._interner.intern(_extract_substring_features(words), add=False)
        feature_ids[:, :SUBSTRING_COUNT] = self._rows.take(indices).reshape(-1, SUBSTRING_COUNT)
        class_data = b"".join(self._encoded_classes.get_many(classes))
        class_rows = np.frombuffer(class_data, np.int32).reshape(-1, CLASS_TEMPLATE_COUNT)
        feature_ids[:, SUBSTRING_COUNT:FEATURES_PER_FORM] = class_rows

    def _encode_class(self, form_class: FormClass) -> bytes:
        names = _extract_class_features(form_class, self._lemmatizer)
        rows = [self._feature_ids.get(name, UNKNOWN_FEATURE) for name in names]
        return np.array(rows, np.int32).tobytes()


def extract_feature_names(batch: FormBatch) -> list[list[str]]:
    """Return the FEATURES_PER_FORM feature names of each form."""
    words, classes = _classify_forms(batch)
    names = _extract_substring_features(words).to_texts()
    return [
        names[row * SUBSTRING_COUNT : (row + 1) * SUBSTRING_COUNT]
        + _extract_class_features(form_class, batch.lemmatizer)
        for row, form_class in enumerate(classes)
    ]


def get_word_list_labels(batch: FormBatch) -> list[int]:
    """Return for each form a bit mask of the tags that the word list allows, or 0 if unreliable."""
    if not batch.lemmatizer.is_word_list_exhaustive:
        return [0] * len(batch.forms)
    paradigms = batch.lemmatizer.paradigms
    masks = {index: _get_paradigm_labels(paradigms[index]) for index in set(batch.paradigm_ids)}
    return [
        mask | (not form.islower()) << TAG_IDS["PROPN"] if mask and len(form) > 3 else 0
        for form, mask in zip(batch.forms, map(masks.get, batch.paradigm_ids), strict=True)
    ]


def _get_paradigm_labels(paradigm: Paradigm) -> int:
    if paradigm.keys() <= {"PROPN"}:
        return 0
    tags = set(paradigm)
    if is_inflected_as(paradigm, "VERB"):
        tags.update(["ADJ", "NOUN"])  # Word lists omit "detailed" and "funding".
    return sum([1 << TAG_IDS[tag] for tag in tags])


def _classify_forms(batch: FormBatch) -> tuple[list[str], list[FormClass]]:
    """Return each form in lowercase and with 0 for any digit, and its class."""
    forms, lemmatizer = batch.forms, batch.lemmatizer
    words, paradigm_ids = batch.lowercase_forms.copy(), batch.paradigm_ids.copy()
    sources = ["="] * len(forms)
    for row in [row for row, word in enumerate(words) if not word.isalpha()]:
        word = DIGIT.sub("0", forms[row].rstrip(ATTACHMENT_MARK).lower())
        if word != words[row]:
            words[row], paradigm_ids[row] = word, lemmatizer.get_paradigm_id(word)
        # A word that the list lacks takes the paradigm of its last hyphenated part.
        if "-" in word and not paradigm_ids[row]:
            sources[row] = "-"
            paradigm_ids[row] = lemmatizer.get_paradigm_id(word.rpartition("-")[2])
    return words, list(zip(map(_compute_shape, forms), sources, paradigm_ids, strict=True))


def _extract_class_features(form_class: FormClass, lemmatizer: Lemmatizer) -> list[str]:
    shape, source, paradigm_id = form_class
    paradigm = lemmatizer.paradigms[paradigm_id]
    tags = source + " ".join(paradigm)
    inflections = " ".join([tag + inflection for tag, (_, inflection) in paradigm.items()])
    return [f"s{shape}", f"t{tags}", f"u{shape}{tags}", f"i{inflections}"]


def _extract_substring_features(words: list[str]) -> PackedStrings:
    """Return SUBSTRING_COUNT feature names per word."""
    data, starts, ends = PackedStrings.from_texts(words)
    target = np.empty(len(data) + MAX_ADDED_BYTES * len(words) + PADDING, np.uint8)
    offsets = np.zeros(SUBSTRING_COUNT * len(words) + 1, np.int32)
    _write_substring_features(data, starts, ends, target, offsets)
    return PackedStrings(target, offsets[:-1], offsets[1:])


def _compute_shape(form: str) -> str:
    """Describe the letter case of `form`, and any digits, punctuation and attachment mark."""
    case = "x" if form.islower() else "X" if form.isupper() else "Xx" if form[0].isupper() else "?"
    if form.isalpha():
        return case if len(form) > 1 else case + "1"
    digit = "0" if DIGIT.search(form) else ""
    punctuation = "".join([character for character in "-.@/" if character in form])
    attachment = ATTACHMENT_MARK if form[-1] == ATTACHMENT_MARK else ""
    return case + digit + punctuation + attachment


@compile_kernel
def _write_substring_features(
    data: Array,  # (byte_count,) uint8: UTF-8, padded
    starts: Array,  # (word_count,) int32
    ends: Array,  # (word_count,) int32
    target: Array,  # uint8, output
    offsets: Array,  # (word_count * SUBSTRING_COUNT + 1,) int32, output: each name in `target`
) -> None:
    offset = np.int64(0)
    for feature in range(len(offsets) - 1):
        word, template = feature // SUBSTRING_COUNT, feature % SUBSTRING_COUNT
        start, end = np.int64(starts[word]), np.int64(ends[word])
        # A character has one byte that is no continuation byte.
        position, missing_count = end, SUFFIX_LENGTHS[template]
        while missing_count and position > starts[word]:
            start = position = position - 1
            missing_count -= data[np.uint64(position)] & 0xC0 != 0x80
        position, missing_count = start, PREFIX_LENGTHS[template]
        while missing_count and position < ends[word]:
            end = position = position + 1
            missing_count -= data[np.uint64(position)] & 0xC0 != 0x80
        target[np.uint64(offset)] = SUBSTRING_CODES[template]
        position, offset = start, offset + 1 + end - start
        while position < end:
            store_int64(target, offset - end + position, load_int64(data, position))
            position += 8
        offsets[feature + 1] = offset
