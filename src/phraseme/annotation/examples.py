"""Gold matches from annotated sentences, and the entry and class patterns learned from them."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pyarrow as pa

from phraseme.annotation.candidates import project_to_input_tokens
from phraseme.annotation.categories import infer_category
from phraseme.annotation.feature_extraction import COUNT_SHIFT, PRESENT_BIT, UNMATCHED_BIT
from phraseme.annotation.pretokenized import tag_pretokenized
from phraseme.formats.tagged.blocks import Block
from phraseme.languages import LanguagePack
from phraseme.matching.matches import Matches
from phraseme.matching.rules import MAX_VERBAL_GAP
from phraseme.matching.token_features import (
    TAG,
    EncodedTokens,
    TokenFeatureEncoder,
    get_token_encoder,
)
from phraseme.matching.trie import (
    ANY_TAGS,
    ENTRY_PATTERN_SCHEMA,
    MAX_ENTRY_GAP,
    MAX_ENTRY_SPAN,
    VERB_FIRST,
    VERB_LAST,
    LexiconTrie,
)
from phraseme.runtime.arrays import Array
from phraseme.tagging.built_in import BuiltInTagger
from phraseme.tags import CATEGORIES, get_tag_ids

# The limits on a class pattern.
MIN_PATTERN_ENTRIES, MAX_PATTERN_GAP, MAX_PATTERN_LENGTH = 2, 4, 6
PATTERN_GAP_PERCENTILE = 95
# The bin edges of a grade's fields.
COUNT_BINS = (2, 3, 6)
PRECISION_BINS = (0.05, 0.1, 0.2, 0.35, 0.55, 0.75, 0.95)

# From a pattern's words to its gap, verb, expression, category and `entry` index.
PatternRows: TypeAlias = dict[tuple[str, ...], dict[str, Any]]


class GoldMatch(NamedTuple):
    """One annotated expression in the training data."""

    start: int
    label: str
    citation_form: str
    surface_form: str
    forms: tuple[str, ...]
    lemmas: tuple[str, ...]
    classes: tuple[str, ...]
    gap: int
    inferred_category: str


@dataclass(frozen=True)
class TrainingData:
    """Annotated sentences, tagged and encoded as they would be for prediction."""

    block: Block
    tokens: EncodedTokens
    input_indexes: Array  # (token_count,) int64: the token of `block` that contains each token
    gold_matches: list[GoldMatch]
    gold_keys: Array  # int64: `start << 32 | mask` of each gold match, in the tokens of `block`

    def get_labels(self, matches: Matches) -> Array:
        """Return (n,) bool: whether each match is a gold match."""
        return np.isin(project_to_input_tokens(matches, self.input_indexes), self.gold_keys)


def build_training_data(
    block: Block, language: LanguagePack, tagger: BuiltInTagger | None
) -> TrainingData:
    """Tag `block` and collect its annotations, except those longer than MAX_ENTRY_SPAN."""
    encoder = get_token_encoder(language)
    text, input_indexes = tag_pretokenized(block, tagger)
    tokens = encoder.encode(text)
    input_indexes = input_indexes[tokens.text_indexes]
    segment_offsets = np.searchsorted(input_indexes, np.arange(len(block.words) + 1)).tolist()
    # A prefixed conjunction, such as the ו of וקיבלו, is not part of its host's expression.
    is_conjunction = np.isin(tokens.attributes[tokens.type_ids, TAG], get_tag_ids("CCONJ", "SCONJ"))
    is_excluded = is_conjunction & np.append(input_indexes[1:] == input_indexes[:-1], False)
    gold_matches, gold_keys = [], []
    for sentence, annotations in block.get_annotations().items():
        sentence_start = int(block.words.sentence_offsets[sentence])
        for label, word_numbers in annotations:
            words = [sentence_start + number - 1 for number in word_numbers]
            indexes = [
                index
                for word in words
                for index in range(segment_offsets[word], segment_offsets[word + 1])
                if not is_excluded[index]
            ]
            if indexes and max(indexes[-1] - indexes[0], words[-1] - words[0]) < MAX_ENTRY_SPAN:
                gold_matches.append(build_gold_match(indexes, label, tokens, encoder))
                gold_keys.append(words[0] << 32 | sum(1 << word - words[0] for word in words))
    return TrainingData(block, tokens, input_indexes, gold_matches, np.array(gold_keys, np.int64))


def build_gold_match(
    indexes: list[int], label: str, tokens: EncodedTokens, encoder: TokenFeatureEncoder
) -> GoldMatch:
    types = tokens.types.take(tokens.type_ids[indexes]).to_texts()
    forms, lemmas, classes = zip(*map(encoder.get_match_strings, types), strict=True)
    mask = sum(1 << index - indexes[0] for index in indexes)
    citation_types = tokens.types.take(tokens.get_citation_type_ids(indexes[0], mask)).to_texts()
    return GoldMatch(
        start=indexes[0],
        label=label,
        citation_form=encoder.build_citation_form(citation_types),
        surface_form=encoder.build_citation_form(citation_types, lemmatize_verb=False),
        forms=forms,
        lemmas=lemmas,
        classes=classes,
        gap=indexes[-1] - indexes[0] + 1 - len(indexes),
        inferred_category=infer_category(types),
    )


def build_learned_entries(data: TrainingData, token_mask: Array) -> pa.Table:
    """Return the entry patterns of the gold matches that start where `token_mask` is true."""
    groups: defaultdict[tuple[str, ...], list[GoldMatch]] = defaultdict(list)
    for match in data.gold_matches:
        if token_mask[match.start]:
            groups[tuple(sorted(match.lemmas))].append(match)
    rows: PatternRows = {}
    variant_rows: PatternRows = {}
    for entry, matches in enumerate(sorted(groups.values(), key=len, reverse=True)):
        is_verbal = any(tag in ("VERB", "AUX") for match in matches for tag in match.classes)
        # An entry that was seen with a gap may have one more token in it.
        observed_gap = max(match.gap + (match.gap > 0) for match in matches)
        gap = min(max(MAX_VERBAL_GAP if is_verbal else 0, observed_gap), MAX_ENTRY_GAP)
        row = {"gap": gap, "verb": ANY_TAGS, "entry": entry, **_select_name(matches)}
        for match in matches:
            rows.setdefault(match.lemmas, row)
            variant_rows.setdefault(match.forms, row)
            if match.classes in (("VERB", "NOUN"), ("NOUN", "VERB")):
                verb = VERB_LAST if match.classes[0] == "VERB" else VERB_FIRST
                variant_rows.setdefault(match.lemmas[::-1], row | {"verb": verb})
    rows |= {words: row for words, row in variant_rows.items() if words not in rows}
    return _build_graded_table(rows, data, token_mask, by_class=False)


def build_class_patterns(data: TrainingData, token_mask: Array, min_precision: float) -> pa.Table:
    """Return the class sequences, with at most one lemma each, that several entries share."""
    groups: defaultdict[tuple[str, ...], list[GoldMatch]] = defaultdict(list)
    for match in data.gold_matches:
        if token_mask[match.start] and len(match.lemmas) <= MAX_PATTERN_LENGTH:
            for pattern in _iter_generalizations(match):
                groups[pattern].append(match)
    rows: PatternRows = {}
    for entry, (pattern, matches) in enumerate(groups.items()):
        if len({match.lemmas for match in matches}) >= MIN_PATTERN_ENTRIES:
            gaps = sorted(match.gap for match in matches)
            gap = min(gaps[(len(gaps) - 1) * PATTERN_GAP_PERCENTILE // 100], MAX_PATTERN_GAP)
            name = _select_name(matches) | {"expression": " ".join(pattern)}
            rows[pattern] = {"gap": gap, "verb": ANY_TAGS, "entry": entry, **name}
    table = _build_graded_table(rows, data, token_mask, by_class=True)
    table = table.sort_by([("score", "descending")])
    return table.filter(np.asarray(table["score"]) >= min_precision)


def find_default_labels(matches: list[GoldMatch]) -> dict[str, str]:
    """Map each inferred category to its most frequent gold label, for unlabelled predictions."""
    [(majority_label, _)] = Counter(match.label for match in matches).most_common(1)
    pairs = Counter((match.inferred_category, match.label) for match in matches).most_common()
    return dict.fromkeys(CATEGORIES, majority_label) | dict(pair for pair, _ in reversed(pairs))


def _iter_generalizations(match: GoldMatch) -> Iterator[tuple[str, ...]]:
    classes = match.classes
    yield classes
    for index, lemma in enumerate(match.lemmas if len(classes) > 1 else ()):
        yield (*classes[:index], lemma, *classes[index + 1 :])


def _select_name(matches: list[GoldMatch]) -> dict[str, str]:
    """Return the shortest citation form and the most frequent label of an entry's matches."""
    is_invariable = len(matches) > 2 and len({match.forms for match in matches}) == 1
    if is_invariable and "VERB" in matches[0].classes:
        expression = matches[0].surface_form  # "according to", not "accord to"
    else:
        citation_forms = (match.citation_form for match in matches)
        expression = min(citation_forms, key=lambda form: (len(form), form))
    [(category, _)] = Counter(match.label for match in matches).most_common(1)
    return {"expression": expression, "category": category}


