"""Reading a bitext: two line-aligned files, or files of segments, with any links that it has."""

import random
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest
from pathlib import Path
from typing import Literal, NamedTuple

from phraseme.errors import PhrasemeError
from phraseme.formats.input_report import InputReport
from phraseme.formats.language_names import get_primary_language
from phraseme.formats.listing import FileLister, InputFile, is_own_output
from phraseme.formats.segments.registry import check_bitext_suffix, is_bitext, read_units
from phraseme.formats.segments.units import (
    LINK_COLUMNS,
    LanguagePair,
    Unit,
    get_label_language,
    get_text,
    list_labels,
    select_source_labels,
    select_target_labels,
)
from phraseme.formats.text import open_text

MAX_REPORTED_LINES = 5
WORD = re.compile(r"(?<!\S)[^\W\d_]+(?=[\s.,;:!?]|$)")
MIN_COPY_WORD_COUNT, MIN_COPY_SHARE = 4, 0.75

# The name of a file, and the source, the target and any links of one of its pairs.
NamedRow = tuple[str, Sequence[str]]


class LineCountError(PhrasemeError):
    """Files that should be line-aligned differ in their number of lines."""


class SentencePair(NamedTuple):
    """A sentence and its translation.

    Attributes:
        number: The 1-based line, row or translation unit, counted through all files.
        source: The source text.
        target: The target text.
        forward: The forward links in Pharaoh format, if the input has links.
        backward: The backward links, likewise.
        lengths: The two token counts that the links assume. None if the links index
            whitespace-separated tokens.
        document: The file that has the pair, if the input has several.
    """

    number: int
    source: str
    target: str
    forward: str | None = None
    backward: str | None = None
    lengths: str | None = None
    document: str = ""

    def swap_languages(self) -> "SentencePair":
        forward, backward = _swap_numbers(self.backward, "-"), _swap_numbers(self.forward, "-")
        links = forward, backward, _swap_numbers(self.lengths, " ")
        return SentencePair(self.number, self.target, self.source, *links, self.document)


def _swap_numbers(text: str | None, separator: str) -> str | None:
    return text and re.sub(rf"(\d+){separator}(\d+)", rf"\2{separator}\1", text)


@dataclass(frozen=True)
class Bitext:
    """Sentence pairs in input order.

    Attributes:
        pairs: At least one pair.
        input_pair_count: The number of pairs before any were skipped or sampled.
        languages: The languages that the input declares.
        warnings: Messages about the pairs that are not used.
        layout: Whether the input is files of pairs, two line-aligned files, or documents.
    """

    pairs: list[SentencePair]
    input_pair_count: int
    languages: LanguagePair = (None, None)
    warnings: tuple[str, ...] = ()
    layout: Literal["pairs", "lines", "documents"] = "pairs"

    @property
    def is_linked(self) -> bool:
        """Whether word links were read with the pairs."""
        return self.pairs[0].forward is not None

    def sample(self, size: int) -> "Bitext":
        return replace(self, pairs=_sample_pairs(self.pairs, size))

    def swap_languages(self) -> "Bitext":
        pairs = [pair.swap_languages() for pair in self.pairs]
        return replace(self, pairs=pairs, languages=self.languages[::-1])


def read_bitext(
    paths: Sequence[Path],
    link_paths: Sequence[Path],
    requested_languages: LanguagePair,
    max_pair_count: int,
    encoding: str | None = None,
    has_two_sides: bool | None = None,
) -> Bitext:
    """Read sentence pairs, skipping those with an empty side.

    Args:
        paths: Two line-aligned files; or TMX, XLIFF or gettext files, tables, and directories.
        link_paths: For line-aligned files, none, one, or a forward and a backward Pharaoh file.
        requested_languages: Chooses among the languages of a file that has several.
        max_pair_count: The size of the random sample that is kept.
        encoding: The encoding of files of segments. Detected by default.
        has_two_sides: The result of `is_side_pair`, which reads the files, if it is known.

    Raises:
        PhrasemeError: The files do not form a bitext, or have no complete pair.
    """
    if has_two_sides is None:
        has_two_sides = is_side_pair(paths, encoding)
    if len(link_paths) > 2 or (link_paths and not has_two_sides):
        raise PhrasemeError("`alignments` takes up to two files, for two line-aligned files.")
    if len(paths) > 2 and not is_bitext(paths, encoding):
        raise PhrasemeError(
            f"Parallel text is a source and its translation, or files of pairs, not {len(paths)} "
            "other files. Put the corpus before `parallel`."
        )
    reader = _SegmentReader(requested_languages, encoding)
    rows: Iterable[NamedRow]
    if has_two_sides:
        rows = (("", row) for row in _iter_parallel_lines([*paths, *link_paths]))
    else:
        rows = reader.iter_rows(paths)
    skipped_numbers, row_count = [], 0

    def iter_complete_pairs() -> Iterator[SentencePair]:
        nonlocal row_count
        for row_count, (document, (source, target, *links)) in enumerate(rows, 1):
            if source and target:
                # A single Pharaoh file gives the links of both directions.
                fields = dict(
                    zip(LINK_COLUMNS, links * 2 if len(links) == 1 else links, strict=False)
                )
                yield SentencePair(row_count, source, target, document=document, **fields)
            elif source or target:
                skipped_numbers.append(row_count)

    pairs = _sample_pairs(iter_complete_pairs(), max_pair_count)
    warnings = reader.report.warnings
    if not pairs:
        cause = " ".join(warnings[:3]) or "Pass text with its translation."
        raise PhrasemeError(f"{paths[0]} has no pair of sentences. {cause}")
    if skipped_numbers:
        warnings.append(_describe_skipped_pairs(skipped_numbers))
    return Bitext(
        pairs, row_count, reader.languages, tuple(warnings), "lines" if has_two_sides else "pairs"
    )


