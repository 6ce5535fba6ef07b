"""The tasks that the start page offers. Each names its groups of files and its settings."""

from dataclasses import dataclass
from typing import Literal

WorkflowName = Literal["terms", "expressions", "bilingual", "annotate", "check"]
# Each is the name of a project's subdirectory.
GroupName = Literal["texts", "translations", "glossary"]
GROUP_LABELS: dict[GroupName, str] = {
    "texts": "Documents",
    "translations": "Translations",
    "glossary": "Glossary",
}


@dataclass(frozen=True)
class FileInput:
    """A drop zone of the page. If `is_single`, a new file replaces the one that it has."""

    group: GroupName
    hint: str
    is_required: bool = False
    is_single: bool = False


@dataclass(frozen=True)
class Workflow:
    """A task. A project can change to another workflow that has the same `job`.

    Attributes:
        action: The label of the button that starts the job.
        basic_controls: The names of the settings that are always visible.
        advanced_controls: Those under "More settings".
    """

    title: str
    description: str
    action: str
    job: Literal["discover", "annotate", "check"]
    inputs: tuple[FileInput, ...]
    basic_controls: tuple[str, ...]
    advanced_controls: tuple[str, ...]

    @property
    def is_bilingual(self) -> bool:
        return any(file_input.group == "translations" for file_input in self.inputs)


_DOCUMENTS = FileInput(
    "texts", "Word, PDF, text, HTML, EPUB, slides, subtitles, spreadsheets or ZIP", is_required=True
)
_PARALLEL_TEXT = (
    FileInput(
        "texts",
        "The originals, or bilingual files: TMX, XLIFF, PO or a table of pairs",
        is_required=True,
    ),
    FileInput("translations", "The translated documents. Bilingual files need none."),
)
_EXCLUDED = FileInput(
    "glossary", "Entries to leave out of the list: Excel, CSV, TBX or a word list"
)
_READING_CONTROLS = ("term_column", "text_column", "encoding", "keep_code", "skip_bad")
_DISCOVERY_CONTROLS = ("all", "min_count", "by", *_READING_CONTROLS)

WORKFLOWS: dict[WorkflowName, Workflow] = {
    "terms": Workflow(
        "Find terms",
        "List the terminology of a subject, with its acronyms, and export a termbase.",
        "Find terms",
        "discover",
        (_DOCUMENTS, _EXCLUDED),
        ("language", "multiword_only"),
        _DISCOVERY_CONTROLS,
    ),
    "expressions": Workflow(
        "Find idioms and expressions",
        "List idioms, phrasal verbs and compounds, with the evidence for a dictionary.",
        "Find expressions",
        "discover",
        (_DOCUMENTS, _EXCLUDED),
        ("language", "new"),
        _DISCOVERY_CONTROLS,
    ),
    "bilingual": Workflow(
        "Make a bilingual glossary",
        "Pair terms with their translations, from translated documents or a memory.",
        "Make the glossary",
        "discover",
        (*_PARALLEL_TEXT, _EXCLUDED),
        ("language", "multiword_only"),
        ("target_language", "all", "min_count", "term_column", "encoding", "keep_code"),
    ),
    "annotate": Workflow(
        "Annotate a text",
        "Highlight the expressions in your documents, or the terms of your glossary.",
        "Annotate",
        "annotate",
        (
            _DOCUMENTS,
            FileInput(
                "glossary",
                "The terms to highlight, in place of those that phraseme finds",
                is_single=True,
            ),
        ),
        ("language", "unlisted"),
        _READING_CONTROLS,
    ),
    "check": Workflow(
        "Check a translation",
        "Find the segments that lack an approved term, or use a forbidden one.",
        "Check",
        "check",
        (
            *_PARALLEL_TEXT,
            FileInput(
                "glossary",
                "Terms with their approved translations: Excel, CSV or TBX",
                is_required=True,
                is_single=True,
            ),
        ),
        ("language",),
        ("target_language", "term_column", "encoding"),
    ),
}
