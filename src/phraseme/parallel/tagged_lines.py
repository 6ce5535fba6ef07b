"""One side of a bitext: a tagged corpus that keeps the boundaries of its input lines."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from phraseme.candidates.lemma_vocabulary import LemmaVocabulary, build_lemma_vocabulary
from phraseme.corpus.attachment import merge_clitics
from phraseme.corpus.corpus import Corpus
from phraseme.corpus.shard import Shard, apply_corrections, build_shard
from phraseme.formats.sources import Passage
from phraseme.languages import LanguagePack
from phraseme.languages.normalization import normalize_token_array
from phraseme.matching.automaton import VERBAL
from phraseme.runtime.arrays import Array, intern_values, match_regex
from phraseme.runtime.workers import Workers
from phraseme.tagging.built_in import BuiltInTagger
from phraseme.tagging.loading import is_external_tagger, load_tagger
from phraseme.tagging.tokenizer import Tokenizer
from phraseme.tagging.word_types import join_word_types

LINES_PER_SHARD = 40_000
NEWLINE, SPACE = b"\n "


class Chunks(NamedTuple):
    """The whitespace-separated pieces of the lines: each token's chunk, and each line's first."""

    ids: Array
    line_offsets: Array


@dataclass(frozen=True)
class TaggedLines:
    """`lines` and their tagged `corpus`. `words`, `lemmas` and `tags` have a value per token."""

    lines: list[str]
    corpus: Corpus

    @cached_property
    def words(self) -> Array:
        return np.concatenate(list(self.corpus.map("Reading the pairs", lambda view: view.words)))

    @cached_property
    def lemma_vocabulary(self) -> LemmaVocabulary:
        return build_lemma_vocabulary(self.corpus)

    @cached_property
    def lemmas(self) -> Array:
        return np.asarray(self.lemma_vocabulary.ids_by_type[VERBAL].take(self.words), np.int64)

    @cached_property
    def tags(self) -> Array:
        return self.corpus.vocabulary.tags.take(self.words)

    @cached_property
    def line_offsets(self) -> Array:
        """The position of each line's first token, then the number of tokens."""
        line_ends = (
            offset + np.searchsorted(shard.starts, np.flatnonzero(_get_bytes(shard) == NEWLINE))
            for shard, offset in zip(self.corpus.shards, self.corpus.offsets, strict=False)
        )
        return np.concatenate([[0], *line_ends])

    @property
    def lengths(self) -> Array:
        """The number of tokens in each line."""
        return np.diff(self.line_offsets)

    def get_line_indexes(self, positions: Array) -> Array:
        return np.asarray(np.searchsorted(self.line_offsets, positions, "right") - 1)

    @cached_property
    def chunks(self) -> Chunks:
        chunk_ids, line_ends, chunk_count = [], [], 0
        for shard in self.corpus.shards:
            text = _get_bytes(shard)
            # A shard ends in a newline, so rolling it also finds the chunk at byte 0.
            is_chunk_start = (text > SPACE) & (np.roll(text, 1) <= SPACE)
            started_counts = chunk_count + np.cumsum(is_chunk_start)
            chunk_ids.append(started_counts[shard.starts] - 1)
            line_ends.append(started_counts[text == NEWLINE])
            chunk_count = started_counts[-1]
        return Chunks(np.concatenate(chunk_ids), np.concatenate([[0], *line_ends]))


def _get_bytes(shard: Shard) -> Array:
    return np.frombuffer(shard.text, np.uint8)


def tag_lines(
    lines: list[str], language: LanguagePack, workers: Workers, corpus: Corpus | None = None
) -> TaggedLines:
    """Tag `lines`. In a language without a tagger, they are only tokenized.

    With `corpus`, use its tagger and corrections, so that its candidates match in `lines`.
    """
    # spaCy and Stanza do not give the byte offsets from which the lines are recovered.
    if corpus is not None and not is_external_tagger(corpus.tagger_spec):
        tagger = corpus.tagger
    else:
        tagger = load_tagger(None, language)
    corrections = None if corpus is None else corpus.corrections
    tokenizer = Tokenizer(language)

    def tag_batch(start: int) -> Shard:
        batch = (line.replace("\n", " ") for line in lines[start : start + LINES_PER_SHARD])
        passage = Passage(0, "parallel text", "\n".join(batch) + "\n")
        if isinstance(tagger, BuiltInTagger):
            shard = build_shard([passage], tagger)
        else:
            shard = _build_untagged_shard(passage, tokenizer)
        return apply_corrections(shard, corrections) if corrections else shard

    shards = list(workers.map(tag_batch, range(0, len(lines), LINES_PER_SHARD)))
    return TaggedLines(lines, merge_clitics(Corpus(language, shards, workers, [])))


def _build_untagged_shard(passage: Passage, tokenizer: Tokenizer) -> Shard:
    """Use each form as its own lemma, with the tag X or PUNCT."""
    text = passage.encoded
    tokens = tokenizer(text)
    forms = normalize_token_array(tokens.forms.to_arrow())
    tags = pc.if_else(match_regex(forms, r"[\pL\pN]"), "X", "PUNCT")
    type_ids, types = intern_values(join_word_types({"form": forms, "lemma": forms, "upos": tags}))
    documents = pa.table({"document": [0], "name": [passage.name], "start": [0], "metadata": [""]})
    words, sentence_offsets = type_ids.take(tokens.ids), tokens.sentence_offsets
    return Shard(text, types, words, tokens.starts, tokens.lengths, sentence_offsets, documents)
