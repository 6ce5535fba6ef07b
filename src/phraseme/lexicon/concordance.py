"""The result of `search`: every match, to read in context or to count."""

import html
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from phraseme.candidates.keys import compute_keys, generate_hash_codes
from phraseme.candidates.lemma_vocabulary import LemmaVocabulary, build_lemma_vocabulary
from phraseme.candidates.matcher import Matcher
from phraseme.corpus.corpus import Corpus, ShardView
from phraseme.corpus.export import convert_shard_to_block
from phraseme.corpus.shard import Shard
from phraseme.errors import PhrasemeError
from phraseme.evidence.forms import join_words
from phraseme.formats.input_report import InputReport
from phraseme.formats.lexicons.columns import GAP
from phraseme.formats.tagged.blocks import Block
from phraseme.formats.tagged.expressions import MweAnnotations
from phraseme.languages.detokenization import detokenize_array
from phraseme.lexicon.entries import build_count_lists, format_tag_patterns
from phraseme.lexicon.lexicon import Lexicon
from phraseme.matching.automaton import VERBAL
from phraseme.matching.matches import NO_WORD, expand_masks
from phraseme.matching.query import Query
from phraseme.plurals import format_count
from phraseme.runtime.arrays import (
    Array,
    compute_offsets,
    intern_values,
    join_columns,
    join_runs,
    replace_control_chars,
    to_arrow_strings,
)
from phraseme.version import __version__

MAX_MATCH_COUNT = 50_000_000
PREVIEW_LINE_COUNT, PREVIEW_CONTEXT_LENGTH = 20, 35
LEFT, MATCH, RIGHT = range(3)


