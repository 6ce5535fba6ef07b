"""The built-in tagger: tokenizer, segmenter, network and lemmatizer, applied in that order."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, replace
from functools import cache, cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from phraseme.formats.tagged.blocks import ABSENT, Block
from phraseme.languages import TAGGER_FILE, LanguagePack, resolve_language
from phraseme.languages.normalization import ATTACHMENT_MARK, normalize_token, normalize_tokens
from phraseme.runtime.arrays import (
    Array,
    get_list_element,
    join_columns,
    map_distinct,
    to_arrow_strings,
)
from phraseme.runtime.cache import FunctionCache, PackedStringCache, intern_keys
from phraseme.runtime.packed_strings import PackedStrings
from phraseme.tagging.affixes import get_affix_inventory
from phraseme.tagging.features import (
    FEATURES_PER_FORM,
    FeatureIndex,
    FormBatch,
    get_word_list_labels,
)
from phraseme.tagging.headings import classify_case, recase_headings
from phraseme.tagging.lemmatizer import Lemmatizer
from phraseme.tagging.model import TaggerModel
from phraseme.tagging.network import LABEL_COUNT, MULTIWORD_LABEL
from phraseme.tagging.placeholders import (
    SUBSTITUTE_FORM,
    find_placeholder_rows,
    is_symbolic_placeholder,
)
from phraseme.tagging.segmenter import SegmentationOverride, Segmenter
from phraseme.tagging.tokenizer import Tokenizer
from phraseme.tagging.tokens import SEPARATOR, format_piece, group_form_choices
from phraseme.tagging.verb_clitics import VerbCliticSplitter
from phraseme.tagging.word_list import WordList
from phraseme.tagging.word_types import HEADING, PLACEHOLDER, WordType
from phraseme.tags import TAGS

ALL_TAGS_MASK = (1 << len(TAGS)) - 1
MAX_ACRONYM_LENGTH = 5
# An encoded form is a row of int32: its feature ids, then these two columns.
ALLOWED_LABELS, CASE_FLAGS = FEATURES_PER_FORM, FEATURES_PER_FORM + 1
ENCODING_WIDTH = FEATURES_PER_FORM + 2
# A token's code is its label, plus LABEL_COUNT if it was recased. By code: the tag, which is empty
# for a multiword token, and the note field.
CODE_TAGS = [*TAGS, ""] * 2
CODE_NOTES = [""] * LABEL_COUNT + [f"\t{HEADING}"] * LABEL_COUNT


@dataclass(frozen=True)
class TaggedText:
    """The words of a text, as integer columns.

    All words of a multiword token have that token's start and length.
    """

    text: bytes  # UTF-8
    types: pa.Array  # the distinct word types; see `word_types`
    type_ids: Array  # int32[word_count], indices into `types`
    starts: Array  # int32[word_count], byte offsets into `text`
    lengths: Array  # uint16[word_count], in bytes
    sentence_offsets: Array  # int32[sentence_count + 1], word indices


class BuiltInTagger:
    """A `Tagger` that runs a `TaggerModel`.

    The segmenter does not split `protected_forms`. `language` supplies the tokenization rules, and
    defaults to the pack for the model's language code. `keep_code` is passed to the `Tokenizer`.
    """

    def __init__(
        self,
        model: TaggerModel,
        protected_forms: Iterable[str] = (),
        language: LanguagePack | None = None,
        keep_code: bool = False,
    ) -> None:
        self.model = model
        self.language = language or resolve_language(model.language)
        self.tokenizer = Tokenizer(replace(self.language, **model.token_rules), keep_code)
        self.segmenter = None
        if model.segmenter:
            affixes = get_affix_inventory(self.language)
            self.segmenter = Segmenter(model.segmenter, affixes, list(protected_forms))
        # The segmenter's pieces are already normalized, and must keep their ATTACHMENT_MARK.
        self._normalize: Callable[[list[str]], list[str]] = (
            list if self.segmenter else normalize_tokens
        )
        self._clitic_splitter = None
        if self.language.verb_clitics:
            self._clitic_splitter = VerbCliticSplitter(self.language, model.lemmatizer)
        self._encoding_cache = PackedStringCache(self._compute_encodings)
        self._analysis_cache = PackedStringCache(self._analyze_tokens)
        self._pretokenized_type_cache = FunctionCache(self._format_pretokenized_type)
        self._recase_cache = FunctionCache(self._recase_heading_word)

    def __call__(self, text: bytes, override: SegmentationOverride | None = None) -> TaggedText:
        """Tokenize, tag and lemmatize the UTF-8 `text`."""
        tokens = self.tokenizer(text)
        if self.segmenter:
            tokens = self.segmenter(tokens, override)
        forms, sentence_offsets = tokens.forms, tokens.sentence_offsets
        encodings = self._encode_forms(forms)

        recase = self._recase_cache.__getitem__
        recased_forms, form_ids = recase_headings(
            forms, encodings[:, CASE_FLAGS].copy(), tokens.ids, sentence_offsets, recase
        )
        if recased_forms:
            new_forms = PackedStrings.from_texts(recased_forms)
            forms += new_forms
            encodings = np.concatenate((encodings, self._encode_forms(new_forms)))

        feature_ids = encodings[:, :FEATURES_PER_FORM]
        allowed_labels = encodings[:, ALLOWED_LABELS].copy()
        labels = self.model.network.predict_labels(
            feature_ids, allowed_labels, form_ids, sentence_offsets
        )

        pairs = group_form_choices(form_ids, labels, forms.size, LABEL_COUNT)
        codes = pairs.choices
        if recased_forms:
            codes = codes + LABEL_COUNT * (pairs.form_ids >= tokens.forms.size)
        analyses = self._analysis_cache(pairs.build_cache_keys(forms, codes))
        words = tokens.split_tokens(pairs.ids, analyses)
        types = words.forms.to_arrow()
        return TaggedText(
            text, types, words.ids, words.starts, words.lengths, words.sentence_offsets
        )

    def tag_words(self, forms: list[str], sentence_offsets: Array) -> tuple[Array, list[str]]:
        """Tag pretokenized words, without segmenting or recasing them.

        Returns a type id for each word, and the word types, whose forms are unchanged.
        """
        form_ids, distinct_forms = intern_keys(forms)
        offsets = np.array(sentence_offsets, np.int32)
        # The kernel does not check its indices.
        if (
            not len(offsets)
            or offsets[0]
            or offsets[-1] != len(forms)
            or (np.diff(offsets) < 0).any()
        ):
            raise ValueError(f"`sentence_offsets` must increase from 0 to {len(forms)}.")
        nonempty_forms = (form or ABSENT for form in normalize_tokens(distinct_forms))
        encodings = self._encode_forms(PackedStrings.from_texts(nonempty_forms))
        allowed_labels = encodings[:, ALLOWED_LABELS] & ALL_TAGS_MASK
        allowed_labels[allowed_labels == 0] = ALL_TAGS_MASK
        labels = self.model.network.predict_labels(
            encodings[:, :FEATURES_PER_FORM], allowed_labels, form_ids, offsets
        )
        pairs = group_form_choices(form_ids, labels, len(distinct_forms), LABEL_COUNT)
        pair_forms = map(distinct_forms.__getitem__, pairs.form_ids.tolist())
        cache_keys = zip(pair_forms, pairs.choices.tolist(), strict=True)
        return pairs.ids, self._pretokenized_type_cache.get_many(cache_keys)

    def parse(self, texts: list[str]) -> list[Block]:
        blocks = []
        for text in texts:
            tagged = self(f"{text}\n".encode(errors="replace"))
            columns = _take_columns(tagged.types, tagged.type_ids, WordType._fields)
            block = Block.from_words(np.diff(tagged.sentence_offsets), **columns)
            blocks.append(replace(block, has_native_tags=False))
        return blocks

    def retag(self, block: Block) -> Block:
        words = block.words
        type_ids, types = self.tag_words(words["form"].to_pylist(), words.sentence_offsets)
        columns = _take_columns(to_arrow_strings(types), type_ids, ("lemma", "upos"))
        return replace(block.with_word_columns(**columns), has_native_tags=False)

    def fill_missing_columns(self, block: Block) -> Block:
        words = block.words
        lacks_tags = pc.all(pc.equal(words["pos"], ABSENT)).as_py()
        lacks_lemmas = pc.all(pc.equal(words["lemma"], ABSENT)).as_py()
        if lacks_tags:
            retagged = self.retag(block)
            return retagged if lacks_lemmas else retagged.with_columns(lemma=block["lemma"])
        if lacks_lemmas:
            return block.with_word_columns(lemma=self._lemmatize(words["form"], words["upos"]))
        return block

    def _lemmatize(self, forms: pa.Array, tags: pa.Array) -> pa.Array:
        def lemmatize_pair(pair: str) -> str:
            form, tag = pair.split("\t")
            return self.model.lemmatizer(normalize_token(form), tag if tag in TAGS else "X")

        return map_distinct(lemmatize_pair, join_columns(forms, "\t", tags))

    def _recase_heading_word(self, form: str) -> str:
        """Return `form` as it would be written in the middle of a sentence."""
        [form] = self._normalize([form])
        lowercase_form, lemmatizer = form.lower(), self.model.lemmatizer
        word_list_tags = lemmatizer.get_paradigm(lowercase_form.rpartition("-")[2]).keys()
        if lemmatizer.capitalizes_nouns and self._is_mostly_noun(form, word_list_tags):
            return form.title() if form.isupper() and form.isalpha() else form
        is_common_in_treebank = any(
            f"{lowercase_form}\t{tag}" in lemmatizer.treebank_lemmas
            for tag in TAGS
            if tag != "PROPN"
        )
        if word_list_tags - {"PROPN"} or is_common_in_treebank:
            return lowercase_form
        is_name = word_list_tags or len(form) > MAX_ACRONYM_LENGTH
        return form.title() if form.isupper() and is_name else form

    def _is_mostly_noun(self, form: str, word_list_tags: Collection[str]) -> bool:
        """Return whether `form` can be a noun, and has no other class in the treebank."""
        lemmas = self.model.lemmatizer.treebank_lemmas
        if "NOUN" not in word_list_tags and f"{form.title()}\tNOUN" not in lemmas:
            return False
        return not any(f"{form.lower()}\t{tag}" in lemmas for tag in TAGS if tag != "NOUN")

    @cached_property
    def _feature_index(self) -> FeatureIndex:
        """Built on first use, because a run on pre-tagged input needs only the lemmatizer."""
        return FeatureIndex(self.model.feature_ids, self.model.lemmatizer)

    def _encode_forms(self, forms: PackedStrings) -> Array:
        """Return int32[forms.size, ENCODING_WIDTH]."""
        return self._encoding_cache(forms).concatenate().view(np.int32).reshape(-1, ENCODING_WIDTH)

    def _compute_encodings(self, tokens: PackedStrings) -> PackedStrings:
        forms = self._normalize(tokens.to_texts())
        case_flags = list(map(classify_case, forms))
        for row in find_placeholder_rows(forms):
            if is_symbolic_placeholder(forms[row]):
                forms[row], case_flags[row] = SUBSTITUTE_FORM, 0
        batch = FormBatch.look_up(forms, self.model.lemmatizer)
        encodings = np.empty((len(forms), ENCODING_WIDTH), np.int32)
        self._feature_index.encode(batch, encodings)
        encodings[:, ALLOWED_LABELS] = self._get_allowed_labels(batch)
        encodings[:, CASE_FLAGS] = case_flags
        return PackedStrings.from_rows(encodings)

    def _get_allowed_labels(self, batch: FormBatch) -> list[int]:
        """Return a bit mask of the labels that each form can have."""
        model, splitter = self.model, self._clitic_splitter
        masks = map(model.allowed_labels.get, batch.forms, get_word_list_labels(batch))
        return [
            1 << MULTIWORD_LABEL
            if splitter and splitter.split(form)
            else (mask or ALL_TAGS_MASK) | (form in model.multiword_tokens) << MULTIWORD_LABEL
            for form, mask in zip(batch.lowercase_forms, masks, strict=True)
        ]

    def _analyze_tokens(self, cache_keys: PackedStrings) -> PackedStrings:
        """Return the word types of each form and its code, as a split string."""
        tokens, codes = cache_keys.split_codes()
        forms = [form.strip(ATTACHMENT_MARK) or form for form in self._normalize(tokens.to_texts())]
        tags, lemmatizer = list(map(CODE_TAGS.__getitem__, codes)), self.model.lemmatizer
        analyses = [
            f"{SEPARATOR}{form}\t{lemma}\t{tag}{CODE_NOTES[code]}{SEPARATOR}"
            if tag
            else self._analyze_multiword_token(form, CODE_NOTES[code])
            for form, lemma, tag, code in zip(
                forms, lemmatizer.lemmatize_all(forms, tags), tags, codes, strict=True
            )
        ]
        for row in find_placeholder_rows(forms):
            form = forms[row]
            tag = "SYM" if is_symbolic_placeholder(form) else tags[row]
            analyses[row] = format_piece(f"{form}\t{form}\t{tag}\t{PLACEHOLDER}")
        return PackedStrings.from_texts(analyses)

    def _analyze_multiword_token(self, form: str, note: str) -> str:
        (first_form, first_tag), *other_words = self._split_multiword_token(form.lower())
        if form[0].isupper():
            first_form = first_form.capitalize()
        return "".join(
            format_piece(f"{word}\t{self.model.lemmatizer(word, tag)}\t{tag}{note}")
            for word, tag in [[first_form, first_tag], *other_words]
        )

    def _split_multiword_token(self, form: str) -> list[list[str]]:
        """Return the form and tag of each word. The treebank's analysis comes first."""
        if self._clitic_splitter and form not in self.model.multiword_tokens:
            return self._clitic_splitter.split(form) or []
        return self.model.multiword_tokens[form]

    def _format_pretokenized_type(self, form_and_label: tuple[str, int]) -> str:
        form, label = form_and_label
        # A tab would be read as a field separator.
        form, tag = form.replace("\t", " "), TAGS[label]
        return f"{form}\t{self.model.lemmatizer(normalize_token(form), tag)}\t{tag}"


def _take_columns(types: pa.Array, type_ids: Array, names: Iterable[str]) -> dict[str, pa.Array]:
    """Return the `WordType` fields `names` of each word."""
    fields = pc.split_pattern(types, "\t")
    return {
        name: get_list_element(fields, WordType._fields.index(name)).take(type_ids)
        for name in names
    }


@cache
def load_built_in_tagger(language: LanguagePack) -> BuiltInTagger:
    """Load the tagger in the pack of `language`. One instance, with its caches, is shared."""
    return BuiltInTagger(TaggerModel.load(language.get_resource(TAGGER_FILE)), language=language)


def get_lemmatizer(language: LanguagePack) -> Lemmatizer:
    """Return the lemmatizer of the pack's tagger, or an empty one if the pack has no tagger."""
    if language.has_tagger:
        return load_built_in_tagger(language).model.lemmatizer
    return Lemmatizer({}, [{}], WordList.from_dict({}), {}, inflects_proper_nouns=False)
