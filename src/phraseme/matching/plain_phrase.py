"""A search for plain words, which also finds the spellings that `discover` counts with them."""

import operator
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pyarrow.compute as pc

from phraseme.corpus.corpus import Corpus
from phraseme.languages import LanguagePack
from phraseme.languages.normalization import (
    normalize_spelling,
    normalize_spelling_array,
    normalize_token,
)
from phraseme.matching.modifiers import list_modifier_lemmas
from phraseme.matching.patterns.tree import (
    AlternationNode,
    Condition,
    Pattern,
    PatternNode,
    RepeatNode,
    SequenceNode,
    TokenNode,
)
from phraseme.matching.rules import GAP_BARRIER_ATTRIBUTE, MAX_VERBAL_GAP
from phraseme.matching.verb_final import find_final_verb, iter_verb_final_orders
from phraseme.matching.word_parts import lemmatize_parts, split_hyphenated_word
from phraseme.runtime.arrays import contains_any_char, find_indices, to_arrow_strings
from phraseme.tagging.built_in import get_lemmatizer, load_built_in_tagger
from phraseme.tagging.declension import load_declension_table
from phraseme.tagging.tokenizer import Tokenizer
from phraseme.tagging.verb_clitics import VerbCliticSplitter
from phraseme.tagging.word_types import WordType
from phraseme.tags import CONTENT_TAGS, TAGS

# The number of ways to hyphenate a phrase doubles with each word.
MAX_PHRASE_LENGTH = 8


def parse_plain_phrase(pattern: Pattern, corpus: Corpus) -> list[str]:
    """Return the lowercase words of a pattern of two or more plain words, and otherwise [].

    In a language with separable verbs or a declension table, one word is enough.
    """
    nodes = pattern.node.children if isinstance(pattern.node, SequenceNode) else (pattern.node,)
    words = []
    for node in nodes:
        if not (isinstance(node, TokenNode) and node.conditions):
            return []
        word = re.sub(r"\\(.)", r"\1", node.conditions[0].regex)
        if node != TokenNode((Condition("word", node.conditions[0].regex),)):
            return []
        if re.escape(word) != node.conditions[0].regex:
            return []
        # The corpus has "John's" and "input/output" as several tokens.
        for token in [word] if word.isalnum() else Tokenizer(corpus.language).split(word):
            words += split_hyphenated_word(normalize_token(token).lower(), corpus.language)
    language = corpus.language
    # A pattern that names a clitic is written for the segmented tokens.
    has_clitic = any(word in (language.attached_article, *language.suffixes) for word in words)
    min_length = 1 if language.separable_particles or load_declension_table(language) else 2
    return words if min_length <= len(words) <= MAX_PHRASE_LENGTH and not has_clitic else []


def expand_plain_phrase(pattern: Pattern, words: list[str], corpus: Corpus) -> Pattern:
    """Let any run of `words` match one hyphenated token, and any word match after an article."""
    attributes = ("word", "stem") if corpus.language.attached_article else ("word",)
    hyphenated_forms = _find_hyphenated_forms(words, corpus)

    def build_node(start: int) -> PatternNode:
        steps = [(Condition("word", re.escape(words[start])), start + 1)]
        steps += [
            (Condition("form", "|".join(map(re.escape, sorted(forms)))), end)
            for (first, end), forms in hyphenated_forms.items()
            if first == start
        ]
        alternatives: list[PatternNode] = []
        for condition, end in steps:
            names = attributes if end == start + 1 else (condition.attribute,)
            head = AlternationNode(
                tuple(TokenNode((replace(condition, attribute=name),)) for name in names)
            )
            alternatives.append(SequenceNode((head, build_node(end))) if end < len(words) else head)
        return AlternationNode(tuple(alternatives))

    nodes = (pattern.node, build_node(0), *_iter_grammatical_variants(words, corpus))
    return replace(pattern, node=AlternationNode(nodes))


