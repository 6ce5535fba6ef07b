"""The files that Spark tasks read: local paths, or URLs that fsspec supports."""

import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePosixPath
from typing import NamedTuple

import fsspec

from phraseme.errors import PhrasemeError
from phraseme.formats.files import DocumentPart, FileReadOptions
from phraseme.formats.input_files import read_input_file
from phraseme.formats.input_report import InputReport
from phraseme.formats.listing import FileLister, InputFile, select_members


class SparkInputFile(NamedTuple):
    """A file with its size in bytes. If it has a `url`, `file.path` is only its base name."""

    file: InputFile
    size: int
    url: str | None = None

    def read_parts(self, options: FileReadOptions, report: InputReport) -> Iterator[DocumentPart]:
        """Read the file, downloading it first if it is remote."""
        if self.url is None:
            yield from read_input_file(self.file, options, report)
            return
        with tempfile.TemporaryDirectory() as directory:
            file_system, remote_path = fsspec.url_to_fs(self.url)
            copy = directory / self.file.path
            try:
                file_system.get_file(remote_path, str(copy))
            except OSError as error:
                message = f"{self.url} cannot be read: {error}"
                if not self.file.is_member:
                    raise PhrasemeError(message) from error
                report.skip(self.file.name, "unreadable", message)
                return
            yield from read_input_file(self.file._replace(path=copy), options, report)


def list_files(sources: list[Path | str], report: InputReport) -> Iterator[SparkInputFile]:
    """Expand paths and URLs into files, each once."""
    lister = FileLister(report, [source for source in sources if isinstance(source, Path)])
    listed_urls = set()
    for source in sources:
        if isinstance(source, Path):
            for file in lister.list_files(source):
                # Executors have another working directory.
                absolute_file = file._replace(path=file.path.absolute())
                yield SparkInputFile(absolute_file, file.path.stat().st_size)
            continue
        for remote_file in _list_remote_files(source, report):
            if remote_file.url in listed_urls:
                report.skip(remote_file.file.name, "duplicate")
            else:
                listed_urls.add(remote_file.url)
                yield remote_file


def _list_remote_files(url: str, report: InputReport) -> list[SparkInputFile]:
    try:
        file_system, root = fsspec.url_to_fs(url)
        details = file_system.info(root)
        if details["type"] != "directory":
            file = InputFile(url, Path(PurePosixPath(root).name))
            return [SparkInputFile(file, details["size"] or 0, url)]
        sizes = {
            PurePosixPath(path).relative_to(root): details["size"] or 0
            for path, details in file_system.find(root, detail=True).items()
        }
        members = select_members(
            url.rstrip("/"), sizes, lambda path: file_system.cat_file(f"{root}/{path}"), report
        )
    except FileNotFoundError as error:
        raise PhrasemeError(f"{url} does not exist. Check the URL.") from error
    except (OSError, ImportError, ValueError) as error:
        raise PhrasemeError(f"{url} cannot be read: {error}") from error
    return [
        SparkInputFile(InputFile(name, Path(path.name), True, checksums), sizes[path], name)
        for path, name, checksums in members
    ]


def group_files(files: Iterable[SparkInputFile], max_size: int) -> Iterator[list[SparkInputFile]]:
    """Group small files up to `max_size` bytes, so that they share a task and a shard."""
    group: list[SparkInputFile] = []
    group_size = 0
    for file in files:
        if group and group_size + file.size > max_size:
            yield group
            group, group_size = [], 0
        group.append(file)
        group_size += file.size
    yield group
