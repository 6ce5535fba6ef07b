"""The matches of a corpus's candidates in the source side of a bitext."""

import numpy as np
import pyarrow as pa

from phraseme.candidates.counting import Candidates
from phraseme.candidates.lemma_vocabulary import (
    LemmaVocabulary,
    build_lemma_vocabulary,
    find_lemma_ids,
)
from phraseme.corpus.corpus import Corpus, ShardView
from phraseme.matching.matches import Matches
from phraseme.parallel.tagged_lines import TaggedLines
from phraseme.runtime.arrays import Array, compute_positions_in_runs, find_run_offsets

# In tokens. Short sentences align best, but the very shortest are mostly headings.
IDEAL_PAIR_LENGTH = 14
# The candidate at each rank gets a share of the sample proportional to 1 / (rank + RANK_OFFSET).
RANK_OFFSET = 600


def find_source_matches(
    candidates: Candidates, source: TaggedLines, candidate_mask: Array | None = None
) -> Matches:
    """Run the candidates' query over `source`, and keep the matches that are candidates.

    Args:
        candidates: The candidates of another corpus in the same language.
        source: The lines to search.
        candidate_mask: Which candidates to keep; by default, all.

    Returns:
        Matches whose `starts` are positions in `source`, and whose `ids` are candidates.
    """
    bound = candidates.bind(source.corpus, _map_lemmas(source.corpus, candidates))

    def search_shard(view: ShardView) -> Matches:
        matches = bound.find_matches(view)
        if candidate_mask is not None:
            matches = matches.take(candidate_mask[matches.ids])
        matches = matches.take(np.argsort(matches.starts, kind="stable"))
        return Matches(matches.starts + np.int64(view.offset), matches.masks, matches.ids)

    return Matches.concatenate(list(source.corpus.map("Searching the pairs", search_shard)))


def _map_lemmas(corpus: Corpus, candidates: Candidates) -> LemmaVocabulary:
    """Give the lemmas of `corpus` their ids in `candidates`, so that the keys are the same."""
    source_vocabulary = build_lemma_vocabulary(corpus, candidates.query.group_by)
    candidate_vocabulary = candidates.lemma_vocabulary
    ids = find_lemma_ids(source_vocabulary.lemmas, candidate_vocabulary, corpus.language)
    new_ids = len(candidate_vocabulary.lemmas) + np.arange(len(ids))
    ids = np.where(ids < 0, new_ids, ids)
    lemmas = pa.concat_arrays([candidate_vocabulary.lemmas, source_vocabulary.lemmas])
    counts = np.bincount(ids, source_vocabulary.counts, len(lemmas))
    return LemmaVocabulary(lemmas, ids[source_vocabulary.ids_by_type], counts)


def select_covering_sentences(
    candidates: Candidates, source: TaggedLines, ranked_candidates: Array, line_count: int
) -> Array:
    """Choose `line_count` lines so that each ranked candidate has a few, and the best have most.

    A random sample of 30,000 lines from a million would miss most candidates altogether.
    """
    ranks = np.full(len(candidates), -1)
    ranks[ranked_candidates] = np.arange(len(ranked_candidates))
    matches = find_source_matches(candidates, source, ranks >= 0)
    lines, match_ranks = source.get_line_indexes(matches.starts), ranks[matches.ids]
    order = np.lexsort((np.abs(source.lengths[lines] - IDEAL_PAIR_LENGTH), match_ranks))
    lines, match_ranks = lines[order], match_ranks[order]
    # Sainte-Laguë apportionment: a candidate's k-th line has the priority (k + 0.5) / weight.
    line_numbers = compute_positions_in_runs(find_run_offsets(match_ranks))
    priorities = np.full(len(source.lines), np.inf)
    np.minimum.at(priorities, lines, (line_numbers + 0.5) * (match_ranks + RANK_OFFSET))
    return np.sort(np.argsort(priorities, kind="stable")[:line_count])
