"""Errors and notices in the terms of the page, where a setting is a control and not an argument."""

import re
from collections.abc import Iterable, Mapping
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any

from phraseme.errors import PhrasemeError
from phraseme.formats.input_report import InputReport

# The label of the control for each setting, and for each argument that takes files.
CONTROL_LABELS = {
    "language": "Language",
    "target_language": "Language of the translations",
    "multiword_only": "Leave out single words",
    "new": "Only what no dictionary lists",
    "unlisted": "Also highlight what the glossary lacks",
    "all": "List doubtful candidates too",
    "min_count": "Minimum count",
    "by": "Compare by",
    "term_column": "Glossary’s column of terms",
    "text_column": "Text column",
    "encoding": "Encoding",
    "skip_bad": "Skip malformed sentences",
    "keep_code": "Read code and navigation as text",
    **dict.fromkeys(["glossary", "lexicon", "exclude"], "Glossary"),
    "parallel": "Translations",
}
# Arguments of `phraseme.review()` that the user can still act on, although they have no control.
_ARGUMENT_PHRASES = {"corpus": "the corpus when you start the review"}

# A Python argument or function in a library message: `top`, `all=True`, `phraseme.search()`.
_ARGUMENT = re.compile(
    r"(?P<verb>\b(?:[Pp]ass|[Ss]et) )?`(?P<name>[\w.]+)(?:\(\)|=(?P<value>[^`]*))?`"
)
# The page's control already lists these.
_LANGUAGE_CHOICES = re.compile(r"`language='\w+'` or another of [\w-]+(?:, (?!or )[\w-]+)*")
_SENTENCE_BOUNDARY = re.compile(r"(?<=\.) (?=[A-Z])")

# For the current request's project: the text that replaces each of its paths in a message.
path_labels: ContextVar[Mapping[str, str]] = ContextVar("path_labels")


@dataclass(frozen=True)
class Notice:
    """A message that the page displays until it is dismissed, with an optional list below it."""

    text: str
    details: list[str] = field(default_factory=list)
    is_stale: bool = False  # The page adds a link to where the list can be updated.


def describe_warnings(warnings: Iterable[str]) -> list[Notice]:
    return [Notice(translate_message(warning)) for warning in warnings]


def describe_input(record: Mapping[str, Any]) -> list[Notice]:
    """Return one notice with the warnings of a serialized `InputReport`, if it has any."""
    report = InputReport.from_dict(record)
    details = [translate_message(warning) for warning in report.warnings]
    if omitted_count := record["skipped_count"] - len(report.skipped):
        details.append(f"Skipped {omitted_count:,} more, whose names the lexicon does not record.")
    text = f"Input files: {record['file_count']:,} read, {record['skipped_count']:,} skipped."
    return [Notice(text, details)] if details else []


def format_error(error: Exception) -> str:
    """Return the message to display for `error`. Any type but `PhrasemeError` is a bug."""
    if isinstance(error, PhrasemeError):
        return translate_message(str(error))
    if isinstance(error, OSError):  # Its text has a path, with escapes that no label matches.
        return f"phraseme cannot use a file: {error.strerror or type(error).__name__}."
    return remove_local_paths(f"phraseme failed: {error!r}")


def remove_local_paths(text: str) -> str:
    """Replace the paths of the current project by their labels, so that files keep their names."""
    if not (labels := path_labels.get(None)):
        return text
    paths = "|".join(map(re.escape, sorted(labels, key=len, reverse=True)))
    return re.sub(rf"(?<![\w/\\.-])(?:{paths})", lambda match: labels[match[0]], text)


def translate_message(message: str) -> str:
    """Replace each Python argument in `message` with the label of its control.

    The first sentence states the cause. Of the later ones, an alternative is dropped if it
    recommends only arguments that have no control, since the user could not follow it.
    """
    message = _LANGUAGE_CHOICES.sub("`language`", remove_local_paths(message))
    cause, *advice = _SENTENCE_BOUNDARY.split(message)
    sentences = [cause, *filter(None, map(_filter_clauses, advice))]
    translated = _ARGUMENT.sub(_format_argument, " ".join(sentences))
    # One passes an argument to a function, but nothing to a page.
    return translated.replace(". Pass ", ". Use ").replace(", or pass ", ", or use ")


def _filter_clauses(sentence: str) -> str:
    clauses = sentence.split(", or ")
    kept_clauses = list(filter(_is_actionable, clauses))
    if kept_clauses == clauses:
        return sentence
    text = ", or ".join(kept_clauses).removesuffix(".")
    return text and f"{text[0].upper()}{text[1:]}."


def _is_actionable(clause: str) -> bool:
    names = [match["name"] for match in _ARGUMENT.finditer(clause)]
    return not names or any(name in CONTROL_LABELS | _ARGUMENT_PHRASES for name in names)


def _format_argument(match: re.Match[str]) -> str:
    if phrase := _ARGUMENT_PHRASES.get(match["name"]):
        return f"{match['verb'] or ''}{phrase}"
    label = CONTROL_LABELS.get(match["name"], match["name"].replace("_", " "))
    verb = (match["verb"] or "").replace("Pass", "Set").replace("pass", "set")
    if match["value"] in (None, "True"):
        return f"{verb}“{label}”"
    value = match["value"].strip("'\"")
    return f"{verb}“{label}” to {value}" if verb else f"“{label}” set to {value}"
