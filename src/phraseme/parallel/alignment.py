"""A word-aligned bitext."""

import os
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np
import pyarrow as pa

from phraseme.corpus.corpus import Corpus
from phraseme.errors import require_choice
from phraseme.formats.bitext import Bitext
from phraseme.formats.tables import TABLE_SUFFIXES, check_suffix, write_bytes, write_table
from phraseme.languages import LanguagePack
from phraseme.parallel.aligners import align_words
from phraseme.parallel.links import GROW_DIAG_FINAL_AND, HEURISTICS, symmetrize_links
from phraseme.parallel.pharaoh import (
    format_chunk_links,
    format_links,
    parse_chunk_links,
    parse_links,
)
from phraseme.parallel.tagged_lines import TaggedLines, tag_lines
from phraseme.plurals import format_count
from phraseme.runtime.arrays import (
    Array,
    join_columns,
    join_runs,
    join_to_bytes,
    scatter_strings,
    to_arrow_strings,
)
from phraseme.runtime.pairs import swap_pairs
from phraseme.runtime.workers import Workers

PHARAOH_SUFFIXES = (".align", ".pharaoh")


@dataclass(frozen=True, repr=False)
class Alignment:
    """Sentence pairs with their word links. `align` returns one, and `parallel=` takes it.

    A `heuristic` says how the links of the two directions are combined: "grow-diag-final-and",
    "union", "intersection", "forward" or "backward".

    Attributes:
        bitext: The sentence pairs.
        source: The tagged source sentences.
        target: The tagged target sentences.
        forward: The links that give each target token at most one source token. A link is
            `source position << 32 | target position`, and the links are sorted.
        backward: The links that give each source token at most one target token.

    Examples:
        >>> from pathlib import Path
        >>> for name, line in ("a.en", "red wine"), ("a.fr", "vin rouge"), ("a.align", "0-1 1-0"):
        ...     _ = Path(name).write_text(line)
        >>> alignment = phraseme.align(
        ...     "a.en", "a.fr", "en", target_language="fr", alignments="a.align"
        ... )
        >>> alignment
        <Alignment: 1 pair of English and French>
        >>> alignment.to_arrow()["links"].to_pylist()
        ['0-1 1-0']
    """

    bitext: Bitext
    source: TaggedLines
    target: TaggedLines
    forward: Array
    backward: Array

    def __len__(self) -> int:
        return len(self.bitext.pairs)

    def __repr__(self) -> str:
        source, target = self.source.corpus.language.name, self.target.corpus.language.name
        return f"<Alignment: {format_count(len(self), 'pair')} of {source} and {target}>"

    @property
    def warnings(self) -> tuple[str, ...]:
        """Messages about the pairs that were skipped or left unaligned."""
        return self.bitext.warnings

    def symmetrize(self, heuristic: str = GROW_DIAG_FINAL_AND) -> Array:
        """Combine `forward` and `backward`.

        Args:
            heuristic: How to combine them.

        Returns:
            Sorted links, in the representation of `forward`.

        Raises:
            PhrasemeError: `heuristic` is unknown.
        """
        require_choice("heuristic", heuristic, HEURISTICS)
        return symmetrize_links(self.forward, self.backward, heuristic, self.source.line_offsets)

    @cached_property
    def grown_links(self) -> Array:
        """The links under "grow-diag-final-and"."""
        return self.symmetrize(GROW_DIAG_FINAL_AND)

    def swap_languages(self) -> "Alignment":
        """Return the same alignment with the source and the target exchanged."""
        forward, backward = np.sort(swap_pairs(self.backward)), np.sort(swap_pairs(self.forward))
        return Alignment(self.bitext.swap_languages(), self.target, self.source, forward, backward)

    def to_pharaoh(self, heuristic: str = GROW_DIAG_FINAL_AND) -> bytes:
        """Serialize the links in Pharaoh format: `0-0 1-2`.

        Args:
            heuristic: How to combine the two directions.

        Returns:
            A line for each input pair, which is empty for one that was skipped or not sampled.
            The indexes count whitespace-separated tokens from 0.

        Raises:
            PhrasemeError: `heuristic` is unknown.
        """
        lines = format_chunk_links(self.symmetrize(heuristic), self.source, self.target)
        rows = np.array([pair.number - 1 for pair in self.bitext.pairs])
        all_lines = scatter_strings(lines, rows, self.bitext.input_pair_count)
        return join_to_bytes(join_columns(all_lines, "\n"))

    def to_arrow(self, heuristic: str = GROW_DIAG_FINAL_AND) -> pa.Table:
        """Build a table with a row per sentence pair.

        Args:
            heuristic: How to combine the two directions for the column `links`.

        Returns:
            The columns `line`, `source`, `target`, `source_words`, `target_words`, `links`,
            `forward`, `backward`, `lengths` and `languages`. Links index the tokens in
            `source_words` and `target_words` from 0.

        Raises:
            PhrasemeError: `heuristic` is unknown.
        """
        source, target = self.source, self.target
        offsets = source.line_offsets, target.line_offsets
        language_codes = f"{source.corpus.language.code} {target.corpus.language.code}"
        return pa.table(
            {
                "line": pa.array([pair.number for pair in self.bitext.pairs]),
                "source": to_arrow_strings(source.lines),
                "target": to_arrow_strings(target.lines),
                "source_words": _join_tokens(source),
                "target_words": _join_tokens(target),
                "links": format_links(self.symmetrize(heuristic), *offsets),
                "forward": format_links(self.forward, *offsets),
                "backward": format_links(self.backward, *offsets),
                "lengths": _format_lengths(source, target),
                "languages": pa.repeat(language_codes, len(self)),
            }
        )

    def write(self, path: str | os.PathLike[str], heuristic: str = GROW_DIAG_FINAL_AND) -> None:
        """Save the alignment in the format that the suffix of `path` names.

        Args:
            path: A Pharaoh file (.align, .pharaoh), or a table (.tsv, .csv, .jsonl, .parquet).
                `parallel=` reads such a table without aligning it again.
            heuristic: How to combine the two directions.

        Raises:
            PhrasemeError: The suffix or `heuristic` is unknown, or `path` cannot be written.
        """
        if check_suffix(Path(path), PHARAOH_SUFFIXES + TABLE_SUFFIXES) in PHARAOH_SUFFIXES:
            write_bytes(Path(path), iter([self.to_pharaoh(heuristic)]))
        else:
            write_table(self.to_arrow(heuristic), Path(path))


