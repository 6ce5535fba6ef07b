"""The interface that the built-in tagger and the spaCy and Stanza adapters share."""

from typing import Protocol

from phraseme.formats.tagged.blocks import Block
from phraseme.languages import LanguagePack


class Tagger(Protocol):
    """Assigns lemmas and UPOS tags. All methods are thread-safe.

    `BuiltInTagger` can also be called on UTF-8 bytes. That is much faster than `parse`, and keeps
    the byte offset of each token.
    """

    language: LanguagePack

    def parse(self, texts: list[str]) -> list[Block]:
        """Split raw `texts` into sentences and words, and tag them. Returns one block per text."""
        ...

    def retag(self, block: Block) -> Block:
        """Replace the lemmas and UPOS tags of `block`, and keep its words and other columns."""
        ...

    def fill_missing_columns(self, block: Block) -> Block:
        """Add the lemmas or the tags that `block` lacks entirely, if this tagger can."""
        ...
