"""Inferring detokenization rules from a corpus, for a language whose pack has none."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator

import numpy as np

from phraseme.corpus.shard import Shard
from phraseme.runtime.arrays import find_run_offsets
from phraseme.tagging.word_types import parse_word_type

SAMPLE_WORD_COUNT = 200_000
MAX_RULE_COUNT = 60
ELISION_RULES = [[r"(\pL') (\pL)", r"\1\2"], [r"(\pL) (['-]\pL)", r"\1\2"]]


def infer_detokenization_rules(shards: Iterable[Shard]) -> list[list[str]]:
    """Return a rule for each frequent multiword token, such as Spanish `de el` to `del`."""
    counts: Counter[tuple[str, str]] = Counter()
    remaining_word_count = SAMPLE_WORD_COUNT
    for shard in shards:
        counts.update(_iter_contractions(shard, remaining_word_count))
        remaining_word_count -= len(shard.type_ids)
        if remaining_word_count <= 0:
            break
    rules = [
        [f"(^| ){re.escape(words)}( |$)", rf"\1{token}\2"]
        for (words, token), _ in counts.most_common(MAX_RULE_COUNT)
    ]
    return rules + ELISION_RULES


def _iter_contractions(shard: Shard, max_word_count: int) -> Iterator[tuple[str, str]]:
    """Yield the space-joined words and the written form of each lowercase multiword token."""
    token_offsets = find_run_offsets(shard.starts)
    token_offsets = token_offsets[token_offsets <= max_word_count]
    for token in np.flatnonzero(np.diff(token_offsets) > 1):
        first_word, end_word = token_offsets[token : token + 2]
        token_bytes = shard.text[shard.starts[first_word] : shard.get_end_offsets(first_word)]
        surface_form = token_bytes.decode(errors="replace")
        if surface_form.islower() and surface_form.isalpha():
            types = shard.types.take(shard.type_ids[first_word:end_word]).to_pylist()
            yield " ".join(parse_word_type(word_type).form for word_type in types), surface_form
