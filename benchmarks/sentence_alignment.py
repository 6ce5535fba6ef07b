"""Sentence alignment: python -m benchmarks.sentence_alignment [dev | long]

By default, strict F1 on the test articles of Text+Berg. `long` aligns 100,000 lines of Europarl
with a translation that lacks 5,000 of them.
"""

import sys
from itertools import pairwise

import pyarrow.parquet as pq

from benchmarks.processes import PHRASEME_EXECUTABLE, measure_process
from phraseme.parallel.sentences.aligner import align_documents
from training.parallel import read_europarl_lines, write_temporary_files
from training.resources import DATA_DIRECTORY

TEXT_BERG = DATA_DIRECTORY / "parallel" / "text-berg"
LONG_LINE_COUNT, GAP_START, GAP_SIZE = 100_000, 40_000, 5_000

Bead = tuple[tuple[int, ...], ...]


def read_lines(name: str) -> list[str]:
    return (TEXT_BERG / name).read_text("utf-8").splitlines()


def read_gold_beads(name: str) -> set[Bead]:
    return {
        tuple(tuple(map(int, side.replace(",", " ").split())) for side in line.split("\t"))
        for line in read_lines(f"{name}.gold.tsv")
    }


def compute_strict_f1(names: list[str]) -> float:
    """Precision is over all predicted beads, and recall over the gold beads with two sides."""
    alignments = align_documents([(read_lines(f"{n}.de"), read_lines(f"{n}.fr")) for n in names])
    predicted, gold = set(), {(name, bead) for name in names for bead in read_gold_beads(name)}
    for name, alignment in zip(names, alignments, strict=True):
        for start, end in pairwise(alignment.path.tolist()):
            predicted.add((name, tuple(map(tuple, map(range, start, end)))))
    paired_gold = {(name, bead) for name, bead in gold if all(bead)}
    precision = len(predicted & gold) / len(predicted)
    recall = len(predicted & paired_gold) / len(paired_gold)
    return 2 * precision * recall / (precision + recall)


def measure_long_document() -> None:
    sources, targets = (read_europarl_lines(code)[:LONG_LINE_COUNT] for code in ("en", "fr"))
    del targets[GAP_START : GAP_START + GAP_SIZE]
    with write_temporary_files(sources, targets) as files:
        output = files[0].with_name("sentences.parquet")
        arguments = ("align", *files, "--sentences", "--lines", "-o", output)
        print(measure_process(PHRASEME_EXECUTABLE, *arguments))
        rows = pq.read_table(output, columns=["source_indexes", "target_indexes"]).to_pylist()
    expected = {
        (str(index + GAP_SIZE * (index >= GAP_START)), str(index)) for index in range(len(targets))
    }
    recall = len(expected & {tuple(row.values()) for row in rows}) / len(expected)
    print(f"{recall:.4f} of the remaining lines are paired with their source")


if __name__ == "__main__":
    if sys.argv[1:] == ["long"]:
        measure_long_document()
    else:
        documents = sys.argv[1:] or [f"test{index}" for index in range(7)]
        print(f"Strict F1 {compute_strict_f1(documents):.3f}")