def is_untranslated(source: str, target: str) -> bool:
    """Whether `target` is a copy of `source`, perhaps of an older version. A label may be both."""
    source_words, target_words = set(WORD.findall(source)), set(WORD.findall(target))
    shared_count = len(source_words & target_words)
    return shared_count >= max(MIN_COPY_WORD_COUNT, MIN_COPY_SHARE * len(target_words))


def is_side_pair(paths: Sequence[Path], encoding: str | None = None) -> bool:
    """Whether `paths` are a source and its translation, as opposed to files of pairs."""
    return len(paths) == 2 and not all(is_bitext([path], encoding) for path in paths)


class _SegmentReader:
    """Reads files of segments, which must agree on their source and target languages."""

    def __init__(self, requested_languages: LanguagePair, encoding: str | None) -> None:
        self.report = InputReport()
        self.languages: LanguagePair = (None, None)
        self._requested, self._encoding = requested_languages, encoding
        self._target_tags: dict[str, str] = {}  # the first file of each

    def iter_rows(self, paths: Sequence[Path]) -> Iterator[NamedRow]:
        lister = FileLister(self.report, paths)
        files = [file for path in paths for file in lister.list_files(path)]
        for file in files:
            try:
                if file.is_member and is_own_output(file.path, file.output_checksums):
                    self.report.skip(file.name, "own output")
                    continue
                if file.is_member:
                    check_bitext_suffix(file.path)
                units = read_units(file.path, self._encoding)
                labels = self._select_labels(units, file)
            except PhrasemeError as error:
                if not file.is_member:
                    raise
                self.report.skip(file.name, "unreadable", str(error))
                continue
            self._record_languages(units, labels, file)
            # Links are of no use unless every pair has them.
            link_names = LINK_COLUMNS if len(files) == 1 and _has_links(units) else []
            document = file.name if len(files) > 1 else ""
            for unit in units:
                texts = [get_text(unit, side_labels) for side_labels in labels]
                yield document, texts + [unit[name] for name in link_names]

    def _select_labels(self, units: list[Unit], file: InputFile) -> tuple[list[str], list[str]]:
        source, target = self._requested
        # Links have a direction, so those pairs are reversed later, together with their links.
        requested = (None, None) if _has_links(units) else (source or self.languages[0], target)
        source_labels = select_source_labels(units, requested)
        declared = get_label_language(source_labels[0]) if source_labels else None
        if requested[0] and declared not in (None, get_primary_language(requested[0])):
            raise PhrasemeError(
                f"{file.name} has no text in {requested[0]}, only {', '.join(list_labels(units))}."
            )
        return source_labels, select_target_labels(units, source_labels, requested[1], file.name)

    def _record_languages(
        self, units: list[Unit], labels: tuple[list[str], list[str]], file: InputFile
    ) -> None:
        """Raise if the translations of `file` are not in the language of the earlier files."""
        if not any(get_text(unit, labels[1]) for unit in units):
            return
        source, target = (get_label_language(side[0]) if side else None for side in labels)
        self.languages = (self.languages[0] or source, self.languages[1] or target)
        for tag in filter(get_label_language, labels[1]):
            for other_tag, other_name in self._target_tags.items():
                if not (f"{tag}-".startswith(f"{other_tag}-") or other_tag.startswith(f"{tag}-")):
                    raise PhrasemeError(
                        f"{other_name} translates into {other_tag}, and {file.name} into {tag}. "
                        "Choose one with `target_language`."
                    )
            self._target_tags.setdefault(tag, file.name)


def _has_links(units: list[Unit]) -> bool:
    return bool(units) and LINK_COLUMNS[0] in units[0]


def _describe_skipped_pairs(numbers: list[int]) -> str:
    examples = ", ".join(map(str, numbers[:MAX_REPORTED_LINES]))
    ellipsis = ", …" if len(numbers) > MAX_REPORTED_LINES else ""
    return f"Skipped {len(numbers):,} of the pairs, with one side empty: {examples}{ellipsis}."


def _sample_pairs(pairs: Iterable[SentencePair], size: int) -> list[SentencePair]:
    """Draw a seeded reservoir sample, so that memory does not grow with the input."""
    reservoir: list[SentencePair] = []
    draw_uniform = random.Random(0).random
    for index, pair in enumerate(pairs):
        if index < size:
            reservoir.append(pair)
        elif (slot := int(draw_uniform() * (index + 1))) < size:
            reservoir[slot] = pair
    return sorted(reservoir)


def _iter_parallel_lines(paths: list[Path]) -> Iterator[list[str]]:
    """Yield the stripped lines of all files together, then check that none ended early."""

    def iter_lines(path: Path) -> Iterator[str]:
        with open_text(path) as file:
            yield from file

    line_counts, last_nonblank_number = [0] * len(paths), 0
    for number, lines in enumerate(zip_longest(*map(iter_lines, paths)), 1):
        if None in lines:
            for index, line in enumerate(lines):
                line_counts[index] += line is not None
        else:
            line_counts = [number] * len(paths)
        row = [(line or "").strip() for line in lines]
        if any(row):
            last_nonblank_number = number
        yield row
    # Trailing blank lines do not misalign anything.
    if min(line_counts) < last_nonblank_number:
        sizes = (f"{path} has {count:,}" for path, count in zip(paths, line_counts, strict=True))
        raise LineCountError(
            f"The files are not line-aligned: {' and '.join(sizes)} lines. "
            "Put each sentence on the same line as its translation."
        )
