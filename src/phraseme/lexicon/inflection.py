"""Inflects entries that have no corpus variants, by inverting the lemmatizer."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise, product, takewhile

import numpy as np

from phraseme.formats.tagged.blocks import Block
from phraseme.languages import LanguagePack
from phraseme.languages.reference_statistics import load_reference_statistics
from phraseme.runtime.arrays import to_arrow_strings
from phraseme.tagging.built_in import get_lemmatizer
from phraseme.tagging.declension import DeclensionTable, load_declension_table
from phraseme.tagging.lemmatizer import INFLECTING_TAGS, apply_edit
from phraseme.tagging.loading import load_tagger

MAX_PLURAL_COUNT = 2
# The number of declined forms grows tenfold with each adjective.
MAX_MODIFIER_COUNT = 2


def inflect_expressions(expressions: list[str], language: LanguagePack) -> list[list[str]]:
    """Return the inflected forms of each expression. A proper name has none."""
    tagger = load_tagger(None, language) if expressions else None
    if not tagger:
        return [[] for _ in expressions]
    # Word lists often capitalize the first word of an entry.
    keeps_case = get_lemmatizer(language).capitalizes_nouns
    phrases = [
        (text.lower() if text[1:].islower() and not keeps_case else text).split()
        for text in expressions
    ]
    forms = to_arrow_strings([word for words in phrases for word in words])
    block = Block.from_words(np.array(list(map(len, phrases))), form=forms)
    tags = tagger.retag(block)["upos"].to_pylist()
    inflector = _Inflector(language)
    return [
        [" ".join(form) for form in inflector.iter_forms(words, tags[start:end])]
        for words, (start, end) in zip(phrases, pairwise(block.sentence_offsets), strict=True)
    ]


class _Inflector:
    """Inflects phrases, using only word forms that the reference statistics attest."""

    def __init__(self, language: LanguagePack) -> None:
        self._language = language
        self._declension_table = load_declension_table(language)
        self._function_words = set(language.function_words)
        self._lemmatizer = lemmatizer = get_lemmatizer(language)
        self._plural_ending = re.compile(
            f"(?:{language.plural_endings or language.plural_adjectives})$"
        )
        statistics = load_reference_statistics(language)
        self._zipf = dict(zip(statistics.words.to_pylist(), statistics.form_zipf, strict=False))
        # From a lemma and a tag to the forms.
        self._forms: dict[tuple[str, str], set[str]] = defaultdict(set)
        for form in self._zipf:
            for tag, (edit, _) in lemmatizer.get_paradigm(form).items():
                self._forms[apply_edit(form, edit), tag].add(form)
            # Treebanks have typos, such as "do" for "dog", so they only supplement a sparse list.
            if not lemmatizer.is_word_list_exhaustive:
                for tag in INFLECTING_TAGS:
                    if lemma := lemmatizer.treebank_lemmas.get(f"{form}\t{tag}"):
                        self._forms[lemma.lower() if self._declension_table else lemma, tag].add(
                            form
                        )

    def iter_forms(self, words: list[str], tags: list[str]) -> Iterator[list[str]]:
        """Yield the verbal forms of the phrase `words`, then its nominal forms."""
        if self._declension_table:
            yield from self._iter_declined_forms(words, tags, self._declension_table)
            return
        if words[0] in self._language.reflexives and len(words) > 1:
            for form in self.iter_forms(words[1:], ["VERB", *tags[2:]]):
                yield [words[0], *form]
            return
        # Without a sentence around it, "back up" is often not tagged as a verb.
        may_be_verbal = tags[0] in ("VERB", "AUX") or words[-1] in self._function_words
        verb_forms = sorted(self._forms.get((words[0], "VERB"), ())) if may_be_verbal else []
        slot_fillers = [self._language.slots.get(word, [word]) for word in words[1:]]
        yield from map(list, product(verb_forms or words[:1], *slot_fillers))
        if not self._function_words.intersection(words[1:]) or not verb_forms or tags[0] == "NOUN":
            yield from self._iter_nominal_forms(words, tags)

    def _iter_declined_forms(
        self, words: list[str], tags: list[str], table: DeclensionTable
    ) -> Iterator[list[str]]:
        """Yield the forms of the phrase's verb, or else the cases of its first noun phrase.

        Most combinations of an adjective and a noun do not agree, and so match no text.
        """
        verbs = [i for i, word in enumerate(words) if (word, "VERB") in self._forms]
        if verbs and (tags[verbs[0]] == "VERB" or "NOUN" not in tags):
            before, after = words[: verbs[0]], words[verbs[0] + 1 :]
            for form in sorted(self._forms[words[verbs[0]], "VERB"]):
                yield [*before, form, *after]
                yield [form, *before, *after]
            return
        head = len(list(takewhile(lambda tag: tag in ("ADJ", "VERB"), tags[:-1])))
        if tags[head] not in ("NOUN", "PROPN") or head > MAX_MODIFIER_COUNT:
            return
        alternatives = [self._find_forms(word, "ADJ") for word in words[:head]]
        for *modifiers, noun in product(*alternatives, self._find_forms(words[head], "NOUN")):
            declensions = [table.get_declension(word.lower(), "ADJ") for word in modifiers]
            numbers = set(table.get_declension(noun.lower(), "NOUN").numbers)
            if numbers.intersection(*(declension.numbers for declension in declensions)):
                yield [*modifiers, noun, *words[head + 1 :]]

    def _find_forms(self, word: str, tag: str) -> list[str]:
        """Return `word` and the other forms of its lemma, capitalized if `word` is."""
        forms = self._forms.get((self._lemmatizer(word.lower(), tag).lower(), tag), set())
        return sorted({word, *(form.capitalize() if word.istitle() else form for form in forms)})

    def _iter_nominal_forms(self, words: list[str], tags: list[str]) -> Iterator[list[str]]:
        # The head precedes the first function word: "points of view".
        content_length = len(list(takewhile(lambda word: word not in self._function_words, words)))
        if self._language.head_final_compounds:
            inflected_indices = [content_length - 1] if content_length else []  # "think tanks"
        else:
            inflected_indices = (
                [0, 1][:content_length] if tags[0] != "VERB" else []
            )  # "cartes bleues"
        alternatives = [[word] for word in words]
        for index in inflected_indices:
            alternatives[index] += self._find_plurals(words[index], tags[index])
        article = self._language.attached_article
        takes_article = article and len(inflected_indices) > 1 and not self._is_definite(words[1])
        for form in map(list, product(*alternatives)):
            yield form
            if takes_article:
                # A noun and its adjective both take it; in a construct, only the last noun does.
                first_word = article + form[0] if tags[1] == "ADJ" else form[0]
                yield [first_word, article + form[1], *form[2:]]

    def _is_definite(self, word: str) -> bool:
        starts_with_article = word[0] == self._language.attached_article
        return starts_with_article and not self._lemmatizer.get_paradigm(word)

    def _find_plurals(self, word: str, tag: str) -> list[str]:
        """Return the most frequent plural forms of a lowercase noun or adjective."""
        if word != word.lower():
            return []
        tag = "ADJ" if tag == "ADJ" and tag not in self._language.uninflected_tags else "NOUN"
        lemma = self._lemmatizer(word, tag)
        other_forms = self._forms.get((lemma, tag), set()) - {lemma, word}
        plurals = filter(self._plural_ending.search, other_forms)
        return sorted(plurals, key=lambda form: (-self._zipf[form], form))[:MAX_PLURAL_COUNT]
