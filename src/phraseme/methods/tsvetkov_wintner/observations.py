"""The paper's monolingual features, computed from the same evidence as the ranker's."""

from dataclasses import dataclass

import numpy as np

from phraseme.candidates.keys import compute_keys, generate_hash_codes
from phraseme.corpus.corpus import ShardView
from phraseme.corpus.deduplication import SentenceSubset
from phraseme.evidence.evidence import Evidence, take_per_row
from phraseme.evidence.occurrences import CANDIDATE_SHIFT, ITEM_MASK
from phraseme.features.association import compute_split_measures
from phraseme.features.capitalization import compute_capitalization_features
from phraseme.features.spelling import count_hyphenated_spellings
from phraseme.methods.tsvetkov_wintner.histograms import Histograms
from phraseme.runtime.arrays import Array, intern_sorted, match_regex
from phraseme.tags import TAGS

# Most nodes are observed only for a candidate with at least this many matches.
MIN_OBSERVED_COUNT = 5
MIN_CONTEXT_SHARE = 0.001
# A large corpus also has typos and literal uses, such as בית החולה (the patient's home).
MAX_FROZEN_INFLECTION_SHARE = 0.02
UNOBSERVED = -1
MAQAF = "\u05be".encode()


@dataclass(frozen=True)
class Observations:
    """Each candidate's features, before any parameter is fitted.

    Attributes:
        values: The states of the nodes that need no fitting. A node about the end words, such as
            `caps`, has two bits: the first word's, then the last word's.
        is_frequent: Whether the count reaches `MIN_OBSERVED_COUNT`.
        pmi: The PMI in bits.
        tag_pairs: `first word's tag * len(TAGS) + last word's tag`.
        histograms: The distributions behind the nodes `hist` and `context`.
    """

    values: dict[str, Array]
    is_frequent: Array
    pmi: Array
    tag_pairs: Array
    histograms: dict[str, Histograms]

    def __len__(self) -> int:
        return len(self.pmi)

    def take(self, rows: Array) -> "Observations":
        return Observations(
            {node: values[rows] for node, values in self.values.items()},
            self.is_frequent[rows],
            self.pmi[rows],
            self.tag_pairs[rows],
            {node: histograms.take(rows) for node, histograms in self.histograms.items()},
        )


def compute_observations(evidence: Evidence) -> Observations:
    """Observe every candidate. Of a longer one, only the first and the last word are read."""
    counts = evidence.counts
    end_indexes = (np.zeros_like(evidence.lengths), evidence.lengths - 1)
    capitalization = compute_capitalization_features(evidence)
    is_hyphenated = (count_hyphenated_spellings(evidence) > 0) | _is_joined_by_maqaf(evidence)
    is_capitalized = (capitalization[f"{end}_capital"] > 0.5 for end in ("first", "last"))
    is_fossil = (take_per_row(evidence.word_counts, index) <= counts for index in end_indexes)
    is_frozen = (_is_frozen(evidence, index) for index in end_indexes)
    first_tags, last_tags = (take_per_row(evidence.tags, index) for index in end_indexes)
    return Observations(
        values={
            "hyphen": is_hyphenated.astype(np.int64),
            "caps": _encode_end_words(*is_capitalized),
            "fossil": _encode_end_words(*is_fossil),
            "frozen": _encode_end_words(*is_frozen),
        },
        is_frequent=counts >= MIN_OBSERVED_COUNT,
        pmi=compute_split_measures(evidence)["split_pmi"],
        tag_pairs=first_tags.astype(np.int64) * len(TAGS) + last_tags,
        histograms=_build_histograms(evidence),
    )


def _encode_end_words(first: Array, last: Array) -> Array:
    return np.asarray(2 * first + last)


def _is_frozen(evidence: Evidence, word_indexes: Array) -> Array:
    """Test whether each candidate's word at `word_indexes` keeps one form, apart from its article.

    The paper has the second word of בית חולים (hospital) as frozen, although it takes the article.
    """
    variants = evidence.variants
    stem_ids, _ = intern_sorted(evidence.corpus.vocabulary.lowercase_stems)
    modal_stems = stem_ids[take_per_row(evidence.modal_variants.words, word_indexes)]
    stems = stem_ids[take_per_row(variants.words, word_indexes[variants.candidates])]
    is_inflected = stems != modal_stems[variants.candidates]
    inflected_counts = np.bincount(
        variants.candidates, is_inflected * variants.counts, len(evidence)
    )
    return np.asarray(inflected_counts <= MAX_FROZEN_INFLECTION_SHARE * evidence.counts)


def _build_histograms(evidence: Evidence) -> dict[str, Histograms]:
    """Build the distributions of each candidate's surface forms, and of the word after it."""
    variants, totals = evidence.variants, evidence.counts
    form_ids, forms = evidence.corpus.vocabulary.interned_lowercase_forms
    variant_keys = compute_keys(variants.look_up(form_ids), generate_hash_codes(len(forms)))
    variant_items = variant_keys & (1 << 31) - 1
    right = evidence.occurrences.right.merge_all()
    next_forms = np.append(form_ids, len(forms))[right.keys & ITEM_MASK]
    return {
        "hist": Histograms.from_counts(variants.candidates, variant_items, variants.counts, totals),
        "context": Histograms.from_counts(
            right.keys >> CANDIDATE_SHIFT, next_forms, right.counts, totals, MIN_CONTEXT_SHARE
        ),
    }


def _is_joined_by_maqaf(evidence: Evidence) -> Array:
    """Search the raw text, because Hebrew is tokenized into two words at a hyphen or a maqaf."""
    corpus, candidates = evidence.corpus, evidence.candidates
    if not corpus.language.attached_article:
        return np.zeros(len(evidence), bool)
    # Between numbers, a hyphen marks a range.
    type_is_word = ~match_regex(corpus.vocabulary.forms, r"\pN")

    def find_joined_pairs(view: ShardView) -> Array:
        text, starts = np.frombuffer(view.shard.text, np.uint8), view.shard.starts[1:]
        gap_lengths = starts - view.shard.get_end_offsets(np.arange(len(starts)))
        has_hyphen = (gap_lengths == 1) & (text[starts - 1] == ord("-"))
        has_maqaf = (gap_lengths == 2) & (text[starts - 2] == MAQAF[0])
        has_maqaf &= text[starts - 1] == MAQAF[1]
        is_word = type_is_word[view.words]
        positions = np.flatnonzero((has_hyphen | has_maqaf) & is_word[:-1] & is_word[1:])
        return np.column_stack([view.words[positions], view.words[positions + 1]])

    is_joined = np.zeros(len(evidence) + 1, bool)  # the last slot absorbs failed lookups
    lemma_vocabulary = candidates.lemma_vocabulary
    full_corpus = corpus.parent if isinstance(corpus, SentenceSubset) else corpus
    for type_pairs in full_corpus.map("Finding hyphens", find_joined_pairs):
        for reading, type_lemmas in enumerate(lemma_vocabulary.ids_by_type):
            keys = compute_keys(type_lemmas[type_pairs], lemma_vocabulary.codes, reading)
            is_joined[candidates.keys.find(keys)] = True
    return is_joined[:-1]
