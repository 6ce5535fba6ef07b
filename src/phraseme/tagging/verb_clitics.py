"""Splits the pronouns from a verb that the treebank lacks in that form: "darse", "farcela"."""

import re

from phraseme.languages import LanguagePack
from phraseme.runtime.cache import FunctionCache
from phraseme.tagging.lemmatizer import Lemmatizer, is_inflected_as
from phraseme.tags import TAGS

# A clitic can move the stress, which Spanish then marks: "dando", "dándose".
STRESSED_VOWELS = "áéíóú"
STRESS_MARKS = str.maketrans(STRESSED_VOWELS, "aeiou")
# A host of this length is a verb by its ending alone. A shorter one must be a known verb.
MIN_UNKNOWN_HOST_LENGTH = 7


class VerbCliticSplitter:
    """Applies the keys `verb_clitics` and `clitic_hosts` of a language that has them."""

    def __init__(self, language: LanguagePack, lemmatizer: Lemmatizer) -> None:
        self._lemmatizer, self._clitics = lemmatizer, tuple(language.verb_clitics)
        self._hosts = [(re.compile(host), verb) for host, verb in language.clitic_hosts]
        hosts = "|".join(host for host, _ in language.clitic_hosts)
        # Most words that end like a clitic have neither a host's ending nor a stress mark.
        self._match_shape = re.compile(
            rf"(?:{hosts}|.*[{STRESSED_VOWELS}].*)(?:{'|'.join(self._clitics)}){{1,2}}"
        ).fullmatch
        self._splits = FunctionCache(self._split_verb)

    def split(self, form: str) -> list[list[str]] | None:
        """Return the form and tag of each word in the lowercase `form`, if it has clitics."""
        if not (form.endswith(self._clitics) and form.isalpha() and self._match_shape(form)):
            return None
        return self._splits[form]

    def _split_verb(self, form: str) -> list[list[str]] | None:
        if self._is_known_word(form):
            return None
        splits = self._remove_clitic(form, [])
        splits += [split for shorter in splits for split in self._remove_clitic(*shorter)]
        for written_host, clitics in splits:
            if host := self._find_host(written_host):
                return [[host, "VERB"], *([clitic, "PRON"] for clitic in clitics)]
        return None

    def _remove_clitic(self, form: str, clitics: list[str]) -> list[tuple[str, list[str]]]:
        return [
            (form.removesuffix(clitic), [clitic, *clitics])
            for clitic in self._clitics
            if form.endswith(clitic)
        ]

    def _find_host(self, written_host: str) -> str | None:
        """Return the verb as a separate word, or None if `written_host` is none."""
        unmarked_host = written_host.translate(STRESS_MARKS)
        for host in dict.fromkeys([written_host, unmarked_host]):
            for pattern, verb in self._hosts:
                match = pattern.fullmatch(host)
                if match and (
                    len(host) >= MIN_UNKNOWN_HOST_LENGTH or self._is_verb(match.expand(verb))
                ):
                    return host
        # An added stress mark shows a clitic on any verb form: "véase".
        is_marked_verb = unmarked_host != written_host and self._is_verb(unmarked_host)
        return unmarked_host if is_marked_verb else None

    def _is_verb(self, form: str) -> bool:
        lemmas = self._lemmatizer.treebank_lemmas
        is_in_treebank = f"{form}\tVERB" in lemmas or f"{form}\tAUX" in lemmas
        return is_in_treebank or "VERB" in self._lemmatizer.get_paradigm(form)

    def _is_known_word(self, form: str) -> bool:
        lemmas, paradigm = self._lemmatizer.treebank_lemmas, self._lemmatizer.get_paradigm(form)
        # A dictionary lists a pronominal verb, such as "arreglárselas", as a lemma.
        return (
            bool(paradigm.keys() - {"VERB"})
            or is_inflected_as(paradigm, "VERB")
            or f"{form.title()}\tPROPN" in lemmas
            or any(f"{form}\t{tag}" in lemmas for tag in TAGS)
        )
