"""Translation units, and the choice of a source and a target among their languages."""

import re
from collections.abc import Iterable, Sequence
from typing import TypeAlias

import numpy as np

from phraseme.errors import PhrasemeError
from phraseme.formats.language_names import get_primary_language
from phraseme.languages import UNDETERMINED
from phraseme.languages.detection import identify_language

# A segment's texts by label, source first. A label is a language tag, or else one of ROLES.
Unit: TypeAlias = dict[str, str]
# The source's and the target's language, where known.
LanguagePair: TypeAlias = tuple[str | None, str | None]

ROLES = ["source", "target"]
# Further keys of a unit from a table that `align` wrote. `lengths` has each side's token count.
LINK_COLUMNS = ["forward", "backward", "lengths"]
DETECTION_UNIT_COUNT = 1_000
# The lengths of sentences and their translations correlate at about 0.9, and others at 0.
MIN_LENGTH_CORRELATION = 0.5


def normalize_tag(tag: str) -> str:
    """Return the ISO 639-1 code with any further subtags: `he-il` for `iw_IL`."""
    _, *subtags = re.split(r"[-_@]", tag.strip().lower())
    return "-".join([get_primary_language(tag.strip()), *subtags])


def get_label_language(label: str) -> str | None:
    """Return the code of the language that `label` declares."""
    return None if label in (*ROLES, UNDETERMINED) else get_primary_language(label)


def get_text(unit: Unit, labels: Iterable[str]) -> str:
    """Return the text under the first of `labels` that has one, or ""."""
    return next(filter(None, map(unit.get, labels)), "")


def list_labels(units: Sequence[Unit]) -> list[str]:
    labels = dict.fromkeys(label for unit in units for label in unit)
    return [label for label in labels if label not in LINK_COLUMNS]


def detect_label_language(units: Sequence[Unit], label: str) -> str:
    """Return the language that `label` declares, or else the one that its texts are in."""
    sample = units[:: len(units) // DETECTION_UNIT_COUNT + 1]
    texts = (unit.get(label, "") for unit in sample)
    return get_label_language(label) or identify_language(" ".join(texts))


def select_source_labels(units: Sequence[Unit], requested: LanguagePair) -> list[str]:
    """Return the labels of the requested source language, or else of the first that is no target.

    Regional varieties are merged, as in a memory with units from `en-US` and from `en-GB`.
    """
    labels, (source, target) = list_labels(units), requested
    if source and (matches := _match_labels(units, labels, source)):
        return matches
    declared_labels = list(filter(get_label_language, labels))
    target_labels = _match_labels(units, declared_labels, target) if target else []
    first = next((label for label in labels if label not in target_labels), None)
    if first is None or not (language := get_label_language(first)):
        return [first] if first else labels[:1]
    varieties = [label for label in labels if get_label_language(label) == language]
    # A file with nothing but varieties of one language translates between them.
    return varieties if len(varieties) < len(labels) else [first]


def select_target_labels(
    units: Sequence[Unit], source_labels: list[str], target: str | None, name: str
) -> list[str]:
    """Return the labels of one target language. `fr` merges with `fr-FR`, but `fr-CA` does not.

    Raises:
        PhrasemeError: Several languages or varieties remain, or the file declares its languages
            and `target` is not among them.
    """
    all_labels = list_labels(units)
    labels = [label for label in all_labels if label not in source_labels]
    listing = ", ".join(all_labels) or "none"
    if target and labels and all(map(get_label_language, labels)):
        labels = _match_labels(units, labels, target)
        if not labels:
            raise PhrasemeError(f"{name} has no translation into {target}, only {listing}.")
    language_count = len(set(map(get_label_language, labels)))
    if language_count > 1 or sum("-" in label for label in labels) > 1:
        raise PhrasemeError(
            f"{name} must have two languages, but has {listing}. "
            "Choose among several with `language` and `target_language`."
        )
    return labels


def _match_labels(units: Sequence[Unit], labels: list[str], requested: str) -> list[str]:
    """Return the label that equals a regional tag, or else those that do not contradict it."""
    tag, language = normalize_tag(requested), get_primary_language(requested)
    if tag != language and tag in labels:
        return [tag]
    matches = [label for label in labels if get_label_language(label) == language]
    undeclared_labels = [label for label in labels if not get_label_language(label)]
    if not matches:
        detected = (
            label for label in undeclared_labels if detect_label_language(units, label) == language
        )
        return list(detected)[:1]
    return [label for label in matches if tag == language or label == language]


def has_correlated_lengths(pairs: Iterable[tuple[str, str]]) -> bool:
    """Whether long texts are paired with long texts. True if the lengths hardly vary."""
    lengths = np.sqrt([(len(first), len(second)) for first, second in pairs]).reshape(-1, 2)
    if len(lengths) < 3 or lengths.std(axis=0).min() < 1:
        return True
    return bool(np.corrcoef(lengths.T)[0, 1] >= MIN_LENGTH_CORRELATION)
