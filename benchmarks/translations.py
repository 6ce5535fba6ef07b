"""Measure the effect of parallel text on the ranker: python -m benchmarks.translations"""

import tempfile
from collections import defaultdict
from pathlib import Path

import phraseme
from benchmarks.processes import PHRASEME_EXECUTABLE, decompress_files, measure_process
from benchmarks.quality import measure_precision
from phraseme.formats.sheets import read_rows
from training.parallel import (
    align_random_sample,
    align_targeted_sample,
    index_monolingual_corpus,
    run_default_discovery,
)
from training.resources import DATA_DIRECTORY, list_europarl_files, load_scoring_tool

WIKTIONARY_PATH = DATA_DIRECTORY / "dictionaries" / "en-fr.wiktionary.tsv.xz"


def describe_translation_accuracy(lexicon: phraseme.Lexicon) -> str:
    """Format the top-3 accuracy on those of the first 1,000 entries that Wiktionary translates.

    `lexicon` must have been discovered without a bilingual dictionary.
    """
    normalize = load_scoring_tool().normalize
    gold_translations: dict[str, set[str]] = defaultdict(set)
    for english, french, *_ in read_rows(WIKTIONARY_PATH):
        gold_translations[normalize(english)].add(normalize(french))
    hits = []
    for entry in lexicon[:1000]:
        if expected := gold_translations.get(normalize(entry["expression"])):
            actual = {normalize(translation["form"]) for translation in entry["translations"][:3]}
            hits.append(bool(actual & expected))
    return f"top-3 translation accuracy {sum(hits) / len(hits):.3f} on {len(hits)} entries"


def main(work_directory: Path) -> None:
    output_path = work_directory / "out.tsv"
    for language in ("en", "fr"):
        corpus = index_monolingual_corpus(language)
        alignment_path = align_targeted_sample(run_default_discovery(corpus))
        baseline = measure_precision(corpus, language, output_path, 1000)
        precision = measure_precision(corpus, language, output_path, 1000, parallel=alignment_path)
        print(f"{language}: P@1000 {baseline:.3f}, and {precision:.3f} with --parallel", flush=True)
        if language == "en":
            lexicon = phraseme.discover(corpus, parallel=alignment_path, corpus_only=True)
            print(describe_translation_accuracy(lexicon), flush=True)
    paths = decompress_files(list_europarl_files("en"), work_directory)
    method_flags = ["--method", "tsvetkov-wintner"]
    parallel_flags = [*method_flags, "--parallel", str(align_random_sample("en"))]
    for flags in ([], method_flags, parallel_flags):
        cost = measure_process(PHRASEME_EXECUTABLE, "discover", *paths, *flags, "-o", output_path)
        print(*flags[:3], cost)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as directory:
        main(Path(directory))
