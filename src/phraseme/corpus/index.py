"""The index format: a directory of shards, with a JSON manifest that lists them.

Format 2 adds the provenance, the input report, file fingerprints and checksums to format 1, and
keeps copies of a custom tagger and of the corrections.
"""

import json
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from phraseme.corpus.corpus import Corpus
from phraseme.corpus.pack_record import describe_language_pack, restore_language_pack
from phraseme.corpus.provenance import Provenance, TaggingResource
from phraseme.corpus.store import (
    CORRUPTION_ERRORS,
    SHARD_DIRECTORY_PATTERN,
    ShardReference,
    StoredShards,
    check_shard,
    remove_shards,
)
from phraseme.errors import PhrasemeError, require_format
from phraseme.formats.atomic import write_atomically
from phraseme.formats.input_report import InputReport
from phraseme.formats.listing import INTERNAL_PREFIX
from phraseme.formats.output_record import (
    INDEX_LOCK_NAME,
    INDEX_MANIFEST_NAME,
    compute_file_checksum,
)
from phraseme.formats.text import get_display_name
from phraseme.languages import LanguagePack
from phraseme.runtime.spill import translate_write_errors
from phraseme.version import __version__

INDEX_FORMAT_VERSION = 2
RESOURCE_FILE_PATTERN = re.compile(r"(?:tagger|corrections)-[0-9a-f]{16}(?:\.\w+){0,2}")


class FileFingerprint(NamedTuple):
    """What identifies an indexed file when more files are added.

    Attributes:
        name: The path as typed.
        checksum: The digest of the content. Empty for a file from a format 1 index.
        location_keys: Digests of its absolute path and of its path relative to the index, so
            that the manifest holds no private path.
    """

    name: str
    checksum: str
    location_keys: list[str]


@dataclass(frozen=True)
class StoredIndex:
    """The content of an index. The defaults are those of format 1."""

    language: LanguagePack
    shards: StoredShards
    provenance: Provenance = field(default_factory=lambda: Provenance(is_recorded=False))
    report: InputReport = field(default_factory=InputReport)
    fingerprints: list[FileFingerprint] = field(default_factory=list)
    checksum: str | None = None


def is_index(path: Path) -> bool:
    """Whether `path` is an index, finished or not."""
    try:
        return (path / INDEX_MANIFEST_NAME).is_file() or (path / INDEX_LOCK_NAME).is_file()
    except OSError:
        return False  # Reading the path reports the error.


@contextmanager
def lock_index(path: Path) -> Iterator[None]:
    """Create the index directory if necessary, and hold its write lock.

    New shards are stored next to the old ones, so the old index is valid until its manifest is
    replaced.
    """
    name = get_display_name(path)
    did_exist = path.exists()
    if did_exist and not _can_hold_index(path):
        raise PhrasemeError(f"{name} exists and is not just an index. Choose another directory.")
    from filelock import FileLock, Timeout  # Reading a corpus does not pay for this import.

    lock_path = path / INDEX_LOCK_NAME
    lock = FileLock(lock_path, timeout=0)
    with translate_write_errors(path, "Choose another directory."):
        path.mkdir(exist_ok=True)
        try:
            lock.acquire()
        except Timeout as error:
            raise PhrasemeError(f"Another process is writing {name}. Wait for it.") from error
    try:
        yield
    finally:
        lock.release()
        if any(entry != lock_path for entry in path.iterdir()):
            lock_path.touch()  # It marks the directory as an index, even without a manifest.
        else:
            lock_path.unlink(missing_ok=True)
            if not did_exist:
                path.rmdir()


def _can_hold_index(path: Path) -> bool:
    """Whether `path` is a directory that is empty, or holds an index and nothing else."""
    if not path.is_dir():
        return False
    names = [entry.name for entry in path.iterdir()]
    return (not names or is_index(path)) and all(
        name in (INDEX_MANIFEST_NAME, INDEX_LOCK_NAME)
        or name.startswith(INTERNAL_PREFIX)
        or SHARD_DIRECTORY_PATTERN.fullmatch(name)
        or RESOURCE_FILE_PATTERN.fullmatch(name)
        for name in names
    )


