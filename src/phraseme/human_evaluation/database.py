"""A study's SQLite database: the sample, its answer key, and an append-only log of judgements."""

import json
import sqlite3
import unicodedata
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, Self

from phraseme.errors import PhrasemeError, require_format
from phraseme.formats.atomic import write_atomically
from phraseme.human_evaluation.sampling import AnswerKey, StudyItem, StudySample

FORMAT_VERSION = 1
APPLICATION_ID = int.from_bytes(b"phrJ")
MAX_JUDGE_NAME_LENGTH = 100
BUSY_TIMEOUT_SECONDS = 30
# Table and column names are part of the stored format.
SCHEMA = f"""
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {FORMAT_VERSION};
CREATE TABLE about (json TEXT NOT NULL);
CREATE TABLE items (
    item INTEGER PRIMARY KEY, expression TEXT NOT NULL, example TEXT NOT NULL,
    forms TEXT NOT NULL, accepted INTEGER NOT NULL, rank INTEGER NOT NULL
);
-- Append-only. A judge's last row for an item is the current one, and NULL retracts a judgement.
CREATE TABLE judgements (
    id INTEGER PRIMARY KEY, judge TEXT NOT NULL, item INTEGER NOT NULL REFERENCES items,
    verdict INTEGER CHECK (verdict IN (0, 1)), made TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP
);
"""
_CREATION_ADVICE = "Create one with `phraseme.draw_study()`."


def normalize_judge_name(name: str) -> str:
    """Return `name` in NFC with single spaces, after checking its length."""
    name = " ".join(unicodedata.normalize("NFC", name).split())
    if not 0 < len(name) <= MAX_JUDGE_NAME_LENGTH:
        raise PhrasemeError(
            f"`judge` must have 1 to {MAX_JUDGE_NAME_LENGTH} characters, not {len(name)}."
        )
    return name


class StudyDatabase:
    """An existing study. Items are numbered from 1, in the order in which judges see them."""

    def __init__(self, path: Path) -> None:
        if not path.is_file():
            raise PhrasemeError(f"The study {path} does not exist. {_CREATION_ADVICE}")
        self.path = path
        with self._connect() as connection:
            if connection.execute("PRAGMA application_id").fetchone()[0] != APPLICATION_ID:
                raise PhrasemeError(f"{path} is not a study. {_CREATION_ADVICE}")
            (version,) = connection.execute("PRAGMA user_version").fetchone()
            require_format(path, version, FORMAT_VERSION)
            if connection.execute("PRAGMA integrity_check").fetchone()[0] != "ok":
                raise sqlite3.DatabaseError("the integrity check failed")
            # json() makes SQLite report malformed JSON as a database error.
            (metadata,) = connection.execute("SELECT json(json) FROM about").fetchone()
            rows = connection.execute("SELECT expression, example, forms FROM items ORDER BY item")
            self.items = [StudyItem(*row) for row in rows]
        self.metadata: dict[str, Any] = json.loads(metadata)

    @classmethod
    def create(cls, path: Path, sample: StudySample, guidelines: str) -> Self:
        """Write `sample` to a new database at `path`, which must not exist."""
        if path.exists():
            raise PhrasemeError(
                f"{path} exists, and may contain judgements. Choose another `output`."
            )
        metadata = json.dumps({**sample.metadata, "guidelines": guidelines})
        rows = [(*item, *key) for item, key in zip(sample.items, sample.keys, strict=True)]
        with (
            write_atomically(path) as temporary_path,
            closing(sqlite3.connect(temporary_path)) as connection,
            connection,
        ):
            connection.executescript(SCHEMA)
            connection.execute("INSERT INTO about VALUES (?)", [metadata])
            connection.executemany("INSERT INTO items VALUES (NULL, ?, ?, ?, ?, ?)", rows)
        return cls(path)

    @property
    def guidelines(self) -> list[str]:
        """The non-empty lines of the guidelines."""
        return [line.strip() for line in self.metadata["guidelines"].splitlines() if line.strip()]

    def read_keys(self) -> list[AnswerKey]:
        with self._connect() as connection:
            rows = connection.execute("SELECT accepted, rank FROM items ORDER BY item")
            return [AnswerKey(bool(accepted), rank) for accepted, rank in rows]

    def read_judgements(self) -> dict[str, dict[int, bool]]:
        """Return the current judgements by judge and item number.

        Names are case-insensitive, and keep the case in which they were first recorded.
        """
        display_names: dict[str, str] = {}
        judgements: dict[str, dict[int, bool]] = {}
        with self._connect() as connection:
            rows = connection.execute("SELECT judge, item, verdict FROM judgements ORDER BY id")
            for judge, item_number, judgement in rows:
                display_name = display_names.setdefault(judge.casefold(), judge)
                by_item = judgements.setdefault(display_name, {})
                if judgement is None:
                    by_item.pop(item_number, None)
                else:
                    by_item[item_number] = bool(judgement)
        return {judge: by_item for judge, by_item in judgements.items() if by_item}

    def read_judgements_by(self, judge: str) -> dict[int, bool]:
        """Return one judge's current judgements by item number."""
        judgements = {name.casefold(): by_item for name, by_item in self.read_judgements().items()}
        return judgements.get(normalize_judge_name(judge).casefold(), {})

    def select_judgements(self, judges: list[str]) -> dict[str, dict[int, bool]]:
        """Return the judgements of `judges`, or of all if it is empty. Each must have some."""
        judgements = self.read_judgements()
        if not judgements:
            raise PhrasemeError(
                f"{self.path} has no judgements yet. Collect some with `phraseme.serve_study()`."
            )
        display_names = {name.casefold(): name for name in judgements}
        selected = {}
        for judge in judges or judgements:
            name = display_names.get(normalize_judge_name(judge).casefold())
            if name is None:
                choices = ", ".join(judgements)
                raise PhrasemeError(f"{judge} has no judgements. Choose from {choices}.")
            selected[name] = judgements[name]
        return selected

    def record_judgements(self, judge: str, judgements: Mapping[int, bool | None]) -> None:
        """Append `judgements` in one transaction, which is on disk when this returns."""
        for item_number in judgements:
            if not 1 <= item_number <= len(self.items):
                raise PhrasemeError(
                    f"An item number must be from 1 to {len(self.items)}, not {item_number}."
                )
        judge = normalize_judge_name(judge)
        rows = [(judge, item_number, judgement) for item_number, judgement in judgements.items()]
        with self._connect() as connection, connection:
            connection.executemany(
                "INSERT INTO judgements (judge, item, verdict) VALUES (?, ?, ?)", rows
            )

    @contextmanager
    def _connect(self) -> Iterator[sqlite3.Connection]:
        """Open a connection per operation, so threads and processes need only SQLite's lock."""
        # mode=rw fails if the file was moved, where the default would create an empty database.
        uri = self.path.resolve().as_uri() + "?mode=rw"
        try:
            connection = sqlite3.connect(uri, timeout=BUSY_TIMEOUT_SECONDS, uri=True)
            with closing(connection):
                connection.execute("PRAGMA synchronous = EXTRA")
                yield connection
        except sqlite3.OperationalError as error:
            raise PhrasemeError(f"Cannot use {self.path}: {error}. Check the file.") from error
        # SQLite's error message may quote corrupt bytes, which raises UnicodeDecodeError.
        except (sqlite3.DatabaseError, UnicodeDecodeError) as error:
            raise PhrasemeError(
                f"{self.path} is corrupt or is not a study ({error}). "
                "Pass the file that `phraseme.draw_study()` wrote, or a copy of it."
            ) from error
