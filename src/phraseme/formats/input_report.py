"""The report of which input files were read, and why the others were skipped."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, Self

from phraseme.errors import PhrasemeError
from phraseme.formats.language_names import get_language_name
from phraseme.plurals import format_count

SkipReason = Literal[
    "unreadable",
    "empty",
    "broken link",
    "link cycle",
    "special file",
    "hidden",
    "asset",
    "own output",
    "index",
    "duplicate",
    "already indexed",
]

# Files skipped for these reasons need no action, so each reason gets one warning for all of them.
ROUTINE_REASONS: dict[SkipReason, str] = {
    "hidden": "hidden",
    "asset": "an image, font, style sheet or script",
    "own output": "written by phraseme",
    "index": "a phraseme index",
    "duplicate": "already read under another name or argument",
    "already indexed": "already in the index",
}
# A saved web site has hundreds of assets, and none of them is text that a user could miss.
MAX_NAMES_PER_WARNING, MAX_ASSET_NAMES_PER_WARNING = 50, 3
# The report itself has every file and language.
MAX_LANGUAGES_PER_WARNING, MAX_FOREIGN_FILES_PER_WARNING = 2, 3
OTHER_FILES_NAME = "other files"


class SkippedFile(NamedTuple):
    """A file or directory that contributed no text. `message` is a sentence that names it."""

    name: str
    reason: SkipReason
    message: str


class ForeignText(NamedTuple):
    """The words of the file `name` that were left out for being in `language`, an ISO 639 code."""

    name: str
    language: str
    word_count: int


@dataclass
class InputReport:
    """What happened to every file of a corpus.

    Attributes:
        files: The names of the files whose text was read, in reading order.
        skipped: Every other file or directory, with its reason.
        notices: Warnings about text that was read, such as a count of malformed sentences.
        foreign: The paragraphs that were left out as another language, by file and language.
    """

    files: list[str] = field(default_factory=list)
    skipped: list[SkippedFile] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
    foreign: list[ForeignText] = field(default_factory=list)

    def skip(self, name: str, reason: SkipReason, message: str | None = None) -> None:
        """Record a skipped file. Only `ROUTINE_REASONS` have a default `message`."""
        message = message or f"{name} is {ROUTINE_REASONS[reason]}."
        self.skipped.append(SkippedFile(name, reason, message))

    def extend(self, other: "InputReport") -> None:
        """Append the contents of another report."""
        self.files += other.files
        self.skipped += other.skipped
        self.notices += other.notices
        self.foreign += other.foreign

    @property
    def warnings(self) -> list[str]:
        """The skipped files, the foreign text and the notices, as messages for the user."""
        warnings = [
            f"Skipped: {file.message}"
            for file in self.skipped
            if file.reason not in ROUTINE_REASONS
        ]
        for reason, description in ROUTINE_REASONS.items():
            if names := [file.name for file in self.skipped if file.reason == reason]:
                limit = MAX_ASSET_NAMES_PER_WARNING if reason == "asset" else MAX_NAMES_PER_WARNING
                warnings.append(f"Skipped as {description}: {_format_names(names, limit)}.")
        if self.foreign:
            warnings.append(f"Left out {describe_foreign_text(self.foreign)}.")
        return warnings + self.notices

    def to_dict(self, max_names: int | None = None) -> dict[str, Any]:
        """Serialize for JSON, with each list cut to `max_names` items. The counts are complete."""
        skipped = self.skipped
        if max_names is not None and len(skipped) > max_names:
            skipped = sorted(skipped, key=lambda file: file.reason in ROUTINE_REASONS)[:max_names]
        return {
            "file_count": len(self.files),
            "files": self.files[:max_names],
            "skipped_count": len(self.skipped),
            "skipped": [file._asdict() for file in skipped],
            "notices": self.notices[:max_names],
            "foreign": [text._asdict() for text in _merge_smallest(self.foreign, max_names)],
        }

    @classmethod
    def from_dict(cls, record: Mapping[str, Any]) -> Self:
        """Deserialize the result of `to_dict`."""
        skipped = [SkippedFile(**file) for file in record["skipped"]]
        foreign = [ForeignText(**text) for text in record.get("foreign", [])]
        return cls(list(record["files"]), skipped, list(record["notices"]), foreign)


class EmptyCorpusError(PhrasemeError):
    """No input contained text. `report` has the reason for each file."""

    report: InputReport

    @classmethod
    def from_report(cls, input_name: str, report: InputReport) -> Self:
        """Build the error, with the report's first warnings in its message."""
        cause = " ".join(report.warnings[:3]) or "It is empty."
        error = cls(f"There is no text in {input_name}. {cause}")
        error.report = report
        return error


def describe_foreign_text(foreign: list[ForeignText]) -> str:
    """Return a phrase such as "30 words in English, from a.txt (20) and b.txt (10)"."""
    by_language: Counter[str] = Counter()
    by_file: Counter[str] = Counter()
    for name, language, word_count in foreign:
        by_language[get_language_name(language)] += word_count
        by_file[name] += word_count
    total = by_file.total()
    languages = _format_largest(by_language, MAX_LANGUAGES_PER_WARNING, "other languages")
    files = _format_largest(by_file, MAX_FOREIGN_FILES_PER_WARNING, OTHER_FILES_NAME)
    return f"{format_count(total, 'word')} in {languages}, from {files}"


def _format_largest(counts: Counter[str], max_count: int, remainder_name: str) -> str:
    """List the `max_count` largest of `counts`, and then the sum of the others."""
    if len(counts) == 1:
        return next(iter(counts))
    items = [item for item in counts.most_common() if item[0] != remainder_name][:max_count]
    if remainder := counts.total() - sum(count for _, count in items):
        items.append((remainder_name, remainder))
    *texts, last_text = (f"{name} ({count:,})" for name, count in items)
    return f"{', '.join(texts)} and {last_text}"


def _merge_smallest(foreign: list[ForeignText], max_count: int | None) -> list[ForeignText]:
    """Keep the `max_count` largest items, and sum the others by language."""
    if max_count is None or len(foreign) <= max_count:
        return foreign
    ranked = sorted(foreign, key=lambda text: -text.word_count)
    totals: Counter[str] = Counter()
    for text in ranked[max_count:]:
        totals[text.language] += text.word_count
    return ranked[:max_count] + [ForeignText(OTHER_FILES_NAME, *item) for item in totals.items()]


def _format_names(names: list[str], limit: int) -> str:
    omitted_count = len(names) - limit
    suffix = f" and {omitted_count:,} more" if omitted_count > 0 else ""
    return ", ".join(names[:limit]) + suffix
