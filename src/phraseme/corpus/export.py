"""Converting a shard to a block, which every tagged format can write."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from phraseme.corpus.shard import Shard
from phraseme.formats.tagged.blocks import ABSENT, Block
from phraseme.runtime.arrays import (
    Array,
    compute_positions_in_runs,
    find_run_offsets,
    join_columns,
    to_arrow_strings,
)
from phraseme.tagging.word_types import split_word_types


def convert_shard_to_block(shard: Shard, first_sentence: int) -> Block:
    """Return the shard's rows with forms as written, numbering sentences from `first_sentence`."""
    starts, ends = shard.starts, shard.starts + shard.lengths
    # A surface token is a run of words with one start offset.
    token_offsets = find_run_offsets(starts)
    first_words, word_counts = token_offsets[:-1], np.diff(token_offsets)
    token_texts = shard.slice_text(starts[first_words], ends[first_words])
    has_no_space = np.zeros(len(first_words), bool)
    has_no_space[:-1] = ends[first_words[:-1]] == starts[first_words[1:]]
    is_multiword = word_counts > 1
    word_tokens = np.repeat(np.arange(len(first_words)), word_counts)
    word_numbers = compute_positions_in_runs(shard.sentence_offsets) + 1

    fields = split_word_types(shard.types)
    del fields["note"], fields["stem"]
    has_native_tags = not pc.all(pc.equal(fields.pop("pos"), ABSENT)).as_py()
    word_rows = {name: values.take(shard.type_ids) for name, values in fields.items()}
    word_rows["form"] = pc.if_else(
        is_multiword[word_tokens], word_rows["form"], token_texts.take(word_tokens)
    )
    word_rows["id"] = join_columns(word_numbers)
    word_rows["misc"] = _format_spacing((has_no_space & ~is_multiword)[word_tokens])
    if shard.relations is not None:
        for name in ("head", "deprel"):
            word_rows[name] = join_columns(shard.relations[name].combine_chunks())

    # A multiword token has a range row before its words, with its written form and its spacing.
    range_starts = first_words[is_multiword]
    first_numbers = word_numbers[range_starts]
    range_rows = {
        "id": join_columns(first_numbers, "-", first_numbers + word_counts[is_multiword] - 1),
        "form": token_texts.filter(is_multiword),
        "misc": _format_spacing(has_no_space[is_multiword]),
    }
    word_count, range_count = len(starts), len(range_starts)
    row_order = np.insert(np.arange(word_count), range_starts, word_count + np.arange(range_count))
    absent = to_arrow_strings([ABSENT]).take(np.zeros(range_count, np.int8))
    columns = {
        name: pa.concat_arrays([values, range_rows.get(name, absent)]).take(row_order)
        for name, values in word_rows.items()
    }
    row_offsets = shard.sentence_offsets + np.searchsorted(range_starts, shard.sentence_offsets)
    return Block(columns, row_offsets, _format_comments(shard, first_sentence), has_native_tags)


def _format_spacing(has_no_space: Array) -> pa.Array:
    return to_arrow_strings([ABSENT, "SpaceAfter=No"]).take(has_no_space.view(np.int8))


def _format_comments(shard: Shard, first_sentence: int) -> pa.Array:
    """Return the `sent_id` and `text` comments of each sentence."""
    offsets = shard.sentence_offsets
    texts = shard.slice_text(shard.starts[offsets[:-1]], shard.get_end_offsets(offsets[1:] - 1))
    texts = pc.replace_substring_regex(texts, r"[\x00-\x20]+", " ")
    sentence_numbers = np.arange(len(texts)) + first_sentence
    return join_columns("# sent_id = ", sentence_numbers, "\n# text = ", texts, "\n")
