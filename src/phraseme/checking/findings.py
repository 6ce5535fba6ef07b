"""Comparing each segment of a translation with the rules of a glossary."""

from collections.abc import Iterator, Sequence
from itertools import tee
from typing import Literal, NamedTuple

from phraseme.checking.glossary import GlossaryIndex, TermRule
from phraseme.checking.senses import (
    is_verb_homograph,
    list_enclosing_phrases,
    select_fixed_expressions,
)
from phraseme.checking.term_search import WordSpan, iter_exact_spans, iter_loose_spans
from phraseme.checking.words import Word, WordAnalyzer
from phraseme.formats.bitext import SentencePair


class Finding(NamedTuple):
    """One problem with one term in one segment.

    Attributes:
        pair: The segment.
        expression: The headword of the glossary's entry.
        problem: A segment with a forbidden term is not also reported as missing the approved one.
        approved: The entry's approved translations.
        forbidden: The forbidden translation that was used, or "".
        source_span: The character offsets of the term in the source text.
        target_span: Those of the forbidden translation in the target text.
    """

    pair: SentencePair
    expression: str
    problem: Literal["missing", "forbidden"]
    approved: list[str]
    forbidden: str
    source_span: tuple[int, int]
    target_span: tuple[int, int] = (0, 0)


class TermUse(NamedTuple):
    """One occurrence of a source term.

    Attributes:
        expression: The headword of its entry.
        phrases: The word sequences around it, if it is not used with a forbidden translation.
        finding: None if the segment has an approved translation.
    """

    expression: str
    phrases: list[str]
    finding: Finding | None


def collect_findings(pairs: Sequence[SentencePair], glossary: GlossaryIndex) -> list[Finding]:
    """Return the findings in input order, at most one for each segment and entry.

    A term inside a fixed expression, as "addition" is in "in addition", needs no approved
    translation, unless another segment shows that the expression is translated with one.
    """
    source_analyzer, target_analyzer = glossary.source_analyzer, glossary.target_analyzer
    sources = source_analyzer.iter_word_lists(pair.source for pair in pairs)
    # A target is analysed only if its source has a term.
    segments, read_ahead = tee(
        (pair, words, matches)
        for pair, words in zip(pairs, sources, strict=True)
        if (matches := glossary.find_terms(words))
    )
    targets = target_analyzer.iter_word_lists(pair.target for pair, _, _ in read_ahead)
    candidates = []
    literal_phrases: set[tuple[str, str]] = set()
    for (pair, source_words, matches), target_words in zip(segments, targets, strict=True):
        for use in _check_segment(pair, source_words, target_words, matches, target_analyzer):
            if use.finding:
                candidates.append((use.finding, use.phrases))
            else:
                literal_phrases.update((use.expression, phrase) for phrase in use.phrases)
    fixed_expressions = select_fixed_expressions(
        {phrase for _, phrases in candidates for phrase in phrases}, source_analyzer.pack
    )
    findings: dict[tuple[int, str], Finding] = {}
    for finding, phrases in candidates:
        enclosing = fixed_expressions.intersection(phrases)
        if all((finding.expression, phrase) in literal_phrases for phrase in enclosing):
            findings.setdefault((finding.pair.number, finding.expression), finding)
    return list(findings.values())


def _check_segment(
    pair: SentencePair,
    source_words: list[Word],
    target_words: list[Word],
    matches: list[tuple[WordSpan, list[TermRule]]],
    analyzer: WordAnalyzer,
) -> Iterator[TermUse]:
    approved_terms = [
        {text: words for rule in rules for text, words in rule.approved.items()}
        for _, rules in matches
    ]
    # A forbidden term may be part of an approved one, or be approved for another source term.
    has_forbidden_terms = any(rule.forbidden for _, rules in matches for rule in rules)
    approved_spans = [
        span
        for terms in (approved_terms if has_forbidden_terms else ())
        for words in terms.values()
        for span in iter_exact_spans(target_words, words, analyzer)
    ]
    for (span, rules), approved in zip(matches, approved_terms, strict=True):
        expression = rules[0].expression
        finding = Finding(
            pair, expression, "missing", [*approved], "", span.get_offsets(source_words)
        )
        violations = (
            (text, used_span)
            for rule in rules
            for text, words in rule.forbidden.items()
            for used_span in iter_exact_spans(target_words, words, analyzer)
            if not any(approved_span.contains(used_span) for approved_span in approved_spans)
        )
        if violation := next(violations, None):
            offsets = violation[1].get_offsets(target_words)
            finding = finding._replace(
                problem="forbidden", forbidden=violation[0], target_span=offsets
            )
            yield TermUse(expression, [], finding)
        elif approved and not is_verb_homograph(source_words, span, rules[0].words, approved):
            is_translated = any(
                any(iter_loose_spans(target_words, words, analyzer)) for words in approved.values()
            )
            phrases = list_enclosing_phrases(source_words, span)
            yield TermUse(expression, phrases, None if is_translated else finding)
