"""A replacement for gensim's `Phrases`: learn which tokens form phrases, and join them."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, pairwise
from typing import Any, BinaryIO

from phraseme.integrations.gensim.base import SETTING_NAMES, PhraseModel
from phraseme.integrations.gensim.count_store import CountStore
from phraseme.integrations.gensim.counting import count_sentences
from phraseme.integrations.gensim.matching import Phrase, PhraseTrie, build_trie, list_segmentations
from phraseme.integrations.gensim.scoring import (
    SCORING_FUNCTIONS,
    PhrasesError,
    ScoringFunction,
    UnsavedScorer,
    compute_min_pair_count,
    npmi_scorer,
    original_scorer,
)
from phraseme.integrations.gensim.serialization import read_phrases_file, write_phrases_file
from phraseme.integrations.gensim.versioned_dict import VersionedDict
from phraseme.options.values import File

__all__ = [
    "ENGLISH_CONNECTOR_WORDS",
    "FrozenPhrases",
    "Phraser",
    "Phrases",
    "npmi_scorer",
    "original_scorer",
]

#: Articles, and the most frequent prepositions and conjunctions: the same set as gensim's.
ENGLISH_CONNECTOR_WORDS = frozenset(
    {"a", "an", "the", "and", "or"}
    | {"at", "by", "for", "from", "in", "of", "on", "to", "with", "without"}
)


def _load_model(fname: File, mmap: str | None = None) -> "Phrases | FrozenPhrases":
    """Read a model that `save` wrote.

    Args:
        fname: The model's file.
        mmap: Ignored. gensim's `load` has this argument.

    Returns:
        A `Phrases` or a `FrozenPhrases`, whichever was saved.

    Raises:
        PhrasemeError: If the file is corrupt, or was saved by gensim or by a later phraseme.
    """
    with read_phrases_file(fname) as (header, blocks):
        model = Phrases()
        for name in SETTING_NAMES:
            setattr(model, name, UnsavedScorer() if header[name] is None else header[name])
        entries = VersionedDict()
        for block in blocks:
            entries.update(block)
        if len(entries) != header["entries"] or set(map(type, entries.values())) - {int, float}:
            raise ValueError("Entries are missing, or are not numbers.")
        phrases = [(tuple(tokens), float(score)) for tokens, score in header["phrases"]]
        if header["model"] == "FrozenPhrases":
            frozen = model.freeze()
            frozen.phrasegrams = entries
            frozen._record_segmentations(phrases)
            frozen._rebuild_trie()
            return frozen
        model.max_vocab_size = header["max_vocab_size"]
        model.progress_per = header["progress_per"]
        model.corpus_word_count = header["corpus_word_count"]
        model._counts.dictionary = entries
        if header["scoring"] is None:
            model._cache_phrases(phrases)
        # These raise on a value of the wrong type, which would otherwise fail only on first use.
        model._get_min_pair_count(), float(model.threshold), float(model.corpus_word_count)
        return model


def _convert_gensim_model(gensim_model: Any) -> "Phrases":
    """Copy a live gensim model, whose own `export_phrases` loses phrases of three words."""
    model = Phrases()
    for name in (*SETTING_NAMES, "vocab", "corpus_word_count"):
        setattr(model, name, getattr(gensim_model, name, "first"))
    return model


def _serialize_settings(model: PhraseModel) -> dict[str, Any]:
    """Return the settings as JSON values. A custom scoring function becomes None."""
    settings = {name: getattr(model, name) for name in SETTING_NAMES}
    settings["connector_words"] = sorted(model.connector_words)
    names = (name for name, function in SCORING_FUNCTIONS.items() if function is model.scoring)
    settings["scoring"] = next(names, None)
    return settings


class Phrases(PhraseModel):
    """Learn from token lists which pairs of words are phrases, and join them.

    The arguments, counts and scores are those of gensim's class.

    Args:
        sentences: Token lists, which are read once.
        min_count: Rarer pairs are not phrases. With default scoring a pair must exceed it.
        threshold: The score that a phrase must exceed; from -1 to 1 for "npmi".
        max_vocab_size: Beyond this many words and pairs, the rarest are dropped.
        delimiter: The string that joins the words of a phrase.
        progress_per: The number of sentences between two log messages.
        scoring: "default", "npmi", or a function with the parameters of `original_scorer`.
        connector_words: Words that may occur inside a phrase, but not at its ends.
        overlaps: Of two overlapping phrases, "best" keeps the longer and then the higher-scoring
            one. "first" keeps the leftmost, as gensim does.

    Raises:
        PhrasemeError: If an argument or a token is invalid. It is also a ValueError.

    Examples:
        >>> sentences = [["in", "new", "york"], ["new", "york", "is", "big"], ["new", "york"]]
        >>> Phrases(sentences, min_count=1, threshold=1)[["to", "new", "york"]]
        ['to', 'new_york']
    """

    load = staticmethod(_load_model)

    def __init__(
        self,
        sentences: Iterable[Iterable[str]] | None = None,
        min_count: float = 5,
        threshold: float = 10.0,
        max_vocab_size: int = 40_000_000,
        delimiter: str = "_",
        progress_per: int = 10_000,
        scoring: str | ScoringFunction = "default",
        connector_words: Iterable[str] = frozenset(),
        *,
        overlaps: str = "best",
    ) -> None:
        if scoring == "default" and threshold <= 0:
            raise PhrasesError(f"`threshold` must be above 0 for default scoring, not {threshold}.")
        if scoring == "npmi" and not -1 <= threshold <= 1:
            raise PhrasesError(f"`threshold` must be from -1 to 1 for npmi, not {threshold}.")
        for name, value in (("max_vocab_size", max_vocab_size), ("progress_per", progress_per)):
            if value < 1:
                raise PhrasesError(f"`{name}` must be at least 1, not {value}.")
        settings = (min_count, threshold, delimiter, connector_words, scoring, overlaps)
        for name, setting in zip(SETTING_NAMES, settings, strict=True):
            setattr(self, name, setting)
        self.max_vocab_size = max_vocab_size
        self.progress_per = progress_per
        self.corpus_word_count = 0
        self._counts = CountStore(max_vocab_size)
        self._uncached_token_count = 0  # tokens scored without a trie since the last change
        if sentences is not None:
            self.add_vocab(sentences)
            if self._counts.is_packed and self._get_min_pair_count() > 1:
                self._get_phrases()  # Build the trie now, so the first sentence is not slower.

    def __repr__(self) -> str:
        return (
            f"Phrases<{len(self._counts)} vocab, min_count={self.min_count}, "
            f"threshold={self.threshold}, max_vocab_size={self.max_vocab_size}>"
        )

    @property
    def vocab(self) -> dict[str, int]:
        """The count of each word and pair. Changes to it take effect."""
        return self._counts.unpack()

    @vocab.setter
    def vocab(self, counts: Mapping[str, int]) -> None:
        self._counts = CountStore(self.max_vocab_size)
        self._counts.dictionary.update(counts)

    def add_vocab(self, sentences: Iterable[Iterable[str]]) -> None:
        """Count more sentences. If reading them fails, the model is unchanged."""
        self._counts.max_size = self.max_vocab_size
        counts, token_count = count_sentences(
            sentences, self.delimiter, self.connector_words, self.max_vocab_size, self.progress_per
        )
        if self._trie is not None and token_count * 10 < self.corpus_word_count:
            # Training and applying alternate, and packed counts would be rescored each time.
            self._counts.unpack()
        self._counts.add_store(counts)
        self.corpus_word_count += token_count
        self._uncached_token_count = 0

    def export_phrases(self) -> dict[str, float]:
        """Return every phrase that the model can join, with its segmentations' highest score."""
        scores: dict[str, float] = {}
        for tokens, score in self._get_phrases():
            text = self.delimiter.join(tokens)
            scores[text] = max(score, scores.get(text, score))
        return scores

    def freeze(self) -> "FrozenPhrases":
        """Return a much smaller model that joins the same phrases, and cannot be trained."""
        return FrozenPhrases(self)

    def save(self, fname_or_handle: File | BinaryIO) -> None:
        """Write the settings and counts as JSON Lines, compressed if the name ends in `.gz`."""
        header = {"model": "Phrases", **_serialize_settings(self), "entries": len(self._counts)}
        for name in ("max_vocab_size", "progress_per", "corpus_word_count"):
            header[name] = getattr(self, name)
        # A custom scoring function cannot be saved, but the phrases that it selected can.
        header["phrases"] = [] if header["scoring"] else self._get_phrases()
        write_phrases_file(fname_or_handle, header, self._counts.iter_blocks())

    def _get_min_pair_count(self) -> int:
        return compute_min_pair_count(self.scoring, self.min_count, self.threshold)

    def _get_trie(self, tokens: list[str]) -> PhraseTrie:
        vocab = self._counts.dictionary
        if self._trie is None or self._trie_version != vocab.version:
            # Scoring every pair is amortized only after about this many tokens.
            self._uncached_token_count += len(tokens)
            if self._uncached_token_count * self._get_min_pair_count() * 4 < len(vocab):
                return build_trie(self._iter_sentence_phrases(tokens), self.delimiter)
            self._get_phrases()
        return self._trie or {}

    def _iter_sentence_phrases(self, tokens: list[str]) -> Iterator[Phrase]:
        """Score only the pairs that occur in `tokens`."""
        vocab, connectors = self.vocab, self.connector_words
        min_pair_count, vocab_size = self._get_min_pair_count(), len(vocab)
        get_count, join = vocab.get, self.delimiter.join
        word_indexes = [index for index, token in enumerate(tokens) if token not in connectors]
        for start, end in pairwise(word_indexes):
            pair = tokens[start : end + 1]
            pair_count = get_count(join(pair), 0)
            if pair_count >= min_pair_count and pair[0] and pair[-1]:
                first_count, last_count = get_count(pair[0], 0), get_count(pair[-1], 0)
                score = self._score_pair(first_count, last_count, pair_count, vocab_size)
                if score > self.threshold:
                    yield tuple(pair), score

    def _score_pair(
        self, first_count: int, last_count: int, pair_count: int, vocab_size: int
    ) -> float:
        if first_count <= 0 or last_count <= 0:
            return -math.inf
        return self.scoring(
            worda_count=first_count,
            wordb_count=last_count,
            bigram_count=pair_count,
            len_vocab=vocab_size,
            min_count=self.min_count,
            corpus_word_count=self.corpus_word_count,
        )

    def _get_phrases(self) -> list[Phrase]:
        if self._trie is None or self._trie_version != self._counts.dictionary.version:
            self._cache_phrases(list(self._iter_phrases()))
        return self._cached_phrases

    def _iter_phrases(self) -> Iterator[Phrase]:
        vocab_size, threshold = len(self._counts), self.threshold
        for tokens, first_count, last_count, pair_count in self._iter_candidates():
            score = self._score_pair(first_count, last_count, pair_count, vocab_size)
            if score > threshold:
                yield tuple(tokens), score

    def _iter_candidates(self) -> Iterator[tuple[Sequence[str], int, int, int]]:
        """Yield each frequent pair's tokens, and its first-word, last-word and pair counts."""
        counts, min_pair_count = self._counts, self._get_min_pair_count()
        delimiter, connectors = self.delimiter, self.connector_words
        frequent = counts.select_frequent(min_pair_count) if min_pair_count > 1 else self.vocab
        if counts.is_packed and not counts.is_ambiguous:
            for key, pair_count in frequent.items():
                words = key.split(delimiter)
                if len(words) > 1 and words[0] and words[-1]:
                    yield words, frequent.get(words[0], 0), frequent.get(words[-1], 0), pair_count
            return
        # A key that is also a token can be more frequent than its words.
        word_counts = frequent if counts.is_packed else self.vocab
        deferred_pairs = []
        for key, pair_count in frequent.items():
            for tokens in list_segmentations(key, delimiter, connectors) if pair_count > 0 else ():
                if tokens[0] in word_counts and tokens[-1] in word_counts:
                    yield tokens, word_counts[tokens[0]], word_counts[tokens[-1]], pair_count
                elif counts.is_packed:
                    deferred_pairs.append((tokens, pair_count))
        end_words = [tokens[index] for tokens, _ in deferred_pairs for index in (0, -1)]
        rare_counts = counts.lookup_counts(end_words)
        for tokens, pair_count in deferred_pairs:
            yield tokens, rare_counts.get(tokens[0], 0), rare_counts.get(tokens[-1], 0), pair_count

    def _cache_phrases(self, phrases: list[Phrase]) -> None:
        self._cached_phrases = phrases
        self._trie = build_trie(phrases, self.delimiter)
        self._trie_version = self._counts.dictionary.version
        self._uncached_token_count = 0


