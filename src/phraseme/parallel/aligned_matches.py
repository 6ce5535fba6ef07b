"""The candidates' matches in the source side of a bitext, with their links to the target side."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from phraseme.evidence.evidence import Evidence
from phraseme.matching.matches import NO_WORD, Matches
from phraseme.parallel.alignment import Alignment
from phraseme.parallel.dictionary import BilingualDictionary
from phraseme.parallel.links import filter_one_to_one
from phraseme.runtime.arrays import Array
from phraseme.runtime.pairs import find_paired_values, pack_pairs, unpack_pairs


@dataclass(frozen=True)
class AlignedMatches:
    """`matches` are in `alignment.source`, and their `ids` are candidates of `evidence`."""

    evidence: Evidence
    alignment: Alignment
    dictionary: BilingualDictionary
    matches: Matches

    @cached_property
    def positions(self) -> Array:
        """(match_count, max_length) source positions, padded with `NO_WORD`."""
        return self.matches.to_padded_positions()

    def look_up(self, token_values: Array, padding: float) -> Array:
        """Return `token_values[positions]`, with `padding` after each match's last token."""
        return np.append(token_values, np.array(padding, token_values.dtype)).take(self.positions)

    def sum_by_candidate(self, match_values: ArrayLike | None = None) -> Array:
        """Sum `match_values` for each candidate. By default, count its matches."""
        return np.bincount(self.matches.ids, match_values, len(self.evidence))

    def is_majority(self, match_mask: ArrayLike) -> Array:
        """For each candidate, whether more than half of its matches are in `match_mask`."""
        return np.asarray(2 * self.sum_by_candidate(match_mask) > self.sum_by_candidate())

    @cached_property
    def is_literal(self) -> Array:
        """For each source token, whether it has a one-to-one link that the dictionary confirms."""
        source, target = self.alignment.source, self.alignment.target
        translations = self.dictionary.get_lemma_pairs(
            (source.lemma_vocabulary, source.corpus.language),
            (target.lemma_vocabulary, target.corpus.language),
        )
        sources, targets = unpack_pairs(filter_one_to_one(self.alignment.symmetrize("union")))
        lemma_pairs = pack_pairs(source.lemmas[sources], target.lemmas[targets])
        confirmed_sources = sources[np.isin(lemma_pairs, translations)]
        return np.bincount(confirmed_sources, minlength=len(source.words)) > 0

    @cached_property
    def links(self) -> tuple[Array, Array, Array]:
        """Each link from a matched token: the match's row, the source and the target position."""
        match_rows, columns = np.nonzero(self.positions != NO_WORD)
        sources = self.positions[match_rows, columns]
        token_rows, targets = find_paired_values(self.alignment.grown_links, sources)
        return match_rows[token_rows], sources[token_rows], targets

    @cached_property
    def keeps_tags(self) -> Array:
        """For each match, whether every token is linked to a token with the same tag."""
        source, target = self.alignment.source, self.alignment.target
        sources, targets = unpack_pairs(self.alignment.grown_links)
        has_same_tag = np.zeros(len(source.words), bool)
        has_same_tag[sources[source.tags[sources] == target.tags[targets]]] = True
        return np.asarray(self.look_up(has_same_tag, True).all(axis=1))
