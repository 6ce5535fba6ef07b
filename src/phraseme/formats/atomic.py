"""Writing a file completely or not at all."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from phraseme.errors import PhrasemeError
from phraseme.formats.output_record import record_output

_temporary_directories: set[str] = set()


@contextmanager
def write_atomically(path: Path, record: bool = True) -> Iterator[Path]:
    """Yield a temporary path, which replaces `path` if the block raises no exception.

    The file is added to its directory's output record, so that it is never read as corpus.
    `record=False` creates no record, for a file that is recognized by its content.
    """
    target = path.resolve()
    try:
        with tempfile.TemporaryDirectory(dir=target.parent, prefix=".phraseme-") as directory:
            _temporary_directories.add(directory)
            temporary_path = Path(directory, target.name)
            yield temporary_path
            if target.is_file():
                shutil.copymode(target, temporary_path)
            temporary_path.replace(target)
            _temporary_directories.discard(directory)
    except OSError as error:
        raise PhrasemeError(f"{path} cannot be written: {error.strerror or error}.") from error
    record_output(target, is_signed=not record)


def remove_temporary_files() -> None:
    """Delete the files of unfinished writes, before the process exits without unwinding."""
    for directory in list(_temporary_directories):
        shutil.rmtree(directory, ignore_errors=True)
