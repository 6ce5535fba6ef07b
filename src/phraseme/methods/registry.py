"""The scorers by name, and the selection of one from the options.

Scorers are imported on first use, because `phraseme --help` lists their names.
"""

import pkgutil
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from phraseme.errors import PhrasemeError

if TYPE_CHECKING:
    from phraseme.methods.options import ScoringOptions
    from phraseme.methods.scorer import Scorer

DEFAULT_METHOD = "ranker"
# When `method` is the default, the first scorer that `model` implies is selected.
SCORERS = {
    "ranker": "phraseme.methods.ranker.scorer:RankerScorer",
    "terms": "phraseme.methods.terms.scorer:TermScorer",
    "zilio": "phraseme.methods.zilio.scorer:ZilioScorer",
    "rules": "phraseme.methods.zilio.scorer:RuleScorer",
    "tsvetkov-wintner": "phraseme.methods.tsvetkov_wintner.scorer:NetworkScorer",
    "measure": "phraseme.methods.measure:MeasureScorer",
}


def create_scorer(options: "ScoringOptions") -> "Scorer[Any]":
    """Load `options.model`, and return the scorer that `options` names or implies."""
    model: object = options.model
    if isinstance(model, str | PathLike):
        model = _load_model(Path(model))
    method = _select_method(options, model)
    scorer_class = get_scorer_class(method)
    if model is not None and not isinstance(model, scorer_class.model_type or ()):
        raise PhrasemeError(
            f"`model` is of type {type(model).__name__}, which the method {method!r} cannot use. "
            "Omit `method`, `terms`, `rank_by` and `window`."
        )
    if options.requests_terms and not scorer_class.ranks_terms:
        raise PhrasemeError(
            f"`terms` and `reference` do not apply to the method {method!r}. Omit `method`."
        )
    return scorer_class(options, model)


def get_scorer_class(method: str) -> "type[Scorer[Any]]":
    """Import and return the scorer that is registered as `method`."""
    return cast("type[Scorer[Any]]", pkgutil.resolve_name(SCORERS[method]))


def _select_method(options: "ScoringOptions", model: object) -> str:
    """Return the name of the scorer to run. Without `model`, this imports none of them."""
    if options.method != DEFAULT_METHOD:
        return options.method
    if options.requests_terms:
        return "terms"
    if model is not None:
        for method in SCORERS:
            if get_scorer_class(method).is_implied(model):
                return method
    # The ranker was not trained on pairs within a window.
    return "measure" if options.rank_by or options.window else DEFAULT_METHOD


def _load_model(path: Path) -> object:
    """Load a model with the class that the file's `kind` names."""
    from phraseme.ml.model_files import read_model_kind

    model_types = {cls.model_kind: cls.model_type for cls in map(get_scorer_class, SCORERS)}
    if not (model_type := model_types.get(kind := read_model_kind(path))):
        raise PhrasemeError(
            f"`model` is {path}, a model of the kind {kind!r}, which no scorer uses."
        )
    return model_type.load(path)
