"""A shard: a few megabytes of whole, tagged sentences, with its own table of word types."""

from dataclasses import dataclass, replace
from typing import NamedTuple, TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from phraseme.formats.sources import Passage
from phraseme.formats.tagged.blocks import ABSENT, Block
from phraseme.languages.normalization import normalize_token_array
from phraseme.runtime.arrays import (
    Array,
    compute_offsets,
    find_run_offsets,
    get_list_element,
    intern_values,
    join_columns,
    join_to_bytes,
    match_regex,
    split_utf8,
    to_arrow_strings,
    to_numpy,
)
from phraseme.tagging.built_in import BuiltInTagger, TaggedText
from phraseme.tagging.corrections import Corrections
from phraseme.tagging.word_types import join_word_types, split_word_types
from phraseme.tags import TAGS

Text = TypeVar("Text", bound=TaggedText)

MISSING_LEMMAS = (ABSENT, "<unknown>")
MAX_TOKEN_BYTES = np.iinfo(np.uint16).max
# An example extends at most this many tokens from its match, for text without sentence breaks.
EXAMPLE_CONTEXT_TOKENS = 60
TYPICAL_MATCH_TOKENS = 4


@dataclass(frozen=True)
class Shard(TaggedText):
    """Tagged text with its documents and dependencies.

    Attributes:
        documents: A row for each document with text in this shard: `document` (its number in the
            corpus), `name`, `start` (a byte offset in `text`) and `metadata` (`field=value`
            lines). A tagged file has another row wherever its comments give metadata.
        relations: Each token's `head` and `deprel`, if the input has dependencies.
    """

    documents: pa.Table
    relations: pa.Table | None = None

    @property
    def first_document(self) -> int:
        """The corpus-wide number of the first document."""
        return int(self.documents["document"][0].as_py())

    def get_end_offsets(self, tokens: Array) -> Array:
        """Return the byte offset in `text` at which each of the token indexes `tokens` ends."""
        return np.asarray(self.starts[tokens] + self.lengths[tokens])

    def get_context_range(self, tokens: Array) -> tuple[Array, Array]:
        """Return the indexes of the first and the last token of an example around each token."""
        next_sentences = np.searchsorted(self.sentence_offsets, tokens, "right")
        min_first = tokens - EXAMPLE_CONTEXT_TOKENS
        max_end = tokens + TYPICAL_MATCH_TOKENS + EXAMPLE_CONTEXT_TOKENS
        first = np.maximum(self.sentence_offsets[next_sentences - 1], min_first)
        last = np.minimum(self.sentence_offsets[next_sentences], max_end) - 1
        return first, last

    def slice_text(self, starts: Array, ends: Array) -> pa.Array:
        """Return the text between byte offsets. The ranges may overlap and be in any order."""
        if np.all(starts[1:] >= ends[:-1]):
            offsets = np.append(np.column_stack([starts, ends]).ravel(), len(self.text))
            return split_utf8(self.text, offsets).take(2 * np.arange(len(starts)))
        slices = map(self.text.__getitem__, map(slice, starts.tolist(), ends.tolist()))
        return split_utf8(b"".join(slices), compute_offsets(ends - starts))


def build_shard(passages: list[Passage], tagger: BuiltInTagger | None) -> Shard:
    """Tag raw passages, or convert tagged ones. For those, `tagger` fills in missing columns."""
    if not passages[0].is_raw:
        return _build_shard_from_blocks(passages, tagger)
    assert tagger
    texts = [passage.encoded for passage in passages]
    # A document's last line may be unterminated, and must not run into the next document.
    texts = [text if text.endswith((b"\n", b"\r")) else text + b"\n" for text in texts]
    starts = compute_offsets(np.array(list(map(len, texts))))
    return Shard(**vars(tagger(b"".join(texts))), documents=_build_document_table(passages, starts))


def apply_corrections(shard: Text, corrections: Corrections) -> Text:
    """Return `shard` with the corrected lemmas and tags."""
    fields = split_word_types(shard.types)
    new_ids, types = intern_values(join_word_types(fields | corrections(fields)))
    return replace(shard, types=types, type_ids=new_ids.take(shard.type_ids))


def _build_document_table(passages: list[Passage], passage_starts: Array) -> pa.Table:
    documents = np.array([passage.document for passage in passages])
    first_passages = find_run_offsets(documents)[:-1]
    return pa.table(
        {
            "document": documents[first_passages],
            "name": to_arrow_strings([passages[index].name for index in first_passages]),
            "start": passage_starts[first_passages],
            "metadata": to_arrow_strings([passages[index].metadata for index in first_passages]),
        }
    )


def _add_comment_metadata(
    documents: pa.Table, comments: pa.Array, sentence_starts: Array
) -> pa.Table:
    """Add a row for each sentence with a `newdoc` or `meta::` comment."""
    sentences = np.flatnonzero(match_regex(comments, r"(?m)^# (?:newdoc|meta::)"))
    metadata = comments.take(sentences)
    metadata = pc.replace_substring_regex(metadata, r"(?m)^# (?:text|sent_id) .*\n", "")
    metadata = pc.replace_substring_regex(metadata, r"(?m)^# (?:meta::|newdoc )?", "")
    starts, document_starts = sentence_starts[sentences], to_numpy(documents["start"])
    files = documents.take(np.searchsorted(document_starts, starts, "right") - 1)
    new_rows = pa.table(
        [files["document"], files["name"], starts, metadata], documents.column_names
    )
    retained_rows = documents.filter(~np.isin(document_starts, starts))
    return pa.concat_tables([retained_rows, new_rows]).sort_by("start")


