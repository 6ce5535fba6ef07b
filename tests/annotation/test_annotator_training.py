"""Training annotator models, and annotating with a custom tagger."""

import json
import pickle
import random

import numpy as np
import pytest

import phraseme
from phraseme import PhrasemeError
from phraseme.annotation.model import AnnotatorModel
from support.corpora import format_conllu


def format_cupt(words):
    """Format one sentence of (form, tag, annotation)."""
    rows = (
        f"{number}\t{form}\t{form}\t{tag}" + "\t_" * 6 + f"\t{annotation}\n"
        for number, (form, tag, annotation) in enumerate(words, 1)
    )
    return "".join(rows) + "\n"


def write_synthetic_cupt(path, nouns, sentence_count=300):
    """Write a language in which `zap` and any noun are an expression, unless `nix` intervenes."""
    choose, sentences = random.Random(0).choice, []
    for _ in range(sentence_count):
        verb, gap = choose(["zap", "zap", "mun"]), choose([[], ["big"], ["nix"]])
        is_expression = verb == "zap" and gap != ["nix"]
        words = [
            ("wo", "PRON", "*"),
            (verb, "VERB", "1:LVC.full" if is_expression else "*"),
            *((word, "ADJ" if word == "big" else "ADP", "*") for word in gap),
            (choose(nouns), "NOUN", "1" if is_expression else "*"),
        ]
        sentences.append(format_cupt(words))
    path.write_text("".join(sentences))
    return path


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    """A model, its file, and a test file whose nouns are not in the training data."""
    directory = tmp_path_factory.mktemp("annotator")
    train_path = write_synthetic_cupt(directory / "train.cupt", [f"n{n}" for n in range(150)])
    model = phraseme.train_annotator(train_path, directory / "model.npz", "xx")
    test_path = write_synthetic_cupt(directory / "test.cupt", ["new", "novel"], 50)
    return model, directory / "model.npz", test_path


def test_model_finds_unseen_expressions_and_survives_serialization(trained):
    model, model_path, test_path = trained
    for variant in model, model_path, pickle.loads(pickle.dumps(model)):
        _, sentences = phraseme.annotate(test_path, model=variant, to="cupt").split("\n", 1)
        assert sentences == test_path.read_text()
    expected = list(phraseme.annotate(test_path, model=model))
    assert list(phraseme.annotate(test_path, model=model_path)) == expected


def test_a_language_with_a_tagger_needs_only_forms(tmp_path):
    forms, annotations = (
        ["They", "cut", "red", "tape", "today", "."],
        ["*", "*", "1:N", "1", "*", "*"],
    )
    (path := tmp_path / "a.cupt").write_text(
        format_cupt(zip(forms, "_" * 6, annotations, strict=True)) * 30
    )
    model = phraseme.train_annotator(path, language="en")
    [match] = phraseme.annotate("We hate red tapes.", model=model).expressions
    assert (match["category"], match["spans"]) == ("N", [[8, 17]])


def test_one_sentence_is_enough_to_train(tmp_path):
    (path := tmp_path / "a.cupt").write_text(format_cupt([("a", "_", "1:X"), ("b", "_", "1")]))
    model = phraseme.train_annotator(path, language="xx")
    assert "1:X" in phraseme.annotate(path, model=model, to="cupt")


def test_invalid_training_arguments_raise(tmp_path):
    (path := tmp_path / "a.cupt").write_text(format_cupt([("a", "_", "*")]))
    with pytest.raises(PhrasemeError, match="No expression is annotated"):
        phraseme.train_annotator(path, language="en")
    with pytest.raises(PhrasemeError, match="also an input"):
        phraseme.train_annotator(tmp_path, path, "en")


def test_invalid_models_raise(trained, tmp_path):
    _, model_path, test_path = trained
    with pytest.raises(PhrasemeError, match="`model` was trained for"):
        phraseme.annotate(test_path, "en", model=model_path)
    arrays = dict(np.load(model_path))
    record = json.dumps(json.loads(arrays["about"].tobytes()) | {"format": 99})
    np.savez(tmp_path / "new.npz", **arrays | {"about": np.frombuffer(record.encode(), np.uint8)})
    with pytest.raises(PhrasemeError, match="Upgrade phraseme"):
        AnnotatorModel.load(tmp_path / "new.npz")
    np.savez(tmp_path / "truncated.npz", **arrays | {"finder": arrays["finder"][:9]})
    with pytest.raises(PhrasemeError, match="corrupt"):
        AnnotatorModel.load(tmp_path / "truncated.npz")


def test_entries_are_lemmatized_by_the_tagger_of_an_index(tmp_path):
    sentence = [("wo", "wo", "PRON"), ("zapo", "zap", "NOUN"), ("muno", "mun", "NOUN")]
    plural = [("wo", "wo", "PRON"), ("zapi", "zap", "NOUN"), ("muni", "mun", "NOUN")]
    (tmp_path / "train.conllu").write_text(format_conllu([sentence, plural] * 20))
    tagger, index = tmp_path / "tagger.npz", tmp_path / "index"
    phraseme.train_tagger(tmp_path / "train.conllu", output=tagger, language="xx")
    corpus = phraseme.index(iter(["wo zapi muni"]), output=index, tagger=tagger)
    for text in corpus, index:
        [document] = phraseme.annotate(text, lexicon=["zapo muno"])
        assert document.joined().strip() == "wo zapi_muni"
        with pytest.raises(PhrasemeError, match="already tagged"):
            phraseme.annotate(text, lexicon=["zapo muno"], tagger="missing.npz")
        with pytest.raises(PhrasemeError, match="already tagged"):
            phraseme.search("zap", text, tagger="missing.npz")
        with pytest.raises(PhrasemeError, match="`language` is 'fr'"):
            phraseme.annotate(text, "fr")
