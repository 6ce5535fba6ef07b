"""Links as text in Pharaoh format: a line such as `0-0 1-2` for each sentence pair.

Other programs index chunks, the whitespace-separated pieces of a line. A chunk such as `l'école,`
has several of our tokens.
"""

import re
from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from phraseme.errors import PhrasemeError
from phraseme.formats.bitext import SentencePair
from phraseme.parallel.tagged_lines import TaggedLines
from phraseme.runtime.arrays import Array, join_columns, join_runs
from phraseme.runtime.pairs import find_paired_values, pack_pairs, unpack_pairs
from phraseme.tags import TAG_IDS

# Gold alignments mark a possible link with "p" or "?".
LINE_REGEX = re.compile(r"(?:\d{1,9}[-p?]\d{1,9}(?:\s+|$))*")


def format_links(links: Array, source_offsets: Array, target_offsets: Array) -> pa.Array:
    """Format sorted `links` as a string per line. The offsets give each line's first position."""
    sources, targets = unpack_pairs(links)
    lines = np.searchsorted(source_offsets, sources, "right") - 1
    texts = join_columns(sources - source_offsets[lines], "-", targets - target_offsets[lines])
    return join_runs(texts, np.searchsorted(sources, source_offsets), " ")


def parse_links(
    texts: list[str], pairs: Sequence[SentencePair], source_offsets: Array, target_offsets: Array
) -> Array:
    """Invert `format_links`. `pairs` supplies the line numbers for error messages.

    Raises:
        PhrasemeError: A text is not in Pharaoh format, or has an index beyond its line.
    """
    for pair, text in zip(pairs, texts, strict=True):
        if not LINE_REGEX.fullmatch(text):
            raise PhrasemeError(
                f"The links of pair {pair.number:,} are not in Pharaoh format, such as: 0-0 1-2"
            )
    lines = np.repeat(np.arange(len(texts)), [len(text.split()) for text in texts])
    indexes = np.array(re.sub("[-p?]", " ", " ".join(texts)).split(), np.int64).reshape(-1, 2)
    positions = []
    for column, offsets in enumerate((source_offsets, target_offsets)):
        positions.append(indexes[:, column] + offsets[lines])
        is_out_of_range = positions[-1] >= offsets[lines + 1]
        if is_out_of_range.any():
            raise PhrasemeError(
                f"The links of pair {pairs[lines[is_out_of_range.argmax()]].number:,} go past its "
                "last word. They must index whitespace-separated tokens from 0, the source first."
            )
    return np.unique(pack_pairs(*positions))


def format_chunk_links(links: Array, source: TaggedLines, target: TaggedLines) -> pa.Array:
    """Convert links between tokens to links between chunks, and format them."""
    sources, targets = unpack_pairs(links)
    is_retained = _is_linkable(source)[sources] & _is_linkable(target)[targets]
    chunk_links = pack_pairs(source.chunks.ids[sources], target.chunks.ids[targets])
    offsets = source.chunks.line_offsets, target.chunks.line_offsets
    return format_links(np.unique(chunk_links[is_retained]), *offsets)


def parse_chunk_links(
    texts: list[str], pairs: Sequence[SentencePair], source: TaggedLines, target: TaggedLines
) -> Array:
    """Parse links between chunks, and link every token of the one to every token of the other."""
    chunk_links = parse_links(texts, pairs, source.chunks.line_offsets, target.chunks.line_offsets)
    source_chunks, target_chunks = unpack_pairs(chunk_links)
    link_rows, sources = _find_chunk_tokens(source, source_chunks)
    source_rows, targets = _find_chunk_tokens(target, target_chunks[link_rows])
    return np.unique(pack_pairs(sources[source_rows], targets))


def _find_chunk_tokens(text: TaggedLines, chunk_ids: Array) -> tuple[Array, Array]:
    """For each linkable token of each chunk, return its row in `chunk_ids` and its position."""
    positions = np.flatnonzero(_is_linkable(text))
    return find_paired_values(pack_pairs(text.chunks.ids[positions], positions), chunk_ids)


def _is_linkable(text: TaggedLines) -> Array:
    """Exclude punctuation from chunks that have a word: a link to `tape,` is about `tape`."""
    chunk_ids, is_word = text.chunks.ids, text.tags != TAG_IDS["PUNCT"]
    return np.asarray(is_word | (np.bincount(chunk_ids, is_word)[chunk_ids] == 0))
