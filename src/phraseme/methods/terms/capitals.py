"""The letter case of a term's headword."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from phraseme.evidence.evidence import Evidence
from phraseme.evidence.forms import find_capitalized_nouns, is_capitalized
from phraseme.lexicon.categories import assign_entry_categories
from phraseme.lexicon.citation_forms import format_variants
from phraseme.lexicon.entries import Headwords
from phraseme.runtime.arrays import find_indices, to_numpy


def apply_running_text_case(evidence: Evidence, headwords: Headwords) -> Headwords:
    """Lowercase each title-case word that running text writes without a capital.

    The cited singular may occur only in a title or a table, so the matches of every inflection
    vote. If all of them start a sentence or are in a heading, the word's usual case decides.
    """
    if evidence.candidates.query.group_by:
        return headwords
    vocabulary, variants = evidence.corpus.vocabulary, evidence.variants
    citations = headwords.citation_variants
    signs = np.where(variants.look_up(is_capitalized(vocabulary), False), -1, 1)
    votes = np.zeros(citations.words.shape, np.int64)
    weights = variants.counts * ~variants.is_sentence_initial
    np.add.at(votes, variants.candidates, signs * weights[:, None])
    is_usually_lowercase = citations.look_up(vocabulary.is_mostly_lowercase, False)
    has_votes = np.bincount(variants.candidates, weights, len(evidence)) > 0
    should_lowercase = np.where(has_votes[:, None], votes > 0, is_usually_lowercase)

    lowercase_types = find_indices(vocabulary.lowercase_forms, vocabulary.forms)
    can_lowercase = to_numpy(pc.utf8_is_title(vocabulary.forms)) & (lowercase_types >= 0)
    can_lowercase &= to_numpy(pc.utf8_length(vocabulary.forms)) > 1  # "vitamin A"
    can_lowercase[find_capitalized_nouns(vocabulary)] = False
    should_lowercase &= citations.look_up(can_lowercase, False)
    words = np.where(should_lowercase, citations.look_up(lowercase_types), citations.words)
    citations = replace(citations, words=words.astype(citations.words.dtype))
    is_changed = np.asarray(should_lowercase.any(axis=1))
    recased = format_variants(citations.take(np.flatnonzero(is_changed)), evidence.corpus, True)
    return replace(
        headwords,
        citation_variants=citations,
        expressions=pc.replace_with_mask(headwords.expressions, pa.array(is_changed), recased),
        categories=assign_entry_categories(evidence, citations),
    )
