"""Reading zip and tar archives, with limits against decompression bombs."""

import lzma
import shutil
import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import IO

from xopen import xopen

from phraseme.errors import PhrasemeError
from phraseme.formats.text import NotTextError, get_format_suffix

ARCHIVE_SUFFIXES = (".zip", ".tar", ".tgz", ".tbz2", ".txz")
# Text compresses to about a quarter of its size, and the most verbose XML to a fiftieth.
MAX_EXPANSION_RATIO = 200
MIN_EXPANSION_LIMIT_BYTES = 200_000_000
MAX_MEMBER_COUNT = 2_000_000
MAX_SUFFIX_LENGTH = 20

DECOMPRESSION_ERRORS = (OSError, EOFError, zlib.error, lzma.LZMAError)
# zipfile raises RuntimeError for encrypted members and for unsupported compression methods.
ZIP_ERRORS = (zipfile.BadZipFile, LookupError, RuntimeError, *DECOMPRESSION_ERRORS)


def check_expansion(extracted_size: int, member_count: int, path: Path, name: str) -> None:
    """Raise `PhrasemeError` if the archive at `path` extracts to too many bytes or files."""
    max_size = max(MIN_EXPANSION_LIMIT_BYTES, MAX_EXPANSION_RATIO * path.stat().st_size)
    if extracted_size > max_size or member_count > MAX_MEMBER_COUNT:
        raise PhrasemeError(
            f"{name} unpacks to over {MAX_EXPANSION_RATIO} times its size, or to over "
            f"{MAX_MEMBER_COUNT:,} files. If you trust it, extract it first."
        )


@contextmanager
def open_zip(path: Path, name: str) -> Iterator[zipfile.ZipFile]:
    """Open a zip file within the size limits. Errors in the block are attributed to the file."""
    try:
        with zipfile.ZipFile(path) as archive:
            members = archive.infolist()
            check_expansion(sum(member.file_size for member in members), len(members), path, name)
            yield archive
    except ZIP_ERRORS as error:
        raise NotTextError(
            f"{name} is corrupt, encrypted, or not in the format of its extension ({error})."
        ) from error


@contextmanager
def extract_archive(path: Path, name: str) -> Iterator[dict[PurePosixPath, Path]]:
    """Yield a mapping from each regular file's path in the archive to a temporary copy.

    The copies are numbered and keep only the extension, so no member path reaches the file system.
    """
    with tempfile.TemporaryDirectory(prefix="phraseme-") as directory:
        copies = {}
        for number, (member_name, content) in enumerate(_iter_members(path, name)):
            member_path = PurePosixPath(member_name.replace("\\", "/"))
            extension = "".join(filter(_is_safe_suffix, member_path.suffixes[-2:]))
            copies[member_path] = Path(directory, f"{number}{extension}")
            try:
                with copies[member_path].open("wb") as copy:
                    shutil.copyfileobj(content, copy)
            except (zipfile.BadZipFile, tarfile.TarError, *DECOMPRESSION_ERRORS) as error:
                raise NotTextError(f"{name} cannot be extracted: {error}.") from error
        yield copies


def _is_safe_suffix(suffix: str) -> bool:
    return suffix[1:].isalnum() and len(suffix) < MAX_SUFFIX_LENGTH


def _iter_members(path: Path, name: str) -> Iterator[tuple[str, IO[bytes]]]:
    if get_format_suffix(path) == ".zip":
        with open_zip(path, name) as archive:
            for member in archive.infolist():
                if not member.is_dir():
                    yield member.filename, archive.open(member)
        return
    try:
        with xopen(path, "rb", threads=0) as raw, tarfile.open(fileobj=raw, mode="r|") as tar:
            extracted_size = 0
            for member_count, entry in enumerate(tar):
                extracted_size += entry.size
                check_expansion(extracted_size, member_count, path, name)
                if entry.isfile() and (content := tar.extractfile(entry)):
                    yield entry.name, content
    except (tarfile.TarError, *DECOMPRESSION_ERRORS) as error:
        raise NotTextError(
            f"{name} is corrupt, or not in the format of its extension ({error})."
        ) from error
