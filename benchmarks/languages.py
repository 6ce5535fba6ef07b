"""Figures for each language: python -m benchmarks.languages {ranking,speed,parseme} [LANGUAGE...]

ranking: P@100 of `--corpus-only --all` on the language's corpora.
speed: the CPU time of `discover` on a million words of those corpora.
parseme: F on PARSEME's test file, of a model trained on its dev file and of a plain look-up.
"""

import argparse
import lzma
import tempfile
from collections.abc import Iterator
from pathlib import Path

import phraseme
from benchmarks.processes import PHRASEME_EXECUTABLE, measure_process
from phraseme.formats.tagged.sentences import LEMMA, read_sentences, read_treebank_blocks
from training.packs import LANGUAGE_CODES
from training.resources import DATA_DIRECTORY, list_corpus_files, load_scoring_tool

PARSEME_LANGUAGES = ["de", "es", "it"]
SPEED_WORD_COUNT = 1_000_000


def measure_ranking(code: str, directory: Path) -> str:
    """Score the test rows against the published dictionaries."""
    path = directory / "lexicon.tsv"
    phraseme.discover(list_corpus_files(code), code, all=True, corpus_only=True, output=path)
    return f"P@100 {load_scoring_tool().precision_at(code, path, [100])[100]:.2f}"


def write_speed_sample(code: str, path: Path) -> None:
    """Write the first SPEED_WORD_COUNT words of the language's corpora, taken in reverse order."""
    word_count = 0
    with path.open("w", encoding="utf-8") as output:
        for corpus_path in reversed(list_corpus_files(code)):
            with lzma.open(corpus_path, "rt", encoding="utf-8") as lines:
                for line in lines:
                    output.write(line)
                    if (word_count := word_count + len(line.split())) >= SPEED_WORD_COUNT:
                        return


def measure_speed(code: str, directory: Path) -> str:
    """Time the whole process, which includes the detection of the language."""
    write_speed_sample(code, path := directory / "sample.txt")
    cost = measure_process(PHRASEME_EXECUTABLE, "discover", path, "--jobs", "1")
    return f"{cost.cpu_seconds:.1f} CPU s"


def iter_annotated_lemmas(path: Path) -> Iterator[str]:
    """Yield the lemmas of each expression in a CUPT file, in text order."""
    sentences = read_sentences(path)
    for block in read_treebank_blocks(path):
        annotations = block.get_annotations()
        for index, sentence in zip(range(len(block.comments)), sentences, strict=False):
            words = sentence.get_words()
            for _, numbers in annotations.get(index, ()):
                yield " ".join(words[number - 1][LEMMA] for number in numbers)


def measure_parseme(code: str, directory: Path) -> str:
    """The look-up annotates every match of the dev file's lemma sequences, in the given lemmas."""
    train_path, gold_path = (
        DATA_DIRECTORY / "annotated" / f"{code}-parseme-1.1" / f"{split}.cupt.xz"
        for split in ("dev", "test")
    )
    predicted_path = directory / "predicted.cupt"

    def score_prediction() -> float:
        scores = phraseme.evaluate(predicted_path, gold_path)
        assert isinstance(scores, phraseme.AnnotationEvaluation)
        return 100 * scores.f

    model = phraseme.train_annotator([train_path], language=code)
    phraseme.annotate(gold_path, model=model, output=predicted_path)
    results = [f"model {score_prediction():.1f}"]
    lexicon = sorted(set(iter_annotated_lemmas(train_path)))
    for gap in (0, 2):
        phraseme.annotate(
            gold_path, code, lexicon=lexicon, exact=True, gap=gap, output=predicted_path
        )
        results.append(f"look-up with a gap of {gap} {score_prediction():.1f}")
    return ", ".join(results)


MEASUREMENTS = {
    "ranking": (measure_ranking, LANGUAGE_CODES),
    "speed": (measure_speed, ["en", *LANGUAGE_CODES]),
    "parseme": (measure_parseme, PARSEME_LANGUAGES),
}


def main() -> None:
    """Print one line for each language."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measurement", choices=MEASUREMENTS)
    parser.add_argument("languages", nargs="*")
    arguments = parser.parse_args()
    measure, default_codes = MEASUREMENTS[arguments.measurement]
    for code in arguments.languages or default_codes:
        with tempfile.TemporaryDirectory() as directory:
            print(f"{code}: {measure(code, Path(directory))}", flush=True)


if __name__ == "__main__":
    main()
