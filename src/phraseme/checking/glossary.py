"""A glossary, indexed for finding its source terms in segments."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import pyarrow as pa

from phraseme.checking.term_search import WordSpan, is_acronym, is_term_at
from phraseme.checking.words import Word, WordAnalyzer
from phraseme.errors import PhrasemeError
from phraseme.formats.language_names import get_primary_language
from phraseme.formats.lexicons.columns import Metadata, is_user_column
from phraseme.formats.lexicons.concepts import PROPOSED, iter_concepts
from phraseme.formats.lexicons.decisions import drop_rejected
from phraseme.formats.lexicons.headers import ColumnRole, classify_header
from phraseme.formats.lexicons.termbase_columns import (
    TermbaseColumns,
    find_termbase_columns,
    normalize_language_tag,
)
from phraseme.languages import lookup_language


@dataclass
class TermRule:
    """What a source term requires. If several entries have the term, any of theirs will do.

    Attributes:
        expression: The headword of its first entry.
        words: The words of the source term.
        approved: The words of each approved translation, by its text.
        forbidden: The same for each forbidden one.
    """

    expression: str
    words: list[Word]
    approved: dict[str, list[Word]] = field(default_factory=dict)
    forbidden: dict[str, list[Word]] = field(default_factory=dict)


class GlossaryIndex:
    """The rules of the entries that are not rejected. Proposed translations are no rules."""

    def __init__(self, table: pa.Table, about: Metadata, source_tag: str, target_tag: str) -> None:
        """The tags are the languages of the translation, or "und"."""
        table = drop_rejected(table)
        columns = find_termbase_columns(table, about)
        if not {"translations", *columns.target_headers} & {*table.column_names}:
            columns = _select_unnamed_target_column(table, columns)
        language = _select_target_language(list(columns.targets), target_tag)
        self.source_analyzer = _build_analyzer(source_tag)
        self.target_analyzer = _build_analyzer(target_tag if language == "und" else language)
        concepts = list(iter_concepts(table, about, columns))
        source_words = _analyze_terms(
            [t.text for c in concepts for t in c.terms], self.source_analyzer
        )
        target_words = _analyze_terms(
            [t.text for c in concepts for t in c.translations[language]], self.target_analyzer
        )
        rules: dict[tuple[str, ...], TermRule] = {}
        for concept in concepts:
            targets = [term for term in concept.translations[language] if term.status != PROPOSED]
            for term in concept.terms:
                words = list(map(_drop_verb_lemma, source_words[term.text]))
                key = (term.text,) if is_acronym(term.text) else tuple(word.form for word in words)
                rule = rules.setdefault(key, TermRule(concept.expression, words))
                for target in targets:
                    terms = rule.forbidden if target.is_forbidden else rule.approved
                    terms[target.text] = target_words[target.text]
                if term.is_acronym and rule.approved:  # An acronym may stay untranslated.
                    rule.approved[term.text] = words
        self.rule_count = sum(bool(rule.approved or rule.forbidden) for rule in rules.values())
        # A term without translations is indexed too, since it hides the terms inside it.
        self._rules_by_key: dict[str, list[TermRule]] = defaultdict(list)
        for rule in rules.values():
            for index_key in (
                self.source_analyzer.get_index_keys(rule.words[0]) if rule.words else ()
            ):
                self._rules_by_key[index_key].append(rule)

    def find_terms(self, words: Sequence[Word]) -> list[tuple[WordSpan, list[TermRule]]]:
        """Return each span of a source term that no longer one contains, with its rules."""
        rules_by_span: dict[WordSpan, list[TermRule]] = defaultdict(list)
        indexed_keys = self._rules_by_key.keys()
        for index, keys in enumerate(map(self.source_analyzer.get_index_keys, words)):
            if indexed_keys.isdisjoint(keys):
                continue
            for key in sorted(keys):
                for rule in self._rules_by_key.get(key, ()):
                    if is_term_at(words, index, rule.words, self.source_analyzer):
                        rules = rules_by_span[WordSpan(index, index + len(rule.words) - 1)]
                        rules += [] if rule in rules else [rule]
        matches, covered_end = [], -1
        for span in sorted(rules_by_span, key=lambda span: (span.first, -span.last)):
            if span.last > covered_end:
                covered_end, form = span.last, words[span.last].form
                # Of "layer" and "layers", the one that is spelled as in the segment is cited.
                rules = sorted(rules_by_span[span], key=lambda rule: rule.words[-1].form != form)
                matches.append((span, rules))
        return matches


def _build_analyzer(tag: str) -> WordAnalyzer:
    code = get_primary_language(tag)
    return WordAnalyzer(code, lookup_language(code))


def _analyze_terms(texts: list[str], analyzer: WordAnalyzer) -> dict[str, list[Word]]:
    texts = list(dict.fromkeys(texts))
    return dict(zip(texts, analyzer.iter_word_lists(texts), strict=True))


def _drop_verb_lemma(word: Word) -> Word:
    """The term "clipping" does not occur in "clip the image"."""
    return replace(word, lemmas=frozenset([word.form])) if word.tag == "VERB" else word


def _select_unnamed_target_column(table: pa.Table, columns: TermbaseColumns) -> TermbaseColumns:
    """In a glossary with no header, or one that is not known, the next column has the targets."""
    for name in table.column_names:
        is_unknown = classify_header(name).role in (ColumnRole.UNKNOWN, ColumnRole.TERM)
        if is_unknown and is_user_column(name) and table[name].type == pa.string():
            return replace(columns, targets={"und": columns.main_target._replace(approved=name)})
    return columns


def _select_target_language(tags: list[str], target_tag: str) -> str:
    """Return the one of the glossary's `tags` that is the translation's language."""
    if (tag := normalize_language_tag(target_tag)) in tags:
        return tag
    matches = [other for other in tags if get_primary_language(other) == get_primary_language(tag)]
    if len(matches) == 1:
        return matches[0]
    if not matches and ("und" in tags or (tag == "und" and len(tags) == 1)):
        return "und" if "und" in tags else tags[0]
    raise PhrasemeError(
        f"The translation is in {tag!r}, and the glossary's targets are in {', '.join(tags)}. "
        "Set `target_language` to one of those, or pass another `glossary`."
    )
