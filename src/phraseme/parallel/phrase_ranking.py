"""Choosing a whole target phrase for each match of a nominal entry.

Word links often miss a word of a compound, as in `cluster de base [de données]`. So every span
near a match's links is a candidate. A log-linear model scores each phrase over all matches of the
entry, by their co-occurrence, their agreement with the links, and whether the phrase is whole.
"""

from typing import NamedTuple

import numpy as np

from phraseme.matching.matches import NO_WORD
from phraseme.parallel.aligned_matches import AlignedMatches
from phraseme.parallel.phrase_extraction import (
    FUNCTION_WORD_TAGS,
    GRAMMATICAL_CATEGORIES,
    NOMINAL_TAGS,
    WINDOW_SIZE,
    extract_target_phrases,
)
from phraseme.parallel.tagged_lines import TaggedLines
from phraseme.runtime.arrays import (
    HASH_MULTIPLIER,
    Array,
    compile_kernel,
    compute_offsets,
    find_argmax_by_group,
)
from phraseme.runtime.pairs import pack_pairs, unpack_pairs
from phraseme.tags import get_tag_ids

# A span may extend this many tokens beyond the match's links.
MAX_EXTENSION = 3
# The factors of a span's agreement: for a content word that is linked only outside the match,
FOREIGN_WORD_WEIGHT = 0.3
# for a source word whose links are all outside the span,
LOST_WORD_WEIGHT = 0.3
# for a linked content word beside the span,
OMITTED_WORD_WEIGHT = 0.7
# and for a word that does not belong in a noun phrase, unless both directions link it,
CLAUSAL_WORD_WEIGHT = 0.8
CLAUSAL_TAGS = ("VERB", "AUX", "ADV", "PRON", "CCONJ", "SCONJ", "NUM")
# The weights of a phrase's features: rounded estimates of a conditional logit model, whose examples
# are the labels of the development sets: see benchmarks/glossaries.py.
AGREEMENT_WEIGHT, DICE_WEIGHT, SHARE_WEIGHT, INDEPENDENT_SHARE_WEIGHT = 3.7, 0.7, 1.3, 0.7
# A word without a link belongs to the phrase if it recurs there, so this is divided by the count.
UNLINKED_WORD_PENALTY = 2.3
# For each content word that the phrase has more or fewer than the entry.
EXTRA_WORD_PENALTY, MISSING_WORD_PENALTY = 0.9, 0.6
# For the probability that a word at the phrase's edge has this neighbour outside it, as `base` has
# `données` in `base de données`; and for the converse probability.
CUT_PENALTY, CONVERSE_CUT_PENALTY = 4.0, 2.3
# For a phrase without a noun, if the match has one.
NOUNLESS_PENALTY = 1.2
# A match's own links count too, so that it can have a rarer translation than the entry's first.
MATCH_AGREEMENT_WEIGHT = 2.0
# A preposition or adverb is part of a phrase, as in `hors ligne` and `non valide`, if it precedes
# this share of the phrase's matches, and is rarer than grammatical words such as `de`.
MIN_PREFIX_SHARE, MIN_PREFIX_COUNT, MAX_PREFIX_FREQUENCY = 0.75, 3, 0.012
# The classes of target tokens. A span starts and ends with content, and has no barrier.
FUNCTION_WORD, CONTENT_WORD, BARRIER = 0, 1, 2


class TargetPhrases(NamedTuple):
    """The phrase of each match.

    Attributes:
        positions: int64[match, WINDOW_SIZE], padded with `NO_WORD`.
        agreements: float64[match], how well the phrase agrees with the links, from 0 to 1.
        scores: float64[match], the phrase's score for the entry; -inf if no span was scored.
    """

    positions: Array
    agreements: Array
    scores: Array


class Spans(NamedTuple):
    """Candidate spans, ordered by match."""

    rows: Array  # int64[span], the match
    starts: Array  # int64[span]
    ends: Array  # int64[span], exclusive
    agreements: Array  # float64[span], without the factors of unlinked words
    unlinked_counts: Array  # int64[span]


