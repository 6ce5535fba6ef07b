"""The decisions of a review, in one SQLite file. Each action is on disk before it returns."""

import sqlite3
import threading
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from operator import itemgetter
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa

from phraseme.errors import PhrasemeError, require_format

FORMAT_VERSION = 2
APPLICATION_ID = int.from_bytes(b"PHRV")
DECISIONS_SUFFIX = ".review.sqlite"
LOCK_TIMEOUT_SECONDS = 30
#: The label of every action that applies a file's values starts with this.
IMPORT_LABEL_PREFIX = "import "
#: The `source` of the cells that were read from the lexicon file itself.
LEXICON_SOURCE = "lexicon"

#: A snapshot is an entry as the lexicon had it, by which it is matched after a rerun. `forms` has
#: one variant per line, and `run` identifies the discovery run.
SNAPSHOT_SCHEMA = pa.schema(
    dict.fromkeys(
        ["key", "lemmas", "word_class", "expression", "pattern", "category", "forms", "example"],
        pa.string(),
    )
    | {"count": pa.int64(), "run": pa.string()}
)

# MIGRATIONS[n] turns version n into version n + 1. A new file is version 0.
MIGRATIONS = [
    [
        f"PRAGMA application_id = {APPLICATION_ID}",
        """CREATE TABLE entries (
            key TEXT PRIMARY KEY, lemmas TEXT, word_class TEXT, expression TEXT, pattern TEXT,
            category TEXT, forms TEXT, example TEXT, count INTEGER,
            decision TEXT NOT NULL DEFAULT '', headword TEXT NOT NULL DEFAULT '',
            new_category TEXT NOT NULL DEFAULT '', note TEXT NOT NULL DEFAULT '',
            merged_into TEXT NOT NULL DEFAULT '', added TEXT NOT NULL DEFAULT '',
            revision INTEGER NOT NULL DEFAULT 0)""",
        "CREATE INDEX by_revision ON entries (revision)",
        """CREATE TABLE actions (
            id INTEGER PRIMARY KEY, label TEXT, time TEXT DEFAULT CURRENT_TIMESTAMP,
            undone INTEGER DEFAULT 0)""",
        """CREATE TABLE changes (
            action INTEGER, field TEXT, key TEXT, old TEXT, new TEXT,
            PRIMARY KEY (action, field, key)) WITHOUT ROWID""",
    ],
    [
        "ALTER TABLE entries ADD COLUMN run TEXT",
        "ALTER TABLE entries ADD COLUMN cells TEXT NOT NULL DEFAULT ''",
        """CREATE TABLE imported_cells (
            id INTEGER PRIMARY KEY, source TEXT, key TEXT, field TEXT, value TEXT,
            action INTEGER)""",
        # Version 1 did not store the approved values, but its snapshots hold them.
        "UPDATE entries SET headword = expression WHERE decision = 'accept' AND headword = ''",
        """UPDATE entries SET new_category = category
            WHERE decision = 'accept' AND new_category = ''""",
        # Version 1 read the lexicon file's cells once, in an action with this label.
        f"""INSERT INTO imported_cells (source, key, field, value)
            SELECT '{LEXICON_SOURCE}', key, field, new FROM changes JOIN actions ON action = id
            WHERE label = 'import the lexicon''s own decisions'""",
    ],
]


class EntryReview(NamedTuple):
    """The reviewer's data for one entry. The field names are columns of the table `entries`.

    An empty field leaves the lexicon's value in effect.
    """

    decision: str = ""  # "accept", "reject" or "skip"
    headword: str = ""
    new_category: str = ""
    note: str = ""
    merged_into: str = ""  # the key of the merge target
    added: str = ""  # "yes" for an expression that discovery missed
    cells: str = ""  # a JSON object with the values of other columns, by column name


class ImportedCell(NamedTuple):
    """The value that a cell of a file had when it was last imported."""

    source: str
    key: str
    field: str
    value: str


#: An entry's key, a field name of `EntryReview`, and the field's new value.
FieldChange = tuple[str, str, str]


def get_decisions_path(lexicon_path: Path) -> Path:
    """Return the default path of a lexicon's decision store."""
    return lexicon_path.with_name(lexicon_path.name + DECISIONS_SUFFIX)


