"""Files that an earlier phraseme stored still open. Newer and corrupt ones raise."""

import json
import pickle
import re
import shutil
import sqlite3
import zipfile
from contextlib import closing

import numpy as np
import pyarrow.parquet as pq
import pytest

import phraseme
from phraseme import PhrasemeError
from support.samples import OPENERS, STORED

LEXICONS = [name for name in OPENERS if name.startswith("lexicon")]
INVALID_VALUES = [None, "x", -1, float("inf"), [], [[1]], {"x": 1}]


def open_sample(name):
    return OPENERS[name](STORED / name)


@pytest.fixture
def sample_directory(tmp_path):
    return shutil.copytree(STORED, tmp_path / "stored")


@pytest.mark.parametrize("name", LEXICONS)
def test_a_lexicon_opens(name):
    entries, about = open_sample(name)
    assert (len(entries), about["language"], about["words"]) == (20, "en", 1944)
    assert entries[0].items() >= {"expression": "give up", "count": 3, "score": 0.924}.items()
    assert entries[0]["variants"] == [{"form": "gave up", "count": 3}]
    for entry, expected in zip(entries, open_sample("lexicon.parquet")[0], strict=True):
        assert entry.items() >= expected.items()


def test_an_index_opens(sample_directory):
    assert open_sample("index")[0].count(" the ") == 6 * (48 + 16) + 3
    lines = phraseme.search("[lemma=give] up", sample_directory / "index").lines().to_pylist()
    assert [(line["match"], line["document"]) for line in lines] == [("gave up", "harbour.txt")] * 3


def test_a_format_2_index_opens_with_its_provenance(sample_directory):
    corpus = phraseme.index(sample_directory / "index-2")
    assert corpus.describe()["reading"] == {
        "tagger": "built-in",
        "corrections": "fixes.csv",
        "lines": True,
    }
    assert corpus.checksum == phraseme.index(sample_directory / "index").checksum
    assert corpus.warnings == ["Skipped: empty.txt is empty: it contains no text."]
    assert corpus.corrections.lemmas.to_pylist() == ["fishnet"]
    assert len(phraseme.search("[lemma=fishnet]", corpus)) == 6 * (6 + 2)


def test_a_tagger_and_an_annotator_open():
    rows = phraseme.tag(["mi zaped lun"], tagger=STORED / "tagger.npz").splitlines()
    words = [row.split("\t")[2:4] for row in rows if row[:1].isdigit()]
    assert words == [["mi", "PRON"], ["zap", "VERB"], ["lun", "NOUN"]]
    models = {"tagger": STORED / "tagger.npz", "model": STORED / "annotator.npz"}
    [expression] = phraseme.annotate("mi zaped lun\n\nmi muned lun", **models).expressions
    assert (expression["category"], expression["spans"]) == ("LVC.full", [[3, 12]])


def test_a_ranker_rules_and_networks_open():
    summary, logits = open_sample("ranker.json")
    assert "16 accepted" in summary and logits == pytest.approx([-7.817957, -6.096269, -4.374538])
    summary, rule_indexes = open_sample("rules.json")
    assert summary.startswith("1. t >= 3.07194 ") and rule_indexes.tolist() == [0, 1]
    assert open_sample("network.json")[1] == pytest.approx([-1.082042, -0.353640])
    assert open_sample("svm.json")[1] == pytest.approx([0.000322, -0.000869], abs=1e-6)


@pytest.mark.parametrize("name", ["phrases.jsonl", "frozen.jsonl"])
def test_phrases_open(name):
    joined, scores = open_sample(name)
    assert joined == ["no", "red_tape"] and len(scores) == 4
    assert scores["red_tape"] == pytest.approx(106 / 9)


def test_decisions_and_a_study_open(sample_directory):
    reviews, snapshots = OPENERS["decisions.sqlite"](sample_directory / "decisions.sqlite")
    assert {key: review[:4] for key, review in reviews.items()} == {
        "other:old boat": ("reject", "", "", ""),
        "other:red tape": ("accept", "red tape", "compound", "déjà vu"),
    }
    assert [snapshot["expression"] for snapshot in snapshots] == ["old boat", "red tape"]
    reviews, _ = OPENERS["decisions.sqlite"](sample_directory / "decisions-2.sqlite")
    assert reviews == {
        "verb:give up": ("accept", "give up", "verb-particle", "", "", "", '{"owner": "legal"}')
    }
    items, keys, judgements, _ = OPENERS["study.sqlite"](sample_directory / "study.sqlite")
    assert [item.expression for item in items] == ["long barrel", "give up"]
    assert (keys, judgements) == ([(False, 116), (True, 1)], {"first": {1: True, 2: False}})


def test_pickled_phrases_open():
    models = pickle.loads((STORED / "phrases.pickle").read_bytes())
    assert list(models.pop("corpus"))[:2] == [["no", "red_tape", "here"], ["red_tape", "again"]]
    for model in models.values():
        assert model[["no", "red", "tape"]] == ["no", "red_tape"]
    for name in "live", "packed":
        models[name].add_vocab([["red", "tape"]])
        assert models[name].vocab["red_tape"] == 10
    del models["frozen"].phrasegrams["red_tape"]
    assert models["frozen"][["red", "tape"]] == ["red", "tape"]


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")
def test_pickled_phrase_joiner_opens():
    joiner = pickle.loads((STORED / "joiner.pickle").read_bytes())
    assert joiner.transform(["More red tape"]) == ["More red_tape"]
    assert joiner.fit_transform(["Less red tape"]) == ["Less red_tape"]