def select_target_phrases(aligned: AlignedMatches, entry_rows: Array) -> TargetPhrases:
    """Return a phrase for each match. `entry_rows` has each match's entry, or -1 to skip it."""
    target, variants = aligned.alignment.target, aligned.evidence.modal_variants
    positions = extract_target_phrases(aligned)
    phrases = TargetPhrases(positions, np.ones(len(positions)), np.full(len(positions), -np.inf))
    # The other entries may have a discontinuous translation, or one of function words.
    is_nominal = (variants.verbal == 0) & ~np.isin(variants.categories, GRAMMATICAL_CATEGORIES)
    is_ranked = is_nominal[aligned.matches.ids] & (entry_rows >= 0)
    classes = _classify_tokens(target)
    spans = _list_spans(aligned, is_ranked, classes)
    if not len(spans.rows):
        return phrases
    scores, group_ids = _score_phrases(aligned, np.where(is_ranked, entry_rows, -1), classes, spans)
    match_scores = scores + MATCH_AGREEMENT_WEIGHT * np.log(spans.agreements)
    best = find_argmax_by_group(spans.rows, match_scores)
    rows, starts = spans.rows[best], spans.starts[best]
    has_room = spans.ends[best] - starts < WINDOW_SIZE
    starts -= has_room & _find_prefixed_phrases(aligned, rows, starts, group_ids[best])
    windows = starts[:, None] + np.arange(WINDOW_SIZE)
    phrases.positions[rows] = np.where(windows < spans.ends[best, None], windows, NO_WORD)
    phrases.agreements[rows], phrases.scores[rows] = spans.agreements[best], scores[best]
    return phrases


def _score_phrases(
    aligned: AlignedMatches, entry_rows: Array, classes: Array, spans: Spans
) -> tuple[Array, Array]:
    """Return the score of each span's phrase as its entry's translation, and that pair's id."""
    source, target = aligned.alignment.source, aligned.alignment.target
    phrase_ids, frequencies = _intern_phrases(target, classes, spans)
    _, first_spans, group_ids, counts = np.unique(
        pack_pairs(entry_rows[spans.rows], phrase_ids),
        return_index=True,
        return_inverse=True,
        return_counts=True,
    )
    is_ranked, entries = entry_rows >= 0, entry_rows[spans.rows[first_spans]]
    entry_counts = np.bincount(entry_rows[is_ranked])[entries]
    phrase_counts = np.maximum(frequencies[phrase_ids[first_spans]], counts)
    is_independent = _find_independent_matches(aligned)
    independent_totals = np.bincount(entry_rows[is_ranked], is_independent[is_ranked])[entries]
    independent_counts = np.bincount(group_ids, is_independent[spans.rows])

    content_ranks = compute_offsets(classes == CONTENT_WORD)
    firsts, ends = content_ranks[spans.starts], content_ranks[spans.ends]
    source_lengths = aligned.look_up(_classify_tokens(source) == CONTENT_WORD, False).sum(axis=1)
    extra_counts = ends - firsts - source_lengths[spans.rows]
    left_penalties, right_penalties = _compute_cut_penalties(target, classes)
    penalties = left_penalties[firsts] + right_penalties[ends - 1]
    penalties += np.maximum(EXTRA_WORD_PENALTY * extra_counts, -MISSING_WORD_PENALTY * extra_counts)
    penalties += NOUNLESS_PENALTY * _find_nounless_spans(aligned, spans)
    penalties += UNLINKED_WORD_PENALTY * spans.unlinked_counts / counts[group_ids]
    scores = (
        AGREEMENT_WEIGHT * np.log(np.bincount(group_ids, spans.agreements) / counts)
        + DICE_WEIGHT * np.log(2 * counts / (entry_counts + phrase_counts))
        + SHARE_WEIGHT * np.log(counts / entry_counts)
        + INDEPENDENT_SHARE_WEIGHT * np.log((independent_counts + 0.5) / (independent_totals + 0.5))
        - np.bincount(group_ids, penalties) / counts
    )
    return scores[group_ids], group_ids


def _find_prefixed_phrases(
    aligned: AlignedMatches, rows: Array, starts: Array, group_ids: Array
) -> Array:
    """Return whether the token before each of `starts` belongs to the phrase of match `rows`."""
    target, previous = aligned.alignment.target, starts - 1
    lemmas = target.lemmas[previous]
    prefix_tags = get_tag_ids("ADP", "ADV")
    is_prefix = np.isin(target.tags[previous], prefix_tags)
    is_prefix &= np.bincount(target.lemmas)[lemmas] < MAX_PREFIX_FREQUENCY * len(target.lemmas)
    is_prefix &= ~np.isin(starts, target.line_offsets)
    # It must not translate the source word before the match, as `par` does in `for example`.
    source_tags = aligned.alignment.source.tags[aligned.matches.starts[rows] - 1]
    is_prefix &= ~np.isin(source_tags, prefix_tags)
    _, pair_ids = np.unique(pack_pairs(group_ids, lemmas), return_inverse=True)
    prefix_counts = np.bincount(pair_ids, is_prefix)[pair_ids]
    min_counts = np.maximum(MIN_PREFIX_SHARE * np.bincount(group_ids)[group_ids], MIN_PREFIX_COUNT)
    return np.asarray(is_prefix & (prefix_counts >= min_counts))


