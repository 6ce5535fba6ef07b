"""The result of `sketch`."""

import html
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from operator import itemgetter
from typing import Any

import numpy as np
import pyarrow as pa

from phraseme.collocations.counting import CollocationFinder
from phraseme.collocations.sketching import (
    list_expression_forms,
    resolve_word,
    select_collocates,
    select_sketch_corpus,
)
from phraseme.corpus.corpus import Corpus
from phraseme.formats.word_lists import WordList
from phraseme.languages import LanguagePack
from phraseme.lexicon.dictionary import Dictionary
from phraseme.lexicon.shipped_dictionary import has_shipped_dictionary, lookup_sources
from phraseme.runtime.arrays import to_arrow_strings
from phraseme.tags import TAGS

LOGDICE_DECIMALS = 2


@dataclass(frozen=True, repr=False)
class WordSketch:
    """A word's collocations by grammatical relation. Iterating yields each row as a dict.

    Attributes:
        word: The lemma.
        tag: Its universal part of speech.
        count: Its number of occurrences.
        table: `relation`, `collocate`, `count`, `logdice`, `example`, and `expression`: the
            entry of the lexicon or the dictionary that the pair forms, or "".
        other_tags: The other parts of speech that the typed word has in the corpus.
        warnings: The warnings from reading the corpus and the lexicon.

    Examples:
        >>> sketch = phraseme.sketch("tape", "We cut the red tape.", "en")
        >>> [(row["relation"], row["collocate"], row["expression"]) for row in sketch]
        [('object of', 'cut', ''), ('modifiers', 'red', 'red tape')]
    """

    word: str
    tag: str
    count: int
    table: pa.Table
    other_tags: list[str] = field(default_factory=list)
    warnings: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.table)

    def __iter__(self) -> Iterator[dict[str, Any]]:
        yield from self.table.to_pylist()

    def __repr__(self) -> str:
        lines = [f"{self.word} ({self.tag}, {self.count:,})"]
        for relation, rows in groupby(self, itemgetter("relation")):
            items = (f"{row['collocate']}{'*' * bool(row['expression'])}" for row in rows)
            lines.append(f"{relation}: {', '.join(items)}")
        return "\n".join(lines)

    def _repr_html_(self) -> str:
        return f'<pre class="tex2jax_ignore mathjax_ignore">{html.escape(repr(self))}</pre>'


def build_word_sketch(
    text: str,
    corpus: Corpus,
    tag: str | None,
    top: int,
    min_count: int | None,
    word_list: WordList | None,
) -> WordSketch:
    """Sketch the word `text`. Without `word_list`, the shipped dictionary names the expressions."""
    finder = CollocationFinder(select_sketch_corpus(corpus))
    words = finder.words
    word_id, alternatives = resolve_word(words, text, tag)
    counts = finder.count_collocations(word_id)
    collocates = select_collocates(words, counts, word_id, top, min_count)
    forms = list_expression_forms(finder, collocates)
    table = pa.table(
        {
            "relation": to_arrow_strings(collocates.relation_names),
            "collocate": to_arrow_strings(map(words.format_word, collocates.word_ids.tolist())),
            "count": collocates.counts.counts.astype(np.int64),
            "logdice": collocates.logdice.round(LOGDICE_DECIMALS),
            "example": finder.corpus.get_sentence_texts(collocates.examples.starts),
            "expression": to_arrow_strings(_look_up_expressions(forms, word_list, corpus.language)),
        }
    )
    tags = list(dict.fromkeys(TAGS[words.tags[index]] for index in (word_id, *alternatives)))
    warnings = (*corpus.warnings, *(word_list.warnings if word_list else ()))
    count = int(words.counts[word_id])
    return WordSketch(words.format_word(word_id), tags[0], count, table, tags[1:], warnings)


def _look_up_expressions(
    forms: Sequence[pa.Array], word_list: WordList | None, language: LanguagePack
) -> list[str]:
    """Return the headword of each row's first listed form, or ""."""
    names = [""] * len(forms[0])
    if word_list is not None:
        dictionary = Dictionary.from_word_lists([word_list])
        # The first forms of a dictionary are those of the word list, in its order.
        headwords = dict(zip(dictionary.entry_ids.tolist(), word_list.headwords, strict=False))
        return [headwords.get(entry_id, "") for entry_id in dictionary.lookup(*forms).tolist()]
    if has_shipped_dictionary(language):
        for column in reversed(forms):
            for row in np.flatnonzero(lookup_sources(language, column)).tolist():
                names[row] = str(column[row])
    return names
