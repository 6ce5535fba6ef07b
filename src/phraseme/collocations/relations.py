"""The grammatical relations of a word sketch, and their instances in text."""

from typing import NamedTuple

import numpy as np

from phraseme.runtime.arrays import Array

# What a dependent is to its head. These are also the labels in a language's `relations.txt`.
RELATIONS = ("object", "subject", "modifier", "preposition", "particle", "conjunct")
OBJECT, SUBJECT, MODIFIER, PREPOSITION, PARTICLE, CONJUNCT = range(len(RELATIONS))


class DirectedRelation(NamedTuple):
    """A relation as the sketched word takes part in it."""

    relation: int  # an index into RELATIONS
    word_is_head: bool
    word_is_dependent: bool


# By the name in the column `relation`, in the order of display.
DIRECTED_RELATIONS = {
    "objects": DirectedRelation(OBJECT, True, False),
    "subjects": DirectedRelation(SUBJECT, True, False),
    "object of": DirectedRelation(OBJECT, False, True),
    "subject of": DirectedRelation(SUBJECT, False, True),
    "modifiers": DirectedRelation(MODIFIER, True, False),
    "modifies": DirectedRelation(MODIFIER, False, True),
    "particles": DirectedRelation(PARTICLE, True, False),
    "particle of": DirectedRelation(PARTICLE, False, True),
    "prepositions": DirectedRelation(PREPOSITION, True, False),
    "preposition of": DirectedRelation(PREPOSITION, False, True),
    "and/or": DirectedRelation(CONJUNCT, True, True),
}


class RelationInstances(NamedTuple):
    """(n,) int64 columns. `heads` and `dependents` are token indexes in a shard."""

    relations: Array
    heads: Array
    dependents: Array

    @classmethod
    def concatenate(cls, parts: list["RelationInstances"]) -> "RelationInstances":
        empty = cls(*np.empty((3, 0), np.int64))
        return cls(*map(np.concatenate, zip(empty, *parts, strict=True)))
