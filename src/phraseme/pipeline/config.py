"""The configuration of a discovery run, and its stored form.

`phraseme --help` reads these declarations, so this module imports nothing heavy at load time.
"""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

from phraseme.errors import PhrasemeError
from phraseme.methods.options import ScoringOptions
from phraseme.options.declaration import Option, OptionSet, declare_option
from phraseme.options.shared import EngineOptions, LanguageOptions, ReadingOptions, WordListOptions
from phraseme.options.values import File, normalize_paths, normalize_strings, split_names
from phraseme.parallel.options import BilingualOptions
from phraseme.tags import CATEGORIES


def _parse_categories(names: str | Iterable[str]) -> list[str]:
    return [name.lower().replace("_", "-") for name in split_names(names)]


@dataclass(frozen=True, kw_only=True)
class OutputOptions(OptionSet):
    """Which entries the lexicon lists, and with which further columns. They change no score."""

    section = "selecting entries and columns"

    top: int | None = declare_option(
        None, "Keep only this many of the best entries.", "N", parse=int, is_positive=True
    )
    all: bool = declare_option(False, "List every candidate, not only the accepted ones.")
    new: bool = declare_option(
        False, "Keep only the entries that `dictionary`, or else the shipped one, does not list."
    )
    containing: tuple[str, ...] = declare_option(
        (),
        "Keep only the entries that contain one of these words, in any inflection.",
        "WORD",
        to_list=normalize_strings,
    )
    category: tuple[str, ...] = declare_option(
        (),
        f"Keep only these categories: {', '.join(CATEGORIES)}.",
        "A,B",
        to_list=_parse_categories,
        choices=tuple(CATEGORIES),
    )
    exclude: tuple[str, ...] = declare_option(
        (),
        "Drop the entries that these glossaries or word lists have.",
        "FILE",
        to_list=normalize_paths,
        is_input=True,
    )
    stop_words: tuple[str, ...] = declare_option(
        (),
        "Drop the entries that contain a word of these lists.",
        "FILE",
        to_list=normalize_paths,
        is_input=True,
    )
    by: str | None = declare_option(
        None,
        'Add counts, rates and keyness for each "file", "folder" or value of a metadata field; '
        "for years, dates or numbers also trend and first_seen.",
        "FIELD",
    )
    measures: tuple[str, ...] = declare_option(
        (), "Association measures to add as columns, such as pmi,t.", "A,B", to_list=split_names
    )
    evidence: bool = declare_option(False, "Add a column for every measure and feature.")


@dataclass(frozen=True, kw_only=True)
class DiscoveryConfig(
    EngineOptions,
    ReadingOptions,
    LanguageOptions,
    BilingualOptions,
    WordListOptions,
    ScoringOptions,
    OutputOptions,
):
    """Every option of `phraseme.discover()`. It also drives `explain`, training and the web app.

    Attributes:
        unstored_inputs: In a configuration restored from a lexicon, the options whose values were
            Python objects, not files. A run raises unless they are passed again.
    """

    unstored_inputs: tuple[str, ...] = ()

    def reset(self, *option_sets: type[OptionSet]) -> Self:
        """Return a copy in which the options of `option_sets` have their defaults."""
        defaults = {
            name: option.default
            for option_set in option_sets
            for name, option in option_set.get_options().items()
        }
        unstored_inputs = tuple(name for name in self.unstored_inputs if name not in defaults)
        return replace(self, **defaults, unstored_inputs=unstored_inputs)

    def get_inputs(self) -> dict[str, object]:
        """Return the options that may name files to read, for the output guard."""
        options = self.get_options()
        return {name: getattr(self, name) for name, option in options.items() if option.is_input}

    def to_settings(self) -> dict[str, Any]:
        """Serialize for `about["settings"]`. Paths stay as the caller wrote them."""
        settings: dict[str, Any] = {}
        unstored_inputs = []
        for name, option in self.get_options().items():
            if option.is_stored:
                try:
                    settings[name] = _serialize_value(getattr(self, name))
                except TypeError:
                    settings[name] = None
                    unstored_inputs.append(name)
        return settings | {"unstored_inputs": unstored_inputs}

    @classmethod
    def from_metadata(cls, about: Mapping[str, Any], lexicon_path: File | None = None) -> Self:
        """Restore the configuration that made a lexicon, from its `about`.

        Relative paths are tried against the directory of `lexicon_path` and its ancestors, then
        against the working directory.
        """
        settings = _migrate_settings(about)
        arguments: dict[str, Any] = {"language": about.get("language")}
        for name, option in cls.get_options().items():
            if option.is_stored and (value := settings.get(name)) is not None:
                arguments[name] = _deserialize_value(name, option, value, lexicon_path)
        if settings["is_default_min_count"]:
            # Duplicate sentences help to reach a requested minimum, but not the default one.
            arguments.pop("min_count", None)
        unstored_inputs = settings["unstored_inputs"]
        if not isinstance(unstored_inputs, list):
            raise PhrasemeError("The lexicon's stored setting 'unstored_inputs' is not a list.")
        return cls(**arguments, unstored_inputs=tuple(map(str, unstored_inputs)))


