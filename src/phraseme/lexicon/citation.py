"""The choice of the variant that becomes a candidate's citation form.

A citation form is attested in the corpus, and is never a string of lemmas. The verb of a verbal
expression becomes its lemma, and an attached article may be removed. In a language with a
declension table, a noun phrase is then put in the nominative: see `agreement`.
"""

from dataclasses import replace

import numpy as np
import pyarrow.compute as pc

from phraseme.candidates.keys import compute_keys, generate_hash_codes
from phraseme.corpus.corpus import Corpus
from phraseme.evidence.evidence import Evidence
from phraseme.evidence.forms import is_inflected
from phraseme.evidence.variants import Variants
from phraseme.languages.normalization import normalize_spelling_array
from phraseme.lexicon.agreement import AgreementGroups, find_agreement_groups
from phraseme.lexicon.citation_forms import find_slot_positions, find_verb_positions
from phraseme.lexicon.word_analysis import (
    ANY_NUMBER,
    PLURAL_BIT,
    find_plural_types,
    get_word_analyzer,
)
from phraseme.matching.matches import NO_WORD
from phraseme.runtime.arrays import (
    Array,
    find_argmax_by_group,
    find_indices,
    intern_integers,
    intern_values,
    match_regex,
    to_arrow_strings,
)
from phraseme.tagging.word_types import ARTICLE, POSSESSED
from phraseme.tags import CATEGORIES, TAG_IDS

# A penalty is how many times more frequent a variant must be in order to be cited.
# For plurals it depends on the category: "human rights", but "prime minister".
PLURAL_PENALTY = {"compound": 10.0, "word": 10.0, "other": 2.0, "light-verb": 2.0}
# "Our minds" is plural only because its possessor is.
PLURAL_WITH_SLOT_PENALTY = 12.0
# A form that may have either number gets the penalty for plurals, raised to this power.
AMBIGUOUS_NUMBER_POWER = 1.5
# The factor for a name in the nominative, and for each word with a marked spelling: "всё".
DICTIONARY_FORM_BONUS = 10.0
GAP_PENALTY = 1e6
PERSONAL_FORM_PENALTY = 1e3
POSSESSIVE_SUFFIX_PENALTY = 30.0
ARTICLE_PENALTY = 6.0
HIDDEN_ARTICLE_PENALTY = 1001
MIN_ARTICLE_AGREEMENT_SHARE = 0.1
# These are cited with the article that they usually have: בסך הכול.
FIXED_CATEGORIES = [CATEGORIES.index(name) for name in ("adverbial", "connective", "idiom")]


def is_plural(corpus: Corpus, words: Array | None = None) -> Array:
    """Test each word type by its form, so that "States" is plural even where tagged as a name.

    If the result is needed only for the type ids `words`, passing them saves time.
    """
    if analyzer := get_word_analyzer(corpus.language):
        return find_plural_types(corpus, analyzer, words)
    vocabulary = corpus.vocabulary
    form_ids, _ = vocabulary.interned_lowercase_forms
    is_plural_noun = is_inflected(vocabulary) & (vocabulary.tags == TAG_IDS["NOUN"])
    if endings := corpus.language.plural_endings:
        is_plural_noun &= match_regex(vocabulary.lowercase_stems, f"(?:{endings})$")
    return np.bincount(form_ids, is_plural_noun)[form_ids] > 0


def choose_citation_variants(evidence: Evidence) -> Variants:
    """Return one variant per candidate: first choose its inflection, then its capitalization."""
    corpus, variants = evidence.corpus, evidence.variants
    stems = corpus.vocabulary.lowercase_stems
    groups = None
    if analyzer := get_word_analyzer(corpus.language):
        groups = find_agreement_groups(variants, corpus, analyzer)
        stems = normalize_spelling_array(stems, corpus.language)
    stem_ids, distinct_stems = intern_values(stems)

    # Variants that differ only in capitals, attached articles, verb form or slot filler are pooled.
    is_slot = find_slot_positions(variants, corpus)
    is_ignored = find_verb_positions(variants, corpus) | is_slot
    seeds = 2 * variants.candidates + variants.gapped
    if groups:  # So are those that differ only in the case of their agreement group.
        is_ignored, seeds = is_ignored | groups.is_member, (ANY_NUMBER + 1) * seeds + groups.numbers
    stem_rows = np.where(is_ignored, NO_WORD, variants.look_up(stem_ids))
    pool_keys = compute_keys(stem_rows, generate_hash_codes(len(distinct_stems)), seeds)
    pool_ids, _ = intern_integers(pool_keys)
    # Only a nominative shows if a name agrees or is a genitive: "Дед Мороз", "басня Крылова".
    weights = variants.counts
    if groups:
        is_name = (evidence.tags == TAG_IDS["PROPN"]).any(axis=1)[variants.candidates]
        weights = weights * DICTIONARY_FORM_BONUS ** (is_name & groups.is_nominative)
    pooled_counts = np.bincount(pool_ids, weights)[pool_ids]
    scores = _apply_penalties(evidence, pooled_counts, np.asarray(is_slot.any(axis=1)), groups)
    best_pools = pool_ids[find_argmax_by_group(variants.candidates, scores)]

    # Only a sentence-medial match shows whether an expression is capitalized, so it scores at
    # least 1, and a sentence-initial one below 1.
    scores = np.where(variants.is_sentence_initial, 1 - 1 / (weights + 1), weights)
    scores /= np.where(_has_hidden_article(evidence, variants), HIDDEN_ARTICLE_PENALTY, 1)
    if groups:
        marked_letters = "".join(letter for letter, _ in corpus.language.same_spelling)
        is_marked = match_regex(corpus.vocabulary.lowercase_stems, "|".join(marked_letters) or "^$")
        has_marked_spelling = variants.look_up(is_marked, False)
        marked_counts = has_marked_spelling.sum(axis=1) * ~variants.is_sentence_initial
        scores *= DICTIONARY_FORM_BONUS**marked_counts
    scores *= pool_ids == best_pools[variants.candidates]
    citations = variants.take(find_argmax_by_group(variants.candidates, scores))
    return _remove_articles(evidence, citations) if corpus.language.attached_article else citations


