"""Model-labelled technical English, and augmentation for words that are both nouns and verbs.

The treebank's web text has "commit" and "join" only as verbs, whereas technical text uses almost
any verb as a noun.

A label file has one sentence per line, with spaces between tokens. "word/V" has the tag that
TAG_CODES gives for "V". A token without a code is a function word of DEFAULT_TAGS, punctuation or a
noun. As in UD English, a participle before a noun is a VERB ("a stored procedure"), and a gerund in
a compound is a NOUN ("the operating system").
"""

import random
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from phraseme.formats.tagged.blocks import ABSENT
from phraseme.formats.tagged.sentences import FORM, UPOS, TreebankSentence
from phraseme.tagging.built_in import BuiltInTagger
from training.resources import REPOSITORY_ROOT

LABEL_DIRECTORY = REPOSITORY_ROOT / "training" / "labels"
TAG_CODES = {
    **{"V": "VERB", "J": "ADJ", "R": "ADV", "P": "PROPN", "I": "ADP", "S": "SCONJ"},
    **{"O": "PRON", "D": "DET", "X": "AUX", "C": "CCONJ", "M": "NUM"},
}
FUNCTION_WORDS = {
    "DET": "a an the this these each every all any no both",
    "ADP": "of in on at by for from with without into as than per after before between across "
    "under through during until since below behind around along toward within",
    "PRON": "it its itself you your we them their who",
    "AUX": "is are was be has can may must do does",
    "CCONJ": "and or but",
    "SCONJ": "if whether",
    "PART": "to not",
    "NUM": "one two five ten",
    "PUNCT": ". ,",
}
DEFAULT_TAGS = {word: tag for tag, words in FUNCTION_WORDS.items() for word in words.split()}
# Each labelled sentence is used this many times as written, and this many with substitutions.
COPY_COUNT = 2
VARIANT_COUNT = 6
TREEBANK_SAMPLE_SIZE = 1500
TREEBANK_SUBSTITUTION_RATE = 0.3


@dataclass(frozen=True)
class TechnicalSentence:
    forms: list[str]
    tags: list[str]
    phrases: list[slice]  # the bracketed noun phrases


def build_training_sentences(treebank: list[TreebankSentence]) -> Iterator[TreebankSentence]:
    """Yield the labelled sentences, and variants of them and of a sample of `treebank`.

    A variant has random noun-verbs in place of nouns and verbs, so their tags depend on context.
    """
    generator = random.Random(0)
    bases = [word for line in _read_lines("en-noun-verbs.txt") for word in line.split()]
    inflected = list(map(_add_s_suffix, bases))
    alternatives = dict.fromkeys(bases, bases) | dict.fromkeys(inflected, inflected)

    def replace_word(form: str, tag: str) -> str:
        if tag not in ("NOUN", "VERB") or form.lower() not in alternatives:
            return form
        replacement = generator.choice(alternatives[form.lower()])
        return replacement.capitalize() if form.istitle() else replacement

    for sentence in map(parse_sentence, _read_lines("en-technical.txt")):
        yield from COPY_COUNT * [_to_treebank_sentence(sentence.forms, sentence.tags)]
        for _ in range(VARIANT_COUNT):
            forms = list(map(replace_word, sentence.forms, sentence.tags))
            if forms != sentence.forms:
                yield _to_treebank_sentence(forms, sentence.tags)

    for original in generator.sample(treebank, TREEBANK_SAMPLE_SIZE):
        forms, tags = [], []
        for word in original.get_words():
            form, tag = word[FORM], word[UPOS]
            if tag == "NOUN" and form.islower() and generator.random() < TREEBANK_SUBSTITUTION_RATE:
                form = generator.choice(inflected if form.endswith("s") else bases)
            forms.append(form)
            tags.append(tag)
        yield _to_treebank_sentence(forms, tags)


def evaluate_on_technical_text(tagger: BuiltInTagger, *, is_test: bool) -> str:
    """Format the accuracy on held-out noun phrases (every tag correct), and on the other verbs."""
    lines = _read_lines("en-technical-held-out.txt")[is_test::2]
    phrase_results, verb_results = [], []
    for sentence in map(parse_sentence, lines):
        type_ids, types = tagger.tag_words(sentence.forms, np.array([0, len(sentence.forms)]))
        gold_tags = np.array(sentence.tags)
        is_correct = gold_tags == [types[type_id].split("\t")[2] for type_id in type_ids]
        is_verb = gold_tags == "VERB"
        for phrase in sentence.phrases:
            phrase_results.append(is_correct[phrase].all())
            is_verb[phrase] = False
        verb_results += is_correct[is_verb].tolist()
    return (
        f"{sum(phrase_results)} of {len(phrase_results)} noun phrases, "
        f"{sum(verb_results)} of {len(verb_results)} verbs"
    )


def parse_sentence(line: str) -> TechnicalSentence:
    sentence, phrase_start = TechnicalSentence([], [], []), 0
    for token in line.split():
        if token == "[":
            phrase_start = len(sentence.forms)
        elif token == "]":
            sentence.phrases.append(slice(phrase_start, len(sentence.forms)))
        else:
            form, _, code = token.partition("/")
            sentence.forms.append(form)
            sentence.tags.append(
                TAG_CODES[code] if code else DEFAULT_TAGS.get(form.lower(), "NOUN")
            )
    return sentence


def _read_lines(name: str) -> list[str]:
    lines = (LABEL_DIRECTORY / name).read_text("utf-8").splitlines()
    return [line for line in lines if line and not line.startswith("#")]


def _add_s_suffix(word: str) -> str:
    if word.endswith(("s", "x", "ch", "sh", "o")):
        return word + "es"
    return word[:-1] + "ies" if word[-1] == "y" and word[-2] not in "aeiou" else word + "s"


def _to_treebank_sentence(forms: list[str], tags: list[str]) -> TreebankSentence:
    """Build CoNLL-U rows without lemmas, which leaves the lemmatizer unchanged."""
    rows = [
        (str(index), form, ABSENT, tag, *[ABSENT] * 6)
        for index, (form, tag) in enumerate(zip(forms, tags, strict=True), 1)
    ]
    return TreebankSentence([], rows)
