"""The replacement for gensim's Phrases, with gensim as the oracle."""

import copy
import io
import json
import math
import pickle
import random

import joblib
import numpy as np
import pytest
from gensim.models import Word2Vec
from gensim.models import phrases as gensim
from hypothesis import given, settings
from hypothesis import strategies as st

from phraseme import PhrasemeError
from phraseme.integrations.gensim import counting
from phraseme.integrations.gensim.phrases import (
    ENGLISH_CONNECTOR_WORDS,
    FrozenPhrases,
    Phraser,
    Phrases,
)

COFFEE_SENTENCES = [[f"before{n}", "cold", "brew", "coffee", f"after{n}"] for n in range(6)]
LOW_THRESHOLDS = {"min_count": 1, "threshold": 0.1}


def score_custom(worda_count, wordb_count, bigram_count, len_vocab, min_count, corpus_word_count):
    return bigram_count / worda_count + wordb_count / corpus_word_count - min_count / len_vocab


def generate_zipf_corpus(count, seed=0):
    rng = random.Random(seed)
    words = ["the", "of", "new york", "bank of america", *(f"w{n}" for n in range(2000))]
    weights = np.cumsum(1 / np.arange(1, len(words) + 1)).tolist()
    return [" ".join(rng.choices(words, cum_weights=weights, k=12)).split() for _ in range(count)]


def list_equivalent_models(model, directory):
    """Return the model live, frozen, saved and pickled. All must behave identically."""
    models = [model, model.freeze()] if isinstance(model, Phrases) else [model]
    for source_model in list(models):
        source_model.save(directory / "model")
        models += [Phrases.load(directory / "model"), pickle.loads(pickle.dumps(source_model))]
    return [*models, *map(Phraser, models)]


def build_frozen_model(scores, **options):
    frozen = Phrases(threshold=0.1, **options).freeze()
    frozen.phrasegrams = scores
    return frozen


WORDS = ["a", "b", "c", "of", "the", "é", "\ud83d", "a\nb"]
DELIMITED_WORDS = [*WORDS, "a_b", "b_c", "a_of", "_", "ab", "a b"]
CORPORA = st.sampled_from([WORDS, DELIMITED_WORDS]).flatmap(
    lambda words: st.lists(st.lists(st.sampled_from(words), max_size=9), min_size=1, max_size=14)
)


@settings(max_examples=200, deadline=None, derandomize=True)
@given(
    parts=st.lists(CORPORA, min_size=1, max_size=3),
    text=CORPORA,
    scoring=st.sampled_from(["default", "npmi", score_custom]),
    min_count=st.sampled_from([1, 1.5, 2]),
    delimiter=st.sampled_from(["_", " ", "__", ""]),
    connectors=st.sampled_from([(), ("of", "the"), ("of", "a_b")]),
    min_vectorized_count=st.sampled_from([0, 10, 1000]),
)
def test_joins_and_scores_equal_those_of_live_gensim(
    tmp_path_factory, parts, text, scoring, min_count, delimiter, connectors, min_vectorized_count
):
    options = {"min_count": min_count, "threshold": 0.2, "delimiter": delimiter}
    options |= {"scoring": scoring, "connector_words": connectors}
    actual, reference = Phrases(**options, overlaps="first"), gensim.Phrases(**options)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(counting, "MIN_VECTORIZED_TOKEN_COUNT", min_vectorized_count)
        patch.setattr(counting, "BATCH_TOKEN_COUNT", max(min_vectorized_count, 7))
        for part in parts:
            # gensim's npmi needs some words that are outside the pair.
            actual.add_vocab(iter([*part, ["x"] * 2, ["of"] * 150]))
            reference.add_vocab([*part, ["x"] * 2, ["of"] * 150])
    text = [*text, *parts[0]]
    expected = [list(reference.analyze_sentence(tokens)) for tokens in text]
    assert [list(actual.analyze_sentence(tokens)) for tokens in text] == expected
    for model in list_equivalent_models(actual, tmp_path_factory.mktemp("models")):
        assert [list(model.analyze_sentence(tokens)) for tokens in text] == expected
        assert [model[tokens] for tokens in text] == [reference[tokens] for tokens in text]
        assert model.find_phrases(text) == reference.find_phrases(text)
    assert (actual.vocab, actual.corpus_word_count) == (
        reference.vocab,
        reference.corpus_word_count,
    )


