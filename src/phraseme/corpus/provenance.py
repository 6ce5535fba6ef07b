"""How a corpus was made: its tagger, its corrections and its read options."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from phraseme.errors import PhrasemeError
from phraseme.formats.output_record import compute_file_checksum
from phraseme.formats.sources import Source
from phraseme.formats.text import get_display_name
from phraseme.languages import LanguagePack
from phraseme.tagging.corrections import Corrections
from phraseme.tagging.loading import load_tagger
from phraseme.tagging.protocol import Tagger

# The options that determine which text is read from a file.
RECORDED_READ_OPTIONS = ("encoding", "format", "text_column", "lines", "skip_bad", "keep_code")
BUILT_IN_TAGGER_NAME = "built-in"
UNRECORDED_TAGGER_NAME = "unrecorded"


@dataclass(frozen=True)
class TaggingResource:
    """A tagger or a table of corrections.

    Attributes:
        name: The argument as the user typed it.
        checksum: The digest of the file. Empty for an external tagger, which has only a name.
        spec: What loads it from any working directory: an absolute path, or else `name`.
    """

    name: str
    checksum: str
    spec: str

    @classmethod
    def from_argument(cls, argument: Source) -> Self:
        """Describe the value of `tagger` or `corrections`."""
        path = Path(argument)
        try:
            if path.is_file():
                checksum = compute_file_checksum(path)
                return cls(get_display_name(path), checksum, str(path.absolute()))
        except OSError as error:
            raise PhrasemeError(f"{path} cannot be read: {error.strerror}.") from error
        return cls(str(argument), "", str(argument))

    def is_same(self, other: "TaggingResource | None") -> bool:
        """Compare by content, or by name if `other` is not, or is no longer, a file."""
        if other is None:
            return False
        return self.checksum == other.checksum if other.checksum else self.name == other.name


@dataclass(frozen=True)
class Provenance:
    """The settings that produced a corpus's text and tags.

    Attributes:
        tagger: None for the language's built-in tagger.
        corrections: None if no corrections were applied.
        read_options: The non-default `RECORDED_READ_OPTIONS` of each run that added text.
        is_recorded: False for text from a format 1 index, whose settings are unknown.
    """

    tagger: TaggingResource | None = None
    corrections: TaggingResource | None = None
    read_options: tuple[Mapping[str, Any], ...] = ()
    is_recorded: bool = True

    def __getstate__(self) -> dict[str, Any]:
        """Omit the loaded models, which would be sent with every Spark job."""
        return {field.name: getattr(self, field.name) for field in fields(self)}

    @cached_property
    def correction_table(self) -> Corrections | None:
        """The loaded corrections."""
        return Corrections.read(Path(self.corrections.spec)) if self.corrections else None

    @property
    def keep_code(self) -> bool:
        """Whether the latest run read code as text."""
        return bool(self.read_options and self.read_options[-1].get("keep_code"))

    @cached_property
    def custom_tagger(self) -> Tagger | None:
        """The loaded tagger, unless the built-in one was used."""
        if not self.tagger:
            return None
        return load_tagger(self.tagger.spec, None, self.correction_table, self.keep_code)

    def select_tagger(self, language: LanguagePack) -> Tagger | None:
        """Return the custom tagger, or else that of `language`, if it has one."""
        return self.custom_tagger or load_tagger(
            None, language, self.correction_table, self.keep_code
        )

    def describe(self) -> dict[str, Any]:
        """Return the names as typed, and the read options common to all of the text."""
        default_name = BUILT_IN_TAGGER_NAME if self.is_recorded else UNRECORDED_TAGGER_NAME
        first, *others = self.read_options or ({},)
        return {
            "tagger": self.tagger.name if self.tagger else default_name,
            "corrections": self.corrections.name if self.corrections else None,
            **{
                option: value
                for option, value in first.items()
                if all(other.get(option) == value for other in others)
            },
        }

    def check_resource(self, option: str, requested: TaggingResource | None, subject: str) -> None:
        """Raise unless `requested`, the argument "tagger" or "corrections", is None or ours.

        `subject` names the corpus in the message.
        """
        recorded: TaggingResource | None = getattr(self, option)
        if requested is None or (recorded and recorded.is_same(requested)):
            return
        if recorded is None:
            actual = "without it" if self.is_recorded else "by a version that did not record it"
        elif recorded.name == requested.name:
            actual = "with an earlier version of that file"
        else:
            actual = f"with {recorded.name}"
        raise PhrasemeError(
            f"`{option}` is {requested.name}, but {subject} was already tagged {actual}. "
            f"Omit `{option}`, or index the source texts again."
        )

    def check_read_options(self, requested: Mapping[str, Any], subject: str) -> None:
        """Raise if one of the non-default read options `requested` was never applied."""
        for option, value in requested.items():
            used_values = (str(options.get(option)).lower() for options in self.read_options)
            if str(value).lower() not in used_values:
                raise PhrasemeError(
                    f"`{option}={value!r}` cannot be applied, because {subject} has already been "
                    f"read. Omit `{option}`, or index the source texts again."
                )
