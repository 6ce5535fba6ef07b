"""Builds the Hebrew tagger's segmenter and word list.

The treebanks are small, so most words' tags and lemmas are induced from raw text.
"""

import lzma
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from difflib import SequenceMatcher
from math import log

import lightgbm
import numpy as np

from phraseme.formats.tagged.sentences import FORM, LEMMA, UPOS, TreebankSentence
from phraseme.languages import require_language
from phraseme.languages.normalization import ATTACHMENT_MARK, normalize_token, normalize_token_array
from phraseme.runtime.arrays import Array, to_arrow_strings
from phraseme.tagging.affixes import get_affix_inventory, get_letter_ids
from phraseme.tagging.lemmatizer import WordListEntry, apply_edit, compute_edit
from phraseme.tagging.segmenter import Segmenter, SegmenterModel
from phraseme.tagging.tokenizer import Tokenizer
from phraseme.tagging.tokens import TokenizedText
from phraseme.tagging.training.segmenter import train_segmenter
from training.resources import DATA_DIRECTORY, list_corpus_files

HEBREW = require_language("he")
HEBREW_WORD = re.compile("[א-ת][א-ת\"']+")
DICTIONARY_TAG_TO_UPOS = {
    **{"n": "NOUN", "noun": "NOUN", "N": "NOUN", "V.MSDR": "NOUN", "name": "PROPN"},
    **{"v": "VERB", "verb": "VERB", "V": "VERB", "a": "ADJ", "s": "ADJ", "adj": "ADJ"},
    **{"r": "ADV", "adv": "ADV", "prep": "ADP", "conj": "CCONJ", "pron": "PRON", "num": "NUM"},
}
OPEN_CLASS_TAGS = ["NOUN", "VERB", "ADJ", "PROPN", "ADV"]
TAG_CLASSES = [*OPEN_CLASS_TAGS, "X"]
INFLECTION_SUFFIXES = ["ים", "ות", "ה", "ת", "י", "ית", "ו", "תי", "נו"]
# Each of this many most frequent forms is a context class. Other forms share four classes.
FREQUENT_FORM_COUNT = 70
CONTEXT_CLASS_COUNT = FREQUENT_FORM_COUNT + 4
# The first three and the last three letters of a form are categorical features.
LETTER_SPANS = [(0, 1), (1, 2), (2, 3), (-3, -2), (-2, -1), (-1, None)]
LIGHTGBM_PARAMETERS = {
    **{"objective": "multiclass", "num_class": len(TAG_CLASSES), "learning_rate": 0.12},
    **{"num_leaves": 20, "feature_fraction": 0.25, "max_bin": 31, "lambda_l2": 3},
    **{"min_data_per_group": 20, "deterministic": True, "force_col_wise": True, "verbose": -1},
}
BOOSTING_ROUND_COUNT = 110
FOLD_COUNT = 5
MIN_TAG_PROBABILITY = 0.1
# A verb template counts this much per treebank analysis, and 1 per dictionary analysis.
TREEBANK_WEIGHT = 5
MIN_TEMPLATE_WEIGHT = 5
TO_FINAL_LETTERS = str.maketrans("כמנפצ", "ךםןףץ")
TO_MEDIAL_LETTERS = str.maketrans("ךםןףץ", "כמנפצ")


def build_segmenter_and_word_list(
    treebank: list[TreebankSentence],
) -> tuple[SegmenterModel, list[WordListEntry]]:
    """Train the segmenter, segment the raw corpus, and induce a word list from the result."""
    tokenizer, affixes = Tokenizer(HEBREW), get_affix_inventory(HEBREW)
    dictionary = _read_dictionary_entries()
    texts = [tokenizer(lzma.decompress(path.read_bytes())) for path in list_corpus_files("he")]
    token_counts: Counter[str] = Counter()
    for text in texts:
        text_forms = normalize_token_array(text.forms.to_arrow()).to_pylist()
        for form, count in zip(text_forms, np.bincount(text.ids).tolist(), strict=True):
            if count and HEBREW_WORD.fullmatch(form):
                token_counts[form] += count
    model = train_segmenter(treebank, affixes, token_counts, dictionary)
    segmenter = Segmenter(model, affixes, [])
    forms, context_counts = _count_contexts([segmenter(text) for text in texts], dictionary)
    gold = [
        WordListEntry(normalize_token(word[FORM]), word[LEMMA], word[UPOS])
        for sentence in treebank
        for word in sentence.get_words()
    ]
    probabilities = _predict_tag_probabilities(forms, context_counts, dictionary, gold)
    return model, list(_generate_entries(forms, probabilities, dictionary, gold))


