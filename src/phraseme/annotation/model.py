"""A trained annotator model, stored as NumPy arrays and JSON in one `.npz` file."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from functools import cache, cached_property
from typing import Any

import numpy as np
import pyarrow as pa

from phraseme.annotation.built_in_lexicon import load_built_in_trie
from phraseme.annotation.classifier import MatchClassifier
from phraseme.annotation.feature_extraction import HASH_BITS
from phraseme.languages import LanguagePack, resolve_language
from phraseme.matching.trie import ENTRY_PATTERN_SCHEMA, LexiconTrie
from phraseme.ml.model_files import read_model, write_model
from phraseme.runtime.arrays import Array

FORMAT_VERSION = 1
MODEL_FILE = "annotator.npz"


@dataclass(frozen=True, eq=False)
class AnnotatorModel:
    """The result of `train_annotator`. Pass it, or its file, as `model`.

    Attributes:
        language: The language that it was trained for.
        given_tags: Whether it was trained on a file's lemmas and tags, and not on a tagger's.
        entries: The entry patterns of the expressions in the training data.
        patterns: The class patterns that those expressions share.
        finder: Predicts whether a candidate match is an expression.
        verifier: Predicts whether a match of a known expression is a use of it.
        threshold: The minimum probability from `finder`.
        trusts_built_in_lexicon: Whether a built-in entry with a score only needs verification.
        about: Metadata: "f", the cross-validated F-measure, and "labels", a label per category.
        uses_weak_entries: Whether `finder` was trained with the lowest-scored built-in entries.
    """

    language: LanguagePack
    given_tags: bool
    entries: pa.Table
    patterns: pa.Table
    finder: MatchClassifier
    verifier: MatchClassifier
    threshold: float
    trusts_built_in_lexicon: bool = False
    about: dict[str, Any] = field(default_factory=dict)
    uses_weak_entries: bool = True

    @cached_property
    def sources(self) -> list[LexiconTrie]:
        """The tries of the sources TRAINED, BUILT_IN and CLASS_PATTERN."""
        built_in = load_built_in_trie(
            self.language,
            include_ungraded=self.trusts_built_in_lexicon,
            include_weak=self.uses_weak_entries,
        )
        return build_sources(self.entries, built_in, self.patterns)

    def __reduce__(self) -> tuple[object, ...]:
        """Pickle the language by its code, and omit the tries."""
        values = [getattr(self, attribute.name) for attribute in fields(self)[1:]]
        return _rebuild_model, (self.language.code, *values)

    def __str__(self) -> str:
        entry_count = len(self.entries["expression"].unique())
        summary = f"Learned {entry_count:,} expressions and {len(self.patterns):,} patterns."
        if "f" not in self.about:
            return summary
        return f"{summary} Cross-validated F: {100 * self.about['f']:.1f}."

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model to `path`."""
        record: dict[str, Any] = {
            "language": self.language.code,
            "given_tags": self.given_tags,
            "entries": self.entries.to_pydict(),
            "patterns": self.patterns.to_pydict(),
            "threshold": self.threshold,
            "trusts_lists": self.trusts_built_in_lexicon,
            "about": self.about,
            "uses_weak_entries": self.uses_weak_entries,
        }
        arrays = {}
        for name, classifier in ("finder", self.finder), ("verifier", self.verifier):
            record[name] = {"names": classifier.templates, "bias": classifier.bias}
            arrays[name] = classifier.weights.astype(np.float16)
        write_model(path, "annotator", FORMAT_VERSION, record, arrays)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "AnnotatorModel":
        """Read a model. Raises PhrasemeError if the file is corrupt or of another kind."""
        with read_model(path, "annotator", FORMAT_VERSION) as (record, arrays):
            return cls(
                language=resolve_language(record["language"]),
                given_tags=record["given_tags"],
                entries=pa.table(record["entries"], ENTRY_PATTERN_SCHEMA),
                patterns=pa.table(record["patterns"], ENTRY_PATTERN_SCHEMA),
                finder=_read_classifier(record["finder"], arrays["finder"]),
                verifier=_read_classifier(record["verifier"], arrays["verifier"]),
                threshold=record["threshold"],
                trusts_built_in_lexicon=record["trusts_lists"],
                about=record["about"],
                uses_weak_entries=record.get("uses_weak_entries", True),
            )


def build_sources(
    entries: pa.Table, built_in: LexiconTrie, class_patterns: pa.Table
) -> list[LexiconTrie]:
    """Return the tries of the sources TRAINED, BUILT_IN and CLASS_PATTERN."""
    return [LexiconTrie(entries), built_in, LexiconTrie(class_patterns, by_class=True)]


def _rebuild_model(language_code: str, *values: Any) -> AnnotatorModel:
    return AnnotatorModel(resolve_language(language_code), *values)


def _read_classifier(record: Mapping[str, Any], weights: Array) -> MatchClassifier:
    # Reshaping validates the size, because the kernels do not check bounds.
    weights = weights.astype(np.float32).reshape(1 << HASH_BITS)
    return MatchClassifier(record["names"], weights, record["bias"])


@cache
def load_built_in_annotator_model(language: LanguagePack) -> AnnotatorModel:
    """Return the language's model, or else the fallback, which verifies the matches of lexicons."""
    model = AnnotatorModel.load(language.get_resource(MODEL_FILE))
    if language.has_resource(MODEL_FILE):
        return replace(model, language=language)
    return replace(model, language=language, trusts_built_in_lexicon=True)


@cache
def load_built_in_verifier(language: LanguagePack) -> MatchClassifier:
    """Return the verifier of `load_built_in_annotator_model`, without reading the other parts."""
    path = language.get_resource(MODEL_FILE)
    with read_model(path, "annotator", FORMAT_VERSION) as (record, arrays):
        return _read_classifier(record["verifier"], arrays["verifier"])
