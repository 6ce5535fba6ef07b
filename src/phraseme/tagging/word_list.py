"""A map from words to paradigm ids that is searched in its stored form.

A dict of the 630,000 French words would take 0.3 s to build, and 70 MB.
"""

from bisect import bisect
from functools import cached_property

import numpy as np

from phraseme.runtime.arrays import Array
from phraseme.runtime.packed_strings import PackedStrings, StringInterner, join_with_padding

LINE_FEED = ord("\n")
BLOCK_SIZE = 32
# A hash table is built once batches have had this share of the list's size in all, which repays it.
MIN_HASHED_SHARE = 1 / 16
# For a smaller batch, the calls to its kernels would cost more than the searches.
MIN_HASHED_BATCH_SIZE = 20


class WordList:
    """A binary search finds a block of BLOCK_SIZE words, and a substring search the word.

    Attributes:
        text: The UTF-8 words in sorted order, separated by line feeds.
        paradigm_ids: int32[word_count], none of them 0.
    """

    def __init__(self, text: bytes, paradigm_ids: Array) -> None:
        self.paradigm_ids = paradigm_ids
        self._batched_word_count = 0
        data = b"\n%b\n" % text if text else b"\n"
        offsets = np.flatnonzero(np.frombuffer(data, np.uint8) == LINE_FEED)
        if len(offsets) != len(paradigm_ids) + 1:
            raise ValueError(f"{len(offsets) - 1} words have {len(paradigm_ids)} paradigm ids")
        # In a block, every word is between two line feeds.
        starts = [0, *offsets[BLOCK_SIZE:-1:BLOCK_SIZE].tolist()]
        slices = map(slice, starts, [*(start + 1 for start in starts[1:]), None])
        self._blocks = list(map(data.__getitem__, slices))

    @classmethod
    def from_dict(cls, paradigm_ids: dict[str, int]) -> "WordList":
        words = sorted(word for word in paradigm_ids if word and "\n" not in word)
        ids = np.array([paradigm_ids[word] for word in words], np.int32)
        return cls("\n".join(words).encode(), ids)

    @property
    def text(self) -> bytes:
        return b"".join(block[1:] for block in self._blocks)[:-1]

    def get_paradigm_id(self, word: str) -> int:
        """Return 0 if the list lacks `word`."""
        key = f"\n{word}\n".encode("utf-8", "surrogatepass")
        # With the last byte, the key sorts after a block that starts with it.
        index = bisect(self._blocks, key + b"\xff") - 1
        before, match, _ = self._blocks[index].partition(key)
        if not match:
            return 0
        return int(self.paradigm_ids.item(index * BLOCK_SIZE + before.count(LINE_FEED)))

    def get_paradigm_ids(self, words: list[str]) -> list[int]:
        """Apply `get_paradigm_id` to each word. A large batch takes a fifth of the time."""
        self._batched_word_count += len(words)
        is_repaid = self._batched_word_count >= MIN_HASHED_SHARE * len(self.paradigm_ids)
        if len(words) < MIN_HASHED_BATCH_SIZE or not is_repaid:
            return list(map(self.get_paradigm_id, words))
        indexes = self._interner.intern(PackedStrings.from_texts(words), add=False)
        ids, is_listed = np.zeros(len(words), np.int32), indexes >= 0
        ids[is_listed] = self.paradigm_ids[indexes[is_listed]]
        return list(ids.tolist())

    @cached_property
    def _interner(self) -> StringInterner:
        data = join_with_padding([b"\n", self.text, b"\n"])
        offsets = np.flatnonzero(data == LINE_FEED).astype(np.int32)
        word_count = len(self.paradigm_ids)
        interner = StringInterner(word_count)
        interner.intern(PackedStrings(data, offsets[:word_count] + 1, offsets[1:]))
        return interner
