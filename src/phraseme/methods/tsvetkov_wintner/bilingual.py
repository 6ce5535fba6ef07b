"""The nodes that need another language: `trans`, and the paper's proposed `tags` and `synonyms`."""

import numpy as np
import pyarrow as pa

from phraseme.candidates.count_table import CountTable, CountTableAccumulator
from phraseme.candidates.lemma_vocabulary import (
    LemmaVocabulary,
    build_lemma_vocabulary,
    find_lemma_ids,
)
from phraseme.corpus.corpus import Corpus, ShardView
from phraseme.evidence.evidence import Evidence
from phraseme.matching.automaton import VERBAL
from phraseme.methods.tsvetkov_wintner.names import find_untranslated_names
from phraseme.methods.tsvetkov_wintner.observations import MIN_OBSERVED_COUNT, UNOBSERVED
from phraseme.parallel.aligned_matches import AlignedMatches
from phraseme.parallel.alignment import Alignment
from phraseme.parallel.dictionary import BilingualDictionary
from phraseme.runtime.arrays import Array, find_indices, intern_values
from phraseme.runtime.pairs import find_paired_values, pack_pairs, swap_pairs, unpack_pairs

# Words are not synonyms for sharing a translation, such as "de", that more words than this have.
MAX_SYNONYM_SET_SIZE = 10
# The `synonyms` node is true if the PMI exceeds that of every substitution by this many bits.
MIN_PMI_DIFFERENCE = 2.0


def compute_bilingual_features(
    evidence: Evidence,
    pmi: Array,
    dictionary: BilingualDictionary | None,
    aligned: AlignedMatches | None,
    other_corpus: Corpus | None,
) -> dict[str, Array]:
    """Compute the states of those nodes for which the resources suffice.

    Literal translations are looked up in `other_corpus`, or else in the target side of `aligned`.
    """
    if not dictionary:
        return {}
    source = (evidence.candidates.lemma_vocabulary, evidence.corpus.language)
    states = {}
    # A name is its own literal translation, unless the whole candidate is copied.
    is_name = find_untranslated_names(dictionary, evidence)
    names = source[0].lemmas.filter(pa.array(is_name))
    with_names = BilingualDictionary(
        pa.concat_arrays([dictionary.sources, names]), pa.concat_arrays([dictionary.targets, names])
    )
    if other_corpus:
        lemma_vocabulary = build_lemma_vocabulary(other_corpus)
        translations = with_names.get_lemma_pairs(source, (lemma_vocabulary, other_corpus.language))
        bigrams = _find_attested_bigrams(other_corpus, lemma_vocabulary)
        states["trans"] = _has_literal_translation(evidence, translations, bigrams)
    if aligned:
        target = aligned.alignment.target
        if not other_corpus:
            target_lemmas = (target.lemma_vocabulary, target.corpus.language)
            translations = with_names.get_lemma_pairs(source, target_lemmas)
            bigrams = _find_aligned_bigrams(aligned.alignment)
            states["trans"] = _has_literal_translation(evidence, translations, bigrams)
        if target.corpus.vocabulary.has_universal_tags:
            keeps_tags = aligned.is_majority(aligned.keeps_tags)
            states["tags"] = np.where(aligned.sum_by_candidate() > 0, keeps_tags, UNOBSERVED)
    if "trans" in states:
        is_padding = np.arange(evidence.lemmas.shape[1]) >= evidence.lengths[:, None]
        states["trans"] *= ~(is_name.take(evidence.lemmas, mode="clip") | is_padding).all(axis=1)
    return states | {"synonyms": _compare_with_synonyms(evidence, pmi, dictionary)}


def _find_attested_bigrams(corpus: Corpus, lemma_vocabulary: LemmaVocabulary) -> Array:
    """Return the packed pairs of adjacent lemmas.

    The paper requires six occurrences in a billion words. In a smaller corpus, that would deny
    every rare bigram a literal translation.
    """

    def count_bigrams(view: ShardView) -> CountTable:
        lemmas = lemma_vocabulary.ids_by_type[VERBAL].take(view.words)
        bigrams, sentence_ends = pack_pairs(lemmas[:-1], lemmas[1:]), view.sentences[1:-1] - 1
        return CountTable.from_keys(np.delete(bigrams, sentence_ends))

    accumulator = CountTableAccumulator()
    for table in corpus.map("Counting the other language", count_bigrams):
        accumulator.add(table)
    return np.asarray(accumulator.merge_all().keys)


