"""The aligned sentences of translated documents."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from phraseme.errors import PhrasemeError
from phraseme.formats.bitext import Bitext, SentencePair, is_untranslated
from phraseme.formats.files import FileReadOptions
from phraseme.formats.input_report import InputReport
from phraseme.formats.language_names import get_primary_language
from phraseme.formats.output_record import record_corpus_output
from phraseme.formats.segments.tables import MIN_PAIR_SCORE
from phraseme.formats.segments.tmx import serialize_tmx
from phraseme.formats.segments.units import LanguagePair
from phraseme.formats.tables import TABLE_SUFFIXES, check_suffix, write_bytes, write_table
from phraseme.parallel.sentences.aligner import align_documents
from phraseme.parallel.sentences.decoding import BeadPath
from phraseme.parallel.sentences.documents import detect_side_languages, read_texts, split_documents
from phraseme.parallel.sentences.pairing import DocumentPair, match_documents
from phraseme.runtime.progress import report_progress

OUTPUT_SUFFIXES = (".tmx", *TABLE_SUFFIXES)
TEXT_COLUMNS = ("document", "source_indexes", "target_indexes", "source", "target")
SCHEMA = pa.schema([*((name, pa.string()) for name in TEXT_COLUMNS), ("score", pa.float64())])
SCORE_DECIMALS = 3
# The expected share of the shorter document that is paired is about 0.9 in a translation. Unrelated
# documents reach 0.3, or 0.75 if they have few sentences, because lengths match by chance.
MIN_ALIGNED_SHARE, MIN_CONFIDENT_SHARE = 0.45, 0.8
# With fewer sentences in all, unrelated documents align as well as translations do.
MIN_VERIFIABLE_SENTENCE_COUNT = 5
MAX_REPORTED_NAMES = 5


@dataclass(frozen=True, repr=False)
class SentenceAlignment:
    """The sentences of documents beside their translations. `align(sentences=True)` returns one.

    Attributes:
        table: A row for each group of sentences, with `document`, `source_indexes`,
            `target_indexes`, `source`, `target` and `score`, the probability that the row is
            right. An unpaired sentence has a row with an empty side.
        languages: The source's and the target's language tag.
        warnings: Messages about the files that were skipped, have no counterpart, or align badly.

    Examples:
        >>> from pathlib import Path
        >>> _ = Path("en.txt").write_text("Close the door. We must cut the red tape in 2030.")
        >>> _ = Path("fr.txt").write_text("Fermez la porte. Il faut moins de paperasse en 2030.")
        >>> alignment = phraseme.align("en.txt", "fr.txt", sentences=True)
        >>> alignment.table["target"][0].as_py()
        'Fermez la porte.'
    """

    table: pa.Table
    languages: tuple[str, str]
    warnings: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.table)

    def __repr__(self) -> str:
        return f"<SentenceAlignment: {len(self):,} rows of {' and '.join(self.languages)}>"

    def select_pairs(self) -> pa.Table:
        """Select what belongs in a translation memory.

        Returns:
            The rows of `table` that have two sides, a score of at least 0.5, and a target that
            is not a copy of its source.
        """
        rows = self.table.filter(pc.field("score") >= MIN_PAIR_SCORE)
        texts = zip(rows["source"].to_pylist(), rows["target"].to_pylist(), strict=True)
        mask = [all(pair) and pair[0] != pair[1] and not is_untranslated(*pair) for pair in texts]
        return rows.filter(pa.array(mask, pa.bool_()))

    def write(self, path: str | os.PathLike[str]) -> None:
        """Save the alignment in the format that the suffix of `path` names.

        Args:
            path: A .tmx file, which gets the rows of `select_pairs`; or a table (.tsv, .csv,
                .jsonl, .parquet), which gets every row.

        Raises:
            PhrasemeError: The suffix is unknown, or `path` cannot be written.
        """
        if check_suffix(Path(path), OUTPUT_SUFFIXES) == ".tmx":
            write_bytes(Path(path), serialize_tmx(self.select_pairs(), self.languages))
        else:
            write_table(self.table, Path(path))
        record_corpus_output(Path(path))


def align_sentences(
    paths: tuple[Path, Path], requested_languages: LanguagePair, options: FileReadOptions
) -> SentenceAlignment:
    """Pair the documents in a source and a target path, and align their sentences.

    Raises:
        PhrasemeError: A side has no text, or no document has a translation.
    """
    report = InputReport()
    texts = [read_texts(path, options, report) for path in paths]
    languages = _select_languages(detect_side_languages(*texts), requested_languages)
    codes = list(map(get_primary_language, languages))
    sources, targets = (
        split_documents(side, path, code, options.lines)
        for side, path, code in zip(texts, paths, codes, strict=True)
    )
    del texts
    report_progress("Aligning sentences")
    pairs = match_documents(sources, targets, codes)
    sentence_lists = [(source.sentences, target.sentences) for source, target in pairs]
    bead_paths = align_documents(sentence_lists, options.job_count)
    aligned = [
        (pair, bead_path)
        for pair, bead_path in zip(pairs, bead_paths, strict=True)
        if _compute_aligned_share(bead_path) >= MIN_ALIGNED_SHARE
    ]
    if not aligned:
        raise PhrasemeError(
            f"{paths[1]} does not look like a translation of {paths[0]}. Check both sides."
        )
    rows = (row for pair, bead_path in aligned for row in _iter_rows(pair, bead_path))
    table = pa.table(list(zip(*rows, strict=True)), schema=SCHEMA)
    warnings = report.warnings + _describe_unsure_documents(aligned)
    for side, documents in enumerate((sources, targets)):
        paired_names = {pair[side].name for pair, _ in aligned}
        if names := [item.name for item in documents if item.name not in paired_names]:
            warnings.append(f"Found no {('translation', 'source')[side]} of {', '.join(names)}.")
    return SentenceAlignment(table, languages, tuple(warnings))


def convert_to_bitext(alignment: SentenceAlignment) -> Bitext:
    """Return the confident, translated pairs. Raise `PhrasemeError` if there is none."""
    rows = alignment.select_pairs().to_pylist()
    if not rows:
        raise PhrasemeError("No sentence has a translation: the two sides have the same text.")
    pairs = [
        SentencePair(number, row["source"], row["target"], document=row["document"])
        for number, row in enumerate(rows, 1)
    ]
    source, target = map(get_primary_language, alignment.languages)
    warnings = alignment.warnings
    source_row_count = len(alignment.table.filter(pc.field("source") != ""))
    if skipped_count := source_row_count - len(pairs):
        warnings += (
            f"Skipped {skipped_count:,} of {source_row_count:,} source segments, which have no "
            "confident translation.",
        )
    return Bitext(pairs, len(pairs), (source, target), warnings, "documents")


def _select_languages(detected: tuple[str, str], requested: LanguagePair) -> tuple[str, str]:
    """Prefer the requested languages, which may name the sides in reverse order."""
    source, target = (tag and get_primary_language(tag) for tag in requested)
    is_reversed = detected[0] != detected[1] and (source == detected[1] or target == detected[0])
    first, second = requested[::-1] if is_reversed else requested
    return _format_tag(first or detected[0]), _format_tag(second or detected[1])


def _format_tag(name: str) -> str:
    """Return a BCP 47 tag: `fr` for `French`, `fr-CA` for `fr_ca`."""
    _, *subtags = name.replace("_", "-").split("-")
    regions = (subtag.upper() if len(subtag) == 2 else subtag for subtag in subtags)
    return "-".join([get_primary_language(name), *regions])


def _compute_aligned_share(bead_path: BeadPath) -> float:
    """Return the expected share of the shorter document's sentences that are paired correctly."""
    sizes = bead_path.path[1:] - bead_path.path[:-1]
    counts = (bead_path.scores * sizes.all(axis=1)) @ sizes
    return float((counts / bead_path.path[-1].clip(min=1)).max())


