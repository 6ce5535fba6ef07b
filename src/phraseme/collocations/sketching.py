"""Selecting a word's best collocates in each relation, and looking up their expressions."""

import math
import re
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from phraseme.collocations.counting import (
    CollocationCounts,
    CollocationFinder,
    build_pair_matches,
)
from phraseme.collocations.dependency_relations import has_known_dependencies
from phraseme.collocations.relations import CONJUNCT, DIRECTED_RELATIONS, OBJECT, SUBJECT
from phraseme.collocations.words import WordTable
from phraseme.corpus.attachment import merge_clitics
from phraseme.corpus.corpus import Corpus
from phraseme.errors import PhrasemeError
from phraseme.features.formulas import compute_word_measures
from phraseme.matching.matches import Matches
from phraseme.runtime.arrays import Array, to_arrow_strings
from phraseme.tags import TAGS

DEFAULT_COLLOCATE_COUNT = 10
NO_FORM = ""
# A word that is more frequent than this gets single matches from tagging errors. Its default
# `min_count` grows with the square root of its count.
MAX_COUNT_FOR_HAPAXES = 1000
# Another reading of the typed word is offered if it has this share of the first one's tokens.
MIN_ALTERNATIVE_SHARE = 0.01


@dataclass(frozen=True)
class Collocates:
    """The rows of a sketch, by relation and then by falling logDice.

    Attributes:
        relation_names: Keys of `DIRECTED_RELATIONS`.
        word_ids: The collocates.
        logdice: The association of each with the sketched word.
        counts: The same rows of the count table.
        relation_totals: For each relation with a row, its instances with any collocate.
    """

    relation_names: list[str]
    word_ids: Array
    logdice: Array
    counts: CollocationCounts
    relation_totals: dict[str, int]

    @property
    def examples(self) -> Matches:
        return build_pair_matches(self.counts.example_positions, self.counts.example_distances)


def select_sketch_corpus(corpus: Corpus, merged: Corpus | None = None) -> Corpus:
    """Patterns see clitics merged, as in discovery. Merging would lose the dependencies.

    `merged` is the result of `merge_clitics`, if the caller has it.
    """
    return corpus if has_known_dependencies(corpus) else merged or merge_clitics(corpus)


def resolve_word(words: WordTable, text: str, tag: str | None) -> tuple[int, list[int]]:
    """Return the word that `text` most likely names, and its other readings.

    Raises:
        PhrasemeError: If the corpus lacks `text`, or has it only with other tags than `tag`.
    """
    word_ids = words.find_words(text)
    if not word_ids:
        advice = "A sketch is of one word." if len(text.split()) > 1 else "Check its spelling."
        raise PhrasemeError(f"The corpus does not have the word “{text[:100]}”. {advice}")
    tags = [TAGS[words.tags[word_id]] for word_id in word_ids]
    choices = ", ".join(dict.fromkeys(tags))
    tag = "NOUN" if tag == "PROPN" else tag
    if tag and tag not in tags:
        raise PhrasemeError(f"`tag` is {tag!r}, but the corpus has “{text}” only as {choices}.")
    selected = word_ids.pop(tags.index(tag) if tag else 0)
    min_count = MIN_ALTERNATIVE_SHARE * words.counts[selected]
    return selected, [word_id for word_id in word_ids if words.counts[word_id] >= min_count]


def select_collocates(
    words: WordTable,
    counts: CollocationCounts,
    word_id: int,
    top: int,
    min_count: int | None = None,
) -> Collocates:
    """Return the `top` collocates of `word_id` in each relation. Ties go by count, then lemma."""
    min_count = min_count or math.ceil(math.sqrt(words.counts[word_id] / MAX_COUNT_FOR_HAPAXES))
    counts = counts.take(np.flatnonzero((counts.heads == word_id) | (counts.dependents == word_id)))
    is_head, is_dependent = counts.heads == word_id, counts.dependents == word_id
    collocate_ids = np.where(is_head, counts.dependents, counts.heads)
    frequencies = words.counts[np.column_stack([counts.heads, counts.dependents])]
    logdice = compute_word_measures(counts.counts, frequencies, int(words.counts.sum()))["logdice"]
    order = np.lexsort((collocate_ids, -counts.counts.astype(np.int64), -logdice))
    names, totals, selected = [], {}, [order[:0]]
    for name, relation in DIRECTED_RELATIONS.items():
        has_role = is_head & relation.word_is_head | is_dependent & relation.word_is_dependent
        mask = has_role & (counts.relations == relation.relation)
        rows = order[(mask & (counts.counts >= min_count))[order]][:top]
        if len(rows):
            names += [name] * len(rows)
            totals[name] = int(counts.counts[mask].sum())
            selected.append(rows)
    rows = np.concatenate(selected)
    return Collocates(names, collocate_ids[rows], logdice[rows], counts.take(rows), totals)


def list_expression_forms(finder: CollocationFinder, collocates: Collocates) -> list[pa.Array]:
    """Return columns of the forms under which a dictionary may list each collocation.

    The first is the two lemmas in the order of the example. A verb and its object are in the
    order of a citation form instead, and are also tried with each article. Conjuncts keep the
    word between them.
    """
    corpus, counts = finder.corpus, collocates.counts
    distances = counts.example_distances.astype(np.int64)
    offsets = np.minimum(np.arange(3), np.abs(distances)[:, None])
    type_ids = corpus.get_type_ids(collocates.examples.starts, offsets)
    articles = [word for word in corpus.language.articles.split("|") if re.fullmatch(r"\w+", word)]
    rows = []
    for row, distance in enumerate(distances.tolist()):
        head, dependent = (
            str(finder.words.lemmas[int(ids[row])]) for ids in (counts.heads, counts.dependents)
        )
        first, last = (head, dependent) if distance > 0 else (dependent, head)
        forms = [f"{first} {last}"]
        if counts.relations[row] == OBJECT:
            objects = [dependent, *(f"{article} {dependent}" for article in articles)]
            is_verb_final = corpus.language.verb_final
            forms = [f"{text} {head}" if is_verb_final else f"{head} {text}" for text in objects]
        elif counts.relations[row] == CONJUNCT:
            conjunction = corpus.vocabulary.lowercase_forms[int(type_ids[row, 1])]
            forms = [f"{first} {conjunction} {last}", f"{last} {conjunction} {first}"]
        if abs(distance) <= 2:  # as written: "human rights", "now and then"
            written = corpus.vocabulary.lowercase_forms.take(type_ids[row, : abs(distance) + 1])
            forms.append(" ".join(written.to_pylist()))
            if counts.relations[row] == CONJUNCT:
                forms.append(" ".join(reversed(written.to_pylist())))
        # "risico nemen" and "tax cut" are entries, but not as a subject with its verb.
        rows.append([NO_FORM] if counts.relations[row] == SUBJECT else forms)
    width = max(map(len, rows), default=1)
    return [to_arrow_strings([row[index % len(row)] for row in rows]) for index in range(width)]