@pytest.mark.parametrize("count", [300, 10_000])
@pytest.mark.parametrize(
    "options",
    [
        {"threshold": 2},
        {"threshold": 2, "connector_words": ENGLISH_CONNECTOR_WORDS},
        {"scoring": "npmi", "threshold": 0.3, "min_count": 2},
    ],
)
def test_exported_phrases_equal_gensim(count, options):
    corpus = generate_zipf_corpus(count)
    actual, reference = Phrases(iter(corpus), **options), gensim.Phrases(corpus, **options)
    assert "new_york" in actual.export_phrases()
    assert actual.export_phrases() == actual.freeze().phrasegrams == reference.export_phrases()
    assert actual.vocab == reference.vocab
    assert str(actual) == str(reference)
    for pair in (("new", "york", []), ("bank", "america", ["of"]), ("york", "zzz", [])):
        assert actual.score_candidate(*pair) == reference.score_candidate(*pair)


def test_connector_words_equal_gensim():
    assert ENGLISH_CONNECTOR_WORDS == gensim.ENGLISH_CONNECTOR_WORDS


@pytest.mark.parametrize("delimiter", ["_", " "])
def test_three_word_phrase_survives_freezing_and_saving(tmp_path, delimiter):
    options = {"min_count": 2, "threshold": 1, "delimiter": delimiter}
    pairs = Phrases(COFFEE_SENTENCES, **options)
    triples = Phrases(pairs[COFFEE_SENTENCES], **options)
    phrase = delimiter.join(["cold", "brew", "coffee"])
    for first, second in zip(
        list_equivalent_models(pairs, tmp_path),
        list_equivalent_models(triples, tmp_path),
        strict=True,
    ):
        assert list(second[first[COFFEE_SENTENCES]]) == [
            [s[0], phrase, s[-1]] for s in COFFEE_SENTENCES
        ]
        assert list(second.export_phrases()) == [phrase]


def test_overlaps_are_resolved_by_length_then_score(tmp_path):
    scores = {"cold_brew": 0.2, "brew_coffee": 1.0, "cup_of_cold": 0.15, "iced_tea_cold": 0.15}
    for model in list_equivalent_models(
        build_frozen_model(scores, connector_words={"of"}), tmp_path
    ):
        assert model[["cold", "brew", "coffee"]] == ["cold", "brew_coffee"]
        assert model[["cup", "of", "cold", "brew"]] == ["cup_of_cold", "brew"]
        assert model[["iced_tea", "cold", "brew"]] == ["iced_tea_cold", "brew"]
    assert build_frozen_model(scores, overlaps="first")[["cold", "brew", "coffee"]] == [
        "cold_brew",
        "coffee",
    ]


def test_live_model_resolves_overlaps_in_its_first_sentence():
    corpus = [["cold", "brew", "coffee"]] * 4 + [["cold"]] * 9 + generate_zipf_corpus(20)
    model = Phrases(corpus, **LOW_THRESHOLDS)
    assert model[corpus[0]] == model.freeze()[corpus[0]] == ["cold", "brew_coffee"]


@settings(deadline=None, derandomize=True)
@given(st.lists(st.tuples(st.sampled_from([0, 0, 1, 2]), st.integers(0, 5)), max_size=12))
def test_overlap_chain_is_resolved_by_priority(links):
    """Each link between two words has some connector words, and a score that is 0 for no phrase."""
    joined_indexes = set()
    for index in sorted(range(len(links)), key=links.__getitem__, reverse=True):
        if links[index][1] and not joined_indexes & {index - 1, index + 1}:
            joined_indexes.add(index)
    scores, expected = {}, "w0"
    for index, (connectors, score) in enumerate(links):
        suffix_tokens = ["", *["of"] * connectors, f"w{index + 1}"]
        scores[f"w{index}" + "_".join(suffix_tokens)] = score
        expected += ("_" if index in joined_indexes else " ").join(suffix_tokens)
    model = build_frozen_model(scores, connector_words={"of"})
    assert model[expected.replace("_", " ").split()] == expected.split()


