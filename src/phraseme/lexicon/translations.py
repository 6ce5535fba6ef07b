"""Each entry's likely translations, in citation form, with an aligned example."""

from dataclasses import replace
from itertools import pairwise, permutations

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from phraseme.candidates.keys import compute_keys, generate_hash_codes
from phraseme.corpus.corpus import Corpus
from phraseme.corpus.vocabulary import Vocabulary
from phraseme.evidence.evidence import take_per_row
from phraseme.evidence.forms import is_inflected, join_words
from phraseme.evidence.variants import Variants
from phraseme.formats.bitext import is_untranslated
from phraseme.languages.detokenization import detokenize_array
from phraseme.lexicon.citation import is_plural
from phraseme.lexicon.citation_forms import find_verb_positions, format_variants
from phraseme.lexicon.entries import Headwords
from phraseme.lexicon.word_analysis import get_word_analyzer
from phraseme.matching.automaton import VERBAL
from phraseme.matching.matches import NO_WORD
from phraseme.parallel.aligned_matches import AlignedMatches
from phraseme.parallel.phrase_extraction import FUNCTION_WORD_TAGS
from phraseme.parallel.phrase_ranking import select_target_phrases
from phraseme.parallel.source_occurrences import IDEAL_PAIR_LENGTH
from phraseme.parallel.tagged_lines import TaggedLines
from phraseme.runtime.arrays import (
    Array,
    compute_offsets,
    compute_positions_in_runs,
    find_argmax_by_group,
    find_indices,
    find_run_offsets,
    intern_values,
    join_columns,
    match_regex,
    scatter_strings,
    to_arrow_strings,
    to_numpy,
)
from phraseme.runtime.pairs import pack_pairs
from phraseme.tagging.word_types import ARTICLE, HEADING, POSSESSED
from phraseme.tags import TAG_IDS, get_tag_ids

MAX_TRANSLATION_COUNT = 5
# A translation with less than this share of the most frequent one's count is alignment noise.
MIN_RELATIVE_COUNT = 0.1
# A part of a translation is dropped, unless the whole has less than this share of its count.
MIN_WHOLE_SHARE = 0.5
NUMBER_MISMATCH_PENALTY = 4
CONFIDENCE_DECIMALS = 2


def build_translation_columns(
    aligned: AlignedMatches, headwords: Headwords, entries: Array
) -> dict[str, pa.Array]:
    """Build `translations`, the first one's confidence, and its example, for `entries`."""
    source, target = aligned.alignment.source, aligned.alignment.target
    entry_rows = headwords.find_entry_rows(entries)[aligned.matches.ids]
    is_copy = np.array(list(map(is_untranslated, source.lines, target.lines)), bool)
    entry_rows[is_copy[source.get_line_indexes(aligned.matches.starts)]] = -1
    entry_rows[_find_other_spellings(aligned, entries, entry_rows)] = -1
    match_counts = np.bincount(entry_rows[entry_rows >= 0], minlength=len(entries))
    positions, agreements, phrase_scores = select_target_phrases(aligned, entry_rows)
    match_rows = np.flatnonzero((entry_rows >= 0) & (positions[:, 0] != NO_WORD))
    group_ids = _group_phrases(target, entry_rows[match_rows], positions[match_rows])
    order = np.argsort(group_ids, kind="stable")
    match_rows, group_ids = match_rows[order], group_ids[order]
    entry_rows, positions = entry_rows[match_rows], positions[match_rows]

    # Each group is one translation, and is cited by its best phrase.
    phrases = _to_variants(aligned, entries[entry_rows], positions)
    headword_words = headwords.citation_variants.look_up(is_plural(aligned.evidence.corpus), False)
    has_plural_headword = np.asarray(headword_words.any(axis=1)).take(phrases.candidates)
    best = find_argmax_by_group(group_ids, _score_phrases(target, phrases, has_plural_headword))
    citations, counts, entry_rows = phrases.take(best), np.bincount(group_ids), entry_rows[best]
    source_words = aligned.look_up(source.words, NO_WORD)[match_rows[best]]
    has_plural_source = np.append(is_plural(source.corpus), False)[source_words].any(axis=1)
    should_singularize = has_plural_source & ~has_plural_headword[best]
    is_base_form = ~np.append(is_inflected(source.corpus.vocabulary), False)[source_words[:, 0]]
    is_base_form &= source.corpus.vocabulary.tags[source_words[:, 0]] != TAG_IDS["ADJ"]
    is_base_form &= np.isin(aligned.matches.starts[match_rows[best]], source.line_offsets)
    citations = _normalize_citations(target.corpus, citations, is_base_form)
    if get_word_analyzer(target.corpus.language):
        forms = format_variants(citations, target.corpus, True, should_singularize)
    else:
        forms = _format_translations(target.corpus, citations, should_singularize)
        forms = _reduce_participles(target.corpus, citations, forms)
    supports = np.bincount(group_ids, agreements[match_rows])
    counts, supports = _merge_equal_forms(forms, entry_rows, counts, supports)
    counts[_find_truncations(forms, entry_rows, counts)] = 0

    scores = np.where(counts > 0, phrase_scores[match_rows[best]] + np.log1p(counts), -np.inf)
    listed_groups, top_groups = _rank_translations(target, citations, counts, scores, entry_rows)
    # Beside a better translation, a copy of a multiword entry is text that was left untranslated.
    expressions = pc.utf8_lower(headwords.expressions.take(entries[entry_rows]))
    is_entry_copy = to_numpy(pc.equal(pc.utf8_lower(forms), expressions))
    is_entry_copy &= match_regex(expressions, " ")
    is_entry_copy[top_groups] = False
    listed_groups = listed_groups[~is_entry_copy[listed_groups]]
    items = pa.StructArray.from_arrays(
        [forms.take(listed_groups), counts[listed_groups]], ["form", "count"]
    )
    list_lengths = np.bincount(entry_rows[listed_groups], minlength=len(entries))
    offsets = compute_offsets(list_lengths, np.int32)
    columns = {"translations": pa.ListArray.from_arrays(offsets, items)}
    confidences, top_rows = np.zeros(len(entries)), entry_rows[top_groups]
    confidences[top_rows] = _estimate_confidence(supports[top_groups], match_counts[top_rows])
    columns["translation_confidence"] = pa.array(confidences.round(CONFIDENCE_DECIMALS))

    lines = target.get_line_indexes(positions[:, 0])
    length_scores = -np.abs(source.lengths[lines] - IDEAL_PAIR_LENGTH)
    example_lines = lines[find_argmax_by_group(group_ids, length_scores)][top_groups]
    for name, text in ("aligned_source", source), ("aligned_target", target):
        examples = to_arrow_strings([text.lines[line] for line in example_lines])
        columns[name] = scatter_strings(examples, entry_rows[top_groups], len(entries))
    return columns


