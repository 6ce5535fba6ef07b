"""Features of each lemma, summarized over the words of a candidate.

None identifies a word: they are frequencies, shares and similarities, in any language.
"""

import numpy as np
import pyarrow.compute as pc

from phraseme.evidence.evidence import Evidence, Features, take_per_row
from phraseme.evidence.forms import is_capitalized
from phraseme.evidence.keyness import Keyness, select_content_words
from phraseme.features.formulas import normalize_rows
from phraseme.languages.reference_statistics import load_reference_statistics
from phraseme.matching.automaton import NOMINAL, VERBAL
from phraseme.runtime.arrays import Array, match_regex, to_numpy
from phraseme.tags import get_tag_ids

# The value of a feature that is undefined for a candidate, or for which there is no data.
MISSING = -20.0
# A word contributes to the corpus's topic vector by how far its keyness exceeds this: 8 times.
MIN_TOPIC_KEYNESS = 3
# A word's local centrality is its mean similarity to its nearest few among so many key words.
KEY_WORD_COUNT, NEAREST_COUNT = 150, 5
NOUN_TAGS = get_tag_ids("NOUN", "PROPN", "X")


class WordSummarizer:
    """Reduces a value per lemma to a few values per candidate.

    Attributes:
        head_indexes: The index of each candidate's head noun.
        modifier_indexes: The index of the content word at the other end from the head.
    """

    def __init__(self, evidence: Evidence) -> None:
        self._lemmas, self._is_included = evidence.key_lemmas, select_content_words(evidence)
        is_noun = np.isin(evidence.tags, NOUN_TAGS)
        if evidence.corpus.language.head_final_compounds:
            # The head ends the first phrase: "tip speed ratio", but "law of large numbers".
            is_link = np.isin(evidence.tags, get_tag_ids("ADP", "CCONJ"))
            is_noun &= is_link.cumsum(axis=1) == 0
            self.head_indexes = (is_noun * np.arange(1, is_noun.shape[1] + 1)).argmax(axis=1)
        else:
            self.head_indexes = is_noun.argmax(axis=1)
        first, last = evidence.end_word_indexes.values()
        self.modifier_indexes = np.where(self.head_indexes == last, first, last)

    def select_lemmas(self) -> dict[str, Array]:
        """Return the lemma id of each candidate's "head" and "modifier"."""
        return {
            "head": take_per_row(self._lemmas, self.head_indexes),
            "modifier": take_per_row(self._lemmas, self.modifier_indexes),
        }

    def select(self, name: str, lemma_values: Array) -> Features:
        """Return the value of the head and that of the modifier."""
        values = lemma_values.astype(np.float32)
        return {f"{end}_{name}": values[ids] for end, ids in self.select_lemmas().items()}

    def summarize(self, name: str, lemma_values: Array) -> Features:
        """Return `select`, and the minimum, mean and maximum over the content words."""
        values, mask = lemma_values.astype(np.float32)[self._lemmas], self._is_included
        return self.select(name, lemma_values) | {
            f"min_{name}": values.min(axis=1, where=mask, initial=np.inf),
            f"mean_{name}": values.mean(axis=1, where=mask),
            f"max_{name}": values.max(axis=1, where=mask, initial=-np.inf),
        }


def compute_keyness_features(
    evidence: Evidence, words: WordSummarizer, keyness: Keyness | None
) -> Features:
    """Compare the words' frequencies with those of general language."""
    counts = evidence.candidates.lemma_vocabulary.counts
    zipf = ratios = weighted_ratios = part_zipf = np.full(len(counts), MISSING)
    phrase_ratios = np.full(len(evidence), MISSING)
    if keyness:
        zipf, ratios = keyness.lemma_zipf, keyness.lemma_keyness
        # A high ratio is weak evidence if it rests on one occurrence.
        weighted_ratios = np.maximum(ratios, 0) * np.log2(counts + 1)
        part_zipf = _compute_part_zipf(evidence, zipf)
        # The rate here, over the rate at which its words would meet by chance in general language.
        chance_rates = np.sum(zipf[evidence.key_lemmas] - 9, axis=1, where=evidence.is_content)
        phrase_ratios = np.log10(evidence.counts / len(evidence.corpus)) - chance_rates
    return {
        "phrase_keyness": phrase_ratios,
        **words.select("part_zipf", part_zipf),
        **words.summarize("zipf", zipf),
        **words.summarize("keyness", ratios),
        **words.summarize("weighted_keyness", weighted_ratios),
    }


def _compute_part_zipf(evidence: Evidence, lemma_zipf: Array) -> Array:
    """Give a hyphenated lemma the frequency of its rarest part: "well-known" is no rare word."""
    statistics = load_reference_statistics(evidence.corpus.language)
    lemmas = evidence.candidates.lemma_vocabulary.lemmas
    rows = np.flatnonzero(match_regex(lemmas, "-") & (len(statistics.words) > 0))
    parts = pc.split_pattern(lemmas.take(rows), "-")
    zipf = lemma_zipf.copy()
    part_values = statistics.form_zipf[statistics.find_rows(parts.flatten())]
    zipf[rows] = np.minimum.reduceat(part_values, to_numpy(parts.offsets)[:-1])
    return zipf


