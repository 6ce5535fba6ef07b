"""Locate the data for training and benchmarks: $PHRASEME_DATA, by default ../shared/data."""

import importlib.util
import os
import sys
from pathlib import Path
from types import ModuleType

import numpy as np

from phraseme.lexicon.entries import Headwords
from phraseme.runtime.arrays import Array

REPOSITORY_ROOT = Path(__file__).resolve().parent.parent
DATA_DIRECTORY = Path(os.environ.get("PHRASEME_DATA", REPOSITORY_ROOT.parent / "shared" / "data"))
TOOLS_DIRECTORY = DATA_DIRECTORY.parent / "tools"
DEBIAN_ROOT = Path(os.environ.get("PHRASEME_DEBIAN_ROOT", "/"))

if not DATA_DIRECTORY.is_dir():
    sys.exit(f"{DATA_DIRECTORY} does not exist. Set PHRASEME_DATA to the data directory.")


def list_europarl_files(language: str) -> list[Path]:
    """Return the Europarl files of `language`, one for each year, in chronological order."""
    return sorted((DATA_DIRECTORY / "corpora" / language).glob("europarl-*"))


def list_corpus_files(language: str) -> list[Path]:
    """Return every corpus file of `language`, sorted by name."""
    return sorted((DATA_DIRECTORY / "corpora" / language).iterdir())


def get_treebank_path(name: str) -> Path:
    """Return the CoNLL-U file of a treebank split, such as `en_ewt-ud-dev`."""
    return DATA_DIRECTORY / "treebanks" / f"{name}.conllu.xz"


def load_scoring_tool(name: str = "score_lexicon") -> ModuleType:
    """Import a scoring script. The default one alone defines dictionary hits and the test split."""
    path = TOOLS_DIRECTORY / f"{name}.py"
    spec = importlib.util.spec_from_file_location(path.stem, path)
    assert spec and spec.loader
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def get_dictionary_labels(language: str, headwords: Headwords, rows: Array) -> tuple[Array, Array]:
    """Return two boolean arrays for the candidates in `rows`: `is_listed` and `is_test`."""
    scoring_tool = load_scoring_tool()
    gold_list = scoring_tool.load_reference(language)
    expressions = headwords.expressions.take(rows).to_pylist()
    lemma_sequences = headwords.lemmas.take(rows).to_pylist()
    labels = [
        scoring_tool.label({"expression": expression, "lemmas": lemmas}, gold_list)
        for expression, lemmas in zip(expressions, lemma_sequences, strict=True)
    ]
    is_listed = np.array([gold_entry is not None for gold_entry, _ in labels])
    return is_listed, np.array([is_test for _, is_test in labels])
