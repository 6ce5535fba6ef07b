"""Identifying the files that phraseme wrote.

Some outputs start with a signature. The others, such as annotated plain text, have no room for
one, and are listed with a checksum in a hidden file in their directory. Both survive moving or
copying the directory.
"""

import hashlib
import os
import re
from collections import defaultdict
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote, unquote_to_bytes

RECORD_NAME = ".phraseme-outputs"
CORPUS_FLAG = "corpus"
INDEX_MANIFEST_NAME = "phraseme-index.json"
INDEX_LOCK_NAME = "phraseme-index.lock"

SIGNATURE_BYTE_COUNT = 1024
SIGNED_SUFFIXES = (".csv", ".tsv", ".jsonl", ".json", ".html")
OUTPUT_SIGNATURES = [
    # A lexicon, as a table and as JSON Lines.
    rb"expression[,;\t]lemmas[,;\t]",
    rb'\{"expression": "[^\n]*", "lemmas": ',
    # A lexicon's sidecar file, and an index manifest.
    rb'\{\s*"format": \d+,\s*"phraseme": ',
    # Annotations, as a table and as HTML.
    rb"document[,\t]expression[,\t]category[,\t]text[,\t]score[,\t]start[,\t]end\r?\n",
    rb"<!doctype html>\n[^\0]{0,200}<title>Expressions</title>\n<style>\n:root \{ color-scheme",
]
SIGNATURE_PATTERN = re.compile(rb"(?:\xef\xbb\xbf)?(?:%s)" % b"|".join(OUTPUT_SIGNATURES))


class RecordedOutput(NamedTuple):
    """What a directory's record has for one file name."""

    checksums: frozenset[str] = frozenset()  # of every version that was written
    is_corpus: bool = False  # see `record_corpus_output`


def compute_file_checksum(path: Path) -> str:
    """Return the SHA-256 digest of a file, in hexadecimal."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def has_output_signature(path: Path) -> bool:
    """Whether the file starts as only phraseme's outputs do."""
    if path.suffix.lower() not in SIGNED_SUFFIXES:
        return False
    with path.open("rb") as file:
        return bool(SIGNATURE_PATTERN.match(file.read(SIGNATURE_BYTE_COUNT)))


def record_output(path: Path, is_signed: bool = False) -> None:
    """Add a file that phraseme has just written to its directory's record.

    No record is created for a file that has a signature, or is declared to have one.
    """
    # The output itself is complete, so a record that cannot be written must not fail the run.
    with suppress(OSError):
        if (path.parent / RECORD_NAME).exists() or not (is_signed or has_output_signature(path)):
            _append_line(path, compute_file_checksum(path))


def record_corpus_output(path: Path) -> None:
    """Flag a recorded output as a tagged copy of text that is kept in another directory."""
    with suppress(OSError):
        _append_line(path.resolve(), CORPUS_FLAG)


def _append_line(path: Path, value: str) -> None:
    # Appending one line needs no lock, even if several processes write to the directory.
    with (path.parent / RECORD_NAME).open("a", encoding="ascii") as record:
        record.write(f"{value} {quote(os.fsencode(path.name))}\n")


def read_output_record(directory: Path) -> dict[str, RecordedOutput]:
    """Read a directory's record. A missing or unreadable record is empty."""
    try:
        return parse_output_record((directory / RECORD_NAME).read_bytes())
    except OSError:
        return {}


def parse_output_record(content: bytes) -> dict[str, RecordedOutput]:
    """Parse lines of a checksum or `CORPUS_FLAG`, a space and a percent-encoded file name."""
    values = defaultdict(list)
    for value, name in re.findall(rb"(?m)^(\w+) (\S+)", content):
        values[os.fsdecode(unquote_to_bytes(name))].append(value.decode())
    return {
        name: RecordedOutput(frozenset(lines) - {CORPUS_FLAG}, lines[-1] == CORPUS_FLAG)
        for name, lines in values.items()
    }
