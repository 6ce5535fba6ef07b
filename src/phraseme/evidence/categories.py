"""Categories for the matches of patterns that declare none."""

from dataclasses import replace

import numpy as np

from phraseme.corpus.corpus import Corpus
from phraseme.evidence.variants import Variants
from phraseme.matching.automaton import UNCATEGORISED, compile_patterns
from phraseme.matching.patterns.loading import load_built_in_patterns
from phraseme.tags import CATEGORIES, get_tag_ids


def assign_missing_categories(variants: Variants, corpus: Corpus) -> Variants:
    """Give each uncategorized variant the category of the built-in pattern that matches it."""
    is_missing = variants.categories == UNCATEGORISED
    if not is_missing.any():
        return variants
    tags = variants.look_up(corpus.vocabulary.tags)
    is_verbal = np.asarray(np.isin(tags, get_tag_ids("VERB", "AUX")).any(axis=1))
    categories = np.full(len(is_missing), -1)
    if corpus.vocabulary.has_universal_tags:
        automaton = compile_patterns(load_built_in_patterns(corpus.language), corpus)
        categories = automaton.find_categories(variants.words, is_verbal)
    categories = np.where(categories < 0, CATEGORIES.index("other"), categories)
    return replace(
        variants,
        categories=np.where(is_missing, categories, variants.categories).astype(np.int8),
        verbal=np.where(is_missing, is_verbal, variants.verbal).astype(np.int8),
    )
