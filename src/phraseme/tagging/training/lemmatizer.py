"""Builds a lemmatizer from a treebank and a word list."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from phraseme.formats.tagged.blocks import ABSENT
from phraseme.tagging.lemmatizer import (
    IDENTITY_EDIT,
    INFLECTING_TAGS,
    MAX_SUFFIX_LENGTH,
    Lemmatizer,
    Paradigm,
    WordListEntry,
    compute_edit,
    is_inflected_as,
    to_word_list_key,
)
from phraseme.tagging.word_list import WordList

# A word list is exhaustive if it has the tag of more than this fraction of the treebank's nouns
# and verbs, among those whose form it lists.
MIN_EXHAUSTIVE_COVERAGE = 0.98
MIN_SUFFIX_EDIT_COUNT = 3
# Proper nouns have cases if more than this fraction of their forms differ from their lemmas.
MIN_DECLINED_SHARE = 0.3


def train_lemmatizer(
    treebank: Iterable[WordListEntry], word_list: Iterable[WordListEntry]
) -> Lemmatizer:
    """`treebank` has one entry per token, and `word_list` one per analysis of a form."""
    analysis_counts = Counter(
        (word.form, word.lemma, word.tag)
        for word in treebank
        if word.lemma != ABSENT or word.form == ABSENT
    )
    treebank_lemmas: dict[str, str] = {}
    lemma_counts: Counter[tuple[str, str]] = Counter()
    for (form, lemma, tag), count in analysis_counts.most_common():
        treebank_lemmas.setdefault(f"{form}\t{tag}", lemma)
        lemma_counts[lemma, tag] += count

    form_paradigms = _build_paradigms(word_list, lemma_counts)
    paradigms, paradigm_ids = _intern_paradigms(form_paradigms)

    edit_examples = {
        (form.lower(), tag, compute_edit(form.lower(), lemma.lower()))
        for form, lemma, tag in analysis_counts
    }
    for form, paradigm in form_paradigms.items():
        edit_examples.update((form, tag, edit) for tag, (edit, _) in paradigm.items())

    # For each proper noun that is spelled like an inflected noun: whether it was lemmatized.
    is_lemmatized = [
        form != lemma
        for form, lemma, tag in analysis_counts
        if tag == "PROPN" and is_inflected_as(form_paradigms.get(form.lower(), {}), "NOUN")
    ]
    is_covered = [
        tag in form_paradigms[form]
        for form, _, tag in analysis_counts
        if form in form_paradigms and tag in ("NOUN", "VERB")
    ]
    is_capitalized = [lemma[:1].isupper() for _, lemma, tag in analysis_counts if tag == "NOUN"]
    is_declined = [
        form.lower() != lemma.lower() for form, lemma, tag in analysis_counts if tag == "PROPN"
    ]
    declines_proper_nouns = sum(is_declined) > MIN_DECLINED_SHARE * len(is_declined)
    suffix_tags = (*INFLECTING_TAGS, "PROPN") if declines_proper_nouns else INFLECTING_TAGS
    suffix_examples = sorted(example for example in edit_examples if example[1] in suffix_tags)
    return Lemmatizer(
        treebank_lemmas=treebank_lemmas,
        paradigms=paradigms,
        word_list=WordList.from_dict(paradigm_ids),
        suffix_edits=_train_suffix_edits(suffix_examples),
        inflects_proper_nouns=2 * sum(is_lemmatized) > len(is_lemmatized),
        is_word_list_exhaustive=sum(is_covered) > MIN_EXHAUSTIVE_COVERAGE * len(is_covered),
        capitalizes_nouns=2 * sum(is_capitalized) > len(is_capitalized),
        declines_proper_nouns=declines_proper_nouns,
    )


def _build_paradigms(
    word_list: Iterable[WordListEntry], lemma_counts: Counter[tuple[str, str]]
) -> dict[str, Paradigm]:
    """Choose one lemma for each form and tag of `word_list`."""
    analyses: defaultdict[tuple[str, str], list[WordListEntry]] = defaultdict(list)
    for entry in word_list:
        analyses[to_word_list_key(entry.form.lower()), entry.tag].append(entry)

    def rank_entry(entry: WordListEntry) -> tuple[int, int, str]:
        # Treebank frequency resolves "found" (find or found). Failing that, the shorter lemma
        # wins, so "savings" is a plural.
        return lemma_counts[entry.lemma, entry.tag], -len(entry.lemma), entry.lemma

    paradigms: dict[str, Paradigm] = {}
    for (form, tag), entries in sorted(analyses.items()):
        best = max(entries, key=rank_entry)
        edit = compute_edit(form, to_word_list_key(best.lemma.lower()))
        paradigms.setdefault(form, {})[tag] = [edit, best.inflection]
    return paradigms


def _intern_paradigms(form_paradigms: dict[str, Paradigm]) -> tuple[list[Paradigm], dict[str, int]]:
    """Return the distinct paradigms, the empty one first, and each form's index among them."""
    paradigms: list[Paradigm] = [{}]
    ids_by_repr = {repr(paradigms[0]): 0}
    paradigm_ids = {}
    for form, paradigm in form_paradigms.items():
        paradigm_ids[form] = ids_by_repr.setdefault(repr(paradigm), len(paradigms))
        if paradigm_ids[form] == len(paradigms):
            paradigms.append(paradigm)
    return paradigms, paradigm_ids


def _train_suffix_edits(examples: list[tuple[str, str, str]]) -> dict[str, str]:
    """Find the most frequent edit of each suffix and tag, from (form, tag, edit) `examples`.

    An edit is stored only if it differs from the one that the next shorter suffix predicts.
    """
    suffix_edits: dict[str, str] = {}
    predictions: dict[tuple[str, str], str] = {}
    for length in range(1, MAX_SUFFIX_LENGTH + 1):
        edit_counts: defaultdict[tuple[str, str], Counter[str]] = defaultdict(Counter)
        for form, tag, edit in examples:
            if len(form) > length:
                edit_counts[form[-length:], tag][edit] += 1
        for (suffix, tag), counts in edit_counts.items():
            edit, count = counts.most_common(1)[0]
            predictions[suffix, tag] = predictions.get((suffix[1:], tag), IDENTITY_EDIT)
            fits_suffix = int(edit.partition(":")[0]) <= length
            if count >= MIN_SUFFIX_EDIT_COUNT and fits_suffix and edit != predictions[suffix, tag]:
                suffix_edits[f"{suffix}\t{tag}"] = predictions[suffix, tag] = edit
    return suffix_edits
