"""Shard names. A name is a digest of the input and the settings, so no stale shard is reused."""

import hashlib
from collections.abc import Iterable, Iterator

import pyarrow.compute as pc

from phraseme.corpus.provenance import Provenance
from phraseme.corpus.shard import Shard
from phraseme.formats.sources import Passage
from phraseme.languages import LanguagePack
from phraseme.runtime.arrays import join_columns, join_to_bytes, to_numpy
from phraseme.version import __version__


def compute_tagging_key(language: LanguagePack, provenance: Provenance) -> bytes:
    """Return a digest of everything besides the text that determines a shard's tags."""
    parts = [__version__.encode(), language.code.encode()]
    for path in map(language.find_resource, ("tagger.npz", "language.toml")):
        parts.append(path.read_bytes() if path else b"")
    for resource in (provenance.tagger, provenance.corrections):
        parts.append(ascii(resource and (resource.checksum or resource.name)).encode())
    if provenance.keep_code:
        parts.append(b"keep_code")
    return _compute_name(parts).encode()


def compute_shard_name(tagging_key: bytes, batch: list[Passage]) -> str:
    """Return the name of the shard that tagging `batch` would produce."""

    def iter_parts() -> Iterator[bytes]:
        yield tagging_key
        for passage in batch:
            relative_document = passage.document - batch[0].document
            yield ascii((relative_document, passage.name, passage.metadata)).encode()
            yield passage.encoded
            if (block := passage.block) is not None:
                yield ascii((list(block.columns), block.has_native_tags)).encode()
                yield block.sentence_offsets.tobytes()
                for column in (*block.columns.values(), block.comments):
                    yield to_numpy(pc.binary_length(column)).tobytes()
                    yield join_to_bytes(column)

    return _compute_name(iter_parts())


def compute_content_name(shard: Shard) -> str:
    """Return a name for a shard that is already tagged, from its content."""
    tables = [table and table.to_pydict() for table in (shard.documents, shard.relations)]
    arrays = (shard.type_ids, shard.starts, shard.lengths, shard.sentence_offsets)
    types = join_to_bytes(join_columns(shard.types, "\0"))
    return _compute_name(
        [shard.text[:], types, ascii(tables).encode(), *(array.tobytes() for array in arrays)]
    )


def _compute_name(parts: Iterable[bytes]) -> str:
    digest = hashlib.sha256()
    for part in parts:
        digest.update(len(part).to_bytes(8))
        digest.update(part)
    return f"shard-{digest.hexdigest()[:32]}"