def _read_dictionary_rows(name: str) -> Iterator[list[str]]:
    with lzma.open(
        DATA_DIRECTORY / "dictionaries" / f"{name}.tsv.xz", "rt", encoding="utf-8"
    ) as lines:
        yield from (list(map(normalize_token, line.rstrip("\n").split("\t"))) for line in lines)


def _read_dictionary_entries() -> list[WordListEntry]:
    """Read the dictionaries' single words. Their multiword rows are evaluation data."""
    entries = {
        WordListEntry(word, word, DICTIONARY_TAG_TO_UPOS[tag])
        for name in ("en-he.omw", "en-he.omwwikt", "en-he.wiktionary")
        for _, word, tag in _read_dictionary_rows(name)
        if tag in DICTIONARY_TAG_TO_UPOS
    }
    for form, lemma, features in _read_dictionary_rows("inflect-unimorph-he"):
        if ";DEF" not in features:
            tag = DICTIONARY_TAG_TO_UPOS[features.split(";")[0]]
            entries.add(WordListEntry(form, lemma, tag, "possessed" if "PSSD" in features else ""))
    lemma_tags = defaultdict(set)
    for entry in entries:
        lemma_tags[entry.lemma].add(entry.tag)
    for form, lemma in _read_dictionary_rows("inflect-wiktionary-he"):
        if form != "ה" + lemma:
            tags = lemma_tags.get(lemma) or {"X"}
            entries.update(WordListEntry(form, lemma, tag) for tag in tags)
    return sorted(
        entry
        for entry in entries
        if HEBREW_WORD.fullmatch(entry.form) and HEBREW_WORD.fullmatch(entry.lemma)
    )


def _count_contexts(
    texts: list[TokenizedText], dictionary: list[WordListEntry]
) -> tuple[list[str], Array]:
    """Return the vocabulary, and the counts of each form's left and right context classes.

    The counts are float32[form_count, 2, CONTEXT_CLASS_COUNT].
    """
    text_pieces = [text.forms.to_texts() for text in texts]
    piece_counts: Counter[str] = Counter()
    for text, pieces in zip(texts, text_pieces, strict=True):
        piece_counts.update(dict(zip(pieces, np.bincount(text.ids).tolist(), strict=True)))
    frequent_pieces = piece_counts.most_common(FREQUENT_FORM_COUNT)
    frequent_ids = {piece: index for index, (piece, _) in enumerate(frequent_pieces)}

    def get_context_class(piece: str) -> int:
        if piece in frequent_ids:
            return frequent_ids[piece]
        if piece[0] == ATTACHMENT_MARK:
            return FREQUENT_FORM_COUNT + 1
        if piece.endswith(("ים", "ות")):
            return FREQUENT_FORM_COUNT + 2
        return FREQUENT_FORM_COUNT + (3 if piece.endswith("ת") else 0)

    vocabulary = {
        piece.rstrip(ATTACHMENT_MARK) for piece, count in piece_counts.items() if count > 1
    }
    forms = sorted(filter(HEBREW_WORD.fullmatch, vocabulary | {entry.form for entry in dictionary}))
    form_ids = {form: index for index, form in enumerate(forms)}
    # The last row receives the pieces that are not in the vocabulary.
    counts = np.zeros((len(forms) + 1, 2, CONTEXT_CLASS_COUNT), np.float32)
    for text, pieces in zip(texts, text_pieces, strict=True):
        piece_rows = np.array([form_ids.get(piece.rstrip(ATTACHMENT_MARK), -1) for piece in pieces])
        rows = piece_rows[text.ids]
        classes = np.array(list(map(get_context_class, pieces)))[text.ids]
        np.add.at(counts[:, 0], (rows[1:], classes[:-1]), 1)
        np.add.at(counts[:, 1], (rows[:-1], classes[1:]), 1)
    return forms, counts[:-1]


