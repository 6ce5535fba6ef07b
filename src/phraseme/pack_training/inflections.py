"""Inducing a morphological word list, for a language that has none.

The treebank shows how forms differ from their lemmas. An attested form gets an analysis if one of
those rules turns it into a known lemma.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from difflib import SequenceMatcher
from typing import NamedTuple

from phraseme.tagging.lemmatizer import INFLECTING_TAGS, WordListEntry

MIN_STEM_LENGTH = 2
MAX_SUFFIX_LENGTH = 8
MAX_ALTERNATION_LENGTH = 2
# A rule needs this many lemmas, and must hold for this share of the forms that it applies to.
MIN_RULE_LEMMA_COUNT, MIN_RULE_PRECISION = 2, 0.02
# If every lemma of the treebank were known, the tagger would trust the list too much on new text.
MIN_TREEBANK_LEMMA_COUNT = 3


class InflectionRule(NamedTuple):
    """Replaces a form's suffix, and then the last `stem_source` in its stem by `stem_target`.

    Spanish "piensa" has the lemma "pensar" by ("", "r", "pi", "p").
    """

    form_suffix: str
    lemma_suffix: str
    stem_source: str = ""
    stem_target: str = ""

    def apply(self, form: str) -> str | None:
        """Return the lemma of `form`, which ends with `form_suffix`, or None without a source."""
        stem = form.removesuffix(self.form_suffix)
        if self.stem_source:
            start, source, end = stem.rpartition(self.stem_source)
            if not source:
                return None
            stem = start + self.stem_target + end
        return stem + self.lemma_suffix


def induce_word_list(
    treebank: Iterable[WordListEntry], word_list: list[WordListEntry], forms: Collection[str]
) -> list[WordListEntry]:
    """Return `word_list`, and the analyses of the lowercase `forms` that it lacks.

    `treebank` has one entry for each token. A tag is left alone if `word_list` already has more
    inflected forms of it than `treebank` has.
    """
    token_counts = Counter(
        (entry.form.lower(), entry.lemma.lower(), entry.tag) for entry in treebank
    )
    entries = list(word_list)
    for tag in INFLECTING_TAGS:
        listed = [
            (entry.form.lower(), entry.lemma.lower()) for entry in word_list if entry.tag == tag
        ]
        pairs, lemma_counts = [], Counter[str]()
        for (form, lemma, token_tag), count in token_counts.items():
            if token_tag == tag and form.isalpha():
                pairs.append((form, lemma))
                lemma_counts[lemma] += count
        if _count_inflected(listed) > _count_inflected(pairs):
            continue
        lemmas = {lemma for _, lemma in listed}
        lemmas.update(
            lemma for lemma, count in lemma_counts.items() if count >= MIN_TREEBANK_LEMMA_COUNT
        )
        rules, listed_forms = _learn_rules(pairs), {form for form, _ in listed}
        for form in forms:
            if form not in listed_forms and (selected := _select_lemma(form, rules, lemmas)):
                entries.append(WordListEntry(form, selected, tag))
    return entries


def _count_inflected(pairs: list[tuple[str, str]]) -> int:
    return sum(form != lemma for form, lemma in pairs)


def extract_rule(form: str, lemma: str) -> InflectionRule | None:
    """Return the rule that turns `form` into `lemma`, or None if the form is irregular."""
    if form == lemma:
        return InflectionRule("", "")
    changes = SequenceMatcher(None, form, lemma, autojunk=False).get_opcodes()
    changes = [change for change in changes if change[0] != "equal"]
    _, start, end, lemma_start, lemma_end = changes[0]
    is_short = max(end - start, lemma_end - lemma_start) <= MAX_ALTERNATION_LENGTH
    suffix_start, lemma_suffix_start = len(form), len(lemma)
    if changes[1:]:
        _, suffix_start, _, lemma_suffix_start, _ = changes[1]
    # A change belongs to the stem only if a consonant follows it before the next change.
    if is_short and form[end:suffix_start].strip("aeiou"):
        # A change of one letter or none is located by the letter before it.
        context = form[start - 1 : start] if end - start + lemma_end - lemma_start < 2 else ""
        source, target = context + form[start:end], context + lemma[lemma_start:lemma_end]
        rule = InflectionRule(form[suffix_start:], lemma[lemma_suffix_start:], source, target)
        if rule.apply(form) == lemma:
            return rule
    return InflectionRule(form[start:], lemma[start:]) if start >= MIN_STEM_LENGTH else None


def _iter_suffixes(form: str) -> Iterator[str]:
    first_start = max(MIN_STEM_LENGTH, len(form) - MAX_SUFFIX_LENGTH)
    return (form[start:] for start in range(first_start, len(form) + 1))


def _learn_rules(pairs: list[tuple[str, str]]) -> dict[str, list[tuple[float, InflectionRule]]]:
    """Return the reliable rules of (form, lemma) `pairs` with their precisions, by form suffix."""
    rule_counts = Counter(filter(None, (extract_rule(form, lemma) for form, lemma in pairs)))
    forms_by_suffix = defaultdict(list)
    for form, _ in pairs:
        for suffix in _iter_suffixes(form):
            forms_by_suffix[suffix].append(form)
    rules = defaultdict(list)
    for rule, count in rule_counts.items():
        if count >= MIN_RULE_LEMMA_COUNT:
            applicable_count = sum(map(bool, map(rule.apply, forms_by_suffix[rule.form_suffix])))
            if (precision := count / (applicable_count + 1)) >= MIN_RULE_PRECISION:
                rules[rule.form_suffix].append((precision, rule))
    return dict(rules)


def _select_lemma(
    form: str, rules: dict[str, list[tuple[float, InflectionRule]]], lemmas: set[str]
) -> str | None:
    """Return `form` if it is among `lemmas`, or else the one that the most precise rule gives."""
    if form in lemmas:
        return form
    analyses = [
        (precision, lemma)
        for suffix in _iter_suffixes(form)
        for precision, rule in rules.get(suffix, ())
        if (lemma := rule.apply(form)) in lemmas
    ]
    return max(analyses)[1] if analyses else None