class DecisionStore:
    """A decisions file. Several processes may share it, and poll `read_reviews_since`."""

    def __init__(self, path: Path, writable: bool = True) -> None:
        """Open `path`, creating or migrating it.

        Unless `writable`, work on an in-memory copy, which is empty if the file is missing.
        """
        self.path = path.absolute()
        self._lock = threading.Lock()
        with self._translate_errors():
            self._connection = _connect(self.path if writable else ":memory:")
        try:
            with self._translate_errors():
                if not writable and path.exists():
                    with closing(_connect(self.path)) as file_connection:
                        file_connection.backup(self._connection)
                self._migrate()
        except PhrasemeError:
            self._connection.close()
            raise

    def read_reviews_since(self, revision: int) -> tuple[dict[str, EntryReview], int]:
        """Return the reviews changed after `revision`, by key, and the latest revision."""
        fields = ", ".join(EntryReview._fields)
        rows = self._query(
            f"SELECT revision, key, {fields} FROM entries WHERE revision > ?", revision
        )
        reviews = {row[1]: EntryReview._make(row[2:]) for row in rows}
        return reviews, max((row[0] for row in rows), default=revision)

    def read_snapshots(self, keys: Iterable[str]) -> pa.Table:
        """Return the snapshot of each key, all of which must be in the store."""
        query = f"SELECT {', '.join(SNAPSHOT_SCHEMA.names)} FROM entries WHERE key = ?"
        with self._lock, self._translate_errors():
            rows = [self._connection.execute(query, [key]).fetchone() for key in keys]
        if not rows:
            return SNAPSHOT_SCHEMA.empty_table()
        return pa.table(list(zip(*rows, strict=True)), SNAPSHOT_SCHEMA)

    def read_imported_cells(self) -> dict[tuple[str, str, str], str]:
        """Return the last imported value of each (source, key, field)."""
        rows = self._query("SELECT source, key, field, value FROM imported_cells ORDER BY id")
        return {(source, key, field): value for source, key, field, value in rows}

    def read_superseded_values(self) -> set[FieldChange]:
        """Return the non-empty values that were replaced by an action other than an import."""
        query = """SELECT key, field, old FROM changes JOIN actions ON action = id
            WHERE NOT undone AND old != '' AND label NOT LIKE ? || '%'"""
        return set(self._query(query, IMPORT_LABEL_PREFIX))

    def commit_action(
        self,
        label: str | None,
        snapshots: pa.Table,
        changes: list[FieldChange],
        imported_cells: Iterable[ImportedCell] = (),
    ) -> None:
        """Write `changes` in one transaction. `snapshots` must cover each key that they name.

        Only the named fields are written, so one browser tab never reverts another's work.
        With `label=None` the action is permanent: no undo restores the values that it replaces.
        """
        execute, execute_many = self._connection.execute, self._connection.executemany
        names = SNAPSHOT_SCHEMA.names
        assignments = ", ".join(f"{name} = excluded.{name}" for name in names[1:])
        # Bulk inserts into a B-tree are much faster in key order.
        snapshots, changes = snapshots.sort_by("key"), sorted(changes, key=itemgetter(0))
        with self._begin_write():
            execute_many(
                f"INSERT INTO entries ({', '.join(names)}) VALUES ({', '.join('?' * len(names))}) "
                f"ON CONFLICT DO UPDATE SET {assignments}",
                zip(*(snapshots[name].to_pylist() for name in names), strict=True),
            )
            action_id = execute("INSERT INTO actions (label) VALUES (?)", [label]).lastrowid
            for field in EntryReview._fields:
                execute_many(
                    f"INSERT OR REPLACE INTO changes SELECT ?1, '{field}', key, {field}, ?3 "
                    f"FROM entries WHERE key = ?2 AND {field} != ?3",
                    ((action_id, key, value) for key, name, value in changes if name == field),
                )
            change_count = self._apply_changes(action_id, "new")
            if label is None:
                execute(
                    "DELETE FROM changes WHERE (key, field) IN "
                    "(SELECT key, field FROM changes WHERE action = ?)",
                    [action_id],
                )
                execute("DELETE FROM actions WHERE id NOT IN (SELECT action FROM changes)")
                # SQLite reuses the ids of deleted rows.
                execute(
                    "UPDATE imported_cells SET action = NULL "
                    "WHERE action NOT IN (SELECT id FROM actions)"
                )
            elif not change_count:
                execute("DELETE FROM actions WHERE id = ?", [action_id])
            undoable_action_id = action_id if change_count and label is not None else None
            execute_many(
                "INSERT INTO imported_cells (source, key, field, value, action) "
                "VALUES (?, ?, ?, ?, ?)",
                ((*cell, undoable_action_id) for cell in imported_cells),
            )

    def undo(self) -> tuple[str, str]:
        """Revert the latest action that is not undone.

        Return its label and the key of one entry that it changed, or two empty strings.
        """
        execute = self._connection.execute
        with self._begin_write():
            action = execute(
                "SELECT id, label FROM actions WHERE NOT undone ORDER BY id DESC LIMIT 1"
            ).fetchone()
            if not action:
                return "", ""
            action_id, label = action
            self._apply_changes(action_id, "old")
            execute("UPDATE actions SET undone = 1 WHERE id = ?", [action_id])
            execute("DELETE FROM imported_cells WHERE action = ?", [action_id])
            return label, self._query_scalar("SELECT key FROM changes WHERE action = ?", action_id)

    def close(self) -> None:
        with self._lock:
            self._connection.close()

    def _migrate(self) -> None:
        """Bring a new or older database to FORMAT_VERSION, and reject any other."""
        is_empty = not self._query_scalar("SELECT count(*) FROM sqlite_master")
        if not is_empty and self._query_scalar("PRAGMA application_id") != APPLICATION_ID:
            raise PhrasemeError(
                f"{self.path} is another program's database. Set `decisions` to a decisions file."
            )
        version = self._query_scalar("PRAGMA user_version")
        if version not in range(FORMAT_VERSION):
            require_format(self.path, version, FORMAT_VERSION)
            return
        with self._begin_write():
            # Another process may have migrated the file before this one got the write lock.
            for statements in MIGRATIONS[self._query_scalar("PRAGMA user_version") :]:
                for statement in statements:
                    self._connection.execute(statement)
            self._connection.execute(f"PRAGMA user_version = {FORMAT_VERSION}")

    def _apply_changes(self, action_id: int | None, value_column: str) -> int:
        """Copy an action's "old" or "new" values into `entries`, and return their number."""
        revision = self._query_scalar("SELECT coalesce(max(revision), 0) + 1 FROM entries")
        return sum(
            self._connection.execute(
                f"UPDATE entries SET {field} = changes.{value_column}, revision = ? FROM changes "
                "WHERE changes.action = ? AND changes.field = ? AND changes.key = entries.key",
                [revision, action_id, field],
            ).rowcount
            for field in EntryReview._fields
        )

    def _query(self, query: str, *parameters: object) -> list[Any]:
        with self._lock, self._translate_errors():
            return self._connection.execute(query, parameters).fetchall()

    def _query_scalar(self, query: str, *parameters: object) -> Any:
        return self._connection.execute(query, parameters).fetchone()[0]

    @contextmanager
    def _begin_write(self) -> Iterator[None]:
        with self._lock, self._translate_errors(), self._connection:
            self._connection.execute("BEGIN IMMEDIATE")
            yield

    @contextmanager
    def _translate_errors(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.OperationalError as error:
            raise PhrasemeError(
                f"Cannot store decisions in {self.path}: {error}. Check the directory and the "
                "disk, or set `decisions` to another file."
            ) from error
        # SQLite's error message may quote corrupt bytes, which then fail to decode.
        except (sqlite3.DatabaseError, UnicodeDecodeError) as error:
            raise PhrasemeError(
                f"{self.path} is corrupt, or is not a decisions file: {error}. Restore a copy, "
                "or set `decisions` to another file."
            ) from error


def _connect(database: Path | str) -> sqlite3.Connection:
    # The default rollback journal leaves a single file, which is safe to copy or to send.
    connection = sqlite3.connect(
        database, timeout=LOCK_TIMEOUT_SECONDS, isolation_level=None, check_same_thread=False
    )
    try:
        connection.execute("PRAGMA synchronous = EXTRA")
        connection.execute("PRAGMA fullfsync = ON")
    except sqlite3.Error:
        connection.close()
        raise
    return connection