def _predict_tag_probabilities(
    forms: list[str],
    context_counts: Array,
    dictionary: list[WordListEntry],
    gold: list[WordListEntry],
) -> Array:
    """Return float64[form_count, len(TAG_CLASSES)], predicted out of fold.

    Forms with the same stem share a fold, so no prediction depends on the form's own gold tags.
    """
    form_ids = {form: index for index, form in enumerate(forms)}
    class_ids = {tag: index for index, tag in enumerate(TAG_CLASSES)}
    dictionary_flags = np.zeros((len(forms), 2, len(TAG_CLASSES) + 1))
    for form, lemma, tag, _ in dictionary:
        dictionary_flags[form_ids[form], int(form == lemma), class_ids.get(tag, -1)] = 1
    gold_counts = np.zeros((len(forms), len(TAG_CLASSES)))
    for form, _, tag, _ in gold:
        if form in form_ids:
            gold_counts[form_ids[form], class_ids.get(tag, -1)] += 1

    frequencies = context_counts[:, 0].sum(axis=1)
    context_distributions = context_counts / (frequencies[:, None, None] + 1)
    form_features = np.hstack(
        [context_distributions.reshape(len(forms), -1), dictionary_flags.reshape(len(forms), -1)]
    )
    # Averaged over the forms of a stem, because a noun's plural is evidence for its singular.
    suffix = re.compile(f"(?<=..)(?:{'|'.join(INFLECTION_SUFFIXES)})$")
    stems = [suffix.sub("", form).translate(TO_MEDIAL_LETTERS) for form in forms]
    _, stem_ids = np.unique(stems, return_inverse=True)
    stem_sums = np.zeros((stem_ids.max() + 1, form_features.shape[1]))
    np.add.at(stem_sums, stem_ids, form_features)
    inflection_frequencies = [
        [frequencies[form_ids[form]] if form in form_ids else 0 for form in _inflect_stem(stem)]
        for stem in stems
    ]
    form_array = to_arrow_strings(forms)
    features = np.column_stack(
        [
            *(get_letter_ids(form_array, *span) for span in LETTER_SPANS),
            list(map(len, forms)),
            frequencies,
            form_features,
            stem_sums[stem_ids] / np.bincount(stem_ids)[stem_ids, None],
            np.array(inflection_frequencies) / (frequencies[:, None] + 1),
            ['"' in form for form in forms],
        ]
    ).astype(np.float32)

    example_rows, labels = np.nonzero(gold_counts)
    weights = gold_counts[example_rows, labels] / gold_counts.sum(axis=1)[example_rows]
    folds, probabilities = stem_ids % FOLD_COUNT, np.zeros_like(gold_counts)
    for fold in range(FOLD_COUNT):
        is_training = folds[example_rows] != fold
        dataset = lightgbm.Dataset(
            features[example_rows[is_training]],
            labels[is_training],
            weight=weights[is_training],
            categorical_feature=[*range(len(LETTER_SPANS))],
        )
        booster = lightgbm.train(LIGHTGBM_PARAMETERS, dataset, BOOSTING_ROUND_COUNT)
        probabilities[folds == fold] = booster.predict(features[folds == fold])
    return probabilities


def _inflect_stem(stem: str) -> list[str]:
    """Return `stem` alone, with each suffix, and with its first letter replaced by each prefix."""
    bare_form = _apply_final_letter(stem)
    return [
        bare_form,
        *(stem + suffix for suffix in INFLECTION_SUFFIXES),
        *(prefix + bare_form[1:] for prefix in "להמי"),
    ]


def _apply_final_letter(word: str) -> str:
    """Write the last letter of `word`, and no other, in its final form."""
    return word[:-1].translate(TO_MEDIAL_LETTERS) + word[-1:].translate(TO_FINAL_LETTERS)


def _extract_verb_template(form: str, lemma: str) -> tuple[str, str]:
    """Return a regular expression that captures the root of `form`, and a format for `lemma`."""
    form, lemma = form.translate(TO_MEDIAL_LETTERS), lemma.translate(TO_MEDIAL_LETTERS)
    pattern, lemma_format, root_length = list(form), list(lemma), 0
    for form_start, lemma_start, size in SequenceMatcher(None, form, lemma).get_matching_blocks():
        for offset in range(size):
            if form[form_start + offset] not in "וי":
                pattern[form_start + offset] = "(.)"
                lemma_format[lemma_start + offset] = f"{{{root_length}}}"
                root_length += 1
    return "".join(pattern), "".join(lemma_format)


