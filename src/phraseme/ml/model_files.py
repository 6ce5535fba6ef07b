"""Reading and writing model files.

A model file holds a JSON record that starts with `format` (the version of its layout), `kind` and
`phraseme` (the release that wrote it). A model without arrays is that record as a text file. A
model with arrays is a NumPy `.npz` archive whose member `about` is the record. Nothing is pickled.
"""

import json
import lzma
import os
import zipfile
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from tokenize import TokenError
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from phraseme.errors import MALFORMED_DATA_ERRORS, PhrasemeError, require_format
from phraseme.formats.atomic import write_atomically
from phraseme.formats.text import NotTextError, open_text
from phraseme.runtime.arrays import Array
from phraseme.version import __version__

RecordParser: TypeAlias = Callable[[bytes], Any]

RECORD_MEMBER = "about"
KIND_DESCRIPTIONS = {"rules": "a rules file", "annotator": "an annotator"}
ARCHIVE_ERRORS = (
    OSError,
    EOFError,
    RuntimeError,
    zipfile.BadZipFile,
    zlib.error,
    lzma.LZMAError,
    # NumPy parses an array's header as Python before zipfile verifies the checksum.
    SyntaxError,
    TokenError,
)


class ModelFile(NamedTuple):
    """The contents of an open model file. `arrays` is read lazily, and is empty for JSON."""

    record: dict[str, Any]
    arrays: Mapping[str, Array]


def write_model(
    path: str | os.PathLike[str],
    kind: str,
    version: int,
    record: Mapping[str, Any],
    arrays: Mapping[str, Any] | None = None,
    *,
    indent: int | None = None,
) -> None:
    """Write a model atomically: as JSON, or as an `.npz` archive if it has `arrays`.

    Args:
        path: The output file.
        kind: The model type, as in `phraseme.train_<kind>`.
        version: The format version of this kind of model.
        record: JSON values. A NumPy array in it is written as a list.
        arrays: NumPy arrays by name.
        indent: JSON indentation, for models that people read or edit.
    """
    header = {"format": version, "kind": kind, "phraseme": __version__}
    text = json.dumps(
        {**header, **record}, indent=indent, ensure_ascii=False, default=np.ndarray.tolist
    )
    # A lone surrogate, as in an undecodable file name, becomes a JSON escape.
    encoded = text.encode(errors="backslashreplace")
    with write_atomically(Path(path)) as temporary_path, temporary_path.open("wb") as file:
        if arrays is None:
            file.write(encoded + b"\n")
        else:
            members: dict[str, Any] = {RECORD_MEMBER: np.frombuffer(encoded, np.uint8), **arrays}
            np.savez_compressed(file, **members)


@contextmanager
def read_model(
    path: str | os.PathLike[str], kind: str, version: int, parse_record: RecordParser = json.loads
) -> Iterator[ModelFile]:
    """Open a model file: `with read_model(path, "ranker", 1) as (record, arrays): ...`.

    Build the model inside the `with` block. A missing key or a value of the wrong type there is
    reported as a corrupt file, so the caller needs no checks of its own. `parse_record` parses the
    JSON record of an archive.

    Raises:
        PhrasemeError: The file is missing or corrupt, is of another `kind`, or has another
            format `version`.
    """
    description = KIND_DESCRIPTIONS.get(kind, f"a {kind}")
    hint = f"Train one with `phraseme.train_{kind}()`."
    with _open_model(Path(path), description, hint, parse_record) as model_file:
        if model_file.record.get("kind", kind) != kind:
            raise ValueError(f"its kind is {model_file.record['kind']!r}")
        require_format(path, model_file.record["format"], version)
        yield model_file


def read_model_kind(path: str | os.PathLike[str]) -> str:
    """Return the kind of the model in `path`, such as "ranker", "rules" or "network".

    Raises:
        PhrasemeError: The file is missing or corrupt.
    """
    hint = "Pass a file that training wrote, such as that of `phraseme.train_ranker()`."
    with _open_model(Path(path), "a model", hint) as (record, arrays):
        # In format 1, taggers and rules may lack `kind`.
        return str(record.get("kind", "tagger" if arrays else "rules"))


@contextmanager
def _open_model(
    path: Path, description: str, hint: str, parse_record: RecordParser = json.loads
) -> Iterator[ModelFile]:
    """Parse `path`, and convert parsing errors, the caller's included, to `PhrasemeError`."""
    if not path.is_file():
        problem = "is not a file" if path.exists() else "does not exist"
        raise PhrasemeError(f"{path} {problem}, and {description} is expected. {hint}")
    try:
        if zipfile.is_zipfile(path):
            with path.open("rb") as file, np.lib.npyio.NpzFile(file, allow_pickle=False) as arrays:
                yield ModelFile(parse_record(arrays[RECORD_MEMBER].tobytes()), arrays)
        else:
            with open_text(path) as text_file:
                record = json.load(text_file)
            yield ModelFile(record, {})
    except (NotTextError, *ARCHIVE_ERRORS) as error:
        raise PhrasemeError(f"{path} is corrupt or is not {description}. {hint}") from error
    except MALFORMED_DATA_ERRORS as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else error
        message = f"{path} is corrupt or is not {description} ({cause}). {hint}"
        raise PhrasemeError(message) from error
