"""The file of a `Phrases` model: JSON Lines, with a header and then blocks of counts or scores."""

import json
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import Any, BinaryIO

from xopen import xopen

from phraseme.errors import MALFORMED_DATA_ERRORS, PhrasemeError, require_format
from phraseme.formats.atomic import write_atomically
from phraseme.formats.text import NotTextError, open_text
from phraseme.options.values import File
from phraseme.version import __version__

FORMAT_VERSION = 1
Record = dict[str, Any]


def write_phrases_file(output: File | BinaryIO, header: Record, blocks: Iterable[Record]) -> None:
    """Write to a binary stream, or atomically to a path whose suffix selects the compression."""
    records = chain([{"format": FORMAT_VERSION, "phraseme": __version__, **header}], blocks)
    # NumPy scalars become floats, and a lone surrogate becomes a JSON escape.
    texts = (json.dumps(record, ensure_ascii=False, default=float) for record in records)
    lines = (f"{text}\n".encode(errors="backslashreplace") for text in texts)
    if isinstance(output, str | os.PathLike):
        with (
            write_atomically(Path(output)) as temporary_path,
            xopen(temporary_path, "wb", threads=0) as file,
        ):
            file.writelines(lines)
    else:
        output.writelines(lines)


@contextmanager
def read_phrases_file(path: File) -> Iterator[tuple[Record, Iterator[Record]]]:
    """Yield the header and the blocks. A data error in the `with` block means a corrupt file."""
    try:
        with open_text(Path(path)) as file:
            header = json.loads(file.readline())
            require_format(path, header["format"], FORMAT_VERSION)
            yield header, map(json.loads, file)
    except (NotTextError, *MALFORMED_DATA_ERRORS) as error:
        raise PhrasemeError(
            f"{path} is corrupt, or is not a Phrases model saved by phraseme. If gensim saved "
            "it, load it with gensim and pass it to phraseme.FrozenPhrases."
        ) from error
