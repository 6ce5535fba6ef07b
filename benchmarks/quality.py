"""Evaluate the taggers and the rankers on the test data: python -m benchmarks.quality

Discovery runs with `corpus_only=True`, because the shipped dictionary overlaps the gold lists.
"""

import tempfile
import zlib
from collections import Counter
from pathlib import Path
from typing import Any

from scipy.stats import spearmanr

import phraseme
from phraseme.formats.sheets import read_rows
from phraseme.languages import require_language
from phraseme.tagging.built_in import load_built_in_tagger
from training.resources import (
    DATA_DIRECTORY,
    list_corpus_files,
    list_europarl_files,
    load_scoring_tool,
)
from training.taggers import evaluate_on_gold_words, evaluate_on_raw_text
from training.technical_text import evaluate_on_technical_text

GOLD_WORD_TREEBANKS = ["en_ewt-ud-test", "fr_sequoia-ud-test", "fr_gsd-ud-test"]
RAW_TEXT_TREEBANKS = ["he_iahltknesset-ud-test", "he_iahltwiki-ud-test"]
MEASURES = ("count", "pmi", "npmi", "t", "dice", "ll", "chi2", "cvalue")
CORPORA = {
    "English Europarl": ("en", list_europarl_files("en")),
    "French Europarl": ("fr", list_europarl_files("fr")),
    "State of the Union": ("en", [DATA_DIRECTORY / "corpora" / "en" / "state-of-the-union.txt.xz"]),
    "Hebrew": ("he", list_corpus_files("he")),
}


def measure_precision(
    corpus: phraseme.Corpus, language: str, output_path: Path, rank: int, **options: Any
) -> float:
    """Return the precision of the first `rank` test rows. `options` are passed to `discover`."""
    # About a quarter of the rows are test rows, so this leaves a margin.
    lexicon = phraseme.discover(corpus, all=True, top=8 * rank, corpus_only=True, **options)
    lexicon.write(output_path)
    return float(load_scoring_tool().precision_at(language, output_path, [rank])[rank])


def describe_best_measure(
    corpus: phraseme.Corpus, language: str, output_path: Path, rank: int
) -> str:
    """Format the name and precision of the association measure that is best at `rank`."""
    precision, name = max(
        (measure_precision(corpus, language, output_path, rank, rank_by=name), name)
        for name in MEASURES
    )
    return f"{name}, P@{rank} {precision:.3f}"


def describe_categories(language: str, lexicon: phraseme.Lexicon) -> str:
    """Format the entry count and precision of each category."""
    scoring_tool = load_scoring_tool()
    gold_list = scoring_tool.load_reference(language)
    rows = lexicon.table.select(["expression", "lemmas", "category"]).to_pylist()
    descriptions = []
    for category, entry_count in Counter(row["category"] for row in rows).most_common():
        category_rows = [row for row in rows if row["category"] == category]
        hits = list(scoring_tool.judge(category_rows, gold_list))
        descriptions.append(f"{category} {entry_count:,}: {sum(hits) / max(len(hits), 1):.2f}")
    return "; ".join(descriptions)


def describe_idiomaticity(corpus: phraseme.Corpus, corpus_only: bool) -> str:
    """Correlate `idiomaticity` with the non-compositionality votes of Farahmand, Smith and Nivre.

    The formula was tuned on the compounds with an odd CRC-32, so the others are held out.
    """
    rows = read_rows(DATA_DIRECTORY / "judgments" / "farahmand-noncompositional.csv")
    vote_counts = {compound: sum(map(int, votes)) for compound, *votes in rows}
    lexicon = phraseme.discover(
        corpus, all=True, min_count=11, category="compound,name", corpus_only=corpus_only
    )
    entries = lexicon.table.select(["lemmas", "expression", "idiomaticity"]).to_pylist()
    predictions = {
        compound: entry["idiomaticity"]
        for entry in reversed(entries)
        for compound in vote_counts.keys() & {entry["lemmas"], entry["expression"].lower()}
    }
    held_out = [compound for compound in predictions if zlib.crc32(compound.encode()) % 2 == 0]
    descriptions = []
    for name, compounds in {"all": list(predictions), "held out": held_out}.items():
        correlation, _ = spearmanr(
            [predictions[compound] for compound in compounds],
            [vote_counts[compound] for compound in compounds],
        )
        descriptions.append(f"{name} {correlation:.3f} of {len(compounds)}")
    return f"idiomaticity with {corpus_only=}, Spearman: " + "; ".join(descriptions)


def evaluate_discovery(language: str, paths: list[Path], output_path: Path) -> str:
    """Format the precision of the full ranking and of the default lexicon of a corpus."""
    scoring_tool, corpus = load_scoring_tool(), phraseme.index(paths, language=language)
    phraseme.discover(corpus, all=True, top=10_000, corpus_only=True).write(output_path)
    precisions = scoring_tool.precision_at(language, output_path, [100, 250, 1000])
    summary = ", ".join(f"P@{rank} {precision:.3f}" for rank, precision in precisions.items())

    default_lexicon = phraseme.discover(corpus, corpus_only=True)
    default_lexicon.write(output_path)
    precision = scoring_tool.precision(language, output_path)
    summary += f"; default list of {len(default_lexicon):,}: precision {precision:.3f}"
    if language == "he":
        summary += f"; best single measure: {describe_best_measure(corpus, 'he', output_path, 100)}"
    else:
        summary += f", essentials {scoring_tool.essentials(language, output_path):.2f}"

    lines = [summary, describe_categories(language, default_lexicon)]
    if paths == list_europarl_files("en"):
        lines += [describe_idiomaticity(corpus, corpus_only) for corpus_only in (False, True)]
    return "\n  ".join(lines)


def main() -> None:
    taggers = {code: load_built_in_tagger(require_language(code)) for code in ("en", "fr", "he")}
    print("Technical English:", evaluate_on_technical_text(taggers["en"], is_test=True))
    for name in GOLD_WORD_TREEBANKS:
        upos_accuracy, lemma_accuracy = evaluate_on_gold_words(taggers[name[:2]], name)
        print(f"{name}: UPOS {upos_accuracy:.2f}, lemmas {lemma_accuracy:.2f}", flush=True)
    for name in RAW_TEXT_TREEBANKS:
        print(f"{name}: {evaluate_on_raw_text(taggers[name[:2]], name)}", flush=True)
    with tempfile.TemporaryDirectory() as directory:
        output_path = Path(directory, "out.tsv")
        for name, (language, paths) in CORPORA.items():
            print(f"{name}: {evaluate_discovery(language, paths, output_path)}", flush=True)


if __name__ == "__main__":
    main()
