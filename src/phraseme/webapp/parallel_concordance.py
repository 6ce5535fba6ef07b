"""The sentence pairs in which an entry occurs, with the term and its translation highlighted."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import numpy as np

from phraseme.checking.term_search import iter_loose_spans
from phraseme.checking.words import WordAnalyzer
from phraseme.formats.lexicons.columns import GAP, Metadata
from phraseme.formats.lexicons.highlighting import highlight_forms
from phraseme.parallel.alignment import Alignment
from phraseme.parallel.reading import read_parallel_text
from phraseme.pipeline.config import DiscoveryConfig
from phraseme.pipeline.source_side import create_side_options
from phraseme.runtime.arrays import match_regex, to_arrow_strings

MAX_INDEXED_PAIRS, MAX_SEARCHED_PAIRS, MAX_LISTED_PAIRS = 100_000, 200, 30
MAX_READABLE_LENGTH = 160  # In characters. A longer sentence is listed after the others.

SentenceTexts = tuple[str, str]


@dataclass(frozen=True)
class HighlightedPair:
    """The segments at odd indexes are highlighted. `translation` is the one in `target`, or ""."""

    source: list[str]
    target: list[str]
    translation: str


class SentencePairIndex:
    """Finds an entry's sentence pairs by its forms, which needs no word alignment."""

    def __init__(self, config: DiscoveryConfig, about: Metadata) -> None:
        """Read the parallel text of the lexicon that has `config` and `about`."""
        assert not isinstance(config.parallel, Alignment)  # A lexicon records only paths.
        paths = list(map(Path, config.parallel))
        languages = (about.get("language"), about.get("target_language"))
        options = create_side_options(config)
        pairs = read_parallel_text(paths, [], languages, MAX_INDEXED_PAIRS, options).pairs
        self._sources = to_arrow_strings(pair.source for pair in pairs)
        self._targets = to_arrow_strings(pair.target for pair in pairs)

    def find_pairs(self, forms: list[str]) -> list[SentenceTexts]:
        """Return a sample of the pairs that have one of `forms`, with that side first."""
        patterns = (".{1,40}".join(re.escape(p.strip()) for p in f.split(GAP)) for f in forms)
        # Only a Latin letter ends a match, because Hebrew attaches its prefixes.
        regex = rf"(^|\P{{Latin}})({'|'.join(patterns)})($|\PL)"
        sides = (self._sources, self._targets)
        masks = [match_regex(texts, regex, ignore_case=True) for texts in sides]
        # Two files of lines may have been passed in either order.
        side = int(masks[1].sum() > 2 * masks[0].sum())
        rows = np.flatnonzero(masks[side])
        rows = rows[:: len(rows) // MAX_SEARCHED_PAIRS + 1]
        sources, targets = (sides[index].take(rows).to_pylist() for index in (side, 1 - side))
        return list(zip(sources, targets, strict=True))


def highlight_pairs(
    pairs: Sequence[SentenceTexts], forms: list[str], translations: list[str], language: str
) -> list[HighlightedPair]:
    """Return distinct pairs, alternating between `translations`, so that the first show each one.

    `forms` are those of the entry, and `language` is the code of the target language.
    """
    analyzer = WordAnalyzer(language)
    pairs = sorted(dict.fromkeys(pairs), key=lambda pair: len(pair[0]) > MAX_READABLE_LENGTH)
    terms = zip(translations, analyzer.iter_word_lists(translations), strict=True)
    # A longer translation may contain a shorter one.
    longest_first = sorted(terms, key=lambda term: -len(term[1]))
    groups: dict[str, list[HighlightedPair]] = {text: [] for text in (*translations, "")}
    for (source, target), words in zip(
        pairs, analyzer.iter_word_lists([target for _, target in pairs]), strict=True
    ):
        matches = (
            (text, span.get_offsets(words))
            for text, term in longest_first
            for span in iter_loose_spans(words, term, analyzer)
        )
        translation, offsets = next(matches, ("", ()))
        segments = [target[start:end] for start, end in pairwise([0, *offsets, len(target)])]
        pair = HighlightedPair(highlight_forms(source, forms), segments, translation)
        groups[translation].append(pair)
    ranked_pairs = [item for group in groups.values() for item in enumerate(group)]
    return [pair for _, pair in sorted(ranked_pairs, key=lambda item: item[0])][:MAX_LISTED_PAIRS]
