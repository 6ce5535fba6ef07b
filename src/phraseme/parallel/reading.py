"""Reading any parallel text: files of pairs, line-aligned files, or translated documents."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from phraseme.formats.archives import ARCHIVE_SUFFIXES
from phraseme.formats.bitext import Bitext, LineCountError, is_side_pair, read_bitext
from phraseme.formats.documents.registry import BINARY_READERS, MARKUP_READERS
from phraseme.formats.files import FileReadOptions
from phraseme.formats.segments.units import LanguagePair, has_correlated_lengths
from phraseme.formats.text import get_format_suffix
from phraseme.formats.workbooks import WORKBOOK_SUFFIXES
from phraseme.parallel.sentences.alignment import align_sentences, convert_to_bitext

DOCUMENT_SUFFIXES = {*BINARY_READERS, *MARKUP_READERS, *ARCHIVE_SUFFIXES, *WORKBOOK_SUFFIXES}
# With fewer lines, a low correlation of their lengths may be chance.
MIN_CHECKED_PAIR_COUNT, MAX_CHECKED_PAIR_COUNT = 20, 5_000


def read_parallel_text(
    paths: Sequence[Path],
    link_paths: Sequence[Path],
    requested_languages: LanguagePair,
    max_pair_count: int,
    options: FileReadOptions,
) -> Bitext:
    """Read as `read_bitext` does, but align the sentences of documents and of unaligned lines."""
    notice: tuple[str, ...] = ()
    has_two_sides = is_side_pair(paths, options.encoding)
    if link_paths or not (has_two_sides and any(map(_is_document, paths))):
        try:
            bitext = read_bitext(
                paths,
                link_paths,
                requested_languages,
                max_pair_count,
                options.encoding,
                has_two_sides,
            )
            if link_paths or not has_two_sides or _is_aligned(bitext):
                return bitext
        except LineCountError:
            if link_paths:
                raise
        notice = (f"{paths[0]} and {paths[1]} are not line-aligned, so were aligned by sentence.",)
    alignment = align_sentences((paths[0], paths[1]), requested_languages, options)
    bitext = convert_to_bitext(alignment).sample(max_pair_count)
    return replace(bitext, warnings=notice + bitext.warnings)


def _is_document(path: Path) -> bool:
    return path.is_dir() or get_format_suffix(path) in DOCUMENT_SUFFIXES


def _is_aligned(bitext: Bitext) -> bool:
    """Whether the lines correspond. Two files may have equal line counts by chance."""
    pairs = bitext.pairs[:: len(bitext.pairs) // MAX_CHECKED_PAIR_COUNT + 1]
    texts = [(pair.source, pair.target) for pair in pairs]
    return len(texts) < MIN_CHECKED_PAIR_COUNT or has_correlated_lengths(texts)