def _find_other_spellings(aligned: AlignedMatches, entries: Array, entry_rows: Array) -> Array:
    """Return bool[match]: the acronyms of a multiword entry, and the expansions of an acronym.

    Their translations are of their own kind: "LV" translates "LV", but not "logical volume".
    """
    evidence, vocabulary = aligned.evidence, aligned.evidence.corpus.vocabulary
    forms = pc.replace_substring_regex(vocabulary.forms, "s$", "")
    is_acronym = to_numpy(pc.utf8_is_upper(forms))[evidence.modal_variants.words[:, 0]]
    is_acronym &= evidence.lengths == 1
    headwords, candidates = np.append(entries, 0)[entry_rows], aligned.matches.ids
    has_other_length = evidence.lengths[candidates] != evidence.lengths[headwords]
    return np.asarray(has_other_length & (is_acronym[candidates] | is_acronym[headwords]))


def _estimate_confidence(supports: Array, match_counts: Array) -> Array:
    """Return a value from 0 to 1 that grows with a translation's count and with its share.

    `supports` counts each match of the translation by its agreement with the links.
    """
    return np.asarray(supports / (supports + 1) * np.sqrt(supports / match_counts))


def _merge_equal_forms(
    forms: pa.Array, entry_rows: Array, counts: Array, supports: Array
) -> tuple[Array, Array]:
    """Move the totals of an entry's translations that are spelled alike to the most frequent."""
    spellings = pc.replace_substring_regex(pc.utf8_lower(forms), r"[\s\pP]", "")
    order = np.argsort(-counts, kind="stable")
    keys = pack_pairs(entry_rows, intern_values(spellings)[0])
    distinct_keys, first_indexes = np.unique(keys[order], return_index=True)
    representatives = order[first_indexes][np.searchsorted(distinct_keys, keys)]
    merged_counts = np.bincount(representatives, counts, len(counts)).astype(np.int64)
    return merged_counts, np.bincount(representatives, supports, len(counts))


def _find_truncations(forms: pa.Array, entry_rows: Array, counts: Array) -> list[int]:
    """Return the translations that are part of a longer one, as "disque" is of "disque dur"."""
    order = np.lexsort((-counts, entry_rows))
    ranks = compute_positions_in_runs(find_run_offsets(entry_rows[order]))
    order = order[ranks < 2 * MAX_TRANSLATION_COUNT]
    words = pc.replace_substring_regex(pc.utf8_lower(forms.take(order)), r"s?(\s|'|’|$)", " ")
    texts = join_columns(" ", words).to_pylist()
    items = list(zip(order.tolist(), texts, counts[order].tolist(), strict=True))
    return [
        index
        for start, end in pairwise(find_run_offsets(entry_rows[order]).tolist())
        for (index, part, part_count), (_, whole, whole_count) in permutations(items[start:end], 2)
        if part in whole and part != whole and whole_count >= MIN_WHOLE_SHARE * part_count
    ]


