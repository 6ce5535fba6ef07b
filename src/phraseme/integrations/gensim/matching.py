"""Matching known phrases in a token list, and resolving their overlaps."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

#: A phrase's tokens (the first word, any connector words and the last word) and its score.
Phrase = tuple[tuple[str, ...], float]
#: Nested dicts keyed by token. A leaf is (text, tokens, priority), and a priority is
#: (length in words, score).
PhraseTrie = dict[str, Any]


def list_segmentations(
    key: str, delimiter: str, connectors: frozenset[str]
) -> list[tuple[str, ...]]:
    """Return each way to split a key into a phrase: `a_b_c` is `a_b` + `c`, or `a` + `b_c`."""
    if len(delimiter) == 1:
        # Nearly every key has one or two words, for which this is several times faster.
        first, _, last = key.partition(delimiter)
        if delimiter not in last:
            is_valid = first and last and first not in connectors and last not in connectors
            return [(first, last)] if is_valid else []
    segmentations: list[tuple[str, ...]] = []
    for offset in _iter_delimiter_offsets(key, delimiter):
        first, suffix = key[:offset], key[offset + len(delimiter) :]
        if first in connectors:
            continue
        # A breadth-first search over the connector words that follow the first word.
        queue: list[tuple[tuple[str, ...], str]] = [((first,), suffix)]
        for tokens, suffix in queue:
            if suffix and suffix not in connectors:
                segmentations.append((*tokens, suffix))
            for end in _iter_delimiter_offsets(suffix, delimiter) if connectors else ():
                if suffix[:end] in connectors:
                    queue.append(((*tokens, suffix[:end]), suffix[end + len(delimiter) :]))
    return segmentations


def _iter_delimiter_offsets(text: str, delimiter: str) -> Iterator[int]:
    offset = 0
    while (offset := text.find(delimiter, offset + 1)) > 0:
        yield offset


def build_trie(phrases: Iterable[Phrase], delimiter: str) -> PhraseTrie:
    trie: PhraseTrie = {}
    for tokens, score in phrases:
        node = trie
        for token in tokens[:-1]:
            node = node.setdefault(token, {})
        text = delimiter.join(tokens)
        # Words inside tokens count too, so `new_york city` is longer than `city hall`.
        length = text.count(delimiter) + 1 if delimiter else len(tokens)
        node[tokens[-1]] = (text, tokens, (length, score))
    return trie


def join_phrases(
    tokens: list[str], trie: PhraseTrie, use_priority: bool, with_scores: bool = False
) -> list[Any]:
    """Return `tokens` with each phrase as its text or, if `with_scores`, as (text, score).

    No phrase starts with a connector word, so a phrase can overlap only its two neighbors, and one
    pass resolves all overlaps. The earlier phrase is kept, unless `use_priority` is true and the
    later one has a higher priority.
    """
    output: list[Any] = []
    get_start_node = trie.get
    node = None
    previous_priority = None  # of the phrase just joined, while the next can take its last word
    chain_start = 0
    fallback: Sequence[Any] = ()  # what `output[chain_start:]` would be without that phrase
    for token in tokens:
        if node and token in node:
            node = node[token]
            if type(node) is dict:
                output.append(token)
                continue
            phrase, phrase_tokens, priority = node
            if with_scores:
                phrase = phrase, priority[1]
            if previous_priority is None:
                chain_start = len(output) + 1 - len(phrase_tokens)
                del output[chain_start:]
                output.append(phrase)
                previous_priority, fallback = priority, phrase_tokens
            elif use_priority and priority > previous_priority:
                output.append(token)
                replaced = output[chain_start:]
                output[chain_start:] = fallback
                output[-1] = phrase
                previous_priority, fallback = priority, replaced
            else:
                output.append(token)
                previous_priority = None
        else:
            output.append(token)
            previous_priority = None
        node = get_start_node(token)
    return output