@pytest.mark.parametrize(
    ("edit", "expected"),
    [
        (lambda model: model.phrasegrams.__delitem__("a_b"), "a b c d"),
        (lambda model: model.phrasegrams.pop("a_b"), "a b c d"),
        (lambda model: model.phrasegrams.popitem(), "a b c d"),
        (lambda model: model.phrasegrams.clear(), "a b c d"),
        (lambda model: model.phrasegrams.__setitem__("c_d", math.inf), "a_b c_d"),
        (lambda model: model.phrasegrams.update(b_c=np.float32(9)), "a b_c d"),
        (lambda model: model.phrasegrams.setdefault("c_d", 1), "a_b c_d"),
        (lambda model: model.phrasegrams.__ior__({"a_b": 0}), "a b c d"),
        (lambda model: setattr(model, "phrasegrams", {"c_d": 1}), "a b c_d"),
        (lambda model: setattr(model, "threshold", 2), "a b c d"),
    ],
)
def test_edits_to_a_frozen_model_take_effect(tmp_path, edit, expected):
    frozen = build_frozen_model({"a_b": 1.0})
    assert frozen[list("abcd")] == ["a_b", "c", "d"]
    edit(frozen)
    for model in list_equivalent_models(frozen, tmp_path):
        assert model[list("abcd")] == expected.split()


@pytest.mark.parametrize("count", [100, 2000])
def test_changes_to_a_live_model_take_effect(count):
    corpus = generate_zipf_corpus(count)
    actual, reference = Phrases(corpus, overlaps="first"), gensim.Phrases(corpus)
    results = []
    for change in (
        lambda model: setattr(model, "threshold", 1),
        lambda model: model.add_vocab([["x", "y"]] * 9),
        lambda model: setattr(model, "min_count", 1),
        lambda model: model.vocab.pop("new_york"),
        lambda model: model.add_vocab(generate_zipf_corpus(1500, seed=1)),
        lambda model: setattr(model, "vocab", {"x": 2, "y": 2, "x_y": 9}),
    ):
        change(actual), change(reference)
        text = [["x", "y"], *corpus[:30]]
        assert list(actual[text]) == list(reference[text])
        assert actual.export_phrases() == reference.export_phrases() not in results
        results.append(actual.export_phrases())


def test_a_phrased_corpus_trains_word2vec():
    corpus = [[], *generate_zipf_corpus(100)]
    phrased = Phrases(corpus, threshold=1)[corpus]
    assert len(phrased) == len(corpus)
    assert list(phrased) == [phrased[n] for n in range(len(corpus))] == list(phrased[:])
    assert list(pickle.loads(pickle.dumps(phrased))) == list(phrased)
    assert "new_york" in Word2Vec(phrased, vector_size=4, epochs=2, workers=1).wv


def test_iterator_loses_no_sentence_and_raises_when_exhausted():
    model = Phrases((iter(tokens) for tokens in COFFEE_SENTENCES), **LOW_THRESHOLDS)
    phrased = model[model[iter(COFFEE_SENTENCES)]]
    assert list(phrased) == list(model[model[COFFEE_SENTENCES]])
    with pytest.raises(PhrasemeError, match="only once"):
        list(phrased)


@pytest.mark.parametrize("container_type", [list, tuple, iter, np.array])
def test_a_sentence_is_any_iterable_of_strings(container_type):
    model = Phrases(map(container_type, COFFEE_SENTENCES * 600), min_count=1, threshold=0.001)
    assert model[container_type(["", "cold", "brew", ""])] == ["", "cold_brew", ""]
    assert model[container_type([])] == []


@pytest.mark.parametrize("count", [500, 20_000])
def test_max_vocab_size_drops_the_rarest(count):
    model = Phrases(generate_zipf_corpus(count), max_vocab_size=1000, threshold=0.01)
    assert "new_york" in model.export_phrases()
    model.add_vocab(generate_zipf_corpus(count, seed=1))
    assert 300 < len(model.vocab) <= 1000
    assert model.vocab["new_york"] == model.vocab["york"]


