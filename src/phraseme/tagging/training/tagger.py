"""Trains a tagger on Universal Dependencies treebanks."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any, TypeAlias

import numpy as np

from phraseme.errors import PhrasemeError
from phraseme.formats.tagged.sentences import (
    DEPREL,
    FEATS,
    FORM,
    HEAD,
    ID,
    LEMMA,
    UPOS,
    ConlluRow,
    TreebankSentence,
    has_space_after,
)
from phraseme.languages import NEVER_MATCH, LanguagePack
from phraseme.languages.normalization import ATTACHMENT_MARK, normalize_token
from phraseme.runtime.arrays import compute_offsets, intern_values, to_arrow_strings
from phraseme.tagging.affixes import AffixInventory, get_affix_inventory
from phraseme.tagging.features import FormBatch, extract_feature_names, get_word_list_labels
from phraseme.tagging.lemmatizer import Lemmatizer, WordListEntry
from phraseme.tagging.model import TaggerModel
from phraseme.tagging.network import BOUNDARY_FEATURE, MULTIWORD_LABEL, UNKNOWN_FEATURE
from phraseme.tagging.segmenter import SegmenterModel
from phraseme.tagging.tokenizer import Tokenizer
from phraseme.tagging.training.lemmatizer import train_lemmatizer
from phraseme.tagging.training.segmenter import get_gold_segmentation, train_segmenter
from phraseme.tagging.training.sgd import EPOCH_COUNT, fit_network
from phraseme.tags import TAG_IDS

MIN_FEATURE_COUNT = 2
# A form with this many occurrences is restricted to the labels that it has in the treebank...
MIN_RESTRICTED_COUNT = 30
# ...and, if it has fewer than this many, to those in the word list as well.
MIN_TREEBANK_ONLY_COUNT = 300
# A label that a form has at most once in this many occurrences is treated as an annotation error.
LABEL_NOISE_RATIO = 300

# A training sentence: the form and the label of each token.
LabelledSentence: TypeAlias = list[tuple[str, int]]
# A surface token's row, and the rows of its words.
TreebankToken: TypeAlias = tuple[ConlluRow, list[ConlluRow]]


def train_tagger_model(
    sentences: Iterable[TreebankSentence],
    language: LanguagePack,
    word_list: Iterable[WordListEntry] = (),
    segmenter: SegmenterModel | None = None,
    epoch_count: int = EPOCH_COUNT,
    may_be_exhaustive: bool = True,
    infers_token_rules: bool = False,
) -> TaggerModel:
    """Train on the `sentences` in which every word has a UPOS tag.

    A language with `prefix_slots` needs a segmenter, which is trained here if `segmenter` is None.
    Unless `may_be_exhaustive`, `word_list` never excludes a tag.
    """
    word_list = list(word_list)
    treebank = [
        sentence
        for sentence in sentences
        if all(word[UPOS] in TAG_IDS for word in sentence.get_words())
    ]
    if not treebank:
        raise PhrasemeError("`treebanks` has no sentence with a universal tag on every word.")
    lemmatizer = train_lemmatizer(iter_lemma_examples(treebank), word_list)
    if not may_be_exhaustive:
        lemmatizer = replace(lemmatizer, is_word_list_exhaustive=False)
    token_rules = infer_token_rules(treebank, language) if infers_token_rules else {}

    multiword_tokens: dict[str, list[list[str]]] = {}
    examples: list[LabelledSentence] = []
    if language.prefix_slots:
        affixes = get_affix_inventory(language)
        segmenter = segmenter or train_segmenter(treebank, affixes, {}, word_list)
        for sentence in treebank:
            examples += _iter_segmented_examples(sentence, affixes)
    else:
        tokenizer = Tokenizer(replace(language, **token_rules))
        multiword_tokens = _collect_multiword_tokens(treebank, tokenizer)
        for sentence in treebank:
            examples += _iter_examples(sentence, multiword_tokens)

    tokens = [token for example in examples for token in example]
    form_ids, forms = intern_values(to_arrow_strings([form for form, _ in tokens]))
    form_counts = np.bincount(form_ids)
    form_features = extract_feature_names(FormBatch.look_up(forms.to_pylist(), lemmatizer))
    feature_ids = _assign_feature_ids(form_features, form_counts.tolist())
    network = fit_network(
        feature_ids=np.array(
            [[feature_ids.get(name, UNKNOWN_FEATURE) for name in names] for names in form_features]
        ),
        # Rare words simulate the unknown words of new text.
        word_dropout=1 / (1 + form_counts),
        form_ids=form_ids,
        labels=np.array([label for _, label in tokens]),
        sentence_offsets=compute_offsets(np.array(list(map(len, examples)))),
        epoch_count=epoch_count,
    )
    return TaggerModel(
        language=language.code,
        network=network,
        feature_ids=feature_ids,
        allowed_labels=_compute_allowed_labels(tokens, lemmatizer),
        multiword_tokens=multiword_tokens,
        lemmatizer=lemmatizer,
        segmenter=segmenter,
        token_rules=token_rules,
    )


def iter_lemma_examples(treebank: list[TreebankSentence]) -> Iterator[WordListEntry]:
    """Yield the form, lemma and tag of each word."""
    for sentence in treebank:
        for word in sentence.get_words():
            # A typo that is itself a word ("you" for "your") would give that word a wrong lemma.
            if "Typo=Yes" not in word[FEATS] or len(word[FORM]) < 3:
                yield WordListEntry(normalize_token(word[FORM]), word[LEMMA], word[UPOS])


def _assign_feature_ids(form_features: list[list[str]], form_counts: list[int]) -> dict[str, int]:
    """Give an embedding row to each feature that occurs in at least MIN_FEATURE_COUNT tokens."""
    feature_counts: Counter[str] = Counter()
    for names, count in zip(form_features, form_counts, strict=True):
        feature_counts.update(dict.fromkeys(names, count))
    frequent = sorted(name for name, count in feature_counts.items() if count >= MIN_FEATURE_COUNT)
    return {name: row for row, name in enumerate(frequent, BOUNDARY_FEATURE + 1)}


def infer_token_rules(treebank: list[TreebankSentence], language: LanguagePack) -> dict[str, Any]:
    """Infer the `language.toml` keys for clitics and abbreviations that `language` does not set."""
    counts = Counter(
        normalize_token(word[FORM]) for sentence in treebank for word in sentence.get_words()
    )
    # Longest first, because the first matching alternative of a regular expression wins.
    forms = sorted(
        (form for form in counts if counts[form] > 1), key=lambda form: (-len(form), form)
    )

    def select_forms(pattern: str) -> list[str]:
        return [form for form in forms if re.fullmatch(pattern, form)]

    rules = {
        "proclitics": "|".join(select_forms(r"[^\W\d]{1,8}'")) or NEVER_MATCH,
        "enclitics": "|".join(select_forms(r"[-'][^\W\d]{1,5}")) or NEVER_MATCH,
        "abbreviations": [form[:-1] for form in select_forms(r"[^\W\d]{1,6}\.")],
    }
    return {key: rule for key, rule in rules.items() if getattr(language, key) in (NEVER_MATCH, [])}


def _collect_multiword_tokens(
    treebank: list[TreebankSentence], tokenizer: Tokenizer
) -> dict[str, list[list[str]]]:
    """Map each multiword token that `tokenizer` does not split to its most frequent analysis."""
    analysis_counts = Counter(
        (
            normalize_token(token[FORM]).lower(),
            tuple((word[FORM].lower(), word[UPOS]) for word in words),
        )
        for sentence in treebank
        for token, words in sentence.iter_tokens()
        # The typo "its" for "it's" must not make "its" a multiword token.
        if len(words) > 1 and not any("Typo=Yes" in word[FEATS] for word in words)
    )
    multiword_tokens: dict[str, list[list[str]]] = {}
    for (form, words), _ in analysis_counts.most_common():
        if len(tokenizer.split(form)) == 1:
            multiword_tokens.setdefault(form, [list(word) for word in words])
    return multiword_tokens


def _label_words(sentence: TreebankSentence) -> LabelledSentence:
    return [(normalize_token(word[FORM]), TAG_IDS[word[UPOS]]) for word in sentence.get_words()]


def _iter_examples(
    sentence: TreebankSentence, multiword_tokens: dict[str, list[list[str]]]
) -> Iterator[LabelledSentence]:
    """Yield the sentence in the treebank's tokenization, and in the tokenizer's if that differs."""
    gold_words = _label_words(sentence)
    yield gold_words
    retokenized: LabelledSentence = []
    for group in _group_hyphenated_tokens(sentence):
        form = normalize_token("".join(token[FORM] for token, _ in group))
        words = [word for _, token_words in group for word in token_words]
        if len(group) > 1:
            retokenized.append((form, _get_compound_label(words)))
        elif len(words) > 1 and form.lower() in multiword_tokens:
            retokenized.append((form, MULTIWORD_LABEL))
        else:
            retokenized += [gold_words[int(word[ID]) - 1] for word in words]
    if retokenized != gold_words:
        yield retokenized


def _iter_segmented_examples(
    sentence: TreebankSentence, affixes: AffixInventory
) -> Iterator[LabelledSentence]:
    """Yield the sentence's words without, and then with, the segmenter's attachment marks."""
    yield _label_words(sentence)
    pieces: LabelledSentence = []
    for _, words in sentence.iter_tokens():
        forms = [normalize_token(word[FORM]) + ATTACHMENT_MARK for word in words]
        _, suffix_id = get_gold_segmentation(words, affixes) or (0, 0)
        forms[-1] = (ATTACHMENT_MARK if suffix_id else "") + forms[-1].rstrip(ATTACHMENT_MARK)
        pieces += zip(forms, (TAG_IDS[word[UPOS]] for word in words), strict=True)
    yield pieces


def _group_hyphenated_tokens(sentence: TreebankSentence) -> list[list[TreebankToken]]:
    """Some treebanks split "long-term" into three tokens, which the tokenizer keeps as one."""
    groups: list[list[TreebankToken]] = []
    previous: ConlluRow | None = None
    for token, words in sentence.iter_tokens():
        if (
            previous
            and not has_space_after(previous)
            and "-" in (previous[FORM], token[FORM])
            and (previous[FORM][-1] + token[FORM][0]).strip("-").isalnum()
        ):
            groups[-1].append((token, words))
        else:
            groups.append([(token, words)])
        previous = token
    return groups


def _get_compound_label(words: list[ConlluRow]) -> int:
    """Label a hyphenated compound by its syntactic head, or as ADJ if it modifies a noun."""
    ids = {word[ID] for word in words}
    heads = (word for word in reversed(words) if word[HEAD] not in ids and word[FORM] != "-")
    head = next(heads, words[0])
    return TAG_IDS["ADJ" if head[DEPREL] == "amod" else head[UPOS]]


def _compute_allowed_labels(
    tokens: list[tuple[str, int]], lemmatizer: Lemmatizer
) -> dict[str, int]:
    """Return a label bit mask for each form that is frequent or is in the word list."""
    label_counts: defaultdict[str, Counter[int]] = defaultdict(Counter)
    for form, label in tokens:
        label_counts[form][label] += 1
    allowed_labels = {}
    word_list_masks = get_word_list_labels(FormBatch.look_up(list(label_counts), lemmatizer))
    for (form, counts), word_list_mask in zip(label_counts.items(), word_list_masks, strict=True):
        total = counts.total()
        if word_list_mask or total >= MIN_RESTRICTED_COUNT:
            mask = sum(1 << label for label in counts if counts[label] * LABEL_NOISE_RATIO > total)
            allowed_labels[form] = (
                mask if total >= MIN_TREEBANK_ONLY_COUNT else mask | word_list_mask
            )
    return allowed_labels