def _build_graded_table(
    rows: PatternRows, data: TrainingData, token_mask: Array, by_class: bool
) -> pa.Table:
    """Grade each entry by the precision of its contiguous and its discontinuous matches."""
    ungraded = {"score": 0.0, "grade": 0, "gapped_grade": 0}
    records = [row | ungraded | {"words": "\t".join(words)} for words, row in rows.items()]
    table = pa.Table.from_pylist(records, ENTRY_PATTERN_SCHEMA)
    entry_ids = np.array([record["entry"] for record in records], np.int64)
    matches = LexiconTrie(table, by_class).find(data.tokens)
    matches = matches.take(token_mask[matches.starts])
    # The lemma pattern and the form pattern of an entry may match the same tokens.
    triples = np.column_stack([matches.starts, matches.masks, entry_ids[matches.ids]])
    matches = matches.take(np.unique(triples, axis=0, return_index=True)[1])
    cells = 2 * entry_ids[matches.ids] + matches.has_gap
    cell_count = 2 * entry_ids.max(initial=0) + 2
    match_counts, gold_counts = (
        np.bincount(cells, weights, cell_count).reshape(-1, 2)[entry_ids]
        for weights in (None, data.get_labels(matches))
    )
    scores = gold_counts.sum(axis=1) / (match_counts.sum(axis=1) + 1)
    is_unmatched = match_counts == 0
    precisions = (gold_counts + scores[:, None] * is_unmatched) / np.maximum(match_counts, 1)
    grades = np.digitize(precisions, PRECISION_BINS) + UNMATCHED_BIT * is_unmatched + PRESENT_BIT
    grades += np.digitize(gold_counts.sum(axis=1), COUNT_BINS)[:, None] << COUNT_SHIFT
    columns = {name: table[name] for name in ENTRY_PATTERN_SCHEMA.names}
    columns |= {"score": scores, "grade": grades[:, 0], "gapped_grade": grades[:, 1]}
    return pa.table(columns, ENTRY_PATTERN_SCHEMA)