def compute_topic_features(
    evidence: Evidence, words: WordSummarizer, keyness: Keyness | None
) -> Features:
    """Measure how close the words, and the sentences around them, are to the corpus's key words."""
    statistics = load_reference_statistics(evidence.corpus.language)
    counts, rows = evidence.candidates.lemma_vocabulary.counts, evidence.reference_rows
    centrality = local_centrality = synonym_keyness = np.full(len(counts), MISSING)
    context_centrality = np.full(len(evidence), MISSING)
    if keyness and statistics.vectors.any():
        excess_keyness = np.maximum(keyness.lemma_keyness - MIN_TOPIC_KEYNESS, 0)
        weights = np.sqrt(counts) * excess_keyness**2
        centrality, local_centrality = _compute_centralities(statistics.vectors[rows], weights)
        # A synonym that the corpus lacks has a keyness of 0.
        row_keyness = np.zeros(len(statistics.vectors))
        row_keyness[rows[rows >= 0]] = np.maximum(keyness.lemma_keyness[rows >= 0], 0)
        synonyms = statistics.synonyms[rows]
        synonym_keyness = np.where(synonyms[:, 0] >= 0, row_keyness[synonyms].mean(axis=1), MISSING)
        context = evidence.occurrences.context_vectors
        assert context
        topic_vector = normalize_rows(weights @ context.word_vectors)
        context_centrality = normalize_rows(context.candidate_sums) @ topic_vector
    return {
        **words.summarize("centrality", centrality),
        **words.summarize("local_centrality", local_centrality),
        **words.select("synonym_keyness", synonym_keyness),
        "context_centrality": context_centrality,
    }


def _compute_centralities(vectors: Array, weights: Array) -> tuple[Array, Array]:
    """Return each lemma's similarity to the mean of the key words, and to the nearest of them.

    A word too rare to have a vector gets the mean of the key words, since it is likely one.
    """
    known = np.flatnonzero(vectors.any(axis=1))
    if len(known) <= NEAREST_COUNT:
        return np.zeros(len(vectors)), np.zeros(len(vectors))
    unit_vectors, weights = normalize_rows(vectors[known]), weights[known]
    key_rows = np.argsort(-weights, kind="stable")[:KEY_WORD_COUNT]
    similarities = unit_vectors @ unit_vectors[key_rows].T
    similarities[key_rows, np.arange(len(key_rows))] = 0
    results = []
    for values in (
        unit_vectors @ normalize_rows(weights @ unit_vectors),
        np.sort(similarities, axis=1)[:, -NEAREST_COUNT:].mean(axis=1),
    ):
        # Standard scores are comparable across corpora, and across the languages' encoders.
        values = (values - values.mean()) / max(values.std(), 1e-9)
        lemma_values = np.full(len(vectors), values[key_rows].mean())
        lemma_values[known] = values
        results.append(lemma_values)
    return results[0], results[1]


def compute_word_form_features(evidence: Evidence, words: WordSummarizer) -> Features:
    """Describe how the words are spelled, and with which tags they occur."""
    vocabulary, lemma_vocabulary = evidence.corpus.vocabulary, evidence.candidates.lemma_vocabulary
    lemmas = lemma_vocabulary.lemmas

    def compute_share(type_mask: Array) -> Array:
        nominal_ids, verbal_ids = lemma_vocabulary.ids_by_type[[NOMINAL, VERBAL]]
        counts = vocabulary.counts * type_mask
        totals = np.bincount(nominal_ids, counts, len(lemmas))
        totals += np.bincount(verbal_ids, counts * (nominal_ids != verbal_ids), len(lemmas))
        return np.asarray(totals / np.maximum(lemma_vocabulary.counts, 1))

    features = words.select("letter_count", to_numpy(pc.utf8_length(lemmas)))
    for name, lemma_values in {
        "capital_share": compute_share(is_capitalized(vocabulary)),
        "noun_share": compute_share(np.isin(vocabulary.tags, get_tag_ids("NOUN"))),
        "name_share": compute_share(np.isin(vocabulary.tags, get_tag_ids("PROPN"))),
        "verb_share": compute_share(np.isin(vocabulary.tags, get_tag_ids("VERB"))),
        "adverb_share": compute_share(np.isin(vocabulary.tags, get_tag_ids("ADV"))),
        "acronym_share": compute_share(match_regex(vocabulary.forms, r"\p{Lu}.*\p{Lu}|.\"\pL$")),
        "has_hyphen": match_regex(lemmas, "-"),
        "has_symbol": match_regex(lemmas, r"[^\pL\-]"),
    }.items():
        features |= words.select(name, lemma_values)
    return features
