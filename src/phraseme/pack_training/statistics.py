"""Building a pack's reference statistics from word frequencies and, optionally, word vectors."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NamedTuple, TypeAlias

import numpy as np
import pyarrow as pa

from phraseme.candidates.lemma_vocabulary import build_lemma_vocabulary
from phraseme.corpus.corpus import Corpus
from phraseme.corpus.options import CorpusReadOptions
from phraseme.corpus.shard import build_shard
from phraseme.features.formulas import normalize_rows
from phraseme.formats.sources import read_batches
from phraseme.languages import LanguagePack
from phraseme.languages.reference_statistics import SYNONYM_COUNT, VECTOR_DIMENSIONS, ZIPF_SCALE
from phraseme.matching.automaton import VERBAL
from phraseme.runtime.arrays import Array
from phraseme.tagging.built_in import load_built_in_tagger
from phraseme.tags import TAG_IDS

# Returns float[len(words), dimension_count] for lowercase words. An unknown word's row is zero.
WordEncoder: TypeAlias = Callable[[list[str]], Array]

# Each limit selects the most frequent words.
MAX_INPUT_WORDS = 200_000
MAX_STORED_WORDS = 60_000
MAX_ENCODED_LEMMAS = 22_000
MAX_SYNONYM_LEMMAS = 12_000
# The principal axes are fitted on frequent lemmas only, since rare ones are mostly names.
MAX_PROJECTION_LEMMAS = 8000
QUANTIZATION_SCALE = 40
SIMILARITY_BATCH_SIZE = 1000


class WordFrequencies(NamedTuple):
    """The relative frequencies of forms and of lemmas, and each lemma's most frequent tag id."""

    forms: dict[str, float]
    lemmas: dict[str, float]
    lemma_tags: dict[str, int]


def write_reference_statistics(
    path: Path,
    language: LanguagePack,
    frequencies: Mapping[str, float],
    encode_words: WordEncoder | None = None,
    vector_count: int = MAX_ENCODED_LEMMAS,
) -> None:
    """Write a row for each frequent word. The `vector_count` most frequent lemmas come first.

    `frequencies` maps lowercase words to their relative frequencies.
    """
    form_frequencies, lemma_frequencies, lemma_tags = _analyze_words(frequencies, language)
    lemmas = sort_by_frequency(lemma_frequencies)[:vector_count]
    max_frequencies = {
        word: max(form_frequencies.get(word, 0), lemma_frequencies.get(word, 0))
        for word in form_frequencies | lemma_frequencies
    }
    words = list(dict.fromkeys(lemmas + sort_by_frequency(max_frequencies)[:MAX_STORED_WORDS]))
    vectors, synonyms = np.zeros((0, VECTOR_DIMENSIONS)), np.zeros((0, SYNONYM_COUNT))
    if encode_words:
        embeddings = _center_rows(encode_words(lemmas))
        _, _, axes = np.linalg.svd(embeddings[:MAX_PROJECTION_LEMMAS], full_matrices=False)
        vectors = normalize_rows(embeddings @ axes[:VECTOR_DIMENSIONS].T) * QUANTIZATION_SCALE
        vectors = np.pad(vectors, ((0, 0), (0, VECTOR_DIMENSIONS - vectors.shape[1])))
        tags = np.array([lemma_tags[lemma] for lemma in lemmas])
        synonyms = _find_synonyms(lemmas, embeddings, tags)
    table = pa.table(
        {
            "word": words,
            "as_form": _compute_zipf_values(words, form_frequencies),
            "as_lemma": _compute_zipf_values(words, lemma_frequencies),
            "vector": _to_padded_lists(vectors.round().astype(np.int8), len(words), 0),
            "synonyms": _to_padded_lists(synonyms.astype(np.int16), len(words), -1),
        }
    )
    options = pa.ipc.IpcWriteOptions(compression="zstd")
    with pa.ipc.new_file(str(path), table.schema, options=options) as file:
        file.write_table(table)


def sort_by_frequency(frequencies: Mapping[str, float]) -> list[str]:
    """Return the words of `frequencies`, the most frequent first."""
    return sorted(frequencies, key=frequencies.__getitem__, reverse=True)


