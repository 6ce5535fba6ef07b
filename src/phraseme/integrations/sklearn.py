"""A scikit-learn transformer that joins expressions, so that a vectorizer counts each as one."""

import re
from collections.abc import Iterable, Sequence
from typing import Any, Self

import numpy as np

from phraseme.annotation.annotation import Annotation
from phraseme.annotation.annotator import Annotator
from phraseme.api.discovery import discover
from phraseme.errors import PhrasemeError, require_extra
from phraseme.languages.detection import detect_language
from phraseme.lexicon.lexicon import Lexicon
from phraseme.lexicon.loading import LexiconSource, load_lexicon
from phraseme.options.values import File
from phraseme.runtime.arrays import Array

require_extra("sklearn", "sklearn")

from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin  # noqa: E402
from sklearn.utils.validation import check_is_fitted  # noqa: E402

DISCOVER = "discover"
MAX_SAMPLE_TEXTS = 1000


class PhraseJoiner(OneToOneFeatureMixin, TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Replace each expression in a text by its headword, as one token.

    Both "took it into account" and "takes into account" give `take_into_account`. A sequence of
    texts gives a list of texts, as a vectorizer needs. A 2-D array or a data frame gives a table of
    the same shape, as a `ColumnTransformer` needs.

    Args:
        language: The language code. Default: detected in `fit`.
        lexicon: A lexicon or word list; "discover" to discover one in the texts of `fit`; or None
            for the language's built-in expressions.
        model: An annotator model from `train_annotator`.
        term_column: The column of terms in `lexicon`. Default: the one in the text's language.

    Attributes:
        lexicon_: The fitted lexicon, or None.
        language_: The language code, or None if `model` determines it.
        annotator_: The fitted `Annotator`.

    Examples:
        >>> joiner = phraseme.PhraseJoiner("en", lexicon=["take into account"])
        >>> joiner.fit_transform(["She takes into account the cost."])
        ['She take_into_account the cost.']
    """

    # The default for instances that were pickled without this parameter.
    term_column: str | None = None

    def __init__(
        self,
        language: str | None = None,
        *,
        lexicon: LexiconSource | None = None,
        model: File | None = None,
        term_column: str | None = None,
    ) -> None:
        self.language = language
        self.lexicon = lexicon
        self.model = model
        self.term_column = term_column

    def fit(self, X: Iterable[str] | Array, y: object = None) -> Self:
        """Detect the language, and load or discover the lexicon. `y` is ignored."""
        self._fit_array(_validate_texts(X), X)
        return self

    def transform(self, X: Iterable[str] | Array) -> list[str] | Array:
        """Return the texts with their expressions joined, in the shape of `X`."""
        check_is_fitted(self)
        return self._transform_array(_validate_texts(X))

    def fit_transform(self, X: Iterable[str] | Array, y: object = None) -> list[str] | Array:
        """Call `fit` and `transform`, reading `X` only once, so that it may be an iterator."""
        texts = _validate_texts(X)
        self._fit_array(texts, X)
        return self._transform_array(texts)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = tags.input_tags.one_d_array = True
        return tags

    def _fit_array(self, texts: Array, original_input: object) -> None:
        self.n_features_in_ = 1 if texts.ndim == 1 else texts.shape[1]
        if names := _get_column_names(original_input):
            self.feature_names_in_ = np.array(names, object)
        elif hasattr(self, "feature_names_in_"):
            del self.feature_names_in_
        if texts.ndim == 1 and not hasattr(self, "_sklearn_output_config"):
            # Under a global `transform_output="pandas"`, the vectorizer that follows would get a
            # data frame, and would read its column name as the only document.
            self.set_output(transform="default")

        all_texts = texts.ravel().tolist()
        self.language_ = self.language
        if not (self.language or self.model):
            step = len(all_texts) // MAX_SAMPLE_TEXTS + 1
            self.language_ = detect_language("\n".join(all_texts[::step])).code
        self.lexicon_: Lexicon | None = None
        if isinstance(self.lexicon, str) and self.lexicon == DISCOVER:
            self.lexicon_ = discover(iter(all_texts), self.language, progress=False)
        elif self.lexicon is not None:
            self.lexicon_ = load_lexicon(
                self.lexicon, language=self.language_, term_column=self.term_column
            )
        self.annotator_ = Annotator(self.language_, lexicon=self.lexicon_, model=self.model)

    def _transform_array(self, texts: Array) -> list[str] | Array:
        joined_texts = list(map(_join_expressions, self.annotator_.pipe(texts.ravel().tolist())))
        if texts.ndim == 1:
            return joined_texts
        return np.array(joined_texts, object).reshape(texts.shape)


def _validate_texts(values: Iterable[str] | Array) -> Array:
    """Return `values` as an object array of strings, with one or two dimensions."""
    if not isinstance(values, str):
        texts = np.array(values if hasattr(values, "__array__") else list(values), object)
        if texts.ndim in (1, 2) and all(isinstance(text, str) for text in texts.flat):
            return texts
    raise PhrasemeError("`X` must be a list or a column of texts, with no missing value.")


def _get_column_names(values: object) -> Sequence[str]:
    """Return the names of a data frame's columns, or of a series, if they are all strings."""
    names = list(getattr(values, "columns", [getattr(values, "name", None)]))
    return names if all(name and isinstance(name, str) for name in names) else []


def _join_expressions(annotation: Annotation) -> str:
    segments = []
    emitted_spans = set()
    for text, expression in annotation.iter_segments():
        if expression:
            # A vectorizer would split at an apostrophe, and would keep a Hebrew prefix attached.
            token = re.sub(r"\W+", "_", expression["expression"]).strip("_")
            # A discontinuous expression has several segments. The first gets the token.
            first_span = tuple(expression["spans"][0])
            text = " " if first_span in emitted_spans else f" {token} "
            emitted_spans.add(first_span)
        segments.append(text)
    return re.sub(" {2,}", " ", "".join(segments)).strip(" ")
