"""The word orders of a verbal expression in a language that cites its verb last."""

from collections.abc import Iterator, Sequence
from itertools import permutations

from phraseme.languages import LanguagePack
from phraseme.tagging.built_in import get_lemmatizer
from phraseme.tagging.particles import VERB_TAGS
from phraseme.tagging.word_types import WordType


def find_final_verb(words: Sequence[WordType], language: LanguagePack, is_verbal: bool) -> int:
    """Return the index of the verb in a citation of a `verb_final` language, or -1.

    The verb is last, or before the preposition that it governs: "Rücksicht nehmen auf". With
    `is_verbal`, any word in that position is taken for it.
    """
    if not language.verb_final or len(words) < 2:
        return -1
    index = len(words) - 1 - (words[-1].form in language.governed_prepositions)
    form, lemma, tag = words[index]
    # Without context, an infinitive is often tagged as a noun.
    is_infinitive = get_lemmatizer(language).treebank_lemmas.get(f"{form}\tVERB") == form
    is_verb = (tag in VERB_TAGS and form == lemma) or (is_infinitive and tag != "NOUN")
    return index if is_verbal or is_verb else -1


def iter_verb_final_orders(word_count: int, verb_index: int) -> Iterator[list[int]]:
    """Yield each order of the word indexes in which a clause can have the cited words.

    The verb, the words before it and the preposition after it are three blocks that move freely:
    "nimmt Rücksicht auf", "auf … Rücksicht nimmt", "Rücksicht auf … nehmen".
    """
    blocks = [
        range(verb_index),
        range(verb_index, verb_index + 1),
        range(verb_index + 1, word_count),
    ]
    for order in permutations(filter(None, blocks)):
        yield [index for block in order for index in block]