def rewrite_record(path, change):
    """Apply `change` to the JSON record, wherever the format stores it."""

    def transform_json(text):
        return json.dumps(change(json.loads(text)))

    if path.suffix == ".npz":
        with np.load(path) as file:
            arrays = dict(file)
        about = transform_json(arrays["about"].tobytes()).encode()
        np.savez(path, **arrays | {"about": np.frombuffer(about, np.uint8)})
    elif path.suffix == ".parquet":
        table = pq.read_table(path)
        record = transform_json(table.schema.metadata[b"phraseme"])
        pq.write_table(table.replace_schema_metadata({"phraseme": record}), path)
    elif path.suffix == ".jsonl" and path.stem != "lexicon":
        header, rest = path.read_text("utf-8").split("\n", 1)
        path.write_text(f"{transform_json(header)}\n{rest}", "utf-8")
    else:
        sidecar_path = path.with_name(f"{path.name}.about.json")
        path = next(filter(type(path).is_file, [path / "phraseme-index.json", sidecar_path, path]))
        text = transform_json(path.read_bytes())
        path.unlink()
        path.write_text(text, "utf-8")


@pytest.mark.parametrize("name", OPENERS)
def test_newer_format_raises(name, sample_directory):
    path = sample_directory / name
    if path.suffix == ".sqlite":
        with closing(sqlite3.connect(path)) as database:
            database.execute("PRAGMA user_version = 99")
    elif path.suffix == ".xlsx":
        lexicon = phraseme.load(path)
        phraseme.Lexicon(lexicon.table, {"format": 99}).write(path)
    else:  # A newer record may have any other keys.
        rewrite_record(path, lambda _: {"format": 99})
    with pytest.raises(PhrasemeError, match=f"{name} has format version 99.*Upgrade phraseme"):
        OPENERS[name](path)


@pytest.mark.parametrize("name", OPENERS)
@pytest.mark.parametrize("corruption", ["truncated", "zeroed", "noise"])
def test_corrupt_file_raises_with_its_name(name, corruption, sample_directory):
    # People edit a TSV file, so one with fewer rows is not corrupt.
    path = sample_directory / ("lexicon.tsv.about.json" if name == "lexicon.tsv" else name)
    for file in filter(
        lambda file: file.is_file() and file.stat().st_size, [path, *path.rglob("*")]
    ):
        original = file.read_bytes()
        half = original[: len(original) // 2 - 7]
        noise = np.random.default_rng(0).bytes(len(original))
        file.write_bytes(
            {"truncated": half, "zeroed": bytes(len(original)), "noise": noise}[corruption]
        )
        if file.name != "text.txt" or corruption == "truncated":
            with pytest.raises(PhrasemeError, match=re.escape(name)):
                OPENERS[name](sample_directory / name)
        file.write_bytes(original)


@pytest.mark.parametrize("name", ["lexicon.parquet", "tagger.npz", "annotator.npz"])
def test_one_changed_byte_raises(name, sample_directory):
    data = bytearray((sample_directory / name).read_bytes())
    data[120] ^= 1
    (sample_directory / name).write_bytes(data)
    with pytest.raises(PhrasemeError, match=name):
        OPENERS[name](sample_directory / name)


def iter_invalid_copies(value, depth=3):
    """Yield copies of a JSON value, each with one part missing or of the wrong type."""
    yield from INVALID_VALUES
    if depth and isinstance(value, dict):
        for key in list(value)[: 3 if len(value) > 20 or depth == 1 else None]:
            yield {name: part for name, part in value.items() if name != key}
            yield from (value | {key: part} for part in iter_invalid_copies(value[key], depth - 1))
    elif depth and isinstance(value, list) and value:
        yield from ([part, *value[1:]] for part in iter_invalid_copies(value[0], depth - 1))


@pytest.mark.parametrize(
    "name", [name for name in OPENERS if name.endswith((".json", "phrases.jsonl", "frozen.jsonl"))]
)
def test_edited_record_loads_or_raises(name, sample_directory):
    path, error_count = sample_directory / name, 0
    original = path.read_text("utf-8")
    record, end = json.JSONDecoder().raw_decode(original)
    for text in ["[" * 5000, *map(json.dumps, iter_invalid_copies(record))]:
        path.unlink()
        path.write_text(text + original[end:], "utf-8")
        try:
            OPENERS[name](path)
        except PhrasemeError as error:
            assert name in str(error)
            error_count += 1
    assert error_count > 50


@pytest.mark.parametrize("name", ["tagger.npz", "annotator.npz"])
def test_other_array_files_raise(name, tmp_path):
    np.save(tmp_path / "one.npy", np.zeros(3))
    with zipfile.ZipFile(tmp_path / "header.npz", "w") as archive:
        archive.writestr("about.npy", b"\x93NUMPY\x01\x00\x04\x00{'a\n")
    other_models = {"tagger.npz", "annotator.npz"} - {name}
    for path in *tmp_path.iterdir(), STORED / other_models.pop(), tmp_path, tmp_path / "missing":
        with pytest.raises(PhrasemeError, match=f"Train one with `phraseme.train_{name[:-4]}"):
            OPENERS[name](path)
