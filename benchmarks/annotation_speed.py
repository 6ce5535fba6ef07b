"""The annotator's throughput and latency: python -m benchmarks.annotation_speed [LANGUAGE...]"""

import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import TypeVar

import phraseme
from benchmarks.processes import PHRASEME_EXECUTABLE, decompress_files, measure_process
from training.resources import list_corpus_files, list_europarl_files

Result = TypeVar("Result")

EUROPARL_LANGUAGES, EUROPARL_FILE_COUNT = ("en", "fr"), 6
ENTRY_COUNT = 100_000
WARM_UP_SENTENCE_COUNT = 5000
TIMED_SENTENCE_COUNT = 1000
SENTENCE_COUNT = WARM_UP_SENTENCE_COUNT + TIMED_SENTENCE_COUNT
PIPE_SENTENCE_COUNT = 50_000


def run_isolated(function: Callable[..., Result], *arguments: object) -> Result:
    """Call `function` in a new process, so that no cache has seen its text."""
    with ProcessPoolExecutor(1) as pool:
        return pool.submit(function, *arguments).result()


def write_lexicon(paths: list[Path], language: str, lexicon_path: Path) -> int:
    """Discover a lexicon, and return its size."""
    lexicon = phraseme.discover(paths, language, all=True, min_count=3, top=ENTRY_COUNT)
    # Without the column `accepted`, the annotator uses every row.
    phraseme.Lexicon(lexicon.table.drop_columns("accepted"), lexicon.about).write(lexicon_path)
    return len(lexicon)


def read_sentences(paths: list[Path]) -> list[str]:
    """Return up to PIPE_SENTENCE_COUNT distinct lines of 15 to 35 words."""
    sentences: dict[str, None] = {}
    for path in paths:
        lines = path.read_text("utf-8").splitlines()
        sentences |= dict.fromkeys(line for line in lines if 15 <= len(line.split()) <= 35)
        if len(sentences) >= PIPE_SENTENCE_COUNT:
            break
    return list(sentences)[:PIPE_SENTENCE_COUNT]


def measure_latency(sentences: list[str], language: str, lexicon_path: Path | None) -> float:
    """Return the median milliseconds to annotate one new sentence, after a warm-up on others."""
    annotator, durations = phraseme.Annotator(language, lexicon=lexicon_path), []
    for sentence in sentences[:SENTENCE_COUNT]:
        start_time = time.perf_counter()
        annotator(sentence)
        durations.append(time.perf_counter() - start_time)
    return 1000 * statistics.median(durations[-TIMED_SENTENCE_COUNT:])


def measure_iteration(get_items: Callable[[], Iterable[object]]) -> float:
    """Return the seconds to call `get_items` and to consume its result."""
    start_time = time.perf_counter()
    for _ in get_items():
        pass
    return time.perf_counter() - start_time


def measure_pipe(sentences: list[str], language: str) -> float:
    """Return the seconds that a loaded annotator takes for `sentences`."""
    annotator = phraseme.Annotator(language)
    annotator(sentences[0])
    return measure_iteration(partial(annotator.pipe, sentences))


def measure_spacy(sentences: list[str], language: str) -> tuple[float, float]:
    """Return the seconds that spaCy's tokenizer takes, and then the loaded component."""
    import spacy

    from phraseme.integrations.spacy import Component

    nlp = spacy.blank(language)
    component = nlp.add_pipe("phraseme")
    assert isinstance(component, Component)
    nlp(sentences[0])
    start_time = time.perf_counter()
    docs = list(map(nlp.make_doc, sentences))
    return time.perf_counter() - start_time, measure_iteration(partial(component.pipe, docs))


def benchmark_language(language: str, work_directory: Path) -> None:
    """Time annotation with the shipped model, and with a discovered lexicon."""
    if language in EUROPARL_LANGUAGES:
        sources = list_europarl_files(language)[-EUROPARL_FILE_COUNT:]
    else:
        sources = list_corpus_files(language)
    paths = decompress_files(sources, work_directory)
    lexicon_path = work_directory / "lexicon.parquet"
    entry_count = run_isolated(write_lexicon, paths, language, lexicon_path)
    word_count = sum(len(path.read_bytes().split()) for path in paths)
    print(f"{language}: {word_count:,} words, {entry_count:,} entries")

    sentences = read_sentences(paths)
    # This also compiles most of the kernels that the timed commands load.
    default_latency = run_isolated(measure_latency, sentences, language, None)
    lexicon_latency = run_isolated(measure_latency, sentences, language, lexicon_path)
    print(
        f"  one sentence: {default_latency:.2f} ms by default, "
        f"{lexicon_latency:.2f} with the lexicon"
    )

    for name, suffix in ("default", ".jsonl"), ("lexicon", ".jsonl"), ("lexicon", ".txt"):
        flags = ["--lexicon", str(lexicon_path)] if name == "lexicon" else []
        flags += ["-l", language, "-o", str(work_directory / f"out{suffix}")]
        cost = measure_process(PHRASEME_EXECUTABLE, "annotate", *paths, *flags)
        throughput = word_count / cost.seconds / 1e6
        print(f"  {name}, {suffix}: {cost.seconds:.1f} s, {throughput:.2f}M words/s")

    pipe_seconds = run_isolated(measure_pipe, sentences, language)
    tokenizer_seconds, component_seconds = run_isolated(measure_spacy, sentences, language)
    print(
        f"  {len(sentences):,} sentences: pipe {pipe_seconds:.1f} s; spaCy's tokenizer "
        f"{tokenizer_seconds:.1f} s, then the component {component_seconds:.1f} s, "
        f"{component_seconds / pipe_seconds:.2f} times pipe",
        flush=True,
    )


def main() -> None:
    for language in sys.argv[1:] or ("en", "fr", "he"):
        with tempfile.TemporaryDirectory() as directory:
            benchmark_language(language, Path(directory))


if __name__ == "__main__":
    main()
