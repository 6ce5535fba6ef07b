"""Separable verbs: `hängt … ab`, `abhängt` and `abzuhängen` all get the lemma `abhängen`.

Taggers and treebanks give a separated verb the lemma of its stem. This pass follows any tagger, and
changes word types only, so every token keeps its index.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache
from typing import NamedTuple, TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from phraseme.formats.tagged.blocks import ABSENT
from phraseme.languages import LanguagePack
from phraseme.languages.reference_statistics import load_reference_statistics
from phraseme.runtime.arrays import (
    Array,
    find_indices,
    get_list_element,
    intern_values,
    take_unchecked,
    to_arrow_strings,
)
from phraseme.runtime.cache import FunctionCache
from phraseme.tagging.built_in import TaggedText, get_lemmatizer
from phraseme.tagging.word_types import (
    CORRECTED,
    PARTICLE,
    PARTICLE_AFTER,
    PARTICLE_BEFORE,
    PARTICLE_LAST,
    omit_absent_fields,
    split_word_types,
)

Text = TypeVar("Text", bound=TaggedText)

# The first fields of a word type.
FORM, LEMMA, UPOS, NOTE = range(4)
# A verb and its particle must fit one match of the lexicon trie.
MAX_PARTICLE_DISTANCE = 25
MAX_AUXILIARY_COUNT = 3
VERB_TAGS = ("VERB", "AUX")
CLAUSE_END_TAGS = ("PUNCT", "CCONJ", "SCONJ")
FOLLOWING_TAGS = (*CLAUSE_END_TAGS, *VERB_TAGS, "ADP", "PART")
# Punctuation that may stand inside a clause.
INNER_PUNCTUATION = frozenset([*"-/()\"'«»„“”", "``", "''"])


class _Token(NamedTuple):
    form: str
    lemma: str
    upos: str
    note: str = ABSENT
    rest: str = ABSENT  # the other fields of the word type


class _TokenList:
    """The tokens of a text. A word type is parsed on first use, and most are never used."""

    def __init__(self, text: TaggedText) -> None:
        self.types = _LazyTypes(text.types.to_pylist())
        self._type_ids = text.type_ids.data

    def __getitem__(self, index: int) -> _Token:
        return self.types[self._type_ids[index]]

    def iter_range(self, start: int, end: int) -> Iterator[_Token]:
        return map(self.types.__getitem__, self._type_ids[start:end])


class _LazyTypes(dict[int, _Token]):
    """Parsed word types by id."""

    def __init__(self, word_types: list[str]) -> None:
        self._word_types = word_types

    def __missing__(self, type_id: int) -> _Token:
        token = self[type_id] = _Token(*self._word_types[type_id].split("\t", NOTE + 1))
        return token


class _Link(NamedTuple):
    verb_index: int
    particle_index: int
    note: str


class ParticleLinker:
    """Finds the verb of each separated particle, by the pack's `separable_particles`."""

    def __init__(self, language: LanguagePack) -> None:
        self._language, self._lemmatizer = language, get_lemmatizer(language)
        self._particles = sorted(language.separable_particles, key=len, reverse=True)
        self._particle_array = to_arrow_strings(self._particles)
        self._following_tags = to_arrow_strings(FOLLOWING_TAGS)
        # A closed set of words, so that the result does not depend on the rest of the corpus.
        self._known_words = set(self._lemmatizer.treebank_lemmas.values())
        self._known_words.update(load_reference_statistics(language).words.to_pylist())
        self._joined_lemmas = FunctionCache(self._lemmatize_joined_verb)

    def __call__(self, text: Text) -> Text:
        """Return `text` with the verbs' lemmas completed, and notes on verbs and particles."""
        fields = pc.split_pattern(text.types, "\t", max_splits=NOTE)
        forms, tags = get_list_element(fields, FORM), get_list_element(fields, UPOS)
        tag_indexes = find_indices(tags, self._following_tags)
        is_particle = find_indices(forms, self._particle_array) >= 0
        tokens = _TokenList(text)
        for type_id in np.flatnonzero(is_particle).tolist():
            is_particle[type_id] = tokens.types[type_id].note not in (PARTICLE, CORRECTED)
        # A changed type is appended, with the same other fields.
        new_types: list[str] = []
        new_ids = np.arange(len(text.types), dtype=np.int32)
        for type_id in np.flatnonzero(tag_indexes == FOLLOWING_TAGS.index("VERB")).tolist():
            verb = tokens.types[type_id]
            lemma = self._joined_lemmas[verb.form, verb.lemma]
            if lemma != verb.lemma and verb.note != CORRECTED:
                tokens.types[type_id] = verb._replace(lemma=lemma)
                new_ids[type_id] = len(new_ids) + len(new_types)
                new_types.append("\t".join(tokens.types[type_id]))
        type_ids = take_unchecked(new_ids, text.type_ids)

        # Most of these words are prepositions, which the next tag shows.
        is_followed = np.append(take_unchecked(tag_indexes >= 0, text.type_ids[1:]), True)
        is_followed[text.sentence_offsets[1:] - 1] = True
        indexes = np.flatnonzero(take_unchecked(is_particle, text.type_ids) & is_followed)
        for verb_index, particle_index, note in self._iter_links(text, tokens, indexes):
            verb, particle = tokens[verb_index], tokens[particle_index]
            type_ids[verb_index] = len(new_ids) + len(new_types)
            type_ids[particle_index] = len(new_ids) + len(new_types) + 1
            new_types += [
                "\t".join([verb.form, particle.form + verb.lemma, "VERB", note, verb.rest]),
                "\t".join([particle.form, particle.form, "PART", PARTICLE, particle.rest]),
            ]

        types = pa.concat_arrays([text.types, to_arrow_strings(new_types)])
        is_used = np.bincount(type_ids, minlength=len(types)) > 0
        used_ids = np.zeros(len(types), np.int32)
        used_ids[is_used], types = intern_values(omit_absent_fields(types.filter(is_used)))
        return replace(text, types=types, type_ids=take_unchecked(used_ids, type_ids))

    def get_particle(self, lemma: str) -> str:
        """Return the longest particle that `lemma` starts with, or ""."""
        return next(filter(lemma.startswith, self._particles), "")

    def _lemmatize_joined_verb(self, form_and_lemma: tuple[str, str]) -> str:
        """Replace a lemma that was guessed from a suffix, if the verb after a particle is known."""
        form, lemma = form_and_lemma
        known_lemmas, form = self._lemmatizer.treebank_lemmas, form.lower()
        if f"{form}\tVERB" in known_lemmas or lemma != self._lemmatizer(form, "VERB"):
            return lemma
        for particle in filter(form.startswith, self._particles):
            stem = form.removeprefix(particle)
            infinitive = stem.removeprefix(self._language.infinitive_marker)
            if stem_lemma := known_lemmas.get(f"{stem}\tVERB"):
                return particle + stem_lemma
            if infinitive != stem and infinitive in self._known_words:
                return particle + infinitive
        return lemma

    def _iter_links(self, text: TaggedText, tokens: _TokenList, indexes: Array) -> Iterator[_Link]:
        """Yield a link for each of the token `indexes` that is a particle. A verb has only one."""
        if not len(indexes):
            return
        sentence_ends = np.searchsorted(text.sentence_offsets, indexes, "right")
        starts = np.maximum(
            text.sentence_offsets[sentence_ends - 1], indexes - MAX_PARTICLE_DISTANCE
        )
        ends = np.minimum(text.sentence_offsets[sentence_ends], indexes + MAX_AUXILIARY_COUNT + 2)
        linked_verbs = set()
        # From the right, so that "auf und ab" and "van af" link the last word.
        for index, start, end in np.column_stack([indexes, starts, ends])[::-1].tolist():
            particle, following = tokens[index], list(tokens.iter_range(index + 1, end))
            # A particle may end a quotation, and a preposition may precede one.
            next_tag = next(
                (token.upos for token in following if token.form not in INNER_PUNCTUATION), "PUNCT"
            )
            if offset := self._find_clustered_verb(particle, following):
                verb_index, note = index + offset, PARTICLE_BEFORE
            elif next_tag in CLAUSE_END_TAGS or next_tag == "ADP":
                verb_index = _find_finite_verb(tokens, start, index)
                clause = tokens.iter_range(max(verb_index - 1, start), index)
                if self._is_stranded(particle, clause):
                    continue
                note = PARTICLE_AFTER if next_tag == "ADP" else PARTICLE_LAST
            else:
                continue
            if verb_index < 0 or verb_index in linked_verbs:
                continue
            if particle.form + tokens[verb_index].lemma in self._known_words:
                linked_verbs.add(verb_index)
                yield _Link(verb_index, index, note)

    def _is_stranded(self, particle: _Token, clause: Iterable[_Token]) -> bool:
        """Return whether `particle` is the preposition of a pronoun: "maakt er een einde aan"."""
        pronouns = self._language.stranding_pronouns
        is_governed = bool(pronouns) and particle.form in self._language.governed_prepositions
        return is_governed and any(token.form.lower() in pronouns for token in clause)

    def _find_clustered_verb(self, particle: _Token, following: list[_Token]) -> int:
        """Return the distance to the verb of "op te lossen" or "op zal lossen", or else 0."""
        for offset, token in enumerate(following):
            if token.upos == "VERB" and particle.form + token.lemma in self._known_words:
                return offset + 1 if offset else 0
            if token.upos not in VERB_TAGS and token.form != self._language.infinitive_marker:
                break
        return 0


