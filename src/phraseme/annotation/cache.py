"""The annotators of recent `annotate` calls. Loading one takes 1,000 times as long as a sentence.

A key holds the content of its arguments: a checksum for a file, and the immutable table for a
`Lexicon`. An edited file or a new decision therefore never meets a stale annotator.
"""

import os
import time
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import Generic, TypeVar, cast

from phraseme.annotation.annotator import Annotator
from phraseme.annotation.arguments import AnnotatorArguments
from phraseme.annotation.user_lexicon import list_lexicon_files, load_user_lexicon
from phraseme.formats.lexicons.registry import is_phraseme_lexicon
from phraseme.formats.output_record import compute_file_checksum
from phraseme.languages import LanguagePack, resolve_language
from phraseme.lexicon.lexicon import Lexicon
from phraseme.lexicon.loading import LexiconSource

Value = TypeVar("Value")

ARGUMENT_NAMES = AnnotatorArguments.__optional_keys__
CACHE_CAPACITY = 4
# FAT has the coarsest timestamps, at 2 s. A file modified more recently could change again under
# the same timestamp, so it is read at every call.
TIMESTAMP_RESOLUTION_NS = 2_000_000_000


class _EqualityCache(Generic[Value]):
    """An LRU cache whose keys need not be hashable. A race between threads only loses an entry."""

    def __init__(self) -> None:
        self._entries: list[tuple[object, Value]] = []

    def get(self, key: object, compute: Callable[[], Value]) -> Value:
        entries = self._entries
        index = next((index for index, entry in enumerate(entries) if entry[0] == key), None)
        value = compute() if index is None else entries[index][1]
        others = entries if index is None else entries[:index] + entries[index + 1 :]
        # Storing the new key lets the next comparison of the same table succeed by identity.
        self._entries = [(key, value), *others[: CACHE_CAPACITY - 1]]
        return value


_annotators = _EqualityCache[Annotator]()
_lexicons = _EqualityCache[Lexicon | None]()


def get_annotator(
    language: str | None, detect_language: Callable[[], LanguagePack], arguments: AnnotatorArguments
) -> Annotator:
    """Return an annotator for those of `arguments` that `Annotator` takes.

    `detect_language` is called only if no argument implies a language.
    """
    values = {name: value for name, value in arguments.items() if name in ARGUMENT_NAMES}
    source = arguments.get("lexicon")
    if not isinstance(source, str | os.PathLike | Lexicon | None):
        values["lexicon"] = source = tuple(source)
    keys = {**values, "lexicon": _compute_lexicon_key(source)}
    for name in ("model", "tagger", "corrections"):
        if isinstance(path := values.get(name), str | os.PathLike):
            keys[name] = _compute_file_key(path)
    if not (language or arguments.get("model") or arguments.get("tagger")):
        term_column = arguments.get("term_column")
        lexicon = _lexicons.get(
            (keys["lexicon"], term_column), lambda: _load_native_lexicon(source, term_column)
        )
        if lexicon is not None and (language := lexicon.about.get("language")):
            values["lexicon"] = lexicon
        language = language or detect_language().code
    annotator_arguments = cast(AnnotatorArguments, values)
    # The pack is in the key, because a user's pack can replace it under the same code.
    keys["language_pack"] = language and resolve_language(language)
    return _annotators.get((language, keys), lambda: Annotator(language, **annotator_arguments))


def _load_native_lexicon(source: LexiconSource | None, term_column: str | None) -> Lexicon | None:
    """Load a lexicon that phraseme made. Any other may be multilingual, so it needs a language."""
    if isinstance(source, str | os.PathLike) and is_phraseme_lexicon(Path(source)):
        return load_user_lexicon(source, None, term_column)
    return source if isinstance(source, Lexicon) else None


def _compute_lexicon_key(source: LexiconSource | None) -> object:
    if isinstance(source, Lexicon):
        return source.table, source.about.get("language")
    return list(map(_compute_file_key, list_lexicon_files(source))) or source


def _compute_file_key(path: str | os.PathLike[str]) -> tuple[str, str | None]:
    """Return the absolute path and the checksum, which is None unless it is a readable file."""
    path = os.path.abspath(path)  # noqa: PTH100  (a Path costs more than the rest of the key)
    try:
        # Reading a pipe would consume it.
        if not os.path.isfile(path):  # noqa: PTH113
            return path, None
        stat = os.stat(path)  # noqa: PTH116
        age_ns = time.time_ns() - max(stat.st_mtime_ns, stat.st_ctime_ns)
        if abs(age_ns) < TIMESTAMP_RESOLUTION_NS:
            return path, compute_file_checksum(Path(path))
        return path, _get_checksum(path, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns)
    except OSError:
        return path, None  # The loader reports the error.


@lru_cache(64)
def _get_checksum(path: str, *_size_and_timestamps: int) -> str:
    return compute_file_checksum(Path(path))
