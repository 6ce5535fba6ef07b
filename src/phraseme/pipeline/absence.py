"""Why an expression is not a candidate."""

import numpy as np

from phraseme.corpus.attachment import merge_shard_clitics
from phraseme.corpus.corpus import Corpus
from phraseme.corpus.reading import PreparedInput
from phraseme.evidence.subsequences import gather_subsequence_statistics
from phraseme.formats.sources import Passage
from phraseme.matching.automaton import VERBAL
from phraseme.matching.matches import NO_WORD
from phraseme.matching.query import DEFAULT_MAX_LENGTH
from phraseme.pipeline.extra_candidates import get_extra_lengths, has_extra_candidates
from phraseme.pipeline.scoring import DiscoveryResult
from phraseme.runtime.arrays import Array, find_indices, to_arrow_strings
from phraseme.tagging.word_types import WordType, parse_word_type
from phraseme.tags import TAG_IDS, TAGS, get_tag_ids

# An explanation reports tagging if the patterns match less than this share of a term's occurrences.
MIN_MATCHED_SHARE = 0.5


def tag_expression(expression: str, corpus: Corpus) -> list[WordType]:
    """Tokenize and lemmatize `expression` as the words of `corpus` were."""
    language = corpus.language
    tagging = PreparedInput(language, corpus.tagger, corpus.corrections, iter(()))
    shard = corpus.tagger and tagging.build_corrected_shard([Passage(0, "", expression)])
    if not shard:
        return [WordType(word, word, "X") for word in expression.split()]
    shard = merge_shard_clitics(shard, language)
    word_types = shard.types.take(shard.type_ids).to_pylist()
    return list(map(parse_word_type, word_types))


def describe_absence(result: DiscoveryResult, words: list[WordType]) -> str:
    """Return the first condition for being a candidate that `words` fail."""
    query, candidates = result.plan.query, result.evidence.candidates
    corpus, min_count = candidates.corpus, candidates.min_count
    max_length = query.max_length
    if has_extra_candidates(result.plan):
        max_length = get_extra_lengths(result.plan)[-1]
    if not query.min_length <= len(words) <= max_length:
        lengths = " to ".join(map(str, dict.fromkeys([query.min_length, max_length])))
        return f"candidates have {lengths} words, and this has {len(words)}."
    type_ids = []
    for word in words:
        if not len(matching_ids := _find_word_types(corpus, word)):
            return f"the word “{word.form}” never occurs in the corpus."
        type_ids.append(matching_ids[corpus.vocabulary.counts[matching_ids].argmax()])

    vocabulary = candidates.lemma_vocabulary
    lemma_ids = np.full((1, max(DEFAULT_MAX_LENGTH, len(words))), NO_WORD)
    lemma_ids[0, : len(words)] = vocabulary.ids_by_type[VERBAL, type_ids]

    def count_sequence(text: Corpus) -> int:
        if len(words) == 1:  # Subsequence statistics cover only two words or more.
            is_match = vocabulary.ids_by_type[VERBAL] == lemma_ids[0, 0]
            return int(text.vocabulary.counts[is_match].sum())
        statistics = gather_subsequence_statistics(text, vocabulary, lemma_ids)
        return int(statistics.get_counts(lemma_ids)[0])

    if not (count := count_sequence(corpus)):
        return "its words occur in the corpus, but never together in this order."
    if count < min_count:
        has_duplicates = candidates.duplicates and count_sequence(candidates.duplicates)
        scope = " outside duplicate sentences" if has_duplicates else ""
        return (
            f"it occurs {format_occurrences(count)}{scope}, below the minimum count of "
            f"{min_count}. Try `min_count={count}`."
        )
    tags = " ".join(TAGS[tag] for tag in corpus.vocabulary.tags[type_ids])
    advice = _suggest_correction(corpus, np.array(type_ids)) if query.finds_terms else ""
    if advice and tags.startswith("DET "):
        advice = f" A term has no determiner, so try it without “{words[0].form}”."
    required_count = min_count if min_count > 1 else "any"
    return (
        f"it occurs {format_occurrences(count)}, but no pattern matches {required_count} of these "
        f"occurrences. Its most frequent part-of-speech tags are {tags}.{advice}"
    )


def describe_tag_losses(result: DiscoveryResult, index: int) -> str:
    """Say how tags count against the term at `index`, after a space, or return ""."""
    evidence = result.evidence
    length = evidence.lengths[index]
    type_ids = evidence.modal_variants.words[index, :length]
    if length == 1:
        total = evidence.word_counts[index, 0]
    else:
        total = evidence.subsequences.get_counts(evidence.lemmas[[index]])[0]
    advice = _suggest_correction(evidence.corpus, type_ids)
    if length == 1 and evidence.tags[index, 0] in get_tag_ids("VERB", "ADJ"):
        return f" It is tagged {TAGS[evidence.tags[index, 0]]}, and most terms are nouns.{advice}"
    if evidence.counts[index] < MIN_MATCHED_SHARE * total:
        return f" Its words occur {format_occurrences(int(total))}, mostly with other tags.{advice}"
    return ""


def _suggest_correction(corpus: Corpus, type_ids: Array) -> str:
    """Propose to tag as a noun the word that most often has a tag that keeps a term out."""
    vocabulary = corpus.vocabulary
    form_ids, _ = vocabulary.interned_lowercase_forms
    is_noun = np.isin(vocabulary.tags, get_tag_ids("NOUN", "PROPN"))
    noun_counts = np.bincount(form_ids, vocabulary.counts * is_noun)
    shares = (
        1 - (noun_counts / np.bincount(form_ids, vocabulary.counts).clip(1))[form_ids[type_ids]]
    )
    # An adjective, and a function word between two others, are normal parts of a term.
    tags = vocabulary.tags[type_ids]
    shares[1:-1] *= ~np.isin(tags[1:-1], get_tag_ids("ADP", "CCONJ", "DET"))
    shares[tags == TAG_IDS["ADJ"]] /= 10
    form = vocabulary.forms[type_ids[shares.argmax()]].as_py()
    return (
        f" If “{form}” is a noun, pass as `corrections` a CSV file with the lines "
        f"“form,tag” and “{form},NOUN”."
    )


def format_occurrences(count: int) -> str:
    """Return "once", or "12 times"."""
    return "once" if count == 1 else f"{count:,} times"


def _find_word_types(corpus: Corpus, word: WordType) -> Array:
    """Return the ids of the word types with the form of `word`, or else with its lemma."""
    vocabulary = corpus.vocabulary
    is_match = find_indices(vocabulary.lowercase_forms, to_arrow_strings([word.form.lower()])) == 0
    if not is_match.any():
        is_match = find_indices(vocabulary.lemmas, to_arrow_strings([word.lemma])) == 0
    return np.flatnonzero(is_match)