def _group_phrases(target: TaggedLines, entry_rows: Array, positions: Array) -> Array:
    """Group an entry's phrases by content lemmas, so "tenir compte de" joins "tenir compte"."""
    lemmas = np.append(target.lemmas, NO_WORD)[positions]
    is_function_word = np.isin(target.tags, get_tag_ids(*FUNCTION_WORD_TAGS))
    is_content = np.append(~is_function_word, False)[positions]
    lemmas[~is_content & is_content.any(axis=1, keepdims=True)] = NO_WORD
    keys = compute_keys(lemmas, target.lemma_vocabulary.codes, entry_rows)
    return np.unique(keys, return_inverse=True)[1]


def _to_variants(aligned: AlignedMatches, candidates: Array, positions: Array) -> Variants:
    """Represent target phrases as variants of `candidates`, to reuse the formatting of variants."""
    target, zeros = aligned.alignment.target, np.zeros(len(candidates), np.int64)
    words = np.append(target.words, NO_WORD)[positions]
    is_initial = np.isin(positions[:, 0], target.line_offsets)
    is_initial |= target.corpus.vocabulary.has_note(HEADING)[words[:, 0]]
    return Variants(
        candidates=candidates,
        counts=np.ones(len(candidates), np.int64),
        words=words,
        gaps=np.zeros(words.shape, bool),
        inverted=np.zeros(len(candidates), bool),
        categories=aligned.evidence.modal_variants.categories[candidates],
        verbal=aligned.evidence.modal_variants.verbal[candidates],
        is_sentence_initial=is_initial,
        example_positions=positions[:, 0],
        example_penalties=zeros,
    )


def _score_phrases(target: TaggedLines, phrases: Variants, has_plural_headword: Array) -> Array:
    """Score by the frequency of the lemma sequence.

    Ties go to a frequent form that has the headword's number, has no affix, and is not initial.
    """
    vocabulary = target.corpus.vocabulary
    hash_codes = generate_hash_codes(2 * len(vocabulary))

    def count_equal_rows(rows: Array) -> Array:
        keys = compute_keys(rows, hash_codes, phrases.candidates)
        _, key_ids, counts = np.unique(keys, return_inverse=True, return_counts=True)
        return np.asarray(counts[key_ids])

    has_plural = phrases.look_up(is_plural(target.corpus), False).any(axis=1)
    has_affix = vocabulary.has_note(ARTICLE) | vocabulary.has_note(POSSESSED)
    penalties = NUMBER_MISMATCH_PENALTY * (has_plural != has_plural_headword)
    penalties += phrases.look_up(has_affix, False).sum(axis=1) + phrases.is_sentence_initial
    lemmas = phrases.look_up(target.lemma_vocabulary.ids_by_type[VERBAL])
    tie_breakers = count_equal_rows(phrases.words) / len(lemmas) / 10.0**penalties
    return np.asarray(count_equal_rows(lemmas) + tie_breakers)


def _rank_translations(
    target: TaggedLines, citations: Variants, counts: Array, scores: Array, entry_rows: Array
) -> tuple[Array, Array]:
    """Return the translations to list, by entry, score and count; and each entry's first one."""
    lemma_vocabulary = target.lemma_vocabulary
    type_frequencies = lemma_vocabulary.counts[lemma_vocabulary.ids_by_type[VERBAL]]
    # Of two equally frequent translations, the one with the rarer word is less likely to be noise.
    min_frequencies = citations.look_up(type_frequencies, np.inf).min(axis=1)
    order = np.lexsort((min_frequencies, -counts, -scores, entry_rows))
    offsets = find_run_offsets(entry_rows[order])
    top_translations = order[offsets[:-1]]
    max_counts = np.repeat(counts[top_translations], np.diff(offsets))
    is_listed = compute_positions_in_runs(offsets) < MAX_TRANSLATION_COUNT
    is_listed &= counts[order] >= MIN_RELATIVE_COUNT * max_counts
    return order[is_listed], top_translations


