"""Recognizing the files that an index already contains, however their paths are spelled."""

import hashlib
import os
import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from phraseme.corpus.index import FileFingerprint, StoredIndex
from phraseme.corpus.shard import Shard
from phraseme.errors import PhrasemeError
from phraseme.formats.output_record import compute_file_checksum


def compute_fingerprint(name: str, path: Path, index_directory: Path) -> FileFingerprint | None:
    """Return None for a pipe, which can be read only once, and for an unreadable file."""
    try:
        checksum = compute_file_checksum(path) if path.is_file() else None
    except OSError:
        return None
    if checksum is None:
        return None
    return FileFingerprint(name, checksum, _compute_location_keys(path, index_directory))


def _compute_location_keys(path: Path, index_directory: Path) -> list[str]:
    """The first key survives moving the index, and the second moving both together."""
    locations = [str(path.resolve())]
    if path.resolve().drive == index_directory.resolve().drive:
        locations.append(os.path.relpath(path.resolve(), index_directory.resolve()))
    return [hashlib.sha256(os.fsencode(location)).hexdigest()[:20] for location in locations]


def get_fingerprints(index: StoredIndex) -> list[FileFingerprint]:
    """Return the stored fingerprints. Format 1 has none, so they are inferred."""
    if index.checksum:
        return index.fingerprints
    return infer_fingerprints(index.shards, index.shards.directory)


def infer_fingerprints(shards: Sequence[Shard], index_directory: Path) -> list[FileFingerprint]:
    """Return fingerprints without checksums, from the names of the documents."""
    names = (name for shard in shards for name in shard.documents["name"].to_pylist())
    fingerprints = {}
    for name in dict.fromkeys(re.sub(r":\d+$", "", name) for name in names):
        # The document may be a member of an archive.
        if path := next(filter(os.path.isfile, [Path(name), *Path(name).parents]), None):
            keys = _compute_location_keys(path, index_directory)
            fingerprints[path] = FileFingerprint(str(path), "", keys)
        else:
            fingerprints[Path(name)] = FileFingerprint(name, "", [])
    return list(fingerprints.values())


def find_indexed_files(
    indexed: list[FileFingerprint], candidates: list[FileFingerprint]
) -> set[str]:
    """Return the names of the `candidates` that are among the `indexed` files.

    A file is recognized by its location, or by its content if it has been moved or renamed.

    Raises:
        PhrasemeError: If a file has changed. Its old text may exist nowhere else, so it is not
            replaced, and adding the new text would count most of it twice.
    """
    by_location = {key: file for file in indexed for key in file.location_keys}
    unlocated = {file.name: file for file in indexed if not file.location_keys}
    indexed_names, matched_keys = set(), set()
    for candidate in candidates:
        matches = (by_location[key] for key in candidate.location_keys if key in by_location)
        if match := next(matches, unlocated.get(candidate.name)):
            if match.checksum not in ("", candidate.checksum):
                raise PhrasemeError(
                    f"{candidate.name} has changed since it was indexed. Omit `add` to index all "
                    "the texts again, or rename the file to add it as a new document."
                )
            indexed_names.add(candidate.name)
            matched_keys.update(match.location_keys)

    unmatched_names = defaultdict(list)
    for file in indexed:
        if matched_keys.isdisjoint(file.location_keys):
            unmatched_names[file.checksum].append(file.name)
    for candidate in candidates:
        if candidate.name not in indexed_names:
            old_names = unmatched_names[candidate.checksum]
            if old_name := next((name for name in old_names if _is_moved(name, candidate)), None):
                old_names.remove(old_name)
                indexed_names.add(candidate.name)
    return indexed_names


def _is_moved(old_name: str, candidate: FileFingerprint) -> bool:
    """Whether a file with the same content is the old file, as opposed to a copy of it."""
    try:
        return Path(old_name).samefile(candidate.name)
    except OSError:
        return True