def test_a_scoring_function_is_not_saved_but_its_phrases_are(tmp_path):
    model = Phrases(
        COFFEE_SENTENCES, scoring=lambda **counts: score_custom(**counts), threshold=0.5
    )
    model.save(tmp_path / "model")
    loaded = Phrases.load(tmp_path / "model")
    assert loaded.vocab == model.vocab
    assert loaded.export_phrases() == model.export_phrases() != {}
    loaded.add_vocab(COFFEE_SENTENCES), model.add_vocab(COFFEE_SENTENCES)
    with pytest.raises(PhrasemeError, match=r"phrases\.scoring ="):
        loaded.freeze()
    loaded.scoring = score_custom
    assert loaded.export_phrases() == model.export_phrases()


def test_save_accepts_a_stream_or_a_compressed_path(tmp_path):
    model, handle = Phrases(generate_zipf_corpus(2000), threshold=1), io.BytesIO()
    model.save(handle)
    assert json.loads(handle.getvalue().splitlines()[0])["format"] == 1
    model.save(str(tmp_path / "model.gz"))
    assert (tmp_path / "model.gz").stat().st_size < len(handle.getvalue()) / 2
    joblib.dump(model, tmp_path / "job")
    restored_models = Phrases.load(tmp_path / "model.gz"), joblib.load(tmp_path / "job")
    for restored in (*restored_models, copy.deepcopy(model)):
        assert restored.export_phrases() == model.export_phrases()
        restored.add_vocab([["new", "york"]])
        assert restored.vocab["new_york"] == model.vocab["new_york"] + 1


@pytest.mark.parametrize(
    ("corrupt_data", "message"),
    [
        (lambda data: data.replace(b'"format": 1', b'"format": 2'), "Upgrade"),
        (lambda data: data.splitlines()[0], "corrupt"),
        (lambda data: data[:-9], "corrupt"),
        (lambda data: data.replace(b'"cold": 6', b'"cold": "six"'), "corrupt"),
        (lambda data: b"", "corrupt"),
        (lambda data: pickle.dumps(gensim.Phrases(COFFEE_SENTENCES)), "gensim"),
    ],
)
def test_corrupt_file_raises(tmp_path, corrupt_data, message):
    path = tmp_path / "model"
    Phrases(COFFEE_SENTENCES).save(path)
    path.write_bytes(corrupt_data(path.read_bytes()))
    with pytest.raises(PhrasemeError, match=message):
        Phrases.load(path)


def test_gensim_model_can_be_converted(tmp_path):
    pairs = gensim.Phrases(COFFEE_SENTENCES, min_count=2, threshold=1)
    triples = gensim.Phrases(pairs[COFFEE_SENTENCES], min_count=2, threshold=1)
    for reference, text in (
        (pairs, COFFEE_SENTENCES),
        (pairs.freeze(), COFFEE_SENTENCES),
        (triples, pairs[COFFEE_SENTENCES]),
    ):
        for model in list_equivalent_models(FrozenPhrases(reference), tmp_path):
            assert list(model[text]) == list(reference[text]) != list(text)


@pytest.mark.parametrize(
    "options",
    [
        {"min_count": 0},
        {"threshold": 0},
        {"scoring": "npmi"},
        {"scoring": "dice"},
        {"scoring": lambda a, b: 1},
        {"delimiter": b"_"},
        {"connector_words": "of the"},
        {"overlaps": "all"},
        {"max_vocab_size": 0},
        {"sentences": ["a text that was not split"]},
        {"sentences": [["a"], math.nan]},
        {"sentences": [["a", None]]},
        {"sentences": [[b"a"] * 20_000]},
    ],
)
def test_invalid_arguments_raise_value_error(options):
    with pytest.raises(PhrasemeError) as error_info:
        Phrases(**options)
    assert isinstance(error_info.value, ValueError)


def test_untokenized_text_raises_and_changes_nothing():
    model = Phrases(COFFEE_SENTENCES)
    with pytest.raises(PhrasemeError, match="split"):
        model["cold brew"]
    with pytest.raises(PhrasemeError, match="split"):
        model.add_vocab([*COFFEE_SENTENCES, "cold brew"])
    assert model.vocab == Phrases(COFFEE_SENTENCES).vocab
