"""Builds a declension table from a treebank's features, or from a morphological word list."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from phraseme.formats.tagged.sentences import FEATS, FORM, LEMMA, UPOS, TreebankSentence
from phraseme.languages import LanguagePack
from phraseme.languages.normalization import normalize_spelling
from phraseme.tagging.declension import (
    DECLENSION_FILE,
    PLURAL,
    SINGULAR,
    WORD_START,
    Declension,
    DeclensionTable,
)
from phraseme.tagging.lemmatizer import compute_edit

DECLINED_TAGS = ("ADJ", "NOUN", "PROPN")
# A spelling is the standard one if it has this share of the weight of its normalized form.
MIN_SPELLING_SHARE = 0.9


class DeclinedForm(NamedTuple):
    """One reading of a form. Forms with the same `lexeme` and `tag` are those of one word."""

    form: str
    lexeme: str
    tag: str
    gender: str = ""
    number: str = ""
    is_nominative: bool = False
    weight: float = 1


class _Example(NamedTuple):
    key: str  # WORD_START and the form
    declension_id: int
    min_suffix_length: int  # a shorter suffix does not contain the letters that the edits remove


def write_declension_table(
    sentences: Iterable[TreebankSentence], language: LanguagePack, directory: Path
) -> None:
    """Save a table in `directory`, unless the nouns and adjectives of `sentences` have no case."""
    table = train_declension_table(iter_declined_forms(sentences), language)
    if "NOUN" in table.suffixes:
        table.save(directory / DECLENSION_FILE)


def iter_declined_forms(sentences: Iterable[TreebankSentence]) -> Iterator[DeclinedForm]:
    """Yield the nouns and adjectives that have the features Case and Number."""
    for word in (word for sentence in sentences for word in sentence.get_words()):
        if word[UPOS] not in DECLINED_TAGS or "Case=" not in word[FEATS]:
            continue
        features = dict(feature.partition("=")[::2] for feature in word[FEATS].split("|"))
        if features.get("Number") in (SINGULAR, PLURAL):
            # "Best" is not a form of the word "good", though that is its lemma.
            lexeme = f"{word[LEMMA]} {features.get('Degree', '')}"
            gender, number = features.get("Gender", ""), features["Number"]
            is_nominative = features["Case"] == "Nom"
            yield DeclinedForm(word[FORM], lexeme, word[UPOS], gender, number, is_nominative)
            if word[UPOS] != "ADJ" and number == SINGULAR:
                yield DeclinedForm(word[LEMMA], lexeme, word[UPOS], gender, number, True)


def train_declension_table(
    forms: Iterable[DeclinedForm], language: LanguagePack
) -> DeclensionTable:
    """A form with a `weight` of 0 only supplies a nominative, or a spelling."""
    readings: defaultdict[tuple[str, str], list[DeclinedForm]] = defaultdict(list)
    nominatives: defaultdict[tuple[str, str], dict[str, dict[str, float]]] = defaultdict(dict)
    spellings: defaultdict[str, dict[str, float]] = defaultdict(dict)
    for reading in forms:
        form = normalize_spelling(spelling := reading.form.lower(), language)
        _add_weight(spellings[form], spelling, reading.weight)
        if reading.weight and reading.tag in DECLINED_TAGS and form.isalpha():
            readings[reading.tag, form].append(reading)
        if reading.is_nominative:
            has_gender_key = reading.tag == "ADJ" and reading.number == SINGULAR
            key = reading.gender if has_gender_key else reading.number
            weights = nominatives[reading.tag, reading.lexeme].setdefault(key, {})
            _add_weight(weights, form, reading.weight)

    declensions: list[Declension] = []
    ids_by_repr: dict[str, int] = {}
    examples: defaultdict[str, list[_Example]] = defaultdict(list)
    for (tag, form), form_readings in sorted(readings.items()):
        lexeme_weights: dict[str, float] = {}
        for reading in form_readings:
            _add_weight(lexeme_weights, reading.lexeme, reading.weight)
        lexeme = _find_heaviest(lexeme_weights)
        lexeme_readings = [reading for reading in form_readings if reading.lexeme == lexeme]
        declension = _build_declension(form, lexeme_readings, nominatives[tag, lexeme])
        if not declension.edits:
            continue
        declension_id = ids_by_repr.setdefault(repr(declension), len(declensions))
        if declension_id == len(declensions):
            declensions.append(declension)
        removed_count = max(map(_count_removed_letters, declension.edits.values()))
        examples[tag].append(_Example(WORD_START + form, declension_id, removed_count))
    suffixes = {tag: _select_suffixes(tag_examples) for tag, tag_examples in examples.items()}
    return DeclensionTable(declensions, suffixes, _select_spellings(spellings))


def _add_weight(weights: dict[str, float], key: str, weight: float) -> None:
    weights[key] = weights.get(key, 0) + weight


def _count_removed_letters(edit: str) -> int:
    return int(edit.partition(":")[0])


def _find_heaviest(weights: dict[str, float]) -> str:
    """Return the first of the keys with the greatest weight."""
    return max(weights, key=weights.__getitem__)


def _build_declension(
    form: str, readings: list[DeclinedForm], nominatives: dict[str, dict[str, float]]
) -> Declension:
    """`readings` are those of `form` in one lexeme, whose weighted forms `nominatives` has."""
    is_noun = readings[0].tag != "ADJ"
    numbers = sorted({reading.number for reading in readings})

    def select_edit(weights: dict[str, float]) -> str:
        if is_noun:
            return compute_edit(form, _find_heaviest(weights))
        # A lexeme may include other degrees and participles, whose stems differ more.
        edits = [compute_edit(form, other) for other in sorted(weights, key=weights.__getitem__)]
        return min(reversed(edits), key=lambda edit: _count_removed_letters(edit) + len(edit))

    edits = {
        key: select_edit(weights)
        for key, weights in sorted(nominatives.items())
        # A singular is never cited as a plural.
        if key != PLURAL or PLURAL in numbers
    }
    [(gender, _)] = Counter(reading.gender for reading in readings).most_common(1)
    if not is_noun and len({reading.gender for reading in readings}) > 1:
        gender = ""
    return Declension(gender, numbers, edits)


def _select_suffixes(examples: list[_Example]) -> dict[str, int]:
    """Return the suffixes whose most frequent declension is not that of their shorter suffix."""
    suffixes: dict[str, int] = {}
    groups = [(examples, -1)]  # the examples that share a suffix, and the declension it predicts
    length = 0
    while groups:
        length += 1
        next_groups = []
        for group, inherited_id in groups:
            subgroups: defaultdict[str, list[_Example]] = defaultdict(list)
            for example in group:
                subgroups[example.key[-length:]].append(example)
            for suffix, subgroup in subgroups.items():
                counts = Counter(
                    example.declension_id
                    for example in subgroup
                    if example.min_suffix_length <= length
                )
                [(best_id, count)] = counts.most_common(1) or [(inherited_id, 0)]
                if count > counts[inherited_id]:
                    suffixes[suffix] = best_id
                else:
                    best_id = inherited_id
                if any(example.declension_id != best_id for example in subgroup):
                    next_groups.append((subgroup, best_id))
        groups = next_groups
    return suffixes


def _select_spellings(spellings: dict[str, dict[str, float]]) -> dict[str, str]:
    return {
        form: best
        for form, weights in spellings.items()
        if (best := _find_heaviest(weights)) != form
        and weights[best] >= MIN_SPELLING_SHARE * sum(weights.values())
    }