class FrozenPhrases(PhraseModel):
    """The phrases of a `Phrases` model without its counts. It joins exactly the same tokens.

    Args:
        phrases_model: A live or frozen model, of phraseme or of gensim.

    Examples:
        >>> frozen = FrozenPhrases(Phrases(threshold=1))
        >>> frozen.phrasegrams["red_tape"] = float("inf")
        >>> frozen[["cut", "red", "tape"]]
        ['cut', 'red_tape']
    """

    load = staticmethod(_load_model)

    def __init__(self, phrases_model: PhraseModel | Any) -> None:
        for name in SETTING_NAMES:
            # A gensim model lacks only `overlaps`, and keeps its leftmost-first behavior.
            setattr(self, name, getattr(phrases_model, name, "first"))
        self._segmentations: dict[str, list[Phrase]] = {}
        if hasattr(phrases_model, "phrasegrams"):
            self.phrasegrams = phrases_model.phrasegrams
            self._segmentations = getattr(phrases_model, "_segmentations", {})
        else:
            if not isinstance(phrases_model, Phrases):
                phrases_model = _convert_gensim_model(phrases_model)
            self.phrasegrams = phrases_model.export_phrases()
            self._record_segmentations(phrases_model._get_phrases())
        self._rebuild_trie()

    def __repr__(self) -> str:
        return (
            f"FrozenPhrases<{len(self.phrasegrams)} phrases, min_count={self.min_count}, "
            f"threshold={self.threshold}>"
        )

    @property
    def phrasegrams(self) -> dict[str, float]:
        """Each phrase's score. Delete one to block it, or set it above `threshold` to force it."""
        return self._scores

    @phrasegrams.setter
    def phrasegrams(self, scores: Mapping[str, float]) -> None:
        self._scores = VersionedDict(scores)

    def export_phrases(self) -> dict[str, float]:
        """Return every phrase that the model can join, with its score."""
        return {text: score for text, score in self._scores.items() if score > self.threshold}

    def save(self, fname_or_handle: File | BinaryIO) -> None:
        """Write the settings and phrases as JSON Lines, compressed if the name ends in `.gz`."""
        header = {"model": "FrozenPhrases", **_serialize_settings(self)}
        header["entries"] = len(self._scores)
        header["phrases"] = list(chain.from_iterable(self._segmentations.values()))
        write_phrases_file(fname_or_handle, header, [self._scores])

    def _record_segmentations(self, phrases: list[Phrase]) -> None:
        """Record the learned segmentations of the phrases whose text is ambiguous."""
        for tokens, score in phrases:
            text = self.delimiter.join(tokens)
            if len(list_segmentations(text, self.delimiter, self.connector_words)) > 1:
                self._segmentations.setdefault(text, []).append((tokens, score))

    def _rebuild_trie(self) -> PhraseTrie:
        phrases = []
        for text, score in self.export_phrases().items():
            segmentations = list_segmentations(text, self.delimiter, self.connector_words)
            learned_phrases = self._segmentations.get(text)
            if learned_phrases and score == max(phrase[1] for phrase in learned_phrases):
                phrases += [
                    (tokens, learned_score)
                    for tokens, learned_score in learned_phrases
                    if tokens in segmentations and learned_score > self.threshold
                ]
            else:  # A phrase whose score the user has set is joined in every segmentation.
                phrases += [(tokens, score) for tokens in segmentations]
        self._trie = build_trie(phrases, self.delimiter)
        self._trie_version = self._scores.version
        return self._trie

    def _get_trie(self, tokens: list[str]) -> PhraseTrie:
        if self._trie is None or self._trie_version != self._scores.version:
            return self._rebuild_trie()
        return self._trie


Phraser = FrozenPhrases
