"""The shared format of model files."""

import json
from pathlib import Path

import numpy as np
import pytest

import phraseme
from phraseme import PhrasemeError
from phraseme.ml.model_files import read_model, read_model_kind, write_model

STORED = Path(__file__).parents[1] / "stored"


@pytest.mark.parametrize("arrays", [None, {"weights": np.arange(3, dtype=np.float16)}])
def test_round_trip(tmp_path, arrays):
    path, record = str(tmp_path / "model"), {"text": "בית \udce9", "table": np.eye(2)}
    write_model(path, "ranker", 3, record, arrays)
    assert read_model_kind(path) == "ranker"
    with read_model(path, "ranker", 3) as model_file:
        assert model_file.record["text"] == record["text"]
        assert model_file.record["table"] == [[1, 0], [0, 1]]
        assert model_file.record["phraseme"] == phraseme.__version__
        if arrays:
            np.testing.assert_array_equal(
                model_file.arrays["weights"], arrays["weights"], strict=True
            )


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("tagger.npz", "tagger"),
        ("annotator.npz", "annotator"),
        ("rules.json", "rules"),
        ("ranker.json", "ranker"),
        ("network.json", "network"),
        ("svm.json", "network"),
    ],
)
def test_kind_of_format_1_files(name, kind):
    assert read_model_kind(STORED / name) == kind


def test_only_the_top_level_kind_counts(tmp_path):
    (tmp_path / "a.json").write_text(json.dumps({"format": 1, "about": {"kind": "network"}}))
    assert read_model_kind(tmp_path / "a.json") == "rules"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"format": 1, "kind": "network"}', r"not a ranker \(its kind is 'network'\)"),
        ('{"format": 1, "kind": "ranker"}', r"it lacks 'weights'.*`phraseme.train_ranker\(\)`"),
        ('{"format": 2, "kind": "ranker"}', "format version 2"),
        ("[1, 2]", "is corrupt"),
        (None, "does not exist"),
    ],
)
def test_invalid_file_raises(tmp_path, text, message):
    if text:
        (tmp_path / "a.json").write_text(text)
    with pytest.raises(PhrasemeError, match=f"a.json.*{message}"):
        phraseme.Ranker.load(tmp_path / "a.json")


@pytest.mark.parametrize("kind", ["ranker", "rules", "network"])
def test_public_models_save_and_load_with_string_paths(tmp_path, kind):
    model_class, path = getattr(phraseme, kind.title()), tmp_path / "copy.json"
    stored_path = STORED / f"{kind}.json"
    model_class.load(str(stored_path)).save(str(path))
    expected = json.loads(stored_path.read_bytes()) | {
        "kind": kind,
        "phraseme": phraseme.__version__,
    }
    assert json.loads(path.read_bytes()) == expected
    assert repr(model_class.load(str(path))) == repr(model_class.load(stored_path))