@dataclass(frozen=True, repr=False)
class Concordance:
    """The matches of `search`, in text order. Iterating yields each row of `lines` as a dict.

    Examples:
        >>> text = "They gave it up. Give up!"
        >>> concordance = phraseme.search("[lemma=give] []? up", text, "en")
        >>> [line["match"] for line in concordance]
        ['gave it up', 'Give up']
        >>> [(entry["lemmas"], entry["count"]) for entry in concordance.counts()]
        [('give up', 2)]
    """

    corpus: Corpus
    query: Query
    lemma_vocabulary: LemmaVocabulary
    starts: Array  # (n,) int64 corpus positions
    offsets: Array  # (n, width) int8: the kept tokens from the start, padded with NO_WORD

    def __len__(self) -> int:
        return len(self.starts)

    def __iter__(self) -> Iterator[dict[str, Any]]:
        yield from self.lines().to_pylist()

    @property
    def report(self) -> InputReport:
        """The files that were read, and the reason for each skipped file."""
        return self.corpus.report

    @property
    def warnings(self) -> list[str]:
        """Messages about skipped files and suspicious input."""
        return self.corpus.warnings

    def lines(self, top: int | None = None) -> pa.Table:
        """Show each match in its sentence.

        Args:
            top: The number of matches to return. Default: all.

        Returns:
            A table with `left`, `match` (gaps included), `right`, `document`, `sentence` (from 1)
            and `words` (the numbers of the kept words in that sentence).
        """
        starts, offsets = self.starts[:top], self.offsets[:top]

        def extract_text(part: int) -> pa.Array:
            def read_shard(shard: Shard, first_tokens: Array, rows: Array) -> pa.Array:
                last_tokens = first_tokens + offsets[rows].max(axis=1)
                context_first, context_last = shard.get_context_range(first_tokens)
                boundaries = (
                    shard.starts[context_first],
                    shard.starts[first_tokens],
                    shard.get_end_offsets(last_tokens),
                    shard.get_end_offsets(context_last),
                )
                return shard.slice_text(boundaries[part], boundaries[part + 1])

            texts = self.corpus.gather_strings(starts, read_shard)
            return pc.utf8_trim_whitespace(replace_control_chars(texts))

        return pa.table(
            {
                "left": extract_text(LEFT),
                "match": extract_text(MATCH),
                "right": extract_text(RIGHT),
                "document": self.corpus.get_document_names(starts),
                "sentence": self._sentence_indexes[:top] + 1,
                "words": self._format_word_numbers(slice(top)),
            }
        )

    def counts(self, sources: bool = False) -> Lexicon:
        """Group the matches by expression.

        Args:
            sources: Give each variant its lemmas, its tags and the positions of its matches.

        Returns:
            One entry per expression, most frequent first, with its variants.
        """
        corpus, group_by = self.corpus, self.query.group_by or ""
        first_rows, variants = self._build_variants(sources)
        variant_offsets = compute_offsets(np.bincount(self._entry_ids[first_rows]), np.int32)
        modal_variants = variant_offsets[:-1]
        type_ids = self._type_ids[first_rows[modal_variants]]
        lemma_ids = self._get_lemma_ids(type_ids)
        keys = join_words(self.lemma_vocabulary.lemmas, lemma_ids, " ")
        modal_forms = pc.replace_substring(variants["form"].take(modal_variants), f" {GAP}", "")
        by_form = group_by.startswith("form")
        columns = {
            "expression": keys if group_by else modal_forms,
            "lemmas": join_words(corpus.vocabulary.lemmas, type_ids, " ") if by_form else keys,
            "pattern": format_tag_patterns(corpus, type_ids, group_by),
            "count": np.bincount(self._entry_ids),
            "variants": pa.ListArray.from_arrays(variant_offsets, variants.to_struct_array()),
            "word_counts": build_count_lists(
                np.append(self.lemma_vocabulary.counts, -1)[lemma_ids]
            ),
        }
        if group_by in ("form", "lemma"):
            del columns["pattern"]
        sizes = {"words": corpus.word_count, "tokens": len(corpus)}
        about = {"phraseme": __version__, **corpus.describe(), **sizes, "by_form": by_form}
        return Lexicon(pa.table(columns), about)

    def sentences(self) -> Iterator[Block]:
        """Annotate the sentences that have a match.

        Returns:
            Blocks of tagged sentences. A match's label is its row in `counts`, from 1.
        """
        shards = self.corpus.shards
        first_sentences = compute_offsets(np.array([len(s.sentence_offsets) - 1 for s in shards]))
        for shard_index, rows, _ in self.corpus.group_by_shard(self.starts):
            sentences = self._sentence_indexes[rows] - first_sentences[shard_index]
            distinct_sentences, sentence_ids = np.unique(sentences, return_inverse=True)
            annotations: MweAnnotations = {}
            for sentence_id, row in zip(sentence_ids.tolist(), rows.tolist(), strict=True):
                offsets = self.offsets[row][self.offsets[row] != NO_WORD]
                numbers = (offsets + self._first_word_numbers[row]).tolist()
                label = str(self._entry_ids[row] + 1)
                annotations.setdefault(sentence_id, []).append((label, numbers))
            block = convert_shard_to_block(shards[shard_index], first_sentences[shard_index] + 1)
            yield block.take(distinct_sentences).with_annotations(annotations)

    def _build_variants(self, with_sources: bool) -> tuple[Array, pa.RecordBatch]:
        """Return each variant's first match and its fields, by entry and then by falling count."""
        corpus, group_by = self.corpus, self.query.group_by or ""
        vocabulary = corpus.vocabulary
        # The type attributes that distinguish variants. Only the first is displayed.
        attributes = [vocabulary.lowercase_forms]
        if group_by:
            attributes = [vocabulary.forms, vocabulary.lemmas]
            attributes += [vocabulary.get_attribute("pos")] if group_by.endswith("tag") else []
        form_ids = np.append(intern_values(join_columns(*attributes, separator="\t"))[0], NO_WORD)
        follows_gap = np.diff(self.offsets, axis=1, prepend=self.offsets[:, :1]) > 1
        follows_gap &= not group_by
        symbols = 2 * form_ids[self._type_ids] + follows_gap + 2
        keys = compute_keys(symbols, generate_hash_codes(2 * len(vocabulary) + 4), self._entry_ids)
        variant_ids, _ = intern_values(pa.array(keys))
        counts, first_rows = np.bincount(variant_ids), np.unique(variant_ids, return_index=True)[1]
        order = np.lexsort((-counts, self._entry_ids[first_rows]))
        counts, first_rows = counts[order], first_rows[order]
        type_ids = self._type_ids[first_rows]

        strings = pa.concat_arrays([attributes[0], to_arrow_strings([GAP])])
        gap_ids = np.where(follows_gap[first_rows], len(vocabulary), NO_WORD)
        string_ids = np.stack([gap_ids, type_ids], axis=2)
        forms = join_words(strings, string_ids.reshape(len(type_ids), 2 * type_ids.shape[1]), " ")
        if not group_by:
            forms = detokenize_array(forms, corpus.detokenization_rules)
        fields = {"form": forms, "count": counts}
        if with_sources:
            rows = np.argsort(np.argsort(order)[variant_ids], kind="stable")
            sentence_numbers = self._sentence_indexes[rows] + 1
            references = join_columns(sentence_numbers, ":", self._format_word_numbers(rows))
            fields["words"] = join_words(vocabulary.forms, type_ids, " ")
            fields["lemmas"] = join_words(vocabulary.lemmas, type_ids, " ")
            if group_by in ("form", "lemma"):
                fields["pattern"] = pa.nulls(len(type_ids), pa.string())
            else:
                fields["pattern"] = format_tag_patterns(corpus, type_ids, group_by)
            fields["sources"] = join_runs(references, compute_offsets(counts), ";")
        return first_rows, pa.record_batch(fields)

    def _get_lemma_ids(self, type_ids: Array) -> Array:
        return np.asarray(np.append(self.lemma_vocabulary.ids_by_type[VERBAL], NO_WORD)[type_ids])

    @cached_property
    def _type_ids(self) -> Array:
        return self.corpus.get_type_ids(self.starts, self.offsets)

    @cached_property
    def _entry_ids(self) -> Array:
        """Each match's expression, ranked by count and then by first occurrence."""
        keys = compute_keys(self._get_lemma_ids(self._type_ids), self.lemma_vocabulary.codes)
        ids, _ = intern_values(pa.array(keys))
        return np.asarray(np.argsort(np.argsort(-np.bincount(ids), kind="stable"))[ids])

    @cached_property
    def _sentence_starts(self) -> Array:
        pairs = zip(self.corpus.shards, self.corpus.offsets, strict=False)
        return np.concatenate([shard.sentence_offsets[:-1] + offset for shard, offset in pairs])

    @cached_property
    def _sentence_indexes(self) -> Array:
        return np.searchsorted(self._sentence_starts, self.starts, "right") - 1

    @cached_property
    def _first_word_numbers(self) -> Array:
        """The number of each match's first word in its sentence, from 1."""
        return np.asarray(self.starts - self._sentence_starts[self._sentence_indexes] + 1)

    def _format_word_numbers(self, rows: slice | Array) -> pa.Array:
        offsets = self.offsets[rows]
        is_word = offsets != NO_WORD
        numbers = (offsets + self._first_word_numbers[rows, None])[is_word]
        return join_runs(join_columns(numbers), compute_offsets(is_word.sum(axis=1)), ",")

    def __repr__(self) -> str:
        width = PREVIEW_CONTEXT_LENGTH
        lines = [
            f"{line['left'][-width:]:>{width}}  {line['match']}  {line['right'][:width]}"
            for line in self.lines(PREVIEW_LINE_COUNT).to_pylist()
        ]
        return "\n".join([format_count(len(self), "match", "matches"), *lines])

    def _repr_html_(self) -> str:
        return f'<pre class="tex2jax_ignore mathjax_ignore">{html.escape(repr(self))}</pre>'


def build_concordance(corpus: Corpus, query: Query) -> Concordance:
    """Find all matches of `query`. Raises PhrasemeError past MAX_MATCH_COUNT."""
    lemma_vocabulary = build_lemma_vocabulary(corpus, query.group_by)
    matcher = Matcher(query, corpus, lemma_vocabulary)

    def find_in_shard(view: ShardView) -> tuple[Array, Array]:
        matches = matcher(view)
        masks = matches.label_masks if query.order else matches.masks[:, None]
        return matches.starts + np.int64(view.offset), masks

    results, match_count = [], 0
    for starts, masks in corpus.map("Searching", find_in_shard):
        results.append((starts, masks))
        match_count += len(starts)
        if match_count > MAX_MATCH_COUNT:
            raise PhrasemeError(
                f"The pattern has over {MAX_MATCH_COUNT:,} matches. Narrow it, or count them with "
                "`phraseme.discover()`, `patterns` and `rank_by='count'`."
            )
    starts, masks = map(np.concatenate, zip(*results, strict=True))
    return Concordance(corpus, query, lemma_vocabulary, starts, expand_masks(masks))
