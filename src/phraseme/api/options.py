"""What the public functions share: documenting options, checking outputs, logging warnings."""

import inspect
import logging
import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

from phraseme.corpus.corpus import Corpus
from phraseme.formats.sources import Sources, resolve_sources
from phraseme.pipeline.config import DiscoveryConfig

Function = TypeVar("Function", bound=Callable[..., Any])

ARGS_SECTION = re.compile(r"^Args:(?:\n    .*)+", re.MULTILINE)
OPTION_HELP = {name: option.help for name, option in DiscoveryConfig.get_options().items()} | {
    "progress": "Show a progress bar, in a terminal or a notebook."
}


def collect_paths(corpus: Sources | Corpus) -> Sources | Corpus:
    """Turn an iterator of paths, such as a glob, into a list that `check_outputs` can see."""
    return resolve_sources(corpus) if isinstance(corpus, Iterator) else corpus


def log_warnings(warnings: Iterable[str]) -> None:
    """Send the warnings of a result to the logger "phraseme"."""
    for warning in warnings:
        logging.getLogger("phraseme").warning("%s", warning)


def document_options(function: Function) -> Function:
    """Add to the docstring's Args section each declared option that it does not describe."""
    docstring = inspect.getdoc(function) or ""
    lines = [
        f"\n    {name}: {OPTION_HELP[name]}"
        for name in inspect.signature(function).parameters
        if name in OPTION_HELP and f"\n    {name}:" not in docstring
    ]
    function.__doc__ = ARGS_SECTION.sub(lambda match: match[0] + "".join(lines), docstring, 1)
    return function
