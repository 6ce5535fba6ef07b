"""The lazy corpus that `phrases[corpus]` returns."""

from collections.abc import Callable, Iterator
from typing import Any

from phraseme.errors import PhrasemeError
from phraseme.integrations.pickle_migration import PickleMigrationMixin


class PhrasedCorpus(PickleMigrationMixin):
    """A view of `corpus` that applies `join` to each sentence on every iteration."""

    def __init__(self, join: Callable[[Any], Any], corpus: Any) -> None:
        self.join = join
        self.corpus = corpus
        self._is_exhausted = False

    def __iter__(self) -> Iterator[list[str]]:
        # Word2Vec iterates over its corpus many times, and would silently train on nothing.
        if self._is_exhausted:
            raise PhrasemeError(
                "These sentences came from an iterator, which can be read only once. "
                "Pass phrases[...] a list, or an iterable whose __iter__ restarts."
            )
        yield from map(self.join, self.corpus)
        self._is_exhausted = isinstance(self.corpus, Iterator)

    def __len__(self) -> int:
        return len(self.corpus)

    def __getitem__(self, index: int | slice) -> Any:
        if isinstance(index, slice):
            return PhrasedCorpus(self.join, self.corpus[index])
        return self.join(self.corpus[index])
