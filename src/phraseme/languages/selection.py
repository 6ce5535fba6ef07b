"""The `language_pack` argument of the public functions."""

import inspect
import threading
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import ParamSpec, TypeVar

from phraseme.errors import PhrasemeError
from phraseme.languages import install_language_pack, resolve_language, restore_built_in_packs

Parameters = ParamSpec("Parameters")
Result = TypeVar("Result")

# With one of these arguments a call reads two languages, and the pack may be that of either.
BILINGUAL_ARGUMENTS = ("parallel", "translation", "target_language")


class _CallTracker:
    """Restores the built-in packs at the start of each call that is not inside another."""

    def __init__(self) -> None:
        self._lock, self._active_count = threading.Lock(), 0

    def __enter__(self) -> None:
        with self._lock:
            if not self._active_count:
                restore_built_in_packs()
            self._active_count += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._active_count -= 1


_call_tracker = _CallTracker()


def accepts_language_pack(function: Callable[Parameters, Result]) -> Callable[Parameters, Result]:
    """Install the keyword argument `language_pack` of `function`, and default `language` to it.

    The pack stays installed afterwards, because results look up their language by its code. A
    pack that replaces a built-in one is removed by the next call that does not name it.
    """
    signature = inspect.signature(function)

    @wraps(function)
    def call(*arguments: Parameters.args, **keywords: Parameters.kwargs) -> Result:
        with _call_tracker:
            if not (directory := keywords.get("language_pack")):
                return function(*arguments, **keywords)
            code = install_language_pack(Path(str(directory))).code
            bound = signature.bind(*arguments, **keywords)
            is_bilingual = function.__name__ == "align" or any(
                bound.arguments.get(name) for name in BILINGUAL_ARGUMENTS
            )
            if not is_bilingual:
                language = bound.arguments.get("language") or code
                if resolve_language(language).code != code:
                    raise PhrasemeError(
                        f"`language` is {language!r}, but `language_pack` is for {code!r}. "
                        "Omit `language`."
                    )
                bound.arguments["language"] = language
            return function(*bound.args, **bound.kwargs)

    return call