def _find_aligned_bigrams(alignment: Alignment) -> Array:
    """Return the frequent target bigrams whose tokens are linked to adjacent source tokens."""
    links, lemmas = alignment.grown_links, alignment.target.lemmas
    sources, targets = unpack_pairs(links)
    has_adjacent_link = np.isin(pack_pairs(sources + 1, targets + 1), links)
    has_adjacent_link |= np.isin(pack_pairs(sources - 1, targets + 1), links)
    starts = np.setdiff1d(targets[has_adjacent_link], alignment.target.line_offsets - 1)
    bigrams, counts = np.unique(pack_pairs(lemmas[starts], lemmas[starts + 1]), return_counts=True)
    return np.asarray(bigrams[counts > MIN_OBSERVED_COUNT])


def _has_literal_translation(evidence: Evidence, translations: Array, bigrams: Array) -> Array:
    """Test whether every two adjacent words translate to one of `bigrams`, in either order."""
    bigrams = np.union1d(bigrams, swap_pairs(bigrams))
    translations = translations[np.isin(unpack_pairs(translations)[1], unpack_pairs(bigrams)[0])]
    is_literal = np.ones(len(evidence), np.int64)
    for index in range(evidence.lemmas.shape[1] - 1):
        candidates = np.flatnonzero(evidence.lengths > index + 1)
        # Two joins list every combination of the two words' translations.
        rows, first_words = find_paired_values(translations, evidence.lemmas[candidates, index])
        next_lemmas = evidence.lemmas[candidates[rows], index + 1]
        combinations, second_words = find_paired_values(translations, next_lemmas)
        is_attested = np.isin(pack_pairs(first_words[combinations], second_words), bigrams)
        attested_counts = np.bincount(rows[combinations][is_attested], minlength=len(candidates))
        is_literal[candidates] &= attested_counts > 0
    return is_literal


def _find_synonyms(evidence: Evidence, dictionary: BilingualDictionary) -> Array:
    """Return the sorted packed pairs of distinct lemmas that share a translation."""
    lemma_vocabulary = evidence.candidates.lemma_vocabulary
    source_ids = find_lemma_ids(dictionary.sources, lemma_vocabulary, evidence.corpus.language)
    target_ids = intern_values(dictionary.targets)[0]
    back_translations = np.unique(pack_pairs(target_ids, source_ids)[source_ids >= 0])
    targets, sources = unpack_pairs(back_translations)
    is_specific = np.bincount(targets)[targets] <= MAX_SYNONYM_SET_SIZE
    rows, synonyms = find_paired_values(back_translations, targets[is_specific])
    lemmas = sources[is_specific][rows]
    return np.unique(pack_pairs(lemmas, synonyms)[lemmas != synonyms])


def _compare_with_synonyms(
    evidence: Evidence, pmi: Array, dictionary: BilingualDictionary
) -> Array:
    """Test whether a bigram's PMI is well above that of each one-word synonym substitution."""
    synonym_pairs = _find_synonyms(evidence, dictionary)
    bigrams = np.flatnonzero(evidence.lengths == 2)
    lemmas = evidence.lemmas[bigrams, :2]
    bigram_keys = pa.array(pack_pairs(*lemmas.T))
    max_pmi, has_synonym = np.full(len(evidence), -np.inf), np.zeros(len(evidence), bool)
    for index in (0, 1):
        rows, synonyms = find_paired_values(synonym_pairs, lemmas[:, index])
        substituted = lemmas[rows]
        substituted[:, index] = synonyms
        substituted_rows = find_indices(pa.array(pack_pairs(*substituted.T)), bigram_keys)
        exists = substituted_rows >= 0
        np.maximum.at(max_pmi, bigrams[rows[exists]], pmi[bigrams[substituted_rows[exists]]])
        has_synonym[bigrams[rows]] = True
    return np.where(has_synonym, pmi > max_pmi + MIN_PMI_DIFFERENCE, UNOBSERVED)