def _find_nounless_spans(aligned: AlignedMatches, spans: Spans) -> Array:
    """Return bool[span]: whether the match has a noun and the span has none."""
    source, noun_tags = aligned.alignment.source, get_tag_ids("NOUN", "PROPN")
    is_noun = np.isin(source.tags, noun_tags)
    # The imperative that starts a label, as in "Open file", is often tagged as a noun.
    is_noun[source.line_offsets[:-1][source.lengths > 0]] = False
    noun_offsets = compute_offsets(np.isin(aligned.alignment.target.tags, noun_tags))
    has_noun = np.asarray(aligned.look_up(is_noun, False).any(axis=1))[spans.rows]
    return np.asarray(has_noun & (noun_offsets[spans.ends] == noun_offsets[spans.starts]))


def _find_independent_matches(aligned: AlignedMatches) -> Array:
    """Return bool[match]: whether no noun or adjective beside it makes it part of a longer term."""
    source = aligned.alignment.source
    is_nominal = np.append(np.isin(source.tags, get_tag_ids(*NOMINAL_TAGS)), False)
    starts, ends = aligned.matches.starts, aligned.positions.max(axis=1) + 1
    has_left = is_nominal[starts - 1] & ~np.isin(starts, source.line_offsets)
    has_right = is_nominal[ends] & ~np.isin(ends, source.line_offsets)
    return np.asarray(~has_left & ~has_right)


def _compute_cut_penalties(target: TaggedLines, classes: Array) -> tuple[Array, Array]:
    """Return float64[content token] twice: the penalty of a phrase that starts or ends with it."""
    positions = np.flatnonzero(classes == CONTENT_WORD)
    lemmas = target.lemmas[positions]
    segment_ids = np.cumsum(classes == BARRIER)[positions] + target.get_line_indexes(positions)
    lefts = np.flatnonzero(np.diff(segment_ids) == 0)
    bigrams = pack_pairs(lemmas[lefts], lemmas[lefts + 1])
    _, bigram_ids, bigram_counts = np.unique(bigrams, return_inverse=True, return_counts=True)
    # An occurrence is no evidence for itself.
    other_counts, lemma_counts = bigram_counts[bigram_ids] - 1, np.bincount(lemmas)[lemmas]
    forward, backward = other_counts / lemma_counts[lefts], other_counts / lemma_counts[lefts + 1]
    start_penalties, end_penalties = np.zeros((2, len(positions)))
    start_penalties[lefts + 1] = CUT_PENALTY * backward + CONVERSE_CUT_PENALTY * forward
    end_penalties[lefts] = CUT_PENALTY * forward + CONVERSE_CUT_PENALTY * backward
    return start_penalties, end_penalties


def _classify_tokens(target: TaggedLines) -> Array:
    """Return int8[token]: FUNCTION_WORD, CONTENT_WORD or BARRIER."""
    is_function_word = np.isin(target.tags, get_tag_ids(*FUNCTION_WORD_TAGS))
    is_barrier = np.isin(target.tags, get_tag_ids("PUNCT", "SYM"))
    return np.where(is_barrier, BARRIER, ~is_function_word).astype(np.int8)


def _list_spans(aligned: AlignedMatches, is_ranked: Array, classes: Array) -> Spans:
    source, target = aligned.alignment.source, aligned.alignment.target
    rows, sources, targets = aligned.links
    is_used = is_ranked[rows] & (classes[targets] == CONTENT_WORD)
    rows, sources, targets = rows[is_used], sources[is_used], targets[is_used]
    link_offsets = compute_offsets(np.bincount(rows, minlength=len(is_ranked)))
    all_sources, all_targets = unpack_pairs(aligned.alignment.grown_links)
    is_source_content = _classify_tokens(source) == CONTENT_WORD
    has_link = np.zeros(len(classes), bool)
    has_link[all_targets[is_source_content[all_sources]]] = True
    lines = np.repeat(np.arange(len(target.lines)), target.lengths)

    def run_kernel(capacity: int) -> tuple[int, Spans]:
        types = (np.int64, np.int64, np.int64, np.float64, np.int64)
        spans = Spans(*(np.empty(capacity, dtype) for dtype in types))
        return _score_spans(link_offsets, sources, targets, classes, has_link, lines, spans), spans

    span_count, _ = run_kernel(0)
    _, spans = run_kernel(span_count)
    return spans._replace(agreements=spans.agreements * _score_shapes(aligned, spans))


