"""A checksum of a corpus's text that does not depend on how the text is sharded."""

import zlib
from collections.abc import Sequence

from phraseme.corpus.shard import Shard
from phraseme.corpus.store import StoredShards
from phraseme.runtime.workers import Workers

ADLER_MODULUS = 65521
# The copies of a block of this many bytes stay in the processor's cache.
BLOCK_SIZE = 1 << 18


def compute_corpus_checksum(shards: Sequence[Shard], workers: Workers) -> str:
    """Return the Adler-32 checksum and the byte count of the text without its line feeds.

    Adler-32 is used because the checksums of shards, computed in parallel, can be combined. Line
    feeds are excluded because one is inserted wherever a long line is split between shards.
    """
    low, high, total_length = 1, 0, 0
    known_checksums = shards.text_checksums if isinstance(shards, StoredShards) else None
    for checksum, length in known_checksums or workers.map_distributed(
        lambda shard: compute_text_checksum(shard.text), shards
    ):
        shard_high, shard_low = divmod(checksum, 1 << 16)
        high = (high + shard_high + length * (low - 1)) % ADLER_MODULUS
        low = (low + shard_low - 1) % ADLER_MODULUS
        total_length += length
    return f"{high:04x}{low:04x}-{total_length}"


def compute_text_checksum(text: bytes) -> tuple[int, int]:
    """Return the Adler-32 checksum and the byte count of one shard's text, without line feeds."""
    checksum, length = zlib.adler32(b""), 0
    for start in range(0, len(text), BLOCK_SIZE):
        block = text[start : start + BLOCK_SIZE].replace(b"\n", b"")
        checksum, length = zlib.adler32(block, checksum), length + len(block)
    return checksum, length
