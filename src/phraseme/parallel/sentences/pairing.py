"""Pairing source documents with their translations, by name or else by content."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Hashable
from functools import partial
from itertools import chain

import numpy as np

from phraseme.formats.language_names import parse_language_name
from phraseme.parallel.sentences.documents import Document
from phraseme.parallel.sentences.encoding import EncodedSentences, encode_sentences
from phraseme.runtime.arrays import Array, compute_offsets

# A run of letters, with any region after it: `en`, `fr-CA`, `French`.
POSSIBLE_MARKER = re.compile(r"([^\W\d_]+)(?:[-_](?:[A-Z]{2}|us|gb|ca|il|br)(?![^\W\d_]))?")
# Stems are hashed into vectors of this size.
VECTOR_SIZE = 4096
MAX_LENGTH_RATIO = 3

DocumentPair = tuple[Document, Document]


def match_documents(
    sources: list[Document], targets: list[Document], languages: Collection[str]
) -> list[DocumentPair]:
    """Return the pairs in the order of `sources`. No document is in two."""
    if len(sources) == len(targets) == 1:
        return [(sources[0], targets[0])]
    matches: dict[int, int] = {}
    strategies: list[Callable[[list[Document], list[Document]], list[tuple[int, int]]]] = [
        partial(_match_keys, lambda name: name),
        partial(_match_keys, lambda name: _remove_markers(name, languages)),
        partial(_match_keys, lambda name: _remove_markers(name.rsplit(".", 1)[0], languages)),
        _match_contents,
    ]
    for find_matches in strategies:
        source_ids = [index for index in range(len(sources)) if index not in matches]
        target_ids = sorted(set(range(len(targets))) - set(matches.values()))
        if source_ids and target_ids:
            remaining = [sources[i] for i in source_ids], [targets[j] for j in target_ids]
            matches |= {source_ids[i]: target_ids[j] for i, j in find_matches(*remaining)}
    return [(sources[source], targets[target]) for source, target in sorted(matches.items())]


def _remove_markers(name: str, languages: Collection[str]) -> tuple[str, ...]:
    """Return the words and numbers of `name`, without those that name one of `languages`."""

    def replace_marker(match: re.Match[str]) -> str:
        return " " if parse_language_name(match[1]) in languages else match[0]

    return tuple(re.findall(r"[^\W_]+", POSSIBLE_MARKER.sub(replace_marker, name).casefold()))


def _match_keys(
    get_key: Callable[[str], Hashable], sources: list[Document], targets: list[Document]
) -> list[tuple[int, int]]:
    """Match the documents whose key occurs exactly once on each side."""
    indexes: defaultdict[Hashable, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
    for side, documents in enumerate((sources, targets)):
        for index, document in enumerate(documents):
            indexes[get_key(document.relative_name)][side].append(index)
    return [
        (source_ids[0], target_ids[0])
        for source_ids, target_ids in indexes.values()
        if len(source_ids) == len(target_ids) == 1
    ]


def _match_contents(sources: list[Document], targets: list[Document]) -> list[tuple[int, int]]:
    """Match mutual nearest neighbours, by length and by shared numbers, names and cognates."""
    encoded = encode_sentences(
        *(
            list(chain.from_iterable(document.sentences for document in side))
            for side in (sources, targets)
        )
    )
    is_shared = (encoded[0].frequencies > 0) & (encoded[1].frequencies > 0)
    source_counts, source_lengths = _count_stems(sources, encoded[0], is_shared)
    target_counts, target_lengths = _count_stems(targets, encoded[1], is_shared)
    document_frequencies = (source_counts > 0).sum(axis=0) + (target_counts > 0).sum(axis=0)
    weights = np.log((len(sources) + len(targets) + 1) / (document_frequencies + 0.5))
    source_vectors, target_vectors = (
        vectors / (np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-9)
        for counts in (source_counts, target_counts)
        for vectors in [np.log1p(counts) * weights.astype(np.float32)]
    )
    differences = np.abs(np.log(source_lengths[:, None] / target_lengths))
    # The constant lets length decide between languages that share no script.
    similarities = (source_vectors @ target_vectors.T + 0.1) * np.exp(-differences)
    best_targets, best_sources = similarities.argmax(axis=1), similarities.argmax(axis=0)
    return [
        (source, int(target))
        for source, target in enumerate(best_targets)
        if best_sources[target] == source and differences[source, target] < np.log(MAX_LENGTH_RATIO)
    ]


def _count_stems(
    documents: list[Document], encoded: EncodedSentences, is_shared: Array
) -> tuple[Array, Array]:
    """Return float32[document, VECTOR_SIZE] counts of shared stems, and the documents' lengths."""
    sentence_offsets = compute_offsets(np.array([len(item.sentences) for item in documents]))
    rows = np.repeat(np.arange(len(documents)), np.diff(encoded.offsets[sentence_offsets]))
    columns = np.cumsum(is_shared)[encoded.stems] % VECTOR_SIZE
    counts = np.zeros((len(documents), VECTOR_SIZE), np.float32)
    np.add.at(counts, (rows, columns), is_shared[encoded.stems])
    lengths = np.diff(compute_offsets(encoded.lengths, np.float64)[sentence_offsets])
    return counts, lengths.astype(np.float32) + 1
