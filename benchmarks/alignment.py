"""Alignment error rate on the Hansard gold standard: python -m benchmarks.alignment [ALIGNER]"""

import random
import re
import sys

import phraseme
from benchmarks.processes import PHRASEME_EXECUTABLE, measure_process
from phraseme.parallel.links import HEURISTICS
from training.parallel import read_europarl_lines, write_temporary_files
from training.resources import DATA_DIRECTORY

# The gold standard's 447 sentence pairs are too few to train an aligner.
EXTRA_PAIR_COUNT = 30_000


def parse_links(lines: list[str], separators: str, base: int) -> set[tuple[int, int, int]]:
    """Return (sentence, source, target) indexes from Pharaoh lines that count from `base`."""
    return {
        (sentence_index, int(source) - base, int(target) - base)
        for sentence_index, line in enumerate(lines)
        for source, target in re.findall(rf"(\d+)[{separators}](\d+)", line)
    }


def compute_error_rate(predicted_lines: list[str], gold_lines: list[str]) -> float:
    """Return Och and Ney's AER. Gold links count from 1; `1-2` is sure and `1p2` is possible."""
    predicted = parse_links(predicted_lines, "-", base=0)
    sure = parse_links(gold_lines, "-", base=1)
    possible = parse_links(gold_lines, "p-", base=1)
    return 1 - (len(predicted & sure) + len(predicted & possible)) / (len(predicted) + len(sure))


def main(aligner: str = "hmm") -> None:
    directory = DATA_DIRECTORY / "parallel"
    bitext = []
    for language in ("en", "fr"):
        hansard_lines = (directory / f"hansard447.{language}").read_bytes().splitlines(True)
        # The same seed selects the same line numbers in both languages.
        extra_lines = random.Random(0).sample(read_europarl_lines(language), EXTRA_PAIR_COUNT)
        bitext.append(hansard_lines + extra_lines)
    gold_lines = (directory / "hansard447.align").read_text().splitlines()
    with write_temporary_files(*bitext) as paths:
        output_path = paths[0].with_name("aligned.parquet")
        flags = ("--aligner", aligner, "--sample", str(len(bitext[0])), "-o", str(output_path))
        print(aligner, measure_process(PHRASEME_EXECUTABLE, "align", *paths, *flags))
        alignment = phraseme.align(output_path)
    for heuristic in HEURISTICS:
        predicted_lines = alignment.to_pharaoh(heuristic).decode().splitlines()[: len(gold_lines)]
        print(f"{heuristic}: {compute_error_rate(predicted_lines, gold_lines):.4f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
