"""From candidates to entries: their citation forms, and the basic columns of a lexicon."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from phraseme.candidates.keys import compute_keys
from phraseme.corpus.corpus import Corpus
from phraseme.evidence.evidence import Evidence
from phraseme.evidence.forms import join_words
from phraseme.evidence.variants import Variants
from phraseme.lexicon.categories import assign_entry_categories
from phraseme.lexicon.citation import PLURAL_PENALTY, choose_citation_variants, is_plural
from phraseme.lexicon.citation_forms import format_variants
from phraseme.lexicon.joined_spellings import (
    append_joined_variants,
    is_usually_hyphenated,
    is_usually_solid,
)
from phraseme.matching.automaton import VERBAL
from phraseme.runtime.arrays import (
    Array,
    compute_offsets,
    contains_any_char,
    find_argmax_by_group,
    find_indices,
    find_run_offsets,
    intern_values,
    replace_chars,
    to_arrow_strings,
)
from phraseme.runtime.pairs import pack_pairs
from phraseme.tagging.word_types import PARTICLE
from phraseme.tags import CATEGORIES

# A variant is rare if its candidate is this many times more frequent. It may be a tagging error.
RARE_VARIANT_RATIO = 20
# Added to the example penalty of a variant that is rare, and of one that is discontinuous.
ATYPICAL_VARIANT_PENALTY = 3


@dataclass(frozen=True)
class Headwords:
    """A table with a row per candidate.

    Attributes:
        citation_variants: The variant that is cited.
        expressions: The citation form.
        lemmas: The lemmas, joined by spaces.
        entries: The candidate that heads this one's entry. Inconsistent tags can split an
            expression into candidates with the same citation form; the most frequent heads them.
        is_single_token: Whether it is one written word with its prefixes, such as בסעיף, or is
            usually written as one word. That is evidence about longer candidates, but no entry.
        categories: An index into `CATEGORIES`.
        definition_positions: The corpus position of a sentence that defines the entry, or -1. None
            if the scorer looks for no definitions.
    """

    citation_variants: Variants
    expressions: pa.Array
    lemmas: pa.Array
    entries: Array
    is_single_token: Array
    categories: Array
    definition_positions: Array | None = None

    @cached_property
    def entry_candidates(self) -> Array:
        """The candidates that head an entry."""
        is_head = np.bincount(self.entries, minlength=len(self.entries)) > 0
        return np.flatnonzero(is_head & ~self.is_single_token)

    def find_entry_rows(self, selected_entries: Array) -> Array:
        """For each candidate, the index of its entry in `selected_entries`, or -1."""
        rows = np.full(len(self.entries), -1)
        rows[selected_entries] = np.arange(len(selected_entries))
        return np.asarray(rows[self.entries])


def make_headwords(evidence: Evidence) -> Headwords:
    """Choose each candidate's citation form, and merge those of the same expression."""
    corpus, query = evidence.corpus, evidence.candidates.query
    citations = choose_citation_variants(evidence)
    corpus.workers.release_memory_if_needed()
    lemmas = join_words(evidence.candidates.lemma_vocabulary.lemmas, evidence.key_lemmas, " ")
    categories = assign_entry_categories(evidence, citations)
    if query.group_by and query.group_by.startswith("form"):
        # The keys of these candidates are forms.
        expressions, lemmas = lemmas, join_words(corpus.vocabulary.lemmas, citations.words, " ")
    else:
        expressions = format_variants(citations, corpus, cite=True)
    # Under the user's own patterns or grouping, each candidate is an entry as it was matched.
    entries, is_single_token = np.arange(len(evidence)), np.zeros(len(evidence), bool)
    if query.built_in and not query.group_by:
        corpus.workers.release_memory_if_needed()
        is_single_token = ~contains_any_char(expressions, " '-") & (query.min_length > 1)
        if corpus.language.verb_clitics:  # A verb with two pronouns is an idiom: "farcela".
            is_single_token &= (evidence.lengths < 3) | (citations.verbal == 0)
        if not query.finds_terms:
            is_single_token |= is_usually_solid(evidence, expressions, categories)
        if corpus.language.separable_particles:  # "uit te breiden" is the word "uitbreiden".
            is_single_token |= citations.look_up(corpus.vocabulary.has_note(PARTICLE), False).any(
                axis=1
            )
        entries = _merge_equal_citations(expressions, citations.verbal, evidence.counts)
        entries = _merge_plural_objects(evidence, citations, entries)
    return Headwords(citations, expressions, lemmas, entries, is_single_token, categories)


def _merge_equal_citations(expressions: pa.Array, verbal: Array, counts: Array) -> Array:
    """Map each candidate to the most frequent one with its citation, up to case and hyphens."""
    spellings = pc.utf8_lower(replace_chars(expressions, {"-": " "}))
    keys = 2 * intern_values(spellings)[0].astype(np.int64) + verbal
    order = np.argsort(keys, kind="stable")
    heads = order[find_argmax_by_group(keys[order], counts[order])]
    return np.asarray(heads[np.searchsorted(keys[heads], keys)])