def _iter_grammatical_variants(forms: list[str], corpus: Corpus) -> Iterator[PatternNode]:
    """Yield the phrase with its contractions split, in any case, and in each order of a clause."""
    language = corpus.language
    contractions = (
        load_built_in_tagger(language).model.multiword_tokens if language.has_tagger else {}
    )
    splitter = VerbCliticSplitter(language, get_lemmatizer(language))
    split_forms = [
        part.lower()
        for form in forms
        for part, *_ in contractions.get(form) or splitter.split(form) or [[form]]
    ]
    if not load_declension_table(language):
        if split_forms != forms:
            yield SequenceNode(tuple(_build_word_node([form]) for form in split_forms))
        is_attached = split_forms[0] != forms[0] or "".join(forms[1:]).startswith("-")
        if is_attached and split_forms[1] in language.reflexives:
            yield from _iter_reflexive_orders(split_forms, language)
        return
    analyses = [_look_up_form(form, corpus) for form in split_forms]
    verb_index = find_final_verb([word for word, _ in analyses], language, is_verbal=False)
    # As for any plain word, a form that is no lemma matches only itself; except in a noun phrase.
    is_declined = len(forms) > 1 and analyses[0][0].upos in CONTENT_TAGS and verb_index < 0
    nodes = []
    for word, spellings in analyses:
        if is_declined:
            is_modifier = word.upos in ("ADJ", "VERB", "X") and word is not analyses[-1][0]
            spellings += list_modifier_lemmas(word.form, language) if is_modifier else []
            spellings.append(word.lemma)
        nodes.append(_build_word_node(spellings))
    if verb_index < 0:
        yield SequenceNode(tuple(nodes))
        return
    in_clause = Condition(GAP_BARRIER_ATTRIBUTE, "", is_negated=True)
    for order in iter_verb_final_orders(len(nodes), verb_index):
        children: list[PatternNode] = [nodes[order[0]]]
        for previous, index in pairwise(order):
            if not previous < index < verb_index:
                # Without the next word, so that only its nearest occurrence matches.
                is_other = replace(nodes[index].conditions[0], is_negated=True)
                gap = TokenNode((in_clause, is_other), is_gap=True)
                children.append(RepeatNode(gap, 0, MAX_VERBAL_GAP))
            children.append(nodes[index])
        yield SequenceNode(tuple(children))


def _iter_reflexive_orders(forms: list[str], language: LanguagePack) -> Iterator[PatternNode]:
    """Yield a verb and its pronoun in either order: "darse cuenta", "se ha dado cuenta"."""
    verb = _build_word_node([forms[0], get_lemmatizer(language)(forms[0], "VERB")])
    pronoun = _build_word_node([forms[1], forms[1].removeprefix("-")])
    auxiliary = RepeatNode(TokenNode((Condition("upos", "AUX"),), is_gap=True), 0, 1)
    rest = [_build_word_node([form]) for form in forms[2:]]
    yield SequenceNode((verb, pronoun, *rest))
    yield SequenceNode((pronoun, auxiliary, verb, *rest))


def _build_word_node(spellings: list[str]) -> TokenNode:
    return TokenNode((Condition("word", "|".join(map(re.escape, spellings))),))


def _look_up_form(form: str, corpus: Corpus) -> tuple[WordType, list[str]]:
    """Return the most frequent analysis of the lowercase `form`, and its spellings in `corpus`."""
    vocabulary, language = corpus.vocabulary, corpus.language
    query = to_arrow_strings([normalize_spelling(form, language)])
    spellings, counts = {form}, np.zeros(len(vocabulary))
    for strings in (vocabulary.lowercase_forms, pc.utf8_lower(vocabulary.lemmas)):
        is_match = find_indices(normalize_spelling_array(strings, language), query) == 0
        spellings.update(strings.filter(is_match).to_pylist())
        counts[is_match] = vocabulary.counts[is_match]
    if not counts.any():  # The corpus may have only other cases.
        lemmatizer = get_lemmatizer(language)
        lemmas = {lemmatizer(form, tag).lower() for tag in ("ADJ", "NOUN")}
        is_match = find_indices(strings, to_arrow_strings(sorted(lemmas))) >= 0
        if not (counts := vocabulary.counts * is_match).any():
            return WordType(form, form, "X"), [form]
    type_id = counts.argmax()
    lemma = vocabulary.lemmas[type_id].as_py().lower()
    return WordType(form, lemma, TAGS[vocabulary.tags[type_id]]), sorted(spellings)


def _find_hyphenated_forms(words: list[str], corpus: Corpus) -> dict[tuple[int, int], set[str]]:
    """Map each range of `words` to the corpus's hyphenated forms that spell or inflect it."""
    vocabulary, language = corpus.vocabulary, corpus.language
    lemmatizer = get_lemmatizer(language)
    type_ids = np.flatnonzero(contains_any_char(vocabulary.forms, "-"))
    forms = vocabulary.lowercase_forms.take(type_ids).to_pylist()
    words = [normalize_spelling(word, language) for word in words]
    forms_by_range = defaultdict(set)
    for form, tag_id in zip(forms, vocabulary.tags[type_ids].tolist(), strict=True):
        parts = split_hyphenated_word(form, language)
        if len(parts) < 2:
            continue
        lemmas = lemmatize_parts(parts, TAGS[tag_id], language, lemmatizer)
        readings = [
            {normalize_spelling(text, language) for text in pair}
            for pair in zip(parts, lemmas, strict=True)
        ]
        for start in range(len(words) - len(parts) + 1):
            if all(map(operator.contains, readings, words[start:])):
                forms_by_range[start, start + len(parts)].add(form)
    return forms_by_range
