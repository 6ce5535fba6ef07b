"""Reading grammatical relations from the dependencies of a parsed corpus."""

import numpy as np

from phraseme.collocations.relations import (
    CONJUNCT,
    MODIFIER,
    OBJECT,
    PARTICLE,
    PREPOSITION,
    SUBJECT,
    RelationInstances,
)
from phraseme.corpus.corpus import Corpus, ShardView
from phraseme.matching.dependencies import NO_HEAD, find_head_positions
from phraseme.matching.token_classes import build_relation_regex
from phraseme.runtime.arrays import Array, expand_groups, match_regex
from phraseme.tags import get_tag_ids

NO_RELATION = -1
# A preposition that depends on its noun, and a noun that a preposition may attach to its head.
CASE_MARKER, OBLIQUE = -2, -3
# The names of Universal Dependencies 1 and 2, and of spaCy's English models, with any subtype.
# A later row overrides an earlier one, so the subject of a passive is an object.
RELATIONS_BY_REGEX = {
    "obj|dobj": OBJECT,
    "nsubj": SUBJECT,
    "amod|advmod|compound": MODIFIER,
    "conj": CONJUNCT,
    "prep": PREPOSITION,
    "case": CASE_MARKER,
    "obl|nmod": OBLIQUE,
    "nsubj:pass|nsubjpass": OBJECT,
    "compound:prt|prt": PARTICLE,
    "nmod:poss|nmod:tmod": NO_RELATION,
}
NOUN_TAGS = ("NOUN", "PROPN")
CONTENT_TAGS = (*NOUN_TAGS, "VERB", "ADJ", "ADV")


def has_known_dependencies(corpus: Corpus) -> bool:
    """Whether `corpus` is parsed in a scheme that `DependencyRelationFinder` can read."""
    regex = build_relation_regex("nsubj|nsubjpass|dobj|amod")
    return bool(match_regex(corpus.relation_names, regex, ignore_case=True).any())


class DependencyRelationFinder:
    """Pronouns, numbers and other function words are left out, as they are by the patterns."""

    def __init__(self, corpus: Corpus) -> None:
        self._tags = corpus.vocabulary.tags
        self._relations = np.full(len(corpus.relation_names), NO_RELATION)
        for regex, relation in RELATIONS_BY_REGEX.items():
            is_match = match_regex(corpus.relation_names, build_relation_regex(regex), True)
            self._relations[is_match] = relation

    def find_instances(
        self, view: ShardView, sentence_ids: Array
    ) -> tuple[RelationInstances, Array]:
        """Return the instances in the parsed ones of `sentence_ids`, and the ids of the others."""
        if view.shard.relations is None:
            return RelationInstances.concatenate([]), sentence_ids
        all_heads = find_head_positions(
            view.shard.relations["head"].combine_chunks(), view.sentences
        )
        # A head number beyond the sentence is an error in the file.
        all_heads[all_heads >= np.repeat(view.sentences[1:], np.diff(view.sentences))] = NO_HEAD
        is_parsed = np.maximum.reduceat(all_heads, view.sentences[:-1])[sentence_ids] != NO_HEAD
        tokens = expand_groups(sentence_ids[is_parsed], view.sentences)[0].astype(np.int64)
        tokens = tokens[all_heads[tokens] != NO_HEAD]
        all_relations, tags = self._relations[view.get_relation_ids()], self._tags[view.words]

        def has_tag(positions: Array, *names: str) -> Array:
            return np.isin(tags[positions], get_tag_ids(*names))

        heads, relations = all_heads[tokens].astype(np.int64), all_relations[tokens]
        is_marker = (relations == CASE_MARKER) & has_tag(tokens, "ADP")
        has_marker = np.isin(tokens, heads[relations == CASE_MARKER])
        # A noun that is attached to a noun with no preposition, such as a genitive, modifies it.
        relations[(relations == OBLIQUE) & ~has_marker & has_tag(heads, *NOUN_TAGS)] = MODIFIER
        # "depend on it": the preposition belongs to the head of its noun.
        is_raised = is_marker & (all_relations[heads] == OBLIQUE) & (all_heads[heads] != NO_HEAD)
        relations[is_raised], heads[is_raised] = PREPOSITION, all_heads[heads[is_raised]]

        is_valid = (relations >= 0) & has_tag(heads, *CONTENT_TAGS)
        is_valid &= np.isin(relations, (PREPOSITION, PARTICLE)) | has_tag(tokens, *CONTENT_TAGS)
        is_argument = has_tag(tokens, *NOUN_TAGS) & has_tag(heads, "VERB")
        is_valid &= ~np.isin(relations, (OBJECT, SUBJECT)) | is_argument
        instances = RelationInstances(relations[is_valid], heads[is_valid], tokens[is_valid])
        return instances, sentence_ids[~is_parsed]