class _LemmaGenerator:
    """Generates weighted lemma candidates, by root templates for verbs and otherwise by edits."""

    def __init__(self, analyses: set[tuple[str, str, str]], gold: list[WordListEntry]) -> None:
        gold_analyses = {entry[:3] for entry in gold}
        self._suffix_edits: defaultdict[tuple[str, str], Counter[str]] = defaultdict(Counter)
        templates: defaultdict[int, Counter[tuple[str, str]]] = defaultdict(Counter)
        for form, lemma, tag in sorted(analyses):
            is_gold = (form, lemma, tag) in gold_analyses
            if tag == "VERB":
                template = _extract_verb_template(form, lemma)
                templates[len(form)][template] += TREEBANK_WEIGHT if is_gold else 1
            elif is_gold:
                # A two-letter suffix counts ten times as much as a one-letter suffix.
                self._suffix_edits[tag, form[-2:]][compute_edit(form, lemma)] += 10
                self._suffix_edits[tag, form[-1:]][compute_edit(form, lemma)] += 1
        self._templates_by_length = {
            length: [
                (re.compile(pattern), lemma_format, weight)
                for (pattern, lemma_format), weight in weights.items()
                if weight >= MIN_TEMPLATE_WEIGHT
            ]
            for length, weights in templates.items()
        }

    def generate_lemmas(self, form: str, tag: str) -> Counter[str]:
        weights: Counter[str] = Counter()
        if tag == "VERB":
            medial_form = form.translate(TO_MEDIAL_LETTERS)
            for pattern, lemma_format, weight in self._templates_by_length.get(len(form), []):
                if match := pattern.fullmatch(medial_form):
                    # A template with more literal letters is less likely to match by chance.
                    literal_count = len(form) - len(match.groups())
                    lemma = _apply_final_letter(lemma_format.format(*match.groups()))
                    weights[lemma] += weight * 4**literal_count
        elif tag in ("NOUN", "ADJ"):
            edits = self._suffix_edits[tag, form[-2:]] + self._suffix_edits[tag, form[-1:]]
            for edit, weight in edits.items():
                if int(edit.partition(":")[0]) <= min(4, len(form) - 2):
                    lemma = apply_edit(form, edit)
                    is_loanword = lemma == form and form[-1] == "פ"  # It keeps its medial letter.
                    weights[lemma if is_loanword else _apply_final_letter(lemma)] += weight
        return weights or Counter([form])


def _generate_entries(
    forms: list[str],
    probabilities: Array,
    dictionary: list[WordListEntry],
    gold: list[WordListEntry],
) -> Iterator[WordListEntry]:
    """Yield the best lemma for each probable tag of each form.

    An entry's inflection code is its tag probability, quantized to 0 to 3.
    """
    analyses = {entry[:3] for entry in [*dictionary, *gold] if HEBREW_WORD.fullmatch(entry.form)}
    known_lemmas = {(lemma, tag) for _, lemma, tag in analyses}
    form_lemmas = defaultdict(set)
    for form, lemma, tag in analyses:
        form_lemmas[form, tag].add(lemma)

    tag_probabilities = {
        (form, tag): probability
        for form, row in zip(forms, probabilities.tolist(), strict=True)
        for tag, probability in zip(OPEN_CLASS_TAGS, row, strict=False)
        if probability >= MIN_TAG_PROBABILITY
    }
    generator = _LemmaGenerator(analyses, gold)
    lemma_weights = {key: generator.generate_lemmas(*key) for key in tag_probabilities}
    # A lemma that several forms generate is more probable.
    lemma_support: defaultdict[tuple[str, str], float] = defaultdict(float)
    for (form, tag), weights in lemma_weights.items():
        total = weights.total()
        for lemma, weight in weights.items():
            lemma_support[lemma, tag] += tag_probabilities[form, tag] * (weight / total) ** 0.25
    for (form, tag), weights in lemma_weights.items():
        total = weights.total()
        scores = {
            lemma: log(weights[lemma] / total + 0.002)
            + 3 * (lemma in form_lemmas[form, tag] | form_lemmas[form, "X"])
            + 2 * ((lemma, tag) in known_lemmas or (lemma, "X") in known_lemmas)
            + 2 * tag_probabilities.get((lemma, tag), 0)
            + 1.5 * log(lemma_support[lemma, tag] + 0.3)
            for lemma in sorted({*weights, *form_lemmas[form, tag]})
        }
        inflection = str(int(tag_probabilities[form, tag] * 3.99))
        yield WordListEntry(form, max(scores, key=scores.__getitem__), tag, inflection)
