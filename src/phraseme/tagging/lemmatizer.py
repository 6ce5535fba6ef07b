"""The tagger's knowledge of single words: their lemmas and their possible tags.

An edit turns a form into its lemma: "3:y" removes three letters and appends "y". Many forms share
an edit, which keeps the word list small and lets a suffix predict the edit of an unknown word.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from phraseme.tagging.word_list import WordList

MAX_SUFFIX_LENGTH = 6
# Shorter parts of a closed compound are more often chance matches.
MIN_MODIFIER_LENGTH, MIN_HEAD_LENGTH = 3, 4
INFLECTING_TAGS = ("ADJ", "NOUN", "VERB")
IDENTITY_EDIT = "0:"
LIGATURE = "œ"

# For each possible UPOS tag of a form: its edit and its inflection code.
Paradigm: TypeAlias = dict[str, list[str]]


class WordListEntry(NamedTuple):
    """One row of a morphological word list."""

    form: str
    lemma: str
    tag: str
    inflection: str = ""


def compute_edit(form: str, lemma: str) -> str:
    """Return the edit that turns `form` into `lemma`."""
    pairs = enumerate(zip(form, lemma, strict=False))
    mismatches = (index for index, (left, right) in pairs if left != right)
    prefix_length = next(mismatches, min(len(form), len(lemma)))
    return f"{len(form) - prefix_length}:{lemma[prefix_length:]}"


def apply_edit(form: str, edit: str) -> str:
    removed_count, _, suffix = edit.partition(":")
    return form[: len(form) - int(removed_count)] + suffix


def to_word_list_key(lowercase_form: str) -> str:
    """Expand the ligature œ, which word lists write inconsistently."""
    return lowercase_form.replace(LIGATURE, "oe")


def is_inflected_as(paradigm: Paradigm, tag: str) -> bool:
    """Return whether `paradigm` has `tag` with a lemma that differs from the form."""
    return tag in paradigm and paradigm[tag][0] != IDENTITY_EDIT


@dataclass(frozen=True)
class Lemmatizer:
    """Looks a form up in the treebank, then in the word list, then by its suffix."""

    treebank_lemmas: dict[str, str]  # "form\tTAG" to lemma
    paradigms: list[Paradigm]  # element 0 is empty
    word_list: WordList  # from `to_word_list_key` to an index in `paradigms`
    suffix_edits: dict[str, str]  # "suffix\tTAG" to edit
    inflects_proper_nouns: bool  # whether the treebank's lemma for "Hills" is "Hill"
    is_word_list_exhaustive: bool = True  # whether it has nearly all tags of the words it lists
    capitalizes_nouns: bool = False  # whether the lemma of a common noun has a capital: German
    declines_proper_nouns: bool = False  # whether names have cases, as in Russian
    inflects_last_part: bool = False  # whether the lemma of "DNS-servers" is "DNS-server"

    def get_paradigm_id(self, lowercase_form: str) -> int:
        """Return the form's index in `paradigms`, or 0 if the word list lacks it."""
        return self.word_list.get_paradigm_id(to_word_list_key(lowercase_form))

    def get_paradigm_ids(self, lowercase_forms: list[str]) -> list[int]:
        """Apply `get_paradigm_id` to many forms, several times as fast."""
        has_ligature = LIGATURE in "".join(lowercase_forms)
        keys = [*map(to_word_list_key, lowercase_forms)] if has_ligature else lowercase_forms
        return self.word_list.get_paradigm_ids(keys)

    def get_paradigm(self, lowercase_form: str) -> Paradigm:
        return self.paradigms[self.get_paradigm_id(lowercase_form)]

    def get_paradigms(self, lowercase_forms: list[str]) -> list[Paradigm]:
        return list(map(self.paradigms.__getitem__, self.get_paradigm_ids(lowercase_forms)))

    def __call__(self, form: str, tag: str, paradigm: Paradigm | None = None) -> str:
        """Return the lemma of `form`, given its UPOS `tag`, and its `paradigm` if that is known."""
        lemma = self._find_lemma(form, tag, paradigm)
        return lemma[:1].upper() + lemma[1:] if self.capitalizes_nouns and tag == "NOUN" else lemma

    def lemmatize_all(self, forms: list[str], tags: list[str]) -> Iterator[str]:
        """Yield the lemma of each form, with one search of the word list for all of them."""
        return map(self.__call__, forms, tags, self.get_paradigms(list(map(str.lower, forms))))

    def _find_lemma(self, form: str, tag: str, paradigm: Paradigm | None = None) -> str:
        if lemma := self.treebank_lemmas.get(f"{form}\t{tag}"):
            return lemma
        lowercase_form = form.lower()
        if paradigm is None:
            paradigm = self.get_paradigm(lowercase_form)
        if tag == "PROPN":
            return self._lemmatize_proper_noun(form, lowercase_form, paradigm)
        if lowercase_form != form and (
            lemma := self.treebank_lemmas.get(f"{lowercase_form}\t{tag}")
        ):
            return lemma
        if tag in ("X", "SYM", "NUM", "PUNCT"):
            return lowercase_form if tag == "NUM" and form.istitle() else form
        if analysis := paradigm.get(tag):
            edit = analysis[0]
            if edit == IDENTITY_EDIT:
                return lowercase_form
            return apply_edit(to_word_list_key(lowercase_form), edit)
        if form != lowercase_form and form[1:] != lowercase_form[1:]:
            start, hyphen, last_part = form.rpartition("-")
            if self.inflects_last_part and hyphen and last_part[1:].islower():
                return f"{start}-{last_part[0]}{self._find_lemma(last_part, tag)[1:]}"
            return form  # "NATO", "iPhone"
        if self.capitalizes_nouns and tag == "NOUN" and (head := self.find_head(lowercase_form)):
            return lowercase_form.removesuffix(head) + self._find_lemma(head.title(), tag).lower()
        return self._apply_suffix_edit(lowercase_form, tag)

    def find_head(self, lowercase_form: str) -> str:
        """Return the longest listed noun that ends a closed compound, or ""."""
        starts = range(MIN_MODIFIER_LENGTH, len(lowercase_form) - MIN_HEAD_LENGTH + 1)
        heads = [lowercase_form[start:] for start in starts]
        return next((head for head in heads if to_word_list_key(head) in self._listed_nouns), "")

    @cached_property
    def _listed_nouns(self) -> frozenset[str]:
        """A compound has many possible heads, and a set rejects them quicker than the word list."""
        is_noun = np.array(["NOUN" in paradigm for paradigm in self.paradigms])
        words = self.word_list.text.decode().split("\n")
        return frozenset(compress(words, is_noun.take(self.word_list.paradigm_ids).tolist()))

    def _apply_suffix_edit(self, lowercase_form: str, tag: str) -> str:
        """Apply the edit of the longest known suffix that leaves at least two letters."""
        node, edit = self._suffix_trie.get(tag, {}), None
        for letter in lowercase_form[:1:-1]:
            if not (node := node.get(letter)):
                break
            edit = node.get("", edit)
        return apply_edit(lowercase_form, edit) if edit else lowercase_form

    @cached_property
    def _suffix_trie(self) -> dict[str, Any]:
        """`suffix_edits` by tag, then by each letter from the last. The key "" has the edit."""
        root: dict[str, Any] = {}
        for key, edit in self.suffix_edits.items():
            suffix, _, tag = key.rpartition("\t")
            node = root
            for step in (tag, *reversed(suffix)):
                node = node.setdefault(step, {})
            node[""] = edit
        return root

    def _lemmatize_proper_noun(self, form: str, lowercase_form: str, paradigm: Paradigm) -> str:
        # The lemma of "asia" or "ASIA" is "Asia".
        if form.isalpha() and (form.islower() or (form.isupper() and "PROPN" in paradigm)):
            form = form.title()
        if lemma := self.treebank_lemmas.get(f"{form}\tPROPN"):
            return lemma
        if self.declines_proper_nouns and form.istitle():
            if analysis := paradigm.get("PROPN") or paradigm.get("NOUN"):
                return apply_edit(to_word_list_key(lowercase_form), analysis[0]).title()
            return self._apply_suffix_edit(lowercase_form, "PROPN").title()
        if self.inflects_proper_nouns and form.istitle() and "NOUN" in paradigm:
            # The word list has rare nouns that would make "Abbas" the plural of "Abba".
            singular = self(lowercase_form, "NOUN", paradigm)
            if f"{singular}\tNOUN" in self.treebank_lemmas:
                return singular.title()
        return form
