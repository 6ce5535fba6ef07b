"""Tagging input that is already tokenized, so that annotations can refer to its tokens."""

import numpy as np
import pyarrow.compute as pc

from phraseme.corpus.shard import intern_word_types
from phraseme.formats.tagged.blocks import Block
from phraseme.runtime.arrays import (
    Array,
    compute_offsets,
    join_columns,
    join_to_bytes,
    replace_control_chars,
    to_arrow_strings,
    to_numpy,
)
from phraseme.tagging.built_in import BuiltInTagger, TaggedText
from phraseme.tagging.segmenter import SegmentationOverride


def tag_pretokenized(
    block: Block, tagger: BuiltInTagger | None, override: SegmentationOverride | None = None
) -> tuple[TaggedText, Array]:
    """Return the tagged text, and for each of its tokens the index of the token in `block`.

    `tagger` sees only the forms, and segments them as in raw text, so Hebrew prefixes are split
    off. With None, the lemmas and tags of `block` are used.
    """
    words = block.words
    is_sentence_end = np.zeros(len(words), np.int8)
    is_sentence_end[words.sentence_offsets[1:] - 1] = 1
    separators = to_arrow_strings(" \n").take(is_sentence_end)
    pieces = join_columns(replace_control_chars(words["form"]), separators)
    offsets = compute_offsets(to_numpy(pc.binary_length(pieces)), np.int32)
    if tagger:
        text = tagger(join_to_bytes(pieces), override)
        return text, np.searchsorted(offsets, text.starts, "right") - 1
    type_ids, types = intern_word_types([block])
    starts, lengths = offsets[:-1], np.diff(offsets) - 1
    sentence_offsets = words.sentence_offsets.astype(np.int32)
    text = TaggedText(join_to_bytes(pieces), types, type_ids, starts, lengths, sentence_offsets)
    return text, np.arange(len(words))
