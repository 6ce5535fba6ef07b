"""Merging articles and pronoun suffixes into their host token, as inflections, for Hebrew.

The same step links the separated particles of German and Dutch verbs.
"""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from phraseme.corpus.cache_directory import transform_shards
from phraseme.corpus.corpus import Corpus
from phraseme.corpus.shard import Shard
from phraseme.formats.tagged.blocks import ABSENT
from phraseme.languages import LanguagePack
from phraseme.runtime.arrays import (
    Array,
    compute_offsets,
    find_indices,
    intern_values,
    join_columns,
    to_arrow_strings,
    to_numpy,
)
from phraseme.tagging.particles import link_particles
from phraseme.tagging.word_types import ARTICLE, POSSESSED, join_word_types, split_word_types

# An upper bound on a language's suffix ids, for packing one into an integer key.
SUFFIX_ID_LIMIT = 32


def merge_clitics(corpus: Corpus) -> Corpus:
    """Return the corpus with its clitics merged. It is unchanged if its language has none."""
    language = corpus.language
    if not (language.attached_article or language.separable_particles):
        return corpus
    shards = transform_shards(
        corpus.shards, lambda shard: merge_shard_clitics(shard, language), corpus.workers
    )
    return corpus.with_shards(shards)


def merge_shard_clitics(shard: Shard, language: LanguagePack) -> Shard:
    """Merge articles and pronoun suffixes into their hosts, and drop hyphens between words."""
    shard = link_particles(shard, language)
    if not language.attached_article:
        return shard
    fields, type_ids = split_word_types(shard.types), shard.type_ids

    def match_types(field: str, *values: str) -> Array:
        return find_indices(fields[field], to_arrow_strings(values)) >= 0

    # The words of one written token share its start offset.
    is_joined_to_next = np.append(shard.starts[1:] == shard.starts[:-1], False)
    is_article_type = match_types("form", language.attached_article) & match_types("upos", "DET")
    is_article = is_article_type.take(type_ids) & is_joined_to_next

    suffixes = to_arrow_strings(["", *language.suffixes])  # Id 0 stands for no suffix.
    type_suffix_ids = find_indices(fields["form"], suffixes) * match_types("upos", "PRON")
    # After a conjunction, as in שהם, the pronoun is the stem.
    is_conjunction = match_types("upos", "SCONJ", "CCONJ").take(type_ids)
    is_next_to_last = is_joined_to_next & ~np.roll(is_joined_to_next, -1)
    is_host = is_next_to_last & ~is_conjunction & ~is_article
    suffix_ids = np.maximum(np.roll(type_suffix_ids.take(type_ids), -1), 0) * is_host

    is_dropped = is_article | np.roll(suffix_ids > 0, 1)
    hyphens = np.flatnonzero(match_types("form", "-", "–").take(type_ids)[1:-1]) + 1
    is_dropped[hyphens] = _is_between_words(shard, hyphens, ~match_types("upos", "PUNCT", "SYM"))
    is_retained = ~is_dropped

    # A new word type is built once for each combination of host type, article and suffix.
    keys = (type_ids * 2 + np.roll(is_article, 1)) * SUFFIX_ID_LIMIT + suffix_ids
    key_ids, distinct_keys = intern_values(pc.cast(keys[is_retained], "int32"))
    host_keys, key_suffix_ids = np.divmod(to_numpy(distinct_keys), SUFFIX_ID_LIMIT)
    host_ids, article_flags = np.divmod(host_keys, 2)
    merged_types = _build_merged_types(
        {name: values.take(host_ids) for name, values in fields.items()},
        to_arrow_strings(["", language.attached_article]).take(article_flags),
        suffixes.take(key_suffix_ids),
    )
    merged_ids, types = intern_values(merged_types)
    return replace(
        shard,
        types=types,
        type_ids=merged_ids.take(key_ids),
        starts=shard.starts[is_retained],
        lengths=shard.lengths[is_retained],
        sentence_offsets=compute_offsets(is_retained, np.int32)[shard.sentence_offsets],
        relations=None,
    )


def _is_between_words(shard: Shard, tokens: Array, is_word_type: Array) -> Array:
    """Whether each of `tokens` has a word on both sides, with no space in between."""
    return np.asarray(
        (shard.get_end_offsets(tokens - 1) == shard.starts[tokens])
        & (shard.get_end_offsets(tokens) == shard.starts[tokens + 1])
        & is_word_type[shard.type_ids[tokens - 1]]
        & is_word_type[shard.type_ids[tokens + 1]]
    )


def _build_merged_types(
    hosts: dict[str, pa.Array], articles: pa.Array, suffixes: pa.Array
) -> pa.Array:
    """Return the word type of each host with its article and suffix, either of which may be ""."""
    has_article, has_suffix = pc.not_equal(articles, ""), pc.not_equal(suffixes, "")
    # A preposition with a suffix stands for a whole prepositional phrase.
    is_phrase = pc.and_(pc.equal(hosts["upos"], "ADP"), has_suffix)
    merged_fields = {
        "form": join_columns(articles, hosts["form"], suffixes),
        "stem": pc.if_else(has_article, hosts["form"], ABSENT),
        "upos": pc.if_else(is_phrase, "PRON", hosts["upos"]),
        "note": pc.if_else(has_article, ARTICLE, pc.if_else(has_suffix, POSSESSED, hosts["note"])),
    }
    return join_word_types(hosts | merged_fields)
