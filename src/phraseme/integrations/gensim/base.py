"""The base class of `Phrases` and `FrozenPhrases`: their settings, and applying them to text."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any

from phraseme.integrations.gensim.counting import create_sentence_error
from phraseme.integrations.gensim.matching import PhraseTrie, join_phrases
from phraseme.integrations.gensim.scoring import (
    PhrasesError,
    ScoringFunction,
    resolve_scoring_function,
)
from phraseme.integrations.gensim.transformed_corpus import PhrasedCorpus
from phraseme.integrations.pickle_migration import PickleMigrationMixin

SETTING_NAMES = ("min_count", "threshold", "delimiter", "connector_words", "scoring", "overlaps")


class PhraseModel(PickleMigrationMixin, ABC):
    """A model that joins phrases. Assigning a setting validates it and invalidates the trie."""

    min_count: float
    threshold: float
    delimiter: str
    connector_words: frozenset[str]
    scoring: ScoringFunction
    overlaps: str
    _trie: PhraseTrie | None = None
    _trie_version = 0  # the version of the model's VersionedDict when the trie was built

    def __setattr__(self, name: str, value: Any) -> None:
        if name in SETTING_NAMES:
            value = _validate_setting(name, value)
        if not name.startswith("_") and name != "overlaps":
            vars(self)["_trie"] = None
        super().__setattr__(name, value)

    @abstractmethod
    def _get_trie(self, tokens: list[str]) -> PhraseTrie:
        """Return a trie that holds at least the phrases that occur in `tokens`."""

    def __getitem__(self, sentence: Iterable[Any]) -> Any:
        """Join the phrases in a sentence or, lazily, in each sentence of a corpus."""
        if type(sentence) is list and (not sentence or type(sentence[0]) is str):
            return join_phrases(sentence, self._get_trie(sentence), self.overlaps == "best")
        if isinstance(sentence, PhrasedCorpus):
            return PhrasedCorpus(self._join, sentence)
        # The type of the first item tells a sentence from a corpus.
        iterator = iter(_require_iterable(sentence))
        first_items = list(islice(iterator, 1))
        all_items = chain(first_items, iterator)
        if not first_items or isinstance(first_items[0], str):
            return self._join(all_items)
        return PhrasedCorpus(self._join, all_items if iterator is sentence else sentence)

    def analyze_sentence(self, sentence: Iterable[str]) -> Iterator[tuple[str, float | None]]:
        """Yield each token of `self[sentence]` with its score, which is None for a single word."""
        items = self._join(sentence, with_scores=True)
        return (item if type(item) is tuple else (item, None) for item in items)

    def find_phrases(self, sentences: Iterable[Iterable[str]]) -> dict[str, float]:
        """Return the phrases that are joined in `sentences`, with their scores."""
        items = chain.from_iterable(self._join(tokens, with_scores=True) for tokens in sentences)
        return dict(item for item in items if type(item) is tuple)

    def score_candidate(
        self, word_a: str, word_b: str, in_between: Iterable[str]
    ) -> tuple[str, float] | tuple[None, None]:
        """Return the phrase that the words form and its score, or (None, None)."""
        items = self._join([word_a, *in_between, word_b], with_scores=True)
        return items[0] if len(items) == 1 else (None, None)

    # A pickled PhrasedCorpus refers to this method by name.
    def _join(self, sentence: Iterable[str], with_scores: bool = False) -> list[Any]:
        tokens = sentence if type(sentence) is list else list(_require_iterable(sentence))
        return join_phrases(tokens, self._get_trie(tokens), self.overlaps == "best", with_scores)


def _validate_setting(name: str, value: Any) -> Any:
    if name == "scoring":
        return resolve_scoring_function(value)
    if name == "connector_words":
        if isinstance(value, str):
            raise PhrasesError(f"`connector_words` must be a set of words, not the str {value!r}.")
        return frozenset(value)
    if name == "delimiter" and not isinstance(value, str):
        raise PhrasesError(f"`delimiter` must be a string, such as '_', not {value!r}.")
    if name == "overlaps" and value not in ("best", "first"):
        raise PhrasesError(f"`overlaps` cannot be {value!r}. Choose from best, first.")
    if name == "min_count" and not value > 0:
        raise PhrasesError(f"`min_count` must be at least 1, not {value}.")
    return value


def _require_iterable(sentence: Any) -> Iterable[Any]:
    """Return `sentence`, unless it is a string or is not iterable."""
    if isinstance(sentence, str | bytes) or not isinstance(sentence, Iterable):
        raise create_sentence_error(sentence)
    return sentence
