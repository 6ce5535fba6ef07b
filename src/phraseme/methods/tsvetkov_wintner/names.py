"""Names, which a translation copies. A copy is no evidence that a bigram is compositional."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from phraseme.candidates.lemma_vocabulary import find_lemma_ids
from phraseme.evidence.evidence import Evidence
from phraseme.matching.automaton import VERBAL
from phraseme.parallel.dictionary import BilingualDictionary
from phraseme.runtime.arrays import Array, to_numpy
from phraseme.tags import TAG_IDS


def remove_copied_names(dictionary: BilingualDictionary, evidence: Evidence) -> BilingualDictionary:
    """Drop the rows that translate a proper noun by itself, as an induced dictionary does."""
    is_name = np.append(_find_proper_nouns(evidence), False)[_find_sources(dictionary, evidence)]
    is_kept = pa.array(~(is_name & to_numpy(pc.equal(dictionary.sources, dictionary.targets))))
    return BilingualDictionary(
        dictionary.sources.filter(is_kept), dictionary.targets.filter(is_kept)
    )


def find_untranslated_names(dictionary: BilingualDictionary, evidence: Evidence) -> Array:
    """Return bool[lemma]: the proper nouns that `dictionary` does not translate."""
    is_name, source_ids = _find_proper_nouns(evidence), _find_sources(dictionary, evidence)
    is_name[source_ids[source_ids >= 0]] = False
    return is_name


def _find_sources(dictionary: BilingualDictionary, evidence: Evidence) -> Array:
    lemma_vocabulary = evidence.candidates.lemma_vocabulary
    return find_lemma_ids(dictionary.sources, lemma_vocabulary, evidence.corpus.language)


def _find_proper_nouns(evidence: Evidence) -> Array:
    """Return bool[lemma]: whether most of the lemma's tokens are tagged PROPN."""
    vocabulary, lemma_vocabulary = evidence.corpus.vocabulary, evidence.candidates.lemma_vocabulary
    votes = np.where(vocabulary.tags == TAG_IDS["PROPN"], 1.0, -1.0) * vocabulary.counts
    lemma_ids = lemma_vocabulary.ids_by_type[VERBAL]
    return np.asarray(np.bincount(lemma_ids, votes, len(lemma_vocabulary.lemmas)) > 0)
