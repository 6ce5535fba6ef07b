"""Deferred imports for the registries, so that a run loads only the formats that it uses."""

from collections.abc import Callable
from functools import cache
from pkgutil import resolve_name
from typing import Any


@cache
def import_on_call(name: str) -> Callable[..., Any]:
    """Return a proxy that imports the function `name` when it is called.

    `name` has the form `module:function`, relative to `phraseme.formats`.
    """

    def call(*arguments: object, **keywords: object) -> object:
        return resolve_name(f"{__package__}.{name}")(*arguments, **keywords)

    return call
