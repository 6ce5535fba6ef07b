"""A project's settings, their controls in the page, and the options that they stand for."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields
from typing import Any

import msgspec

from phraseme.errors import PhrasemeError
from phraseme.formats.text import check_encoding
from phraseme.languages import load_language_packs
from phraseme.pipeline.config import DiscoveryConfig
from phraseme.webapp.messages import CONTROL_LABELS
from phraseme.webapp.workflows import WORKFLOWS, WorkflowName

MULTIWORD_LENGTH = "2-6"
PLACEHOLDERS = {
    "min_count": "Chosen from the size of the documents",
    "by": "Type “file”, or a spreadsheet column such as “year”",
    "target_language": "Detected. Or a code, such as de",
    "term_column": "The one in the documents’ language",
    "text_column": "Detected",
    "encoding": "Detected. Or a name, such as cp1252",
}


@dataclass(frozen=True)
class ProjectSettings:
    """The contents of `settings.json`. Most fields are arguments of the public functions."""

    workflow: WorkflowName = "expressions"
    language: str | None = None
    target_language: str | None = None
    multiword_only: bool = False
    new: bool = False
    unlisted: bool = False
    all: bool = False
    min_count: int | None = None
    by: str | None = None
    term_column: str | None = None
    text_column: str | None = None
    encoding: str | None = None
    keep_code: bool = False
    skip_bad: bool = False

    def build_config(self) -> DiscoveryConfig:
        """Return the options of a discovery, apart from those that name files."""
        options = DiscoveryConfig.get_options()
        arguments = {name: value for name, value in asdict(self).items() if name in options}
        return DiscoveryConfig(
            **arguments,
            terms=self.workflow != "expressions",
            length=MULTIWORD_LENGTH if self.multiword_only else None,
        )


def parse_settings(values: Mapping[str, Any]) -> ProjectSettings:
    """Validate decoded JSON. A setting that the workflow has no control for gets its default."""
    if unknown_names := values.keys() - {field.name for field in fields(ProjectSettings)}:
        raise PhrasemeError(f"Invalid settings: unknown field {min(unknown_names)}.")
    try:
        parsed = msgspec.convert(values, ProjectSettings)
    except msgspec.ValidationError as error:
        raise PhrasemeError(f"Invalid settings: {error}".replace("`", "")) from error
    workflow = WORKFLOWS[parsed.workflow]
    names = ("workflow", *workflow.basic_controls, *workflow.advanced_controls)
    settings = ProjectSettings(**{name: getattr(parsed, name) for name in names})
    settings.build_config()  # It checks the declared constraints.
    check_encoding(settings.encoding)
    return settings


def infer_settings(metadata: Mapping[str, Any]) -> ProjectSettings:
    """Return the settings of a project that has none saved, from its lexicon's `metadata`."""
    # The stored `min_count` is left out: it may have been derived from the corpus, which can grow.
    config = DiscoveryConfig.from_metadata(metadata)
    workflow: WorkflowName = "terms" if config.terms else "expressions"
    return ProjectSettings(workflow, config.language, all=config.all)


def describe_controls() -> dict[str, dict[str, Any]]:
    """Return the JSON description of each setting's control, by name."""
    packs = sorted(load_language_packs().values(), key=lambda pack: pack.name)
    languages = {"": "Detect it"} | {pack.code: pack.name for pack in packs if pack.has_tagger}
    input_types = {"language": "select", "min_count": "number"}
    return {
        name: {
            "type": "checkbox" if default is False else input_types.get(name, "text"),
            "label": CONTROL_LABELS[name],
            "placeholder": PLACEHOLDERS.get(name, ""),
            "choices": languages if name == "language" else {},
        }
        for name, default in asdict(ProjectSettings()).items()
        if name != "workflow"
    }