def _apply_penalties(
    evidence: Evidence, counts: Array, has_slot: Array, groups: AgreementGroups | None
) -> Array:
    """Divide each variant's count by the penalties for what a dictionary would not print."""
    corpus, variants = evidence.corpus, evidence.variants
    vocabulary, language = corpus.vocabulary, corpus.language

    def has_word(type_mask: Array) -> Array:
        return np.asarray(variants.look_up(type_mask, False).any(axis=1))

    category_penalties = np.array([PLURAL_PENALTY.get(category, 1) for category in CATEGORIES])
    plural_penalties = category_penalties[evidence.modal_variants.categories[variants.candidates]]
    plural_penalties[has_slot] = PLURAL_WITH_SLOT_PENALTY
    has_plural = variants.look_up(is_plural(corpus, variants.words), False)
    plural_counts = has_plural.sum(axis=1)
    if endings := language.plural_adjectives:
        # The complement of a noun keeps its usual number: "base de datos".
        is_head = np.cumsum(variants.look_up(vocabulary.tags) == TAG_IDS["ADP"], axis=1) == 0
        is_head |= ~is_head[:, :1] | (variants.verbal[:, None] == 1)
        plural_counts = (has_plural & is_head).sum(axis=1)
        # In "contrat bilatéraux", the adjective agrees with something outside the expression.
        is_plural_adjective = is_inflected(vocabulary) & (vocabulary.tags == TAG_IDS["ADJ"])
        is_plural_adjective &= match_regex(vocabulary.lowercase_stems, f"(?:{endings})$")
        has_plural_adjective = (variants.look_up(is_plural_adjective, False) & is_head).any(axis=1)
        plural_counts = np.maximum(plural_counts, has_plural_adjective)
    if groups:
        # After the group, the usual number stays: "защита прав". An ambiguous form, such as
        # "права", is evidence for neither number.
        is_ambiguous = groups.numbers == ANY_NUMBER
        group_plural_counts = (groups.numbers == PLURAL_BIT) + AMBIGUOUS_NUMBER_POWER * is_ambiguous
        plural_counts = np.where(groups.numbers, group_plural_counts, plural_counts)
    personal_forms = to_arrow_strings(language.personal_forms)
    is_personal = find_indices(vocabulary.lowercase_forms, personal_forms) >= 0

    scores = counts / plural_penalties**plural_counts
    scores /= np.where(has_word(vocabulary.has_note(POSSESSED)), POSSESSIVE_SUFFIX_PENALTY, 1)
    scores /= np.where(has_word(is_personal) & (variants.verbal == 1), PERSONAL_FORM_PENALTY, 1)
    scores /= np.where(variants.gapped, GAP_PENALTY, 1)
    return np.asarray(scores)


def _has_hidden_article(evidence: Evidence, variants: Variants) -> Array:
    """Test whether the first word's article merged into a preposition, as in בשינויים המחויבים.

    That is so if only the second word has an article, and it is an adjective or the two words often
    both have one, as in הים התיכון.
    """
    vocabulary = evidence.corpus.vocabulary
    has_article = np.append(vocabulary.has_note(ARTICLE), False)
    has_two_articles = np.logical_and(*has_article[evidence.variants.words[:, :2]].T)
    has_agreement = evidence.compute_share(has_two_articles) >= MIN_ARTICLE_AGREEMENT_SHARE
    first_has_article, second_has_article = has_article[variants.words[:, :2]].T
    second_is_adjective = vocabulary.tags[variants.words[:, 1]] == TAG_IDS["ADJ"]
    should_agree = second_is_adjective | has_agreement[variants.candidates]
    return np.asarray(second_has_article & ~first_has_article & should_agree)


def _remove_articles(evidence: Evidence, citations: Variants) -> Variants:
    """Cite בית הספר as בית ספר, but keep the article that שר האוצר nearly always has."""
    vocabulary, variants = evidence.corpus.vocabulary, evidence.variants
    has_article = vocabulary.has_note(ARTICLE)
    is_definite = np.asarray(variants.look_up(has_article, False).any(axis=1))
    definite_counts = evidence.compute_share(is_definite) * evidence.counts
    keeps_article = definite_counts >= ARTICLE_PENALTY * (evidence.counts - definite_counts + 1)
    keeps_article &= ~_has_hidden_article(evidence, citations)
    keeps_article |= np.isin(evidence.modal_variants.categories, FIXED_CATEGORIES)
    indefinite_forms = pc.if_else(has_article, "", vocabulary.lowercase_forms)
    stem_types = find_indices(vocabulary.lowercase_stems, indefinite_forms)
    stripped = citations.look_up(np.where(has_article, stem_types, np.arange(len(stem_types))))
    # The form without the article may not occur in the corpus.
    keeps_article |= ((stripped < 0) & (citations.words != NO_WORD)).any(axis=1)
    words = np.where(keeps_article[:, None], citations.words, stripped)
    return replace(citations, words=words.astype(np.int32))
