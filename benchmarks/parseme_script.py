"""Compare `evaluate` with PARSEME's evaluate.py: python -m benchmarks.parseme_script DIRECTORY

DIRECTORY contains the script, its tsvlib.py and bmc_munkres. The predictions are copies of the
train and dev files with randomly corrupted annotations. Every count and score that the script
prints is compared.
"""

import lzma
import random
import re
import resource
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import phraseme
from training.resources import DATA_DIRECTORY

MWE_COLUMN = 10
SCORE_LINE = re.compile(r"(?m)^\* (?:(.+): )?(MWE|Tok)-based: P=(\S+) R=(\S+) F=(\S+)$")
# Both map the script's names to phraseme's.
MEASURES = {"MWE": "expression", "Tok": "token"}
SUBSETS = {
    "": "all",
    "<unlabeled>": "no category",
    "Continuous": "continuous",
    "Discontinuous": "gapped",
    "Multi-token": "multi-token",
    "Single-token": "single-token",
    "Seen-in-train": "seen",
    "Unseen-in-train": "unseen",
    "Variant-of-train": "variant",
    "Identical-to-train": "identical",
}
CORRUPTION_RATES = (0.05, 0.3, 0.9)

# A category label, and token indexes.
LabelledSpan = tuple[str, list[int]]


def parse_annotations(token_rows: list[list[str]]) -> list[LabelledSpan]:
    """Return the expressions in the PARSEME:MWE column of one sentence."""
    annotations: dict[str, LabelledSpan] = {}
    for index, row in enumerate(token_rows):
        for code in row[MWE_COLUMN].split(";"):
            mwe_id, _, label = code.partition(":")
            if mwe_id.isdigit():
                annotations.setdefault(mwe_id, (label, []))[1].append(index)
    return list(annotations.values())


def corrupt_sentence(sentence: str, rate: float, rng: random.Random) -> str:
    """Alter each expression of a CUPT sentence with probability `rate`, and add spurious ones."""
    rows = [line.split("\t") for line in sentence.split("\n")]
    token_rows = [row for row in rows if row[0].isdigit()]
    annotations: list[LabelledSpan] = []
    for label, indexes in parse_annotations(token_rows):
        extended_indexes = [*indexes, rng.randrange(len(token_rows))]
        replacements: list[list[LabelledSpan]] = [
            [],  # deleted
            [(label, indexes[1:])],  # truncated
            [(label, extended_indexes)],  # extended
            [(label, indexes[:1]), (label, indexes[1:])],  # split
            [(label, indexes), ("VID", indexes), (label, extended_indexes)],  # duplicated
            [(rng.choice(["VID", ""]), indexes)],  # relabelled
        ]
        annotations += rng.choice(replacements) if rng.random() < rate else [(label, indexes)]
    while rng.random() < rate / 2:
        annotations.append(("VID", rng.choices(range(len(token_rows)), k=rng.randint(1, 6))))

    codes_by_token: list[list[str]] = [[] for _ in token_rows]
    for mwe_id, (label, indexes) in enumerate(annotations, 1):
        for index in set(indexes):
            has_label = label and index == min(indexes)
            codes_by_token[index].append(f"{mwe_id}:{label}" if has_label else str(mwe_id))
    for row, codes in zip(token_rows, codes_by_token, strict=True):
        row[MWE_COLUMN] = ";".join(codes) or "*"
    return "\n".join(map("\t".join, rows))


def read_cupt(path: Path) -> tuple[str, list[str]]:
    """Return the header line and the sentences of an xz-compressed CUPT file."""
    header, _, text = lzma.decompress(path.read_bytes()).decode().partition("\n")
    return header, text.strip("\n").split("\n\n")


def format_scores(row: dict[str, Any]) -> tuple[str, ...]:
    """Format a row's precision, recall and F as the script prints them."""
    ratios = ((row["precision"], row["predicted"]), (row["recall"], row["gold"]))
    fractions = [f"{round(ratio * total)}/{total}={ratio:.4f}" for ratio, total in ratios]
    return *fractions, f"{row['f']:.4f}"


def get_cpu_seconds() -> float:
    """Return the CPU time of this process and its finished children."""
    usages = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return sum(usage.ru_utime + usage.ru_stime for usage in usages)


def compare_scores(script: Path, predicted: Path, gold: Path, train: Path) -> tuple[int, str]:
    """Return the number of differing score lines, and a summary."""
    command = [sys.executable, script, "--pred", predicted, "--gold", gold, "--train", train]
    start_time = get_cpu_seconds()
    process = subprocess.run(list(map(str, command)), capture_output=True, text=True, check=True)
    script_seconds = get_cpu_seconds() - start_time
    table = phraseme.evaluate(predicted, gold, train=train).table
    phraseme_seconds = get_cpu_seconds() - start_time - script_seconds
    expected = {
        (MEASURES[measure], SUBSETS.get(subset, f"category {subset}")): tuple(scores)
        for subset, measure, *scores in SCORE_LINE.findall(process.stdout)
    }
    actual = {
        (row["measure"], row["subset"]): format_scores(row)
        for row in table.to_pylist()
        if row["measure"] != "link"
    }
    mismatches = [key for key in actual | expected if actual.get(key) != expected.get(key)]
    for key in mismatches:
        print(f"  {key}: actual {actual.get(key)}, expected {expected.get(key)}")
    return len(mismatches), (
        f"{len(mismatches)} of {len(expected)} lines differ. "
        f"CPU seconds: the script {script_seconds:.2f}, phraseme {phraseme_seconds:.2f}"
    )


def main(script_directory: Path) -> int:
    """Return the total number of differing score lines."""
    total_count = 0
    with tempfile.TemporaryDirectory() as directory:
        paths = [Path(directory, f"{name}.cupt") for name in ("predicted", "gold", "train")]
        for train_path in sorted(DATA_DIRECTORY.glob("annotated/*/train.cupt.xz")):
            header, sentences = read_cupt(train_path)
            splits = {"train's odd sentences": (sentences[::2], sentences[1::2])}
            if (dev_path := train_path.with_name("dev.cupt.xz")).exists():
                splits["dev"] = read_cupt(dev_path)[1], sentences
            for name, (gold, train) in splits.items():
                for rate in CORRUPTION_RATES:
                    rng = random.Random(rate)
                    predicted = [corrupt_sentence(sentence, rate, rng) for sentence in gold]
                    for path, content in zip(paths, (predicted, gold, train), strict=True):
                        path.write_text(header + "\n" + "\n\n".join(content) + "\n\n", "utf-8")
                    count, summary = compare_scores(script_directory / "evaluate.py", *paths)
                    print(f"{train_path.parent.name}, {name}, {rate:.0%} corrupted: {summary}")
                    total_count += count
    return total_count


if __name__ == "__main__":
    sys.exit(bool(main(Path(sys.argv[1]))) if len(sys.argv) == 2 else __doc__)
