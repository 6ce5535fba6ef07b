"""Row-by-row access to a treebank, for training."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import TypeAlias

from phraseme.formats.tagged.blocks import CONLLU_COLUMNS, Block
from phraseme.formats.tagged.line_reader import LineReader
from phraseme.formats.tagged.registry import HEAD_SIZE, detect_format, read_blocks
from phraseme.formats.text import get_display_name, open_text

# In characters.
TREEBANK_BLOCK_SIZE = 1 << 22

ConlluRow: TypeAlias = tuple[str, ...]
# Indices into a ConlluRow.
ID, FORM, LEMMA, UPOS, XPOS, FEATS, HEAD, DEPREL, DEPS, MISC = range(len(CONLLU_COLUMNS))


@dataclass(frozen=True)
class TreebankSentence:
    comments: list[str]
    rows: list[ConlluRow]

    def get_words(self) -> list[ConlluRow]:
        """Return the rows that are neither multiword tokens nor empty nodes."""
        return [row for row in self.rows if row[ID].isdigit()]

    def iter_tokens(self) -> Iterator[tuple[ConlluRow, list[ConlluRow]]]:
        """Yield each surface token with its words: `au` with `à` and `le`."""
        words = self.get_words()
        last_word_id = 0
        for row in self.rows:
            range_start, _, range_end = row[ID].partition("-")
            if range_start.isdigit() and int(range_start) > last_word_id:
                last_word_id = int(range_end or range_start)
                yield row, words[int(range_start) - 1 : last_word_id]


def has_space_after(row: ConlluRow) -> bool:
    return "SpaceAfter=No" not in row[MISC]


def read_treebank_blocks(path: Path) -> Iterator[Block]:
    """Read a file in any tagged format. One that is not recognized is parsed as CoNLL-U."""
    with open_text(path) as stream:
        head = stream.read(HEAD_SIZE) + stream.readline()
        reader = LineReader(get_display_name(path), head, stream, TREEBANK_BLOCK_SIZE)
        yield from read_blocks(detect_format(path, head) or "conllu", reader)


def read_sentences(path: Path) -> Iterator[TreebankSentence]:
    for block in read_treebank_blocks(path):
        rows = list(zip(*(block[name].to_pylist() for name in CONLLU_COLUMNS), strict=True))
        row_ranges = pairwise(block.sentence_offsets)
        for comments, (start, end) in zip(block.comments.to_pylist(), row_ranges, strict=True):
            yield TreebankSentence(comments.splitlines(), rows[start:end])
