"""Context features: the distribution of the word just before a candidate, and just after it."""

from functools import partial
from typing import Literal

import numpy as np

from phraseme.candidates.count_table import CountTable
from phraseme.candidates.spillable_count_table import SpillableCountTable
from phraseme.evidence.evidence import Evidence, Features
from phraseme.evidence.occurrences import CANDIDATE_SHIFT, ITEM_MASK
from phraseme.features.family import ExplainedCandidate, FeatureFamily
from phraseme.runtime.arrays import Array, compile_kernel, find_indices, to_arrow_strings
from phraseme.tags import TAG_IDS, TAGS

Side = Literal["left", "right"]

NEIGHBOUR_TAGS = ("ADJ", "ADP", "ADV", "AUX", "CCONJ", "DET", "NOUN", "PRON", "PUNCT", "VERB")
PUNCT = TAG_IDS["PUNCT"]
# The columns of a summary. The first `len(TAGS)` count the neighbours with each tag.
OTHER_WORD, QUOTE, INDEFINITE, TYPE_COUNT, WEIGHTED_LOG, TOP_COUNT, TOP_TYPE, COLUMN_COUNT = range(
    len(TAGS), len(TAGS) + 8
)


def compute_context_features(evidence: Evidence, side: Side) -> Features:
    """Summarize the neighbours on one side. A sentence boundary counts as punctuation."""
    vocabulary, language = evidence.corpus.vocabulary, evidence.corpus.language
    function_word_ids = find_indices(vocabulary.lemmas, to_arrow_strings(language.function_words))
    quote_ids = find_indices(vocabulary.forms, to_arrow_strings("\"'«»"))
    article_ids = find_indices(vocabulary.lemmas, to_arrow_strings([language.indefinite_article]))
    # Each of these has one more value at its end, for the sentence boundary.
    type_tags = np.append(vocabulary.tags, np.int8(PUNCT))
    function_word_ids = np.append(function_word_ids + 1, 0)
    type_columns = np.select([quote_ids >= 0, article_ids == 0], [QUOTE, INDEFINITE], OTHER_WORD)
    type_columns = np.append(type_columns, OTHER_WORD).astype(np.int8)

    def summarize_neighbours(table: CountTable) -> Features:
        """`table` has all the neighbours of a range of consecutive candidates."""
        row_count = np.ptp(table.keys[[0, -1]] >> CANDIDATE_SHIFT) + 1 if len(table) else 0
        summaries = np.zeros((row_count, COLUMN_COUNT))
        _summarize_neighbours(table.keys, table.counts.copy(), type_tags, type_columns, summaries)
        columns = summaries.T.copy()
        totals, top_types = columns[: len(TAGS)].sum(axis=0), columns[TOP_TYPE].astype(int)
        shares = columns / totals
        shares[TAG_IDS["NOUN"]] += shares[TAG_IDS["PROPN"]]
        entropy = np.maximum(np.log2(totals) - shares[WEIGHTED_LOG], 0)
        features = {
            "entropy": entropy,
            "evenness": entropy / np.log2(totals + 1),
            "variety": shares[TYPE_COUNT],
            "top_share": shares[TOP_COUNT],
            "top_tag": type_tags[top_types],
            "top_word_id": function_word_ids[top_types],
            "quoted": shares[QUOTE],
            "indefinite": shares[INDEFINITE],
            # Part of a name has the rest of that name beside it.
            "propn": shares[TAG_IDS["PROPN"]],
            **{tag.lower(): shares[TAG_IDS[tag]] for tag in NEIGHBOUR_TAGS},
        }
        return {name: values.astype(np.float32) for name, values in features.items()}

    batches = list(_get_neighbour_counts(evidence, side).map(summarize_neighbours))
    return {
        f"{side}_{name}": np.concatenate([batch.pop(name) for batch in batches])
        for name in list(batches[0])
    }


def _get_neighbour_counts(evidence: Evidence, side: Side) -> SpillableCountTable:
    return evidence.occurrences.left if side == "left" else evidence.occurrences.right


@compile_kernel
def _summarize_neighbours(
    keys: Array, counts: Array, type_tags: Array, type_columns: Array, summaries: Array
) -> None:
    """Reduce each candidate's neighbour counts to a row of sums, and its most frequent word.

    Args:
        keys: int64 (key_count,), sorted keys of a neighbour count table.
        counts: int64 (key_count,).
        type_tags: int8 (type_count + 1,).
        type_columns: int8 (type_count + 1,): OTHER_WORD, QUOTE or INDEFINITE.
        summaries: float64 (candidate_count, COLUMN_COUNT), zeroed output. Row 0 is the candidate
            of `keys[0]`.
    """
    for index in range(len(keys)):
        row = (keys[index] >> CANDIDATE_SHIFT) - (keys[0] >> CANDIDATE_SHIFT)
        word_type, count = keys[index] & ITEM_MASK, counts[index]
        # Punctuation ends an expression; only a word can be the rest of a longer one.
        word_count = count * (type_tags[word_type] != PUNCT)
        if word_count > summaries[row, TOP_COUNT] or not summaries[row, TYPE_COUNT]:
            summaries[row, TOP_COUNT], summaries[row, TOP_TYPE] = word_count, word_type
        summaries[row, type_tags[word_type]] += count
        summaries[row, type_columns[word_type]] += count
        summaries[row, TYPE_COUNT] += 1
        if count > 1:
            summaries[row, WEIGHTED_LOG] += count * np.log2(count)


def _explain_context(candidate: ExplainedCandidate, side: Side) -> str:
    vocabulary = candidate.evidence.corpus.vocabulary
    preposition = "before" if side == "left" else "after"
    min_key = candidate.index << CANDIDATE_SHIFT
    neighbours = _get_neighbour_counts(candidate.evidence, side)
    table = neighbours.select_range(min_key, min_key | ITEM_MASK)
    types, counts = table.keys & ITEM_MASK, table.counts
    is_word = np.append(vocabulary.tags != PUNCT, False)[types]
    if not is_word.any():
        return f"only punctuation or a sentence boundary comes {preposition} it."
    top_row = (counts * is_word).argmax()
    return (
        f"the most frequent word {preposition} it is “{vocabulary.forms[types[top_row]]}” "
        f"({counts[top_row] / counts.sum():.0%}); punctuation or a sentence boundary, "
        f"{candidate.values[f'{side}_punct']:.0%}."
    )


def _build_family(side: Side) -> FeatureFamily:
    return FeatureFamily(
        f"{side} context",
        partial(compute_context_features, side=side),
        partial(_explain_context, side=side),
        required_passes=("neighbours",),
    )


LEFT_FAMILY, RIGHT_FAMILY = _build_family("left"), _build_family("right")