def _merge_plural_objects(evidence: Evidence, citations: Variants, entries: Array) -> Array:
    """Make one entry of "take a step" and "take steps". "Take place" has no plural, and stays."""
    candidates, corpus, counts = evidence.candidates, evidence.corpus, evidence.counts
    lemma_vocabulary, lemmas = candidates.lemma_vocabulary, evidence.key_lemmas
    article = to_arrow_strings([corpus.language.indefinite_article])
    has_article = lemmas[:, 1] == find_indices(article, lemma_vocabulary.lemmas)[0]
    singulars = np.flatnonzero(citations.verbal & has_article & (evidence.lengths > 2))
    without_article = np.delete(lemmas[singulars], 1, axis=1)
    plurals = candidates.keys.find(compute_keys(without_article, lemma_vocabulary.codes, VERBAL))
    has_plural = np.asarray(
        citations.look_up(is_plural(corpus, citations.words), False).any(axis=1)
    )
    is_pair = (plurals >= 0) & has_plural[plurals] & ~has_plural[singulars]
    is_pair &= (entries[singulars] == singulars) & (entries[plurals] == plurals)
    singulars, plurals = singulars[is_pair], plurals[is_pair]
    prefers_plural = counts[plurals] > PLURAL_PENALTY["light-verb"] * counts[singulars]
    heads = np.arange(len(entries))
    heads[singulars] = heads[plurals] = np.where(prefers_plural, plurals, singulars)
    return np.asarray(heads[entries])


def format_tag_patterns(corpus: Corpus, words: Array, group_by: str | None) -> pa.Array:
    """Join each row's UPOS tags; or the corpus's own, if it has no UPOS or they are in the key."""
    is_native = (group_by or "").endswith("tag") or not corpus.vocabulary.has_universal_tags
    return join_words(corpus.vocabulary.get_attribute("pos" if is_native else "upos"), words, " ")


def select_entry_variants(evidence: Evidence, headwords: Headwords, entries: Array) -> Variants:
    """Return the variants of all candidates under `entries`, duplicate sentences included."""
    variants, is_selected = evidence.variants_with_duplicates, np.zeros(len(evidence), bool)
    is_selected[entries] = True
    return variants.take(np.flatnonzero(is_selected[headwords.entries][variants.candidates]))


def build_entry_columns(
    evidence: Evidence, headwords: Headwords, entries: Array
) -> dict[str, pa.Array]:
    """Build the basic columns except `score`, with a row for each candidate in `entries`."""
    corpus, query = evidence.corpus, evidence.candidates.query
    corpus.workers.release_memory_if_needed()
    variants = append_joined_variants(evidence, select_entry_variants(evidence, headwords, entries))
    entry_rows = headwords.find_entry_rows(entries)[variants.candidates]
    order = np.argsort(entry_rows, kind="stable")
    entry_rows, variants = entry_rows[order], variants.take(order)

    is_rare = variants.counts * RARE_VARIANT_RATIO < evidence.counts[entries][entry_rows]
    penalties = variants.example_penalties + ATYPICAL_VARIANT_PENALTY * is_rare
    penalties += ATYPICAL_VARIANT_PENALTY * variants.gapped
    example_positions = variants.example_positions[find_argmax_by_group(entry_rows, -penalties)]
    if headwords.definition_positions is not None:
        definition_positions = headwords.definition_positions[entries]
        example_positions = np.where(
            definition_positions < 0, example_positions, definition_positions
        )
    expressions = headwords.expressions.take(entries)
    if query.built_in and not query.finds_terms:
        is_hyphenated = is_usually_hyphenated(evidence, entries, variants, entry_rows)
        hyphenated = pc.replace_substring(expressions, " ", "-")
        expressions = pc.if_else(is_hyphenated, hyphenated, expressions)
    forms = format_variants(variants, corpus, cite=False)
    modal_words = evidence.modal_variants.words[entries]
    return {
        "expression": expressions,
        "lemmas": headwords.lemmas.take(entries),
        "pattern": format_tag_patterns(corpus, modal_words, query.group_by),
        "category": to_arrow_strings(CATEGORIES).take(headwords.categories[entries]),
        "count": pa.array(np.bincount(entry_rows, variants.counts).astype(np.int64)),
        "variants": _build_variant_lists(forms, entry_rows, variants.counts),
        "example": corpus.get_sentence_texts(example_positions),
        "document": corpus.get_document_names(example_positions),
    }


def build_count_lists(counts: Array) -> pa.Array:
    """Convert a matrix that is padded with -1 to a column of integer lists."""
    offsets = compute_offsets((counts >= 0).sum(axis=1), np.int32)
    return pa.ListArray.from_arrays(offsets, counts[counts >= 0].astype(np.int64))


def _build_variant_lists(forms: pa.Array, entry_rows: Array, counts: Array) -> pa.Array:
    """For each entry, list its distinct `forms` and their counts, most frequent first."""
    keys = pack_pairs(entry_rows, intern_values(forms)[0])
    _, first_rows, group_ids = np.unique(keys, return_index=True, return_inverse=True)
    entry_rows = entry_rows[first_rows]
    totals = np.bincount(group_ids, counts).astype(np.int64)
    table = pa.table({"entry": entry_rows, "form": forms.take(first_rows), "count": totals})
    table = table.sort_by([("entry", "ascending"), ("count", "descending"), ("form", "ascending")])
    items = table.drop_columns("entry").to_struct_array().combine_chunks()
    return pa.ListArray.from_arrays(find_run_offsets(entry_rows).astype(np.int32), items)
