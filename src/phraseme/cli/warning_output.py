"""Printing the warnings that the public functions log."""

import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from phraseme.cli.messages import MessageTranslator


@contextmanager
def print_warnings(translator: MessageTranslator) -> Iterator[None]:
    """Print what the public functions log to standard error, translated."""
    handler, logger = logging.StreamHandler(sys.stderr), logging.getLogger("phraseme")
    handler.setFormatter(_TranslatingFormatter(translator))
    logger.addHandler(handler)
    try:
        yield
    finally:
        logger.removeHandler(handler)


class _TranslatingFormatter(logging.Formatter):
    def __init__(self, translator: MessageTranslator) -> None:
        super().__init__()
        self.translator = translator

    def format(self, record: logging.LogRecord) -> str:
        return self.translator.translate(super().format(record))