def _score_shapes(aligned: AlignedMatches, spans: Spans) -> Array:
    """Return the factor of each span's parts of speech."""
    is_clausal = np.isin(aligned.alignment.target.tags, get_tag_ids(*CLAUSAL_TAGS))
    is_clausal[unpack_pairs(aligned.alignment.symmetrize("intersection"))[1]] = False
    offsets = compute_offsets(is_clausal)
    return np.asarray(CLAUSAL_WORD_WEIGHT ** (offsets[spans.ends] - offsets[spans.starts]))


@compile_kernel
def _score_spans(
    link_offsets: Array,
    sources: Array,
    targets: Array,
    classes: Array,
    has_link: Array,
    lines: Array,
    spans: Spans,
) -> int:
    """Fill `spans` as far as it has room, and return the number of spans.

    link_offsets: int64[match + 1] into `sources` and `targets`
    sources, targets: int64[link], the matches' links to content words, sorted by source
    classes, has_link, lines: int8, bool and int64[target token]
    """
    span_count = 0
    for row in range(len(link_offsets) - 1):
        first_link, last_link = link_offsets[row], link_offsets[row + 1]
        low, high = len(classes), -1
        for link in range(first_link, last_link):
            low, high = min(low, targets[link]), max(high, targets[link])
        for start in range(max(low - MAX_EXTENSION, 0), high + 1):
            if classes[start] != CONTENT_WORD or lines[start] != lines[high]:
                continue
            agreement, unlinked_count, linked_count = 1.0, 0, 0
            for last in range(start, min(start + WINDOW_SIZE, high + MAX_EXTENSION + 1)):
                if last == len(classes) or classes[last] == BARRIER or lines[last] != lines[high]:
                    break
                if classes[last] != CONTENT_WORD:
                    continue
                is_linked = False
                for link in range(first_link, last_link):
                    is_linked = is_linked or targets[link] == last
                linked_count += is_linked
                unlinked_count += not is_linked and not has_link[last]
                agreement *= FOREIGN_WORD_WEIGHT if has_link[last] and not is_linked else 1.0
                if not linked_count:
                    continue
                if span_count < len(spans.rows):
                    coverage = _score_coverage(sources, targets, first_link, last_link, start, last)
                    spans.rows[span_count], spans.starts[span_count] = row, start
                    spans.ends[span_count] = last + 1
                    spans.agreements[span_count] = agreement * coverage
                    spans.unlinked_counts[span_count] = unlinked_count
                span_count += 1
    return span_count


@compile_kernel
def _score_coverage(
    sources: Array, targets: Array, first_link: int, last_link: int, start: int, last: int
) -> float:
    """Multiply the factors of the links that end outside the tokens from `start` to `last`."""
    coverage, is_covered = 1.0, False
    for link in range(first_link, last_link):
        if start <= targets[link] <= last:
            is_covered = True
        elif start - MAX_EXTENSION <= targets[link] <= last + MAX_EXTENSION:
            coverage *= OMITTED_WORD_WEIGHT
        if link + 1 == last_link or sources[link + 1] != sources[link]:
            coverage *= 1.0 if is_covered else LOST_WORD_WEIGHT
            is_covered = False
    return coverage


def _intern_phrases(target: TaggedLines, classes: Array, spans: Spans) -> tuple[Array, Array]:
    """Return an id for each span's sequence of content lemmas, and each id's frequency."""
    is_content = classes == CONTENT_WORD
    lemmas = target.lemmas[is_content].astype(np.uint64) + np.uint64(1)
    ranks = compute_offsets(is_content)
    firsts, lengths = ranks[spans.starts], ranks[spans.ends] - ranks[spans.starts]
    phrase_ids, frequencies = np.zeros(len(firsts), np.int64), []
    hashes, id_count = np.zeros(len(lemmas), np.uint64), 0
    for length in range(1, lengths.max() + 1):
        hashes = hashes[: len(lemmas) - length + 1] * np.uint64(HASH_MULTIPLIER)
        hashes += lemmas[length - 1 :]
        _, ids, counts = np.unique(hashes, return_inverse=True, return_counts=True)
        phrase_ids[lengths == length] = id_count + ids[firsts[lengths == length]]
        frequencies.append(counts)
        id_count += len(counts)
    return phrase_ids, np.concatenate(frequencies)
