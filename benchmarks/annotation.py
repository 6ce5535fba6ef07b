"""The annotator's F-score on the test files: python -m benchmarks.annotation [--dev] [DATASET...]

The model is trained on word forms only. With --dev, it is evaluated on the dev file or, if the
dataset has none, on the last fifth of the training file.
"""

import argparse
import lzma
import tempfile
import time
from pathlib import Path

import phraseme
from training.resources import DATA_DIRECTORY

DATASETS = ("en-parseme-1.1", "he-parseme-1.1", "en-streusle", "fr-sequoia")


def prepare_split(dataset: str, use_dev: bool, work_directory: Path) -> tuple[Path, Path]:
    """Return the training file and the evaluation file of `dataset`."""
    directory = DATA_DIRECTORY / "annotated" / dataset
    train_path = directory / "train.cupt.xz"
    if not use_dev:
        return train_path, directory / "test.cupt.xz"
    if (dev_path := directory / "dev.cupt.xz").exists():
        return train_path, dev_path
    sentences = lzma.decompress(train_path.read_bytes()).decode().strip().split("\n\n")
    train_count = len(sentences) * 4 // 5
    train_path, dev_path = work_directory / "train.cupt", work_directory / "dev.cupt"
    for path, split in (train_path, sentences[:train_count]), (dev_path, sentences[train_count:]):
        path.write_text("\n\n".join(split) + "\n\n", "utf-8")
    return train_path, dev_path


def evaluate_dataset(dataset: str, use_dev: bool, work_directory: Path) -> str:
    """Train and evaluate a model, and return one line of results."""
    train_path, gold_path = prepare_split(dataset, use_dev, work_directory)
    start_time = time.perf_counter()
    model = phraseme.train_annotator([train_path], language=dataset[:2])
    training_seconds = time.perf_counter() - start_time
    predicted_path = work_directory / "predicted.cupt"
    phraseme.annotate(gold_path, model=model, output=predicted_path)
    scores = phraseme.evaluate(predicted_path, gold_path, train=[train_path])
    assert isinstance(scores, phraseme.AnnotationEvaluation)
    low, high = scores.interval
    subset_scores = ", ".join(
        f"{subset} {100 * scores.row(subset)['f']:.1f}" for subset in ("seen", "unseen", "gapped")
    )
    return (
        f"{dataset}: F {100 * scores.f:.1f} ({100 * low:.1f} to {100 * high:.1f}); "
        f"{subset_scores}. Trained in {training_seconds:.0f} s. {model}"
    )


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("datasets", nargs="*", default=DATASETS)
    parser.add_argument("--dev", action="store_true")
    arguments = parser.parse_args()
    for dataset in arguments.datasets:
        with tempfile.TemporaryDirectory() as directory:
            print(evaluate_dataset(dataset, arguments.dev, Path(directory)), flush=True)


if __name__ == "__main__":
    main()
