"""The JSON bodies of the review page's requests. `Request.read_json` validates against them."""

from dataclasses import dataclass, field
from typing import Annotated, Literal

from msgspec import Meta

Decision = Literal["accept", "reject", "skip", ""]  # "" reopens an entry.
EntrySort = Literal[
    "suggested", "score", "lowest_score", "count", "lowest_count", "expression", "rising", "falling"
]
ConcordanceSort = Literal["position", "left", "right", "match"]


@dataclass(frozen=True)
class EntryFilters:
    """The filter form. An empty string or None does not restrict the list."""

    search: str = ""
    sort: EntrySort = "suggested"
    status: Literal["", "undecided", "accept", "reject", "skip"] = ""
    subset: Literal["", "noted", "unlisted", "merged"] = ""
    known: Literal["", "known", "new"] = ""
    category: str = ""
    pattern: str = ""
    min_count: float | None = None
    max_count: float | None = None
    min_score: float | None = None
    max_score: float | None = None


@dataclass(frozen=True)
class EntriesBody:
    """The next page, after `loaded_keys`. An offset would shift as entries are decided."""

    filters: EntryFilters = EntryFilters()
    loaded_keys: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class SummariesBody:
    keys: list[str]


@dataclass(frozen=True)
class EntryBody:
    key: str


@dataclass(frozen=True)
class ConcordanceBody:
    key: str
    sort: ConcordanceSort = "position"
    offset: Annotated[int, Meta(ge=0)] = 0


@dataclass(frozen=True)
class SketchBody:
    word: str
    tag: str = ""  # By default, the word's most frequent part of speech.


@dataclass(frozen=True)
class CollocationQuery:
    """A row of a word sketch, with the ids that the sketch gave."""

    word_id: Annotated[int, Meta(ge=0)]
    relation: str
    collocate_id: Annotated[int, Meta(ge=0)]


@dataclass(frozen=True)
class SearchBody:
    """`text` is a phrase or a pattern. `collocation` takes its place."""

    text: str = ""
    collocation: CollocationQuery | None = None
    sort: ConcordanceSort = "position"
    offset: Annotated[int, Meta(ge=0)] = 0


@dataclass(frozen=True)
class DecideBody:
    key: str
    decision: Decision


@dataclass(frozen=True)
class DecideAllBody:
    """`expected_count` is the number of entries that the user agreed to decide."""

    filters: EntryFilters
    expected_count: int
    decision: Decision


@dataclass(frozen=True)
class EditBody:
    """A field that is None is left unchanged."""

    key: str
    headword: str | None = None
    category: str | None = None
    note: str | None = None
    cells: dict[str, str] | None = None  # By header.
    is_confirmed: bool = False  # Keep a headword that another entry has.


@dataclass(frozen=True)
class TranslationBody:
    """`index` is a position in the entry's list of translations."""

    key: str
    index: Annotated[int, Meta(ge=0)]
    forbid: bool = False


@dataclass(frozen=True)
class MergeBody:
    """Without `target_key`, the entry is separated from its target."""

    key: str
    target_key: str | None = None
    is_confirmed: bool = False


@dataclass(frozen=True)
class AddBody:
    expression: str
    category: str = ""
    is_confirmed: bool = False  # Accept the entry even if it is rejected.


@dataclass(frozen=True)
class ResolveConflictsBody:
    use_file_values: bool


@dataclass(frozen=True)
class ExportBody:
    format: Literal["xlsx", "csv", "tbx", "utf8", "tei", "html"]
    filters: EntryFilters = EntryFilters()