def make_alignment(
    bitext: Bitext,
    languages: tuple[LanguagePack, LanguagePack],
    aligner: str,
    workers: Workers,
    corpus: Corpus | None = None,
) -> Alignment:
    """Tag both sides of `bitext`, and parse its links, or else compute them with `aligner`.

    The source side is tagged as `corpus` was, if one is passed.
    """
    source = tag_lines([pair.source for pair in bitext.pairs], languages[0], workers, corpus)
    target = tag_lines([pair.target for pair in bitext.pairs], languages[1], workers)
    if bitext.is_linked:
        forward, backward, warnings = _parse_stored_links(bitext, source, target)
    else:
        forward, backward, warnings = align_words(source, target, aligner)
    language_codes = (languages[0].code, languages[1].code)
    bitext = replace(bitext, languages=language_codes, warnings=(*bitext.warnings, *warnings))
    return Alignment(bitext, source, target, forward, backward)


def _parse_stored_links(
    bitext: Bitext, source: TaggedLines, target: TaggedLines
) -> tuple[Array, Array, list[str]]:
    """Return the forward and the backward links that were read with `bitext`, and warnings."""
    pairs = bitext.pairs
    directions = [pair.forward or "" for pair in pairs], [pair.backward or "" for pair in pairs]
    if pairs[0].lengths is None:
        forward, backward = (
            parse_chunk_links(lines, pairs, source, target) for lines in directions
        )
        return forward, backward, []
    # These links index our own tokens, so they are valid only while the token counts are the same.
    lengths = _format_lengths(source, target).to_pylist()
    changed_rows = [row for row, pair in enumerate(pairs) if pair.lengths != lengths[row]]
    for row in changed_rows:
        directions[0][row] = directions[1][row] = ""
    offsets = source.line_offsets, target.line_offsets
    forward, backward = (parse_links(lines, pairs, *offsets) for lines in directions)
    warning = (
        f"{len(changed_rows):,} of the pairs have changed since they were aligned, "
        "and are not used."
    )
    return forward, backward, [warning] if changed_rows else []


def _join_tokens(text: TaggedLines) -> pa.Array:
    return join_runs(text.corpus.vocabulary.forms.take(text.words), text.line_offsets, " ")


def _format_lengths(source: TaggedLines, target: TaggedLines) -> pa.Array:
    return join_columns(source.lengths, " ", target.lengths)
