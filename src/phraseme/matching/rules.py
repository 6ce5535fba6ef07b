"""The gap and slot rules, stated once for `discover` (the automaton) and `annotate` (the trie).

A gap has at most MAX_VERBAL_GAP tokens, none of them a barrier. Within that bound, `discover`
takes the gaps that the language's patterns describe, and `annotate` those that its classifier
accepts. Rules for the user's own patterns and for `gap=N` are the user's.

A slot is a pronoun or determiner that a verbal expression cites generically: "her" as "one's".
"""

from dataclasses import replace

import numpy as np

from phraseme.corpus.vocabulary import Vocabulary
from phraseme.languages import LanguagePack
from phraseme.matching.patterns.tree import Condition, Pattern, TokenNode, map_token_nodes
from phraseme.runtime.arrays import Array
from phraseme.tags import TAGS, get_tag_ids

MAX_VERBAL_GAP = 6
# The bound in a parsed corpus, where a dependency must cross the gap.
MAX_DEPENDENCY_GAP = 8
BARRIER_TAGS = ("PUNCT", "X")
TRANSPARENT_PUNCTUATION = frozenset("-\"'«»")
# The `Condition.attribute` that tests `is_gap_barrier`. No notation can write it.
GAP_BARRIER_ATTRIBUTE = "gap_barrier"
SLOT_TAGS = ("PRON", "DET")


def is_gap_barrier(form: str, tag: str) -> bool:
    """Return whether a token ends a gap: any punctuation but a quotation mark or a hyphen."""
    if tag not in BARRIER_TAGS or form in TRANSPARENT_PUNCTUATION:
        return False
    return tag == "PUNCT" or not any(map(str.isalnum, form))


def find_gap_barriers(vocabulary: Vocabulary) -> Array:
    """Return (type_count,) bool: `is_gap_barrier` for each word type."""
    type_ids = np.flatnonzero(np.isin(vocabulary.tags, get_tag_ids(*BARRIER_TAGS)))
    forms = vocabulary.forms.take(type_ids).to_pylist()
    tags = map(TAGS.__getitem__, vocabulary.tags[type_ids].tolist())
    is_barrier = np.zeros(len(vocabulary), bool)
    is_barrier[type_ids] = list(map(is_gap_barrier, forms, tags))
    return is_barrier


def exclude_gap_barriers(pattern: Pattern) -> Pattern:
    """Return `pattern` with the added condition that no gap token is a barrier."""
    no_barrier = Condition(GAP_BARRIER_ATTRIBUTE, "", is_negated=True)

    def add_condition(token: TokenNode) -> TokenNode:
        return replace(token, conditions=(*token.conditions, no_barrier)) if token.is_gap else token

    return replace(pattern, node=map_token_nodes(pattern.node, add_condition))


def build_slot_table(language: LanguagePack) -> dict[str, str]:
    """Map each lower-case form that fills a slot, if it has one of SLOT_TAGS, to that slot."""
    return {form: slot for slot, forms in language.slots.items() for form in forms}
