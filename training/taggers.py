"""Train the shipped taggers: python -m training.taggers [--dev] [LANGUAGE ...]

With --dev, the development files are held out and scored, and no model is saved.
"""

import argparse
import lzma
from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import pyarrow.compute as pc

from phraseme.formats.tagged.sentences import (
    FORM,
    UPOS,
    TreebankSentence,
    read_sentences,
    read_treebank_blocks,
)
from phraseme.languages import TAGGER_FILE, require_language
from phraseme.languages.normalization import normalize_token
from phraseme.tagging.built_in import BuiltInTagger
from phraseme.tagging.lemmatizer import WordListEntry
from phraseme.tagging.model import TaggerModel
from phraseme.tagging.training.tagger import train_tagger_model
from training.hebrew import build_segmenter_and_word_list
from training.resources import DATA_DIRECTORY, REPOSITORY_ROOT, get_treebank_path
from training.technical_text import build_training_sentences, evaluate_on_technical_text

TRAIN_TREEBANKS = {
    "en": ["en_ewt-ud-train"],
    # Adding GSD's train file raises UPOS accuracy on GSD by a point, but lowers lemma accuracy on
    # Sequoia, which has the parliamentary text.
    "fr": ["fr_sequoia-ud-train"],
    "he": ["he_iahltknesset-ud-train", "he_iahltwiki-ud-train"],
}
DEV_TREEBANKS = {
    "en": ["en_ewt-ud-dev"],
    "fr": ["fr_sequoia-ud-dev", "fr_gsd-ud-dev"],
    "he": ["he_iahltknesset-ud-dev", "he_iahltwiki-ud-dev"],
}
DELA_TO_UPOS = {
    **{"N": "NOUN", "V": "VERB", "A": "ADJ", "ADV": "ADV", "PREP": "ADP", "DET": "DET"},
    **{"PRO": "PRON", "PRON": "PRON", "CONJS": "SCONJ", "CONJC": "CCONJ", "INTJ": "INTJ"},
}
TEXT_COMMENT = "# text = "


def read_dela_words(language_code: str) -> Iterator[WordListEntry]:
    """Yield DELA's single words. Its multiword and hyphenated rows are evaluation data."""
    path = DATA_DIRECTORY / "dictionaries" / f"dela-{language_code}.tsv.xz"
    with lzma.open(path, "rt", encoding="utf-8") as lines:
        for line in lines:
            form, lemma, dela_tag, _, inflection = line.rstrip("\n").split("\t")
            if form.isalpha() and lemma.isalpha() and dela_tag in DELA_TO_UPOS:
                tag = "PROPN" if dela_tag == "N" and form[0].isupper() else DELA_TO_UPOS[dela_tag]
                yield WordListEntry(form, lemma, tag, inflection)


def read_model_labelled_sentences(language_code: str) -> list[TreebankSentence]:
    """Read the sentences that supplement the treebanks, such as "ne tient pas compte"."""
    path = REPOSITORY_ROOT / "training" / "labels" / f"{language_code}.moses"
    return 2 * list(read_sentences(path)) if path.exists() else []


def train_tagger(language_code: str, treebank_names: list[str]) -> TaggerModel:
    sentences = [
        sentence for name in treebank_names for sentence in read_sentences(get_treebank_path(name))
    ]
    sentences += read_model_labelled_sentences(language_code)
    if language_code == "en":
        sentences += list(build_training_sentences(sentences))
    language = require_language(language_code)
    if language_code == "he":
        segmenter, word_list = build_segmenter_and_word_list(sentences)
        return train_tagger_model(sentences, language, word_list, segmenter)
    return train_tagger_model(sentences, language, read_dela_words(language_code))


def evaluate_on_gold_words(tagger: BuiltInTagger, treebank_name: str) -> tuple[float, float]:
    """Return the UPOS accuracy and the case-sensitive lemma accuracy, as percentages."""
    correct_counts, word_count = np.zeros(2), 0
    for gold in read_treebank_blocks(get_treebank_path(treebank_name)):
        predicted = tagger.retag(gold).words
        correct_counts += [
            pc.sum(pc.equal(predicted[column], gold.words[column])).as_py()
            for column in ("upos", "lemma")
        ]
        word_count += len(predicted)
    tag_accuracy, lemma_accuracy = 100 * correct_counts / word_count
    return tag_accuracy, lemma_accuracy


def evaluate_on_raw_text(tagger: BuiltInTagger, treebank_name: str) -> str:
    """Format the F1 of words, tags and lemmas. Words are aligned by their character spans."""
    correct_counts, word_count = np.zeros(3), 0
    for sentence in read_sentences(get_treebank_path(treebank_name)):
        comment = next(line for line in sentence.comments if line.startswith(TEXT_COMMENT))
        tagged = tagger(comment.removeprefix(TEXT_COMMENT).encode() + b"\n")
        word_types = tagged.types.take(tagged.type_ids).to_pylist()
        predicted = _index_by_span(word_type.split("\t") for word_type in word_types)
        gold = _index_by_span(word[FORM : UPOS + 1] for word in sentence.get_words())
        for span in predicted.keys() & gold.keys():
            (lemma, tag), (gold_lemma, gold_tag) = predicted[span], gold[span]
            correct_counts += [1, tag == gold_tag, lemma == gold_lemma]
        word_count += len(predicted) + len(gold)
    f1_scores = 200 * correct_counts / word_count
    return "word F1 {:.2f}, UPOS F1 {:.2f}, lemma F1 {:.2f}".format(*f1_scores)


def _index_by_span(words: Iterable[Sequence[str]]) -> dict[tuple[int, int], tuple[str, str]]:
    """Map each word's character span, ignoring spaces, to its lemma and tag."""
    analyses, end = {}, 0
    for form, lemma, tag, *_ in words:
        start, end = end, end + len(normalize_token(form).replace(" ", ""))
        analyses[start, end] = lemma, tag
    return analyses


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("languages", nargs="*", default=list(TRAIN_TREEBANKS))
    parser.add_argument("--dev", action="store_true")
    arguments = parser.parse_args()
    for code in arguments.languages:
        if not arguments.dev:
            model = train_tagger(code, TRAIN_TREEBANKS[code] + DEV_TREEBANKS[code])
            model.save(require_language(code).get_resource(TAGGER_FILE))
            continue
        tagger = BuiltInTagger(train_tagger(code, TRAIN_TREEBANKS[code]))
        for name in DEV_TREEBANKS[code]:
            tag_accuracy, lemma_accuracy = evaluate_on_gold_words(tagger, name)
            print(f"{name}: UPOS {tag_accuracy:.2f}, lemmas {lemma_accuracy:.2f}")
            print("  from raw text:", evaluate_on_raw_text(tagger, name))
        if code == "en":
            print("Technical text:", evaluate_on_technical_text(tagger, is_test=False))


if __name__ == "__main__":
    main()