def _describe_unsure_documents(aligned: list[tuple[DocumentPair, BeadPath]]) -> list[str]:
    """Return a warning if some documents may not be translations of each other."""
    is_short = sum(path[-1].min() for _, (path, _) in aligned) < MIN_VERIFIABLE_SENTENCE_COUNT
    names = [
        f"{source.name} and {target.name}"
        for (source, target), bead_path in aligned
        if is_short or _compute_aligned_share(bead_path) < MIN_CONFIDENT_SHARE
    ]
    if not names:
        return []
    listing = "; ".join(names[:MAX_REPORTED_NAMES])
    if len(names) > MAX_REPORTED_NAMES:
        listing += f"; and {len(names) - MAX_REPORTED_NAMES:,} more pairs"
    reason = "are too short to verify" if is_short else "align only in part"
    return [f"{listing} {reason}. Check that they are translations of each other."]


def _iter_rows(pair: DocumentPair, bead_path: BeadPath) -> Iterator[tuple[Any, ...]]:
    scores = bead_path.scores.round(SCORE_DECIMALS).tolist()
    for (starts, ends), score in zip(pairwise(bead_path.path.tolist()), scores, strict=True):
        sides = list(zip(pair, map(slice, starts, ends), strict=True))
        indexes = (",".join(map(str, document.indexes[span])) for document, span in sides)
        texts = (" ".join(document.sentences[span]) for document, span in sides)
        yield pair[0].name, *indexes, *texts, score