class _SurfaceTokens(NamedTuple):
    """A block's tokens as written. A multiword token, such as French `au`, has several words."""

    texts: pa.Array  # each token, followed by a space, a line feed or nothing
    byte_lengths: Array  # without that separator
    word_tokens: Array  # the index of each word's token


def _build_shard_from_blocks(passages: list[Passage], tagger: BuiltInTagger | None) -> Shard:
    """Keep the files' words, lemmas and tags, and reconstruct the text from their tokens."""
    blocks = [passage.block for passage in passages if passage.block is not None]
    if tagger:
        blocks = list(map(tagger.fill_missing_columns, blocks))
    texts, byte_lengths, block_word_tokens = zip(*map(_extract_surface_tokens, blocks), strict=True)
    block_offsets = compute_offsets(np.array(list(map(len, texts))))
    word_tokens = np.concatenate(list(map(np.add, block_word_tokens, block_offsets)))
    token_texts = pa.concat_arrays(texts)
    token_starts = compute_offsets(to_numpy(pc.binary_length(token_texts)))
    word_starts = token_starts[word_tokens]
    word_lengths = np.minimum(np.concatenate(byte_lengths)[word_tokens], MAX_TOKEN_BYTES)

    sentence_lengths = np.concatenate([np.diff(block.words.sentence_offsets) for block in blocks])
    sentence_offsets = compute_offsets(sentence_lengths, np.int32)
    comments = pa.concat_arrays([block.words.comments for block in blocks])
    documents = _build_document_table(passages, token_starts[block_offsets])
    type_ids, types = intern_word_types(blocks)
    return Shard(
        text=join_to_bytes(token_texts),
        types=types,
        type_ids=type_ids,
        starts=word_starts.astype(np.int32),
        lengths=word_lengths.astype(np.uint16),
        sentence_offsets=sentence_offsets,
        documents=_add_comment_metadata(documents, comments, word_starts[sentence_offsets[:-1]]),
        relations=_build_relation_table(blocks),
    )


def _build_relation_table(blocks: list[Block]) -> pa.Table | None:
    if not any("deprel" in block.columns for block in blocks):
        return None
    return pa.table(
        {
            name: pa.concat_arrays([block.words[name] for block in blocks]).dictionary_encode()
            for name in ("head", "deprel")
        }
    )


def _extract_surface_tokens(block: Block) -> _SurfaceTokens:
    is_token = _find_surface_token_rows(block)
    tokens_before_row = compute_offsets(is_token)
    separators = to_arrow_strings([" ", "", "\n"])
    has_no_space = to_numpy(pc.match_substring(block["misc"], "SpaceAfter=No"))
    separator_ids = has_no_space.view(np.int8)[is_token]
    separator_ids[tokens_before_row[block.sentence_offsets[1:]] - 1] = 2
    forms = block["form"].filter(is_token)
    return _SurfaceTokens(
        join_columns(forms, separators.take(separator_ids)),
        to_numpy(pc.binary_length(forms)),
        tokens_before_row[1:][block.is_word] - 1,
    )


def _find_surface_token_rows(block: Block) -> Array:
    """Return a mask of the range rows, such as `1-2`, and of the words that no range covers."""
    is_token = block.is_word.copy()
    if is_token.all():
        return is_token
    range_rows = np.flatnonzero(to_numpy(pc.match_substring(block["id"], "-")))
    range_ids = pc.split_pattern(block["id"].take(range_rows), "-")
    first_ids, last_ids = (
        to_numpy(pc.cast(get_list_element(range_ids, index), pa.int64())) for index in range(2)
    )
    words_before_row = compute_offsets(block.is_word)
    next_sentences = np.searchsorted(block.sentence_offsets, range_rows, "right")
    sentence_ends = words_before_row[block.sentence_offsets[next_sentences]]
    range_starts = words_before_row[range_rows]
    range_ends = np.minimum(range_starts + last_ids - first_ids + 1, sentence_ends)
    # The cumulative sum of these deltas is the number of ranges that cover each word.
    coverage_deltas = np.zeros(words_before_row[-1] + 1, np.int64)
    np.add.at(coverage_deltas, range_starts, 1)
    np.add.at(coverage_deltas, range_ends, -1)
    is_token[block.is_word] = coverage_deltas.cumsum()[:-1] == 0
    is_token[range_rows] = True
    return is_token


def intern_word_types(blocks: list[Block]) -> tuple[Array, pa.Array]:
    """Return each word's type id, and the distinct normalized word types."""
    raw_types = pa.concat_arrays([_join_type_fields(block.words) for block in blocks])
    raw_ids, distinct_raw_types = intern_values(raw_types)
    normalized_ids, types = intern_values(_normalize_types(distinct_raw_types))
    return normalized_ids.take(raw_ids), types


def _join_type_fields(words: Block) -> pa.Array:
    columns = (words[name] for name in ("form", "lemma", "upos", "note", "feats", "xpos"))
    primary_tags = words["xpos"] if words.has_native_tags else ABSENT
    return join_columns(*columns, primary_tags, separator="\t")


def _normalize_types(types: pa.Array) -> pa.Array:
    """Normalize forms and lemmas. A missing lemma becomes the form, and an unknown tag X."""
    fields = pc.split_pattern(types, "\t", max_splits=3)
    forms, lemmas, tags, other_fields = (get_list_element(fields, index) for index in range(4))
    lemmas = pc.if_else(pc.is_in(lemmas, to_arrow_strings(MISSING_LEMMAS)), forms, lemmas)
    tags = pc.if_else(pc.is_in(tags, to_arrow_strings(TAGS)), tags, "X")
    forms, lemmas = normalize_token_array(forms), normalize_token_array(lemmas)
    return join_columns(forms, lemmas, tags, other_fields, separator="\t")