def _find_finite_verb(tokens: _TokenList, start: int, particle_index: int) -> int:
    """Return the index of the verb of the clause that the particle ends, or -1."""
    has_crossed_comma = False
    for index in range(particle_index - 1, start - 1, -1):
        form, _, tag, _, _ = tokens[index]
        if tag in VERB_TAGS:
            # A verb directly before a comma ends an embedded clause, and so does its auxiliary.
            if not (has_crossed_comma and _is_in_final_cluster(tokens, index)):
                return index
        elif form == ",":
            has_crossed_comma = True
        elif tag == "PUNCT" and form not in INNER_PUNCTUATION:
            break
    return -1


def _is_in_final_cluster(tokens: _TokenList, index: int) -> bool:
    """Return whether only verbs stand between `tokens[index]` and a comma."""
    while tokens[index].upos in VERB_TAGS:
        index += 1
    return tokens[index].form == ","


@cache
def get_particle_linker(language: LanguagePack) -> ParticleLinker:
    return ParticleLinker(language)


def link_particles(text: Text, language: LanguagePack) -> Text:
    """Return `text` with its separable verbs lemmatized. It is unchanged if `language` has none."""
    return get_particle_linker(language)(text) if language.separable_particles else text


def find_particle_indexes(types: pa.Array, type_ids: Array) -> Array:
    """For each token of a linked text, return the index of its particle, or -1 if it has none."""
    notes = split_word_types(types)["note"]
    linked_notes = to_arrow_strings([PARTICLE, PARTICLE_BEFORE, PARTICLE_AFTER, PARTICLE_LAST])
    note_ids = find_indices(notes, linked_notes).take(type_ids)
    particles, verbs = np.flatnonzero(note_ids == 0), np.flatnonzero(note_ids > 0)
    indexes = np.full(len(type_ids), -1)
    ranks = np.searchsorted(particles, verbs) - (note_ids[verbs] == 1)
    indexes[verbs] = np.append(particles, -1)[ranks]
    return indexes
