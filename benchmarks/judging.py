"""The figures of the model-labelled blind samples: python -m benchmarks.judging

They come from the labels in judged/, so no corpus is needed. docs/reference/benchmarks.md says how
the samples were drawn.
"""

import json
from pathlib import Path

import phraseme
from phraseme.human_evaluation.report import build_study_report
from phraseme.human_evaluation.sampling import AnswerKey, StudyItem

SAMPLES_DIRECTORY = Path(__file__).with_name("judged")


def build_sample_report(path: Path) -> phraseme.StudyReport:
    """Read a sample: a comment, its metadata, a header, and a row for each item."""
    _, metadata_line, _, *lines = path.read_text("utf-8").splitlines()
    rows = [line.split("\t") for line in lines]
    items = [StudyItem(expression, "") for expression, *_ in rows]
    keys = [AnswerKey(accepted == "true", int(rank)) for _, accepted, rank, _ in rows]
    labels = {item_id: row[-1] == "yes" for item_id, row in enumerate(rows, 1)}
    metadata = json.loads(metadata_line.removeprefix("# "))
    return build_study_report(items, keys, {"a model": labels}, metadata)


if __name__ == "__main__":
    for sample_path in sorted(SAMPLES_DIRECTORY.glob("*.tsv"), key=lambda path: path.stem):
        print(f"{sample_path.stem}\n{build_sample_report(sample_path)}\n")
    print("The papers: precision 0.87 (Zilio and others); accuracy 0.71 (Tsvetkov and Wintner).")