def _serialize_value(value: object) -> object:
    """Convert to JSON types. Raise `TypeError` for an object that no file represents."""
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, list | tuple):
        return [_serialize_value(item) for item in value]
    if isinstance(value, str | int | float | None):
        return value
    raise TypeError(type(value))


def _deserialize_value(name: str, option: Option, value: Any, lexicon_path: File | None) -> Any:
    """Check the type of a stored value, and locate the files that it names."""
    items = value if isinstance(value, list) else [value]
    is_number = option.parse is int or isinstance(option.default, bool)
    expected_type = (str, int) if name == "length" else int if is_number else str
    takes_list = option.to_list or option.nargs or name in ("length", "reference", "other_corpus")
    has_valid_shape = takes_list or not isinstance(value, list)
    if not (has_valid_shape and all(isinstance(item, expected_type) for item in items)):
        raise PhrasemeError(f"The lexicon's stored setting {name!r} is invalid: {value!r}.")
    if option.is_input:
        items = [option.parse(_locate_input(item, lexicon_path)) for item in items]
    if not isinstance(value, list):
        return items[0]
    return items if option.parse is Path else tuple(items)


def _locate_input(name: str, lexicon_path: File | None) -> str:
    """Return the path of the file `name`, or else `name` itself, as for a preset or a pattern."""
    from phraseme.corpus.reopening import locate_sources

    [path] = locate_sources([name], Path(lexicon_path).parent if lexicon_path else None)
    return str(path) if os.path.exists(path) else name  # noqa: PTH110


def _migrate_settings(about: Mapping[str, Any]) -> dict[str, Any]:
    """Return the settings, with the keys that phraseme 0.1.0 did not store inferred."""
    from phraseme.candidates.counting import compute_default_min_count
    from phraseme.corpus.provenance import BUILT_IN_TAGGER_NAME, UNRECORDED_TAGGER_NAME

    settings = dict(about.get("settings") or {})
    if settings.get("tagger") in (BUILT_IN_TAGGER_NAME, UNRECORDED_TAGGER_NAME):
        del settings["tagger"]
    settings.setdefault("corpus_only", True)
    if "is_default_min_count" not in settings:
        is_ranker = settings.get("method") == "ranker" and not settings.get("rules")
        settings["is_default_min_count"] = (
            is_ranker
            and not settings.get("terms")
            and settings.get("min_count") == compute_default_min_count(about.get("words") or 0)
        )
    if "unstored_inputs" not in settings:
        has_learned_rules = settings.get("rules") and settings.get("method") != "zilio"
        is_unstored = {
            "model": settings.get("ranker") or has_learned_rules,
            "reference": settings.get("reference") == [],
            "parallel": isinstance(settings.get("parallel"), str),  # the repr of an Alignment
        }
        settings["unstored_inputs"] = [name for name, value in is_unstored.items() if value]
        settings |= dict.fromkeys(settings["unstored_inputs"])
    return settings
