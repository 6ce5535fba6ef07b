"""The segment readers by file suffix, and the recognition of their files."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from phraseme.errors import PhrasemeError
from phraseme.formats.datasets import DATASET_SUFFIXES
from phraseme.formats.lazy import import_on_call
from phraseme.formats.segments.units import Unit, get_text, select_source_labels
from phraseme.formats.sheets import DELIMITED_SUFFIXES
from phraseme.formats.text import NotTextError, get_display_name, get_format_suffix
from phraseme.formats.workbooks import WORKBOOK_SUFFIXES

# The value of the option `format` under which every file, tables too, holds sentence pairs.
BITEXT_FORMAT = "bitext"
# A reader takes the file's path and the requested encoding.
SEGMENT_READERS: dict[str, Callable[[Path, str | None], Iterator[Unit]]] = {
    ".tmx": import_on_call("segments.tmx:read_tmx_units"),
    **dict.fromkeys(
        [".xlf", ".xliff", ".sdlxliff", ".mqxliff", ".mxliff"],
        import_on_call("segments.xliff:read_xliff_units"),
    ),
    **dict.fromkeys([".po", ".pot", ".mo"], import_on_call("segments.catalogs:read_catalog_units")),
}
TABLE_SUFFIXES = (*DELIMITED_SUFFIXES, *DATASET_SUFFIXES, *WORKBOOK_SUFFIXES)
BITEXT_SUFFIXES = (*SEGMENT_READERS, *TABLE_SUFFIXES)
_read_table_units = import_on_call("segments.tables:read_table_units")
_is_table_of_pairs = import_on_call("segments.tables:is_table_of_pairs")


def read_units(path: Path, encoding: str | None = None) -> list[Unit]:
    """Read a file's units. An unknown suffix means a table."""
    return list(SEGMENT_READERS.get(get_format_suffix(path), _read_table_units)(path, encoding))


def check_bitext_suffix(path: Path) -> None:
    """Raise for a file that merely shares a directory with the files of pairs."""
    if get_format_suffix(path) not in BITEXT_SUFFIXES:
        raise NotTextError(f"{get_display_name(path)} is not a file of sentence pairs.")


def extract_source_text(units: Sequence[Unit], language: str | None) -> str:
    """Return the side in `language`, or else the source side, with a line for each segment."""
    labels = select_source_labels(units, (language, None))
    return "\n".join(" ".join(get_text(unit, labels).split()) for unit in units)


def is_bitext(paths: Sequence[Path], encoding: str | None = None) -> bool:
    """Whether most of the bytes in `paths`, which are files or directories, are sentence pairs."""
    names = [name for path in paths for name in _iter_file_names(path)]
    # Most corpora have no such file, and are spared a system call for each of theirs.
    endings = " ".join([name[-16:] for name in names]).lower()
    if not any(suffix in endings for suffix in BITEXT_SUFFIXES):
        return False
    sizes = {path: path.stat().st_size for path in map(Path, names) if path.is_file()}
    files = [path for path in sizes if get_format_suffix(path) in SEGMENT_READERS]
    tables = [path for path in sizes if get_format_suffix(path) in TABLE_SUFFIXES]
    # The largest table stands for all. If it is unreadable, the corpus reader reports that.
    with suppress(PhrasemeError):
        if tables and _is_table_of_pairs(max(tables, key=sizes.__getitem__), encoding):
            files += tables
    return 2 * sum(sizes[path] for path in files) > sum(sizes.values())


def _iter_file_names(path: Path) -> Iterator[str]:
    if not os.path.isdir(path):  # noqa: PTH112 - unlike `Path`, it never raises
        yield str(path)
    for directory, subdirectories, names in os.walk(path):
        subdirectories[:] = [name for name in subdirectories if not name.startswith(".")]
        yield from (f"{directory}{os.sep}{name}" for name in names if not name.startswith("."))
