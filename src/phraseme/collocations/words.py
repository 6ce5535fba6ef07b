"""The words of a sketch: lemmas with a part of speech."""

import numpy as np
import pyarrow.compute as pc

from phraseme.candidates.lemma_vocabulary import build_lemma_vocabulary
from phraseme.corpus.corpus import Corpus
from phraseme.languages.normalization import normalize_spelling_array, normalize_token
from phraseme.matching.automaton import NOMINAL, VERBAL
from phraseme.runtime.arrays import Array, to_arrow_strings, to_numpy
from phraseme.tags import TAG_IDS, TAGS, get_tag_ids

PARTICLE_TAGS = ("ADP", "ADV", "PART")
# A typed word counts this many times as much as a lemma as it does as another lemma's form.
LEMMA_WEIGHT = 10
MIN_CAPITALIZED_SHARE = 0.8


class WordTable:
    """A word id is an index into `lemmas`, `tags` and `counts`. A proper noun counts as a noun.

    Attributes:
        ids_by_type: (2, type_count) int64: each word type's word in the NOMINAL and the VERBAL
            reading. In the first, a participle is an adjective: "developing country".
        lemmas: Lowercase, as in a lexicon's column `lemmas`.
        tags: Indexes into `TAGS`.
        counts: The number of tokens of each word.
    """

    def __init__(self, corpus: Corpus) -> None:
        self._language, self._vocabulary = corpus.language, corpus.vocabulary
        vocabulary, lemma_vocabulary = corpus.vocabulary, build_lemma_vocabulary(corpus)
        tags = np.where(vocabulary.tags == TAG_IDS["PROPN"], TAG_IDS["NOUN"], vocabulary.tags)
        is_verb = tags == TAG_IDS["VERB"]
        lemma_ids = lemma_vocabulary.ids_by_type.astype(np.int64)
        tags = _merge_particle_tags(tags, lemma_ids[NOMINAL], vocabulary.counts)
        keys = np.tile(lemma_ids[NOMINAL] * len(TAGS) + tags, (2, 1))
        keys[NOMINAL, is_verb] = lemma_ids[NOMINAL, is_verb] * len(TAGS) + TAG_IDS["ADJ"]
        keys[VERBAL, is_verb] = lemma_ids[VERBAL, is_verb] * len(TAGS) + TAG_IDS["VERB"]
        word_keys, ids = np.unique(keys, return_inverse=True)
        self.ids_by_type = ids.reshape(2, -1)
        self.lemmas = lemma_vocabulary.lemmas.take(word_keys // len(TAGS))
        self.tags = word_keys % len(TAGS)
        self.counts = np.bincount(self.ids_by_type[VERBAL], vocabulary.counts, len(word_keys))
        self.counts += np.bincount(
            self.ids_by_type[NOMINAL], vocabulary.counts * is_verb, len(word_keys)
        )
        is_capitalized = to_numpy(pc.not_equal(vocabulary.forms, vocabulary.lowercase_forms))
        self._capitalized_counts = np.bincount(
            self.ids_by_type[VERBAL], vocabulary.counts * is_capitalized, len(word_keys)
        )
        self._modal_types = np.zeros(len(word_keys), np.int64)
        order = np.argsort(vocabulary.counts, kind="stable")
        self._modal_types[self.ids_by_type[:, order].T.ravel()] = order.repeat(2)
        self._lookup_lemmas = normalize_spelling_array(self.lemmas, self._language)
        self._lookup_forms = normalize_spelling_array(vocabulary.lowercase_forms, self._language)

    def find_words(self, text: str) -> list[int]:
        """Return the words that have `text` as their lemma or as a form, the likeliest first."""
        queries = pc.utf8_lower(to_arrow_strings([normalize_token(text.strip())]))
        [query] = normalize_spelling_array(queries, self._language)
        word_ids = self.ids_by_type[VERBAL]
        has_lemma = to_numpy(pc.equal(self._lookup_lemmas, query))
        is_match = has_lemma[word_ids] | to_numpy(pc.equal(self._lookup_forms, query))
        counts = np.bincount(word_ids[is_match], self._vocabulary.counts[is_match])
        matching_ids = np.flatnonzero(counts)
        scores = counts[matching_ids] * np.where(has_lemma[matching_ids], LEMMA_WEIGHT, 1)
        return list(matching_ids[np.argsort(-scores, kind="stable")].tolist())

    def select_types(self, word_id: int) -> Array:
        """Return (type_count,) bool: whether each word type is `word_id` in either reading."""
        return np.asarray((self.ids_by_type == word_id).any(axis=0))

    def format_word(self, word_id: int) -> str:
        """Return the lemma, in the case of its most frequent form if it usually has capitals."""
        lemma, type_id = str(self.lemmas[word_id]), int(self._modal_types[word_id])
        form = str(self._vocabulary.forms[type_id])
        if self._capitalized_counts[word_id] < MIN_CAPITALIZED_SHARE * self.counts[word_id]:
            return lemma
        if form.lower().startswith(lemma):
            return form[: len(lemma)]
        return lemma[:1].upper() + lemma[1:] if form[:1].isupper() else lemma


def _merge_particle_tags(tags: Array, lemma_ids: Array, counts: Array) -> Array:
    """Give a lemma its most frequent of PARTICLE_TAGS, between which taggers waver for "back"."""
    type_ids = np.flatnonzero(np.isin(tags, get_tag_ids(*PARTICLE_TAGS)))
    distinct_lemmas, rows = np.unique(lemma_ids[type_ids], return_inverse=True)
    tag_counts = np.zeros((len(distinct_lemmas), len(TAGS)))
    np.add.at(tag_counts, (rows, tags[type_ids]), counts[type_ids])
    merged_tags = tags.copy()
    merged_tags[type_ids] = tag_counts.argmax(axis=1)[rows]
    return merged_tags
