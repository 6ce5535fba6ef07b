"""Compare RIPPER with Weka's JRip, on the same ARFF files: python -m benchmarks.ripper

It needs Java, and Debian's weka or the jar that $WEKA_JAR names. Neither learner resamples.
"""

import os
import re
import tempfile
from pathlib import Path

import numpy as np
import pyarrow as pa

import phraseme
from benchmarks.processes import PHRASEME_EXECUTABLE, measure_process
from phraseme.ml.smote import resample_with_smote
from phraseme.runtime.arrays import Array
from training.resources import DATA_DIRECTORY, list_europarl_files

JAVA_COMMAND = ("java", "-cp", os.environ.get("WEKA_JAR", "/usr/share/java/weka.jar"))
REMOVE_FILTER = "weka.filters.unsupervised.attribute.Remove"
JRIP_CLASSIFIER = "weka.classifiers.rules.JRip"
# Captures the true positives, false negatives and false positives.
CONFUSION_MATRIX = re.compile(r"(\d+) +(\d+) \|.*\n *(\d+)")
MEASURES = ["pmi", "t", "dice", "ll"]
LABEL_NOISE = 0.03


def build_datasets() -> dict[str, tuple[Array, Array]]:
    """Return each dataset's features, with shape (row_count, 4), and boolean labels."""
    table = phraseme.discover(
        list_europarl_files("en"),
        patterns="zilio-bigrams",
        min_count=10,
        rank_by="count",
        measures=MEASURES,
        dictionary=DATA_DIRECTORY / "reference" / "en.tsv.xz",
        corpus_only=True,
    ).table
    features, labels = np.array([table[name] for name in MEASURES]).T, np.array(table["known"])
    rng = np.random.default_rng(0)
    synthetic = rng.random((50_000, 4))
    true_labels = (synthetic[:, 0] > 0.7) & (synthetic[:, 1] < 0.4) | (synthetic[:, 2] > 0.9)
    return {
        "Europarl bigrams": (features, labels),
        "the same, after SMOTE": resample_with_smote(features, labels, rng),
        "two rules and noise": (synthetic, true_labels ^ (rng.random(50_000) < LABEL_NOISE)),
    }


def compare_learners(features: Array, labels: Array, work_directory: Path) -> str:
    """Cross-validate both learners, and format their F-scores and times."""
    lexicon_path, data_path = work_directory / "lexicon.arff", work_directory / "data.arff"
    report_path = work_directory / "report.txt"
    columns = {"expression": [""] * len(labels), **dict(zip(MEASURES, features.T, strict=True))}
    phraseme.Lexicon(pa.table({**columns, "gold": labels}), {}).write(lexicon_path)
    # JRip does not accept the string attribute `expression`.
    measure_process(*JAVA_COMMAND, REMOVE_FILTER, "-R", "1", "-i", lexicon_path, "-o", data_path)

    jrip_cost = measure_process(*JAVA_COMMAND, JRIP_CLASSIFIER, "-t", data_path, output=report_path)
    true_positives, *errors = map(int, CONFUSION_MATRIX.findall(report_path.read_text())[-1])
    jrip_f_score = 2 * true_positives / (2 * true_positives + sum(errors))
    cost = measure_process(
        PHRASEME_EXECUTABLE, "train", "rules", data_path, "--no-smote", output=report_path
    )
    f_score = report_path.read_text().split()[-1].rstrip(".")
    return (
        f"JRip F {jrip_f_score:.3f} in {jrip_cost.seconds:.1f} s; "
        f"phraseme F {f_score} in {cost.seconds:.1f} s"
    )


def main() -> None:
    with tempfile.TemporaryDirectory() as directory:
        for name, (features, labels) in build_datasets().items():
            summary = compare_learners(features, labels, Path(directory))
            print(f"{name}, {len(labels):,} rows: {summary}")


if __name__ == "__main__":
    main()
