"""Maps a corpus's native tags to UPOS tags, by the tables in `tagsets.toml`."""

import re
import tomllib
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import TypeAlias

import numpy as np
import pyarrow.compute as pc

from phraseme.formats.tagged.blocks import ABSENT, Block
from phraseme.languages import NEVER_MATCH
from phraseme.runtime.arrays import (
    find_indices,
    join_columns,
    map_distinct,
    match_regex,
    to_arrow_strings,
)
from phraseme.tags import TAGS

# A tag set is detected if it covers MIN_COVERAGE of the first SAMPLE_WORD_COUNT words.
SAMPLE_WORD_COUNT = 1000
MIN_COVERAGE = 0.8

# From a UPOS tag to a regular expression for "TAG" or "TAG lemma".
Tagset: TypeAlias = dict[str, str]


@cache
def load_tagsets() -> dict[str, Tagset]:
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))


def with_universal_tags(blocks: Iterable[Block]) -> Iterator[Block]:
    """Fill the `upos` column, by the tag set that the first block uses.

    If that tag set is unknown, `upos` is ABSENT. Empty blocks are dropped.
    """
    tagset: Tagset | None = None
    for block in filter(len, blocks):
        if not block.has_native_tags and _is_missing_universal_tags(block):
            block = replace(block, has_native_tags=True)
        if block.has_native_tags and "xpos" in block.columns:
            block = block.with_columns(xpos=block.fill_absent("xpos", block["upos"]))
            if tagset is None:
                tagset = _detect_tagset(block)
            block = _map_tags(block, tagset)
        yield block


def _is_missing_universal_tags(block: Block) -> bool:
    """Detect CoNLL-X that is labelled as CoNLL-U, and CoNLL-U in which only XPOS is filled."""
    if _measure_coverage(block, "upos", [*TAGS, ABSENT]) < MIN_COVERAGE:
        return True
    is_upos_empty = _measure_coverage(block, "upos", [ABSENT]) == 1
    return is_upos_empty and _measure_coverage(block, "xpos", [ABSENT]) < 1


def _measure_coverage(block: Block, column: str, patterns: Iterable[str]) -> float:
    """Return the fraction of the sample whose value in `column` matches one of `patterns`."""
    sample = block[column].take(np.flatnonzero(block.is_word)[:SAMPLE_WORD_COUNT])
    return float(match_regex(sample, f"^(?:{'|'.join(patterns)})$").mean())


def _detect_tagset(block: Block) -> Tagset:
    """Return the tag set with the best coverage, or an empty one if none is good enough."""
    tagsets = [{tag: tag for tag in TAGS}, *load_tagsets().values()]
    coverages = [_measure_coverage(block, "xpos", [*tagset.values(), ABSENT]) for tagset in tagsets]
    return tagsets[np.argmax(coverages)] if max(coverages) >= MIN_COVERAGE else {}


def _map_tags(block: Block, tagset: Tagset) -> Block:
    """Derive `upos` from `xpos`, unless every row already has a valid one."""
    if (
        _measure_coverage(block, "upos", TAGS) == 1
        and (find_indices(block["upos"], to_arrow_strings(TAGS)) >= 0).all()
    ):
        return block
    groups = (f"(?P<{upos}>{pattern})" for upos, pattern in tagset.items())
    tag_pattern = re.compile("|".join(groups) or NEVER_MATCH)

    def map_tag(tag_and_lemma: str) -> str:
        native_tag = tag_and_lemma.partition(" ")[0]
        if match := tag_pattern.fullmatch(tag_and_lemma) or tag_pattern.fullmatch(native_tag):
            return next(upos for upos, text in match.groupdict().items() if text)
        return "X" if tagset and native_tag != ABSENT else ABSENT

    # Only the lemmas that the tag set mentions are kept, so that few distinct pairs remain.
    alternations = re.findall(r" \(?([\w'|]+)", "|".join(tagset.values()))
    mentioned_lemmas = to_arrow_strings("|".join(alternations).split("|"))
    lemmas = block.fill_absent("lemma", block["form"])
    lemmas = pc.if_else(pc.is_in(lemmas, mentioned_lemmas), lemmas, "")
    return block.with_columns(upos=map_distinct(map_tag, join_columns(block["xpos"], " ", lemmas)))
