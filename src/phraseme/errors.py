"""The exception for invalid input, and the checks that raise it.

Messages name Python arguments in backticks. The command line translates them to flags.
"""

import importlib
from collections.abc import Collection
from typing import Any

# What a reader raises on JSON that is invalid, or has another structure than it expects.
MALFORMED_DATA_ERRORS = (
    ValueError,
    LookupError,
    TypeError,
    AttributeError,
    ArithmeticError,
    RecursionError,
)


class PhrasemeError(Exception):
    """Invalid input or arguments, as opposed to a bug. The message names the cause and the fix.

    Examples:
        >>> try:
        ...     phraseme.discover(phraseme.DEMO, top=0)
        ... except phraseme.PhrasemeError as error:
        ...     print(error)
        `top` must be at least 1, not 0.
    """


def require_positive(**arguments: int | None) -> None:
    """Raise if any of `arguments` is below 1. None means that the argument was omitted."""
    for name, value in arguments.items():
        if value is not None and value < 1:
            raise PhrasemeError(f"`{name}` must be at least 1, not {value}.")


def require_choice(name: str, value: str, choices: Collection[str]) -> None:
    """Raise unless `value`, the value of the argument `name`, is one of `choices`."""
    if value not in choices:
        raise PhrasemeError(f"`{name}` cannot be {value!r}. Choose from {', '.join(choices)}.")


def require_extra(module: str, extra: str) -> Any:
    """Import `module`, or raise with the command that installs the optional `extra`."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise PhrasemeError(
            f"This feature requires {module.partition('.')[0]}. In the environment that has "
            f"phraseme, run: pip install 'phraseme[{extra}]'"
        ) from error


def require_format(source: object, version: object, supported_version: int) -> None:
    """Raise if the stored file `source` has a format `version` that this release cannot read."""
    if version != supported_version:
        raise PhrasemeError(
            f"{source} has format version {version}, and this phraseme reads version "
            f"{supported_version}. Upgrade phraseme."
        )
