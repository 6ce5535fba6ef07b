"""Literal against figurative occurrences of Hebrew idioms: python -m benchmarks.idioms [SPLIT...]

An occurrence is predicted to be figurative if one annotated expression covers two of its words.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np

import phraseme
from phraseme.formats.tagged.conllu import write_cupt
from training.annotators import read_hebrew_idiom_rows, read_hebrew_idioms

INTERLEAVE_STRIDE = 20


def is_annotated(annotation: phraseme.Annotation, start: int, end: int) -> bool:
    """Tell whether one expression covers at least two words of `annotation.text[start:end]`."""
    for expression in annotation.expressions:
        overlaps = [
            annotation.text[max(span_start, start) : min(span_end, end)]
            for span_start, span_end in expression["spans"]
        ]
        if len(" ".join(overlaps).split()) > 1:
            return True
    return False


def measure_accuracy(annotator: phraseme.Annotator, rows: list[dict[str, str]]) -> float:
    """Return the share of `rows` whose idiom is annotated if and only if it is figurative."""
    annotations = annotator.pipe(row["sentence"] for row in rows)
    correct_count = 0
    for row, annotation in zip(rows, annotations, strict=True):
        prediction = is_annotated(annotation, int(row["start_char"]), int(row["end_char"]))
        correct_count += prediction == (row["label_str"] == "Figurative")
    return correct_count / len(rows)


def main() -> None:
    # The file is sorted by idiom. Interleaving puts every idiom in every cross-validation fold.
    block = read_hebrew_idioms("train")
    block = block.take((np.arange(len(block.comments)) % INTERLEAVE_STRIDE).argsort(kind="stable"))
    with tempfile.TemporaryDirectory() as directory:
        train_path = Path(directory, "train.cupt")
        train_path.write_bytes(b"".join(write_cupt([block])))
        model = phraseme.train_annotator(train_path, language="he")
    for split in sys.argv[1:] or ("test", "unseen_idiom_test"):
        rows = read_hebrew_idiom_rows(split)
        idioms = sorted({row["base_pie"] for row in rows})
        annotators = {
            "the shipped default": phraseme.Annotator("he"),
            "a trained model": phraseme.Annotator(model=model),
            "that model verifying the idioms": phraseme.Annotator(
                model=model, lexicon=idioms, unlisted=False
            ),
        }
        summary = "; ".join(
            f"{name} {measure_accuracy(annotator, rows):.3f}"
            for name, annotator in annotators.items()
        )
        print(f"{split}, {len(rows)} sentences: {summary}")


if __name__ == "__main__":
    main()
