"""How a user's entries are spelled: with acronyms, with hyphens, or with a sentence end inside."""

import re
from collections import defaultdict
from collections.abc import Iterable

from phraseme.languages.normalization import normalize_token
from phraseme.matching.token_features import TokenFeatureEncoder
from phraseme.matching.word_parts import get_acronym
from phraseme.tagging.chunks import NON_TERMINATING_SPACE
from phraseme.tagging.word_types import WordType

# A longer word in capitals is an acronym only beside a lowercase word.
MAX_ACRONYM_LENGTH = 5
MAX_CONTEXT_LENGTH = 40
PARENTHESIZED_SUFFIX = re.compile(r"([^()\[\]]+) [(\[]([^()\[\]]+)[)\]]")
SENTENCE_END_TEMPLATE = r"({marks}) (?=(\w{{1,40}}))"
INNER_SENTENCE_END = re.compile(SENTENCE_END_TEMPLATE.format(marks="[.!?…]"))
FINAL_LETTER_STOP = re.compile(r"\. (?<= [A-Z]\. )")


def split_acronym(citation: str) -> list[str]:
    """Return both forms of "tip speed ratio (TSR)" or "TSR (tip speed ratio)", or else []."""
    if not (match := PARENTHESIZED_SUFFIX.fullmatch(citation.strip())):
        return []
    acronym, full_form = sorted(match.groups(), key=len)
    capitals = [letter for letter in acronym if letter.isupper()]
    if " " in acronym or len(capitals) < 2:
        return []
    # The letters of a qualifier, as in "lorry (UK)", are not in the term.
    remaining_letters = iter(full_form.upper())
    return [full_form, acronym] if all(c in remaining_letters for c in capitals) else [full_form]


def split_entry_words(
    words: list[WordType], citation: str, headword: str, encoder: TokenFeatureEncoder
) -> list[WordType]:
    """Join the parts of each hyphenated word by tabs, and restore the capitals of acronyms.

    `citation` is `headword` or another term of its concept.
    """
    acronyms = _find_acronyms(citation, headword, encoder)
    if not acronyms and not any("-" in word.form for word in words):
        return words
    split_words = []
    for word in words:
        forms, lemmas = encoder.split_parts(word)
        form = "\t".join(acronyms.get(part, part) for part in forms)
        lemma = "\t".join(map(acronyms.get, forms, lemmas))
        split_words.append(WordType(form, lemma, word.upos))
    return split_words


def _find_acronyms(citation: str, headword: str, encoder: TokenFeatureEncoder) -> dict[str, str]:
    """Map the normalized form of each word of `citation` that must be in capitals to those."""
    if citation == citation.lower():  # Unlike `islower`, this holds for Hebrew.
        return {}
    words = re.findall(r"\w[\w&]*(?:\.\w[\w.]*)?", normalize_token(citation))
    is_long_word = len(citation) > MAX_ACRONYM_LENGTH and headword.isupper()
    if citation.isupper() and (len(words) > 1 or is_long_word):
        return {}  # The list is typed in capitals.
    return {
        encoder.normalize(word): acronym
        for index, word in enumerate(words)
        if (acronym := get_acronym(word))
        # Of single letters, only one that is also a word: "vitamin A", but not "X-ray".
        and (len(word) > 1 or (index > 0 and word.lower() in encoder.language.function_words))
    }


class InnerSentenceEnds:
    """What entries show about sentence ends. None is in "Okay! Mail", and one follows "plan C"."""

    def __init__(self, citations: Iterable[str]) -> None:
        self._contexts_by_next_word: dict[str, set[str]] = defaultdict(set)
        self._final_letter_contexts: set[str] = set()
        self._marks: set[str] = set()
        for citation in citations:
            if citation[-2:-1] == " " and citation[-1].isupper():
                self._final_letter_contexts.add(_get_last_words(citation))
            for match in INNER_SENTENCE_END.finditer(citation):
                context = citation[: match.end(1)].rpartition(" ")[2]
                self._contexts_by_next_word[match[2].lower()].add(context.lower())
                self._marks.add(match[1])

    def mask(self, text: str) -> str:
        """Return a text of the same length, in which no sentence ends inside an entry."""
        if self._final_letter_contexts:
            text = FINAL_LETTER_STOP.sub(self._insert_final_letter_break, text)
        # `re` finds a literal several times as fast as one character of a set.
        for mark in self._marks:
            pattern = SENTENCE_END_TEMPLATE.format(marks=re.escape(mark))
            text = re.sub(pattern, self._replace_inner_space, text)
        return text

    def _replace_inner_space(self, match: re.Match[str]) -> str:
        text, end = match.string, match.end(1)
        contexts = self._contexts_by_next_word.get(match[2].lower(), ())
        is_inner = any(text[max(end - len(c), 0) : end].lower() == c for c in contexts)
        return match[1] + NON_TERMINATING_SPACE if is_inner else match[0]

    def _insert_final_letter_break(self, match: re.Match[str]) -> str:
        """End the sentence after an entry's last letter, which would be read as an initial."""
        preceding_text = match.string[max(match.start() - MAX_CONTEXT_LENGTH, 0) : match.start()]
        is_final = _get_last_words(preceding_text) in self._final_letter_contexts
        return ".\f" if is_final else match[0]


def _get_last_words(text: str) -> str:
    return " ".join(re.findall(r"\w+", text)[-2:]).lower()
