"""PhraseJoiner in scikit-learn's pipelines and column transformers."""

import pickle

import numpy as np
import pandas as pd
import pytest
import sklearn
from sklearn.base import clone
from sklearn.compose import ColumnTransformer
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from phraseme import PhraseJoiner, PhrasemeError

FRAME = pd.DataFrame(
    {
        "title": ["Red tape again", "No news"],
        "body": ["It takes into account costs", "Cut the red tape"],
        "year": [2020, 2021],
    },
    index=[7, 9],
)
JOINED_BODIES = ["It take_into_account costs", "Cut the red_tape"]


@pytest.fixture
def joiner():
    return PhraseJoiner("en", lexicon=["take into account", "red tape"])


def test_pipeline_can_be_cloned_and_pickled():
    texts = ["They took it into account.", "The account of the tape is red."] * 3
    joiner = PhraseJoiner(lexicon=["take into account"])
    pipeline = clone(make_pipeline(joiner, TfidfVectorizer(), LogisticRegression()))
    pipeline = pickle.loads(pickle.dumps(pipeline.fit(texts, [1, 0] * 3)))
    assert "take_into_account" in pipeline[:2].get_feature_names_out()
    assert pipeline[0].transform(["It takes into account", ""]) == ["It take_into_account", ""]
    assert list(pipeline.predict(texts[:2])) == [1, 0]


def test_discontinuous_expression_gives_one_token(joiner):
    [joined] = joiner.fit_transform(["They took it into account."])
    assert joined.split() == ["They", "take_into_account", "it", "."]


def test_lexicon_can_be_discovered_from_an_iterator(speech):
    joined = PhraseJoiner(lexicon="discover").fit_transform(iter(speech.splitlines()))
    assert "health_care" in " ".join(joined)


@pytest.mark.parametrize("values", ["one text", ["a", None], pd.Series(["a", np.nan]), [[["a"]]]])
def test_invalid_input_raises(joiner, values):
    with pytest.raises(PhrasemeError, match="list or a column"):
        joiner.fit(values)


def test_feature_names_are_those_of_the_input(joiner):
    assert list(joiner.fit(FRAME[["title", "body"]]).get_feature_names_out()) == ["title", "body"]
    assert list(joiner.fit(FRAME["body"]).get_feature_names_out()) == ["body"]
    assert list(joiner.fit(["a text"]).get_feature_names_out()) == ["x0"]


def test_column_transformer_with_a_vectorizer(joiner):
    text_pipeline = make_pipeline(joiner, CountVectorizer())
    transformer = ColumnTransformer([("text", text_pipeline, "body")], sparse_threshold=0)
    counts = transformer.fit_transform(FRAME)
    columns = dict(zip(transformer.get_feature_names_out(), counts.T.tolist(), strict=True))
    assert (columns["text__take_into_account"], columns["text__red_tape"]) == ([1, 0], [0, 1])


def test_column_transformer_with_a_list_of_columns(joiner):
    transformer = ColumnTransformer([("text", joiner, ["title", "body"])], remainder="passthrough")
    assert transformer.fit_transform(FRAME).tolist() == [
        ["red_tape again", JOINED_BODIES[0], 2020],
        ["No news", JOINED_BODIES[1], 2021],
    ]
    assert list(transformer.get_feature_names_out()) == [
        "text__title",
        "text__body",
        "remainder__year",
    ]


@pytest.mark.parametrize("columns", ["body", ["body"]])
def test_column_transformer_with_pandas_output(joiner, columns):
    transformer = ColumnTransformer([("text", joiner, columns)]).set_output(transform="pandas")
    for output in (transformer.fit_transform(FRAME), transformer.transform(FRAME)):
        assert output["text__body"].to_dict() == dict(zip([7, 9], JOINED_BODIES, strict=True))


def test_global_pandas_output_does_not_break_a_vectorizer(joiner):
    with sklearn.config_context(transform_output="pandas"):
        pipeline = make_pipeline(joiner, CountVectorizer()).fit(FRAME["body"])
        assert pipeline.transform(FRAME["body"]).shape == (2, 6)