def _normalize_citations(corpus: Corpus, citations: Variants, is_base_form: Array) -> Variants:
    """Drop the article in "date et l'heure", and mark the verb in "ouvre le fichier" as one.

    `is_base_form` tells whether the source starts its line with an uninflected word. If that is
    an imperative, it is often tagged as a noun.
    """
    tags = np.where(citations.words == NO_WORD, -1, citations.look_up(corpus.vocabulary.tags))
    is_dropped = (tags == TAG_IDS["DET"]) & (np.roll(tags, 1, axis=1) == TAG_IDS["CCONJ"])
    is_dropped &= citations.verbal[:, None] == 0
    order = np.argsort(is_dropped, axis=1, kind="stable")
    words = np.take_along_axis(np.where(is_dropped, NO_WORD, citations.words), order, axis=1)
    is_verbal = is_base_form & (tags[:, 0] == TAG_IDS["VERB"])
    verbal = np.where(is_verbal, 1, citations.verbal).astype(citations.verbal.dtype)
    return replace(citations, words=words, verbal=verbal)


def _format_translations(
    corpus: Corpus, citations: Variants, should_singularize: Array
) -> pa.Array:
    """Format citation forms, undoing inflection that only mirrored the source sentence."""
    vocabulary, tags = corpus.vocabulary, citations.look_up(corpus.vocabulary.tags)
    is_single_word = citations.words[:, 1] == NO_WORD
    in_head = ((tags == TAG_IDS["ADP"]).cumsum(axis=1) == 0) & (citations.words != NO_WORD)
    is_plural_noun = citations.look_up(is_plural(corpus), False) & in_head
    # The singular of a phrase follows from its words only where plurals are marked by a suffix.
    singulars = _find_singulars(vocabulary)
    has_singular = citations.look_up(to_numpy(singulars.is_valid()), False)
    is_changed = in_head & np.isin(tags, get_tag_ids("NOUN", "ADJ"))
    is_changed &= citations.look_up(is_inflected(vocabulary), False)
    can_singularize = is_single_word | (has_singular | ~is_changed).all(axis=1)
    is_rewritten = should_singularize & is_plural_noun.any(axis=1) & can_singularize
    is_rewritten |= is_single_word & (tags[:, 0] == TAG_IDS["ADJ"])
    is_rewritten &= ~find_verb_positions(citations, corpus).any(axis=1)

    # Each word is taken from one of three tables: 0 as it is, 1 singular, 2 as its lemma.
    tables = [vocabulary.forms, singulars.fill_null(""), vocabulary.lemmas]
    table_ids = np.where(is_single_word[:, None], 2 * in_head, is_changed)
    texts = join_words(pa.concat_arrays(tables), citations.words + len(vocabulary) * table_ids, " ")
    rewritten = detokenize_array(texts, corpus.detokenization_rules)
    return pc.if_else(is_rewritten, rewritten, format_variants(citations, corpus, cite=True))


def _find_singulars(vocabulary: Vocabulary) -> pa.Array:
    """Return the singular of each word type that ends in "s" or "x", or else null.

    "Tropicales" keeps its gender if "tropicale" is attested. "Sociaux" and nouns take their lemma.
    """
    forms, lemmas = vocabulary.lowercase_forms, vocabulary.lemmas
    stems = pc.utf8_slice_codeunits(forms, 0, -1)
    attested = join_columns(forms, " ", lemmas)
    is_attested = find_indices(join_columns(stems, " ", lemmas), attested) >= 0
    has_suffix = match_regex(forms, "s$")
    uses_lemma = match_regex(forms, "x$") | (has_suffix & (vocabulary.tags == TAG_IDS["NOUN"]))
    uses_lemma |= has_suffix & to_numpy(pc.equal(stems, lemmas))
    return pc.if_else(has_suffix & is_attested, stems, pc.if_else(uses_lemma, lemmas, None))


def _reduce_participles(corpus: Corpus, citations: Variants, forms: pa.Array) -> pa.Array:
    """Drop the agreement of a final participle that has no noun: "non indexées", "non indexé".

    The form without agreement is the shortest attested one that lacks at most two final letters.
    """
    vocabulary, tags = corpus.vocabulary, citations.look_up(corpus.vocabulary.tags)
    last_words = take_per_row(citations.words, (citations.words != NO_WORD).sum(axis=1) - 1)
    is_participle = (vocabulary.tags[last_words] == TAG_IDS["VERB"]) & (citations.verbal == 0)
    is_participle &= ~np.isin(tags, get_tag_ids("NOUN", "PROPN")).any(axis=1)
    attested = join_columns(vocabulary.lowercase_forms, " ", vocabulary.lemmas)
    words, lemmas = vocabulary.lowercase_forms.take(last_words), vocabulary.lemmas.take(last_words)
    reduced = forms
    for suffix_length in (1, 2):
        stems = pc.utf8_slice_codeunits(words, 0, -suffix_length)
        is_attested = find_indices(join_columns(stems, " ", lemmas), attested) >= 0
        shortened = pc.utf8_slice_codeunits(forms, 0, -suffix_length)
        is_reduced = is_participle & is_attested & to_numpy(pc.not_equal(words, lemmas))
        reduced = pc.if_else(is_reduced, shortened, reduced)
    return reduced