def write_manifest(
    corpus: Corpus, shards: StoredShards, fingerprints: list[FileFingerprint]
) -> Provenance:
    """Finish the index of `corpus`, and delete the files that it no longer needs.

    Returns the provenance, with the paths of the index's own copies.
    """
    directory, provenance = shards.directory, corpus.provenance
    resources = {
        "tagger": _store_resource(directory, "tagger", provenance.tagger),
        "corrections": _store_resource(directory, "corrections", provenance.corrections),
    }
    shard_names = [reference.name for reference in shards.references]
    manifest = {
        "format": INDEX_FORMAT_VERSION,
        "phraseme": __version__,
        "language": corpus.language.code,
        "language_pack": describe_language_pack(corpus.language),
        "checksum": corpus.checksum,
        **resources,
        "read_options": provenance.read_options,
        "is_provenance_recorded": provenance.is_recorded,
        "shards": shard_names,
        "first_documents": [reference.first_document for reference in shards.references],
        "input": corpus.report.to_dict(),
        "fingerprints": [fingerprint._asdict() for fingerprint in fingerprints],
    }
    with write_atomically(directory / INDEX_MANIFEST_NAME, record=False) as temporary_path:
        temporary_path.write_text(json.dumps(manifest, indent=1) + "\n", "ascii")
    remove_shards(directory, set(shard_names))
    file_names = {resource["file"] for resource in resources.values() if resource}
    for entry in directory.iterdir():
        if RESOURCE_FILE_PATTERN.fullmatch(entry.name) and entry.name not in file_names:
            entry.unlink()
    return _parse_provenance(directory, manifest)


def _store_resource(
    directory: Path, kind: str, resource: TaggingResource | None
) -> dict[str, Any] | None:
    """Copy a tagger or corrections file into the index, and return its manifest entry."""
    if resource is None:
        return None
    file_name = None
    if resource.checksum:
        # The reader selects the format and the compression by the extension.
        [extension] = re.findall(r"(?:\.\w+){0,2}\Z", Path(resource.spec).name)[:1]
        file_name = f"{kind}-{resource.checksum[:16]}{extension}"
        with write_atomically(directory / file_name, record=False) as temporary_path:
            shutil.copyfile(resource.spec, temporary_path)
            if compute_file_checksum(temporary_path) != resource.checksum:
                raise PhrasemeError(f"{resource.name} changed while it was in use. Index again.")
    return {"name": resource.name, "checksum": resource.checksum, "file": file_name}


def load_index(path: Path) -> StoredIndex:
    """Open and validate an index of any format version."""
    name = get_display_name(path)
    if not (path / INDEX_MANIFEST_NAME).exists():
        raise PhrasemeError(f"The index {name} is unfinished. Run `phraseme.index()` again.")
    try:
        manifest = json.loads((path / INDEX_MANIFEST_NAME).read_text("utf-8"))
        is_format_1 = manifest["format"] == 1
        if not is_format_1:
            require_format(name, manifest["format"], INDEX_FORMAT_VERSION)
        shard_names = manifest["shards"]
        if not shard_names or not all(map(SHARD_DIRECTORY_PATTERN.fullmatch, shard_names)):
            raise ValueError("its list of shards is invalid")
        for shard_name in shard_names:
            check_shard(path / shard_name, has_checksum=not is_format_1)
        first_documents = map(int, manifest.get("first_documents", [0] * len(shard_names)))
        references = list(map(ShardReference._make, zip(shard_names, first_documents, strict=True)))
        language = restore_language_pack(
            manifest["language"], manifest.get("language_pack"), f"the index {name}"
        )
        shards = StoredShards(path.absolute(), references)
        if is_format_1:
            return StoredIndex(language, shards)
        return StoredIndex(
            language,
            shards,
            _parse_provenance(shards.directory, manifest),
            InputReport.from_dict(manifest["input"]),
            [FileFingerprint(**fingerprint) for fingerprint in manifest["fingerprints"]],
            manifest["checksum"],
        )
    except (*CORRUPTION_ERRORS, AttributeError, OverflowError, RecursionError) as error:
        raise PhrasemeError(
            f"The index {name} is damaged ({error}). Build it again with `phraseme.index()`."
        ) from error


def _parse_provenance(directory: Path, manifest: dict[str, Any]) -> Provenance:
    return Provenance(
        _parse_resource(directory, manifest["tagger"]),
        _parse_resource(directory, manifest["corrections"]),
        tuple(map(dict, manifest["read_options"])),
        bool(manifest["is_provenance_recorded"]),
    )


def _parse_resource(directory: Path, entry: dict[str, Any] | None) -> TaggingResource | None:
    if entry is None:
        return None
    name, checksum, file_name = entry["name"], entry["checksum"], entry["file"]
    if file_name is None:
        return TaggingResource(name, "", name)
    path = directory / file_name
    if not RESOURCE_FILE_PATTERN.fullmatch(file_name) or compute_file_checksum(path) != checksum:
        raise ValueError(f"{file_name} has changed since it was written")
    return TaggingResource(name, checksum, str(path))
