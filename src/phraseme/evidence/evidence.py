"""The results of the corpus passes, in the form that feature formulas read."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np

from phraseme.candidates.counting import Candidates
from phraseme.corpus.corpus import Corpus
from phraseme.evidence.categories import assign_missing_categories
from phraseme.evidence.nesting import Nesting, find_nesting
from phraseme.evidence.occurrences import OccurrenceStatistics, gather_occurrence_statistics
from phraseme.evidence.subsequences import SubsequenceStatistics, gather_subsequence_statistics
from phraseme.evidence.variants import Variants, read_variants
from phraseme.languages.reference_statistics import load_reference_statistics
from phraseme.matching.automaton import NOMINAL, VERBAL
from phraseme.matching.matches import NO_WORD
from phraseme.runtime.arrays import Array, find_argmax_by_group, take_unchecked
from phraseme.tags import CONTENT_TAGS, get_tag_ids

# The example penalty of a variant that must never be chosen as an example.
NO_EXAMPLE_PENALTY = 1 << 20

# Each feature's values by name, one value per candidate.
Features = dict[str, Array]
# The first two are optional parts of `gather_evidence`. The others are properties of `Evidence`.
PassName = Literal["neighbours", "context_vectors", "subsequences", "nesting"]


@dataclass(frozen=True)
class Evidence:
    """Statistics about a set of candidates. Passes that only some features need run on first use.

    Unless stated otherwise, an array has a row per candidate, and a matrix has a column per word of
    the candidate's most frequent variant, padded with -1.

    Attributes:
        candidates: The candidates and their counts.
        occurrences: Neighbours, dispersion and context vectors.
        variants: Every variant of every candidate, outside duplicate sentences.
        modal_variants: Each candidate's most frequent variant.
    """

    candidates: Candidates
    occurrences: OccurrenceStatistics
    variants: Variants
    modal_variants: Variants

    def __len__(self) -> int:
        return len(self.candidates)

    @property
    def corpus(self) -> Corpus:
        return self.candidates.corpus

    def run_passes(self, names: Iterable[PassName]) -> None:
        """Run the named passes now, so that threads can then share their results.

        Raises:
            ValueError: An optional part of `gather_evidence` is named, but was not gathered.
        """
        is_gathered = {
            "neighbours": self.occurrences.has_neighbours,
            "context_vectors": self.occurrences.context_vectors is not None,
        }
        for name in names:
            if name not in is_gathered:
                getattr(self, name)
            elif not is_gathered[name]:
                raise ValueError(f"The evidence was gathered with `{name}=False`.")

    @cached_property
    def subsequences(self) -> SubsequenceStatistics:
        lemma_vocabulary = self.candidates.lemma_vocabulary
        return gather_subsequence_statistics(self.corpus, lemma_vocabulary, self.lemmas)

    @cached_property
    def nesting(self) -> Nesting:
        return find_nesting(self.candidates, self.variants, self.modal_variants)

    @cached_property
    def variants_with_duplicates(self) -> Variants:
        """`variants`, then those of duplicate sentences, which are counted but not scored."""
        if not self.candidates.duplicate_counts.any():
            return self.variants
        duplicated, candidate_ids = self.candidates.select_duplicates()
        statistics = gather_occurrence_statistics(duplicated, neighbours=False)
        variants = read_variants(statistics.variants, duplicated.corpus)
        return self.variants + replace(
            variants,
            candidates=candidate_ids[variants.candidates],
            example_penalties=np.full(len(variants.counts), NO_EXAMPLE_PENALTY),
        )

    @cached_property
    def counts(self) -> Array:
        """Each candidate's number of matches, as float64."""
        return self.candidates.counts.astype(np.float64)

    @cached_property
    def word_counts(self) -> Array:
        """The corpus frequency of each of `key_lemmas`."""
        return take_unchecked(
            np.append(self.candidates.lemma_vocabulary.counts, -1), self.key_lemmas
        )

    @cached_property
    def reference_rows(self) -> Array:
        """For each lemma id, its row in the language's reference statistics, or -1."""
        statistics = load_reference_statistics(self.corpus.language)
        return statistics.find_rows(self.candidates.lemma_vocabulary.lemmas)

    @cached_property
    def lengths(self) -> Array:
        """Each candidate's number of words."""
        return np.asarray(np.count_nonzero(self.modal_variants.words != NO_WORD, axis=1))

    @cached_property
    def tags(self) -> Array:
        """Each word's UPOS id."""
        return self.modal_variants.look_up(self.corpus.vocabulary.tags)

    @cached_property
    def lemmas(self) -> Array:
        """Each word's lemma id, with a participle under its verb."""
        return self.modal_variants.look_up(self.candidates.lemma_vocabulary.ids_by_type[VERBAL])

    @cached_property
    def key_lemmas(self) -> Array:
        """The lemma ids of each candidate's key: a participle is a verb only in a verbal one."""
        variants = self.modal_variants
        nominal = variants.look_up(self.candidates.lemma_vocabulary.ids_by_type[NOMINAL])
        return np.where(variants.verbal[:, None], self.lemmas, nominal)

    @cached_property
    def is_content(self) -> Array:
        """Whether each word is a content word."""
        return self.has_tag(*CONTENT_TAGS)

    def has_tag(self, *tags: str) -> Array:
        """Return whether each word has one of the UPOS `tags`."""
        type_mask = np.isin(self.corpus.vocabulary.tags, get_tag_ids(*tags))
        return self.modal_variants.look_up(type_mask, False)

    @cached_property
    def end_word_indexes(self) -> dict[str, Array]:
        """The indexes of the "first" and the "last" end word: the outermost content words.

        With fewer than two content words they are the outermost words, except that a single
        content word that is not initial is the last end word.
        """
        is_content = self.is_content
        content_counts = is_content.sum(axis=1)
        first_content = is_content.argmax(axis=1)
        last_content = is_content.shape[1] - 1 - is_content[:, ::-1].argmax(axis=1)
        has_several = content_counts > 1
        has_one_non_initial = (content_counts == 1) & (first_content > 0)
        return {
            "first": np.where(has_several, first_content, 0),
            "last": np.where(has_several | has_one_non_initial, last_content, self.lengths - 1),
        }

    def compute_share(self, variant_mask: Array) -> Array:
        """For each candidate, the share of its matches whose variant is in `variant_mask`."""
        variants = self.variants
        selected_counts = np.bincount(
            variants.candidates, variants.counts * variant_mask, len(self)
        )
        return selected_counts / self.counts


def take_per_row(matrix: Array, columns: Array) -> Array:
    """Return `matrix[row, columns[row]]` for each row. A column-major `matrix` is not copied."""
    return np.asarray(matrix.ravel("F").take(columns * len(matrix) + np.arange(len(matrix))))


def gather_evidence(
    candidates: Candidates, neighbours: bool = True, context_vectors: bool = False
) -> Evidence:
    """Run the occurrence pass, with or without neighbour counts and context vectors."""
    occurrences = gather_occurrence_statistics(candidates, neighbours, context_vectors)
    variants = read_variants(occurrences.variants, candidates.corpus)
    variants = assign_missing_categories(variants, candidates.corpus)
    modal_variants = variants.take(find_argmax_by_group(variants.candidates, variants.counts))
    return Evidence(candidates, occurrences, variants, modal_variants)
