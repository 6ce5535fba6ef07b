"""Writes the samples that are missing here: python tests/stored/make.py

A sample stands for the files that users already have, so it is never regenerated. A new version of
a format gets a new sample. All the text was written for this purpose.

The pickles, review-1/ (a word list, its version 1 decisions and an export) and project-1/ (a
project of the start page) were written by phraseme 0.1.0, and not by this script.
"""

import shutil
import tempfile
from contextlib import chdir
from itertools import product
from pathlib import Path

import phraseme
from phraseme.human_evaluation.database import StudyDatabase

SAMPLE_DIRECTORY = Path(__file__).resolve().parent
SUBJECTS = ["I", "You", "She", "He", "We", "They"]
ADJECTIVES = ["old", "green", "heavy", "small", "wet", "long"]
NOUNS = ["boat", "rope", "anchor", "sail", "net", "mast", "barrel", "ladder"]
NOUN_PHRASES = [f"{adjective} {noun}" for adjective, noun in product(ADJECTIVES, NOUNS)]
GLOSSARY = NOUN_PHRASES[::3]
TEXT = [
    *(f"{subject} sold the {pair}." for subject in SUBJECTS for pair in NOUN_PHRASES),
    *(f"{subject} found the {pair}." for subject in SUBJECTS for pair in GLOSSARY),
    *(f"{subject} gave up because of the red tape." for subject in ("We", "They", "She")),
]
# An invented language: form, lemma, tag and label.
TREEBANK = [
    [("mi", "mi", "PRON", "*"), (f"{verb}ed", verb, "VERB", first), (noun, noun, "NOUN", last)]
    for verb, first, last in [("zap", "1:LVC.full", "1"), ("mun", "*", "*")]
    for noun in ("lun", "sol", "ter", "mar")
]


def format_treebank(has_labels):
    def format_row(number, form, lemma, tag, label):
        return "\t".join([str(number), form, lemma, tag, *"______", *[label] * has_labels]) + "\n"

    return 20 * "".join(
        "".join(format_row(number, *word) for number, word in enumerate(words, 1)) + "\n"
        for words in TREEBANK
    )


def write_alignment():
    """With an invented language, which has a single word for each entry of the glossary."""
    sides = {"a.en": [], "a.xx": [], "a.align": []}
    for line in TEXT[:-3]:
        *words, adjective, noun = line.rstrip(".").split()
        merged = f"{adjective} {noun}" in GLOSSARY
        words += [adjective + noun] if merged else [adjective, noun]
        sides["a.en"].append(line.rstrip("."))
        sides["a.xx"].append(" ".join(f"z{word[::-1].lower()}" for word in words))
        sides["a.align"].append(f"0-0 1-1 2-2 3-3 4-{len(words) - 1}")
    for name, lines in sides.items():
        Path(name).write_text("\n".join(lines), "utf-8")
    phraseme.align("a.en", "a.xx", alignments="a.align").write("a.parquet")
    return "a.parquet"


def make_samples():
    Path("harbour.txt").write_text("\n\n".join(TEXT), "utf-8")
    Path("gold.txt").write_text("\n".join(GLOSSARY), "utf-8")
    Path("toy.conllu").write_text(format_treebank(False), "utf-8")
    Path("toy.cupt").write_text(format_treebank(True), "utf-8")
    Path("edits.csv").write_text("expression,decision,note\nred tape,accept,déjà vu\nold boat,no,")
    output_directory = Path("samples")
    output_directory.mkdir()

    corpus = phraseme.index("harbour.txt", output_directory / "index", "en")
    Path("fixes.csv").write_text("form,lemma,tag\nnet,fishnet,NOUN\n", "utf-8")
    Path("empty.txt").touch()
    sources = ["harbour.txt", "empty.txt"]
    phraseme.index(sources, output_directory / "index-2", "en", lines=True, corrections="fixes.csv")
    lexicon = phraseme.discover("harbour.txt", "en", all=True, measures="pmi")
    lexicon.about["corpus"] = ["harbour.txt"]
    for suffix in "tsv", "jsonl", "parquet", "xlsx":
        lexicon[:20].write(output_directory / f"lexicon.{suffix}")
    phraseme.review(lexicon, decisions=output_directory / "decisions.sqlite", edits="edits.csv")
    Path("owners.csv").write_text("expression,decision,owner\ngive up,accept,legal")
    phraseme.review(lexicon, decisions=output_directory / "decisions-2.sqlite", edits="owners.csv")
    phraseme.draw_study(lexicon, output_directory / "study.sqlite", size=4)
    StudyDatabase(output_directory / "study.sqlite").record_judgements("first", {1: True, 2: False})
    phraseme.train_tagger("toy.conllu", output_directory / "tagger.npz", "xx")
    phraseme.train_annotator("toy.cupt", output_directory / "annotator.npz", "xx")
    phraseme.train_ranker(corpus, output_directory / "ranker.json", gold="gold.txt")
    phraseme.train_rules(
        corpus, output_directory / "rules.json", gold="gold.txt", min_count=2, folds=2
    )
    options = {"parallel": write_alignment(), "folds": 0, "label_threshold": -9}
    for classifier in "network", "svm":
        phraseme.train_network(
            corpus, output_directory / f"{classifier}.json", classifier=classifier, **options
        )
    phrases = phraseme.Phrases([line.rstrip(".").split() for line in TEXT], 2, 5)
    phrases.save(output_directory / "phrases.jsonl")
    phrases.freeze().save(output_directory / "frozen.jsonl")
    return output_directory.glob("[a-z]*")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as directory, chdir(directory):
        for sample in list(make_samples()):
            if not (SAMPLE_DIRECTORY / sample.name).exists():
                shutil.move(sample, SAMPLE_DIRECTORY)