def _analyze_words(frequencies: Mapping[str, float], language: LanguagePack) -> WordFrequencies:
    """Tag each word as a sentence. All its segments inherit its frequency."""
    words = [word for word in sort_by_frequency(frequencies) if word.isalpha()][:MAX_INPUT_WORDS]
    options, tagger = CorpusReadOptions(lines=True), load_built_in_tagger(language)
    shards = [build_shard(batch, tagger) for batch in read_batches(["\n".join(words)], options)]
    corpus = Corpus(language, shards, options.workers, [])
    views = [corpus.get_shard_view(index) for index in range(len(shards))]
    type_ids = np.concatenate([view.words for view in views])
    segment_counts = np.concatenate([np.diff(view.sentences) for view in views])
    word_frequencies = [frequencies[word] for word in words]
    type_frequencies = np.bincount(type_ids, np.repeat(word_frequencies, segment_counts))

    lemma_vocabulary, vocabulary = build_lemma_vocabulary(corpus), corpus.vocabulary
    forms = vocabulary.lowercase_forms.to_pylist()
    lemmas = lemma_vocabulary.lemmas.take(lemma_vocabulary.ids_by_type[VERBAL]).to_pylist()
    result = WordFrequencies(defaultdict(float), defaultdict(float), {})
    tag_frequencies: dict[str, dict[int, float]] = defaultdict(lambda: defaultdict(float))
    rows = zip(forms, lemmas, vocabulary.tags.tolist(), type_frequencies.tolist(), strict=True)
    for form, lemma, tag, frequency in rows:
        result.forms[form] += frequency
        result.lemmas[lemma] += frequency
        tag_frequencies[lemma][TAG_IDS["NOUN"] if tag == TAG_IDS["PROPN"] else tag] += frequency
    for lemma, tags in tag_frequencies.items():
        result.lemma_tags[lemma] = max(tags, key=tags.__getitem__)
    return result


def _center_rows(vectors: Array) -> Array:
    """Return unit vectors whose common direction is removed. A zero row stays zero."""
    unit_vectors, is_known = normalize_rows(vectors), np.asarray(vectors.any(axis=1))
    mean = unit_vectors.sum(axis=0) / max(int(is_known.sum()), 1)
    return normalize_rows((unit_vectors - mean) * is_known[:, None])


def _find_synonyms(lemmas: list[str], vectors: Array, tags: Array) -> Array:
    """Return the indexes of each lemma's nearest neighbours with the same tag, padded with -1.

    Lemmas with the same stem are excluded: their vectors are close, but they are not synonyms.
    """
    stem_ids = np.unique([lemma[:4] for lemma in lemmas], return_inverse=True)[1]
    synonyms = np.full((len(lemmas), SYNONYM_COUNT), -1)
    for start in range(0, len(lemmas), SIMILARITY_BATCH_SIZE):
        rows = slice(start, start + SIMILARITY_BATCH_SIZE)
        similarities = vectors[rows] @ vectors[:MAX_SYNONYM_LEMMAS].T
        is_excluded = tags[rows, None] != tags[:MAX_SYNONYM_LEMMAS]
        similarities[is_excluded | (stem_ids[rows, None] == stem_ids[:MAX_SYNONYM_LEMMAS])] = 0
        for rank in range(SYNONYM_COUNT):
            nearest = np.arange(len(similarities)), similarities.argmax(axis=1)
            synonyms[rows, rank] = np.where(similarities[nearest] > 0, nearest[1], -1)
            similarities[nearest] = 0
    return synonyms


def _compute_zipf_values(words: list[str], frequencies: dict[str, float]) -> Array:
    """Return log10 of each word's frequency per billion, scaled to uint8."""
    per_billion = np.array([frequencies.get(word, 0) * 1e9 for word in words])
    return np.asarray((np.log10(np.maximum(per_billion, 1)) * ZIPF_SCALE).round(), np.uint8)


def _to_padded_lists(rows: Array, row_count: int, fill_value: int) -> pa.Array:
    padded = np.pad(rows, ((0, row_count - len(rows)), (0, 0)), constant_values=fill_value)
    return pa.FixedSizeListArray.from_arrays(padded.ravel(), rows.shape[1])
