"""Selecting the main language of an input that is read as a stream of batches."""

from collections import Counter, deque
from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

from phraseme.errors import PhrasemeError
from phraseme.formats.language_names import get_language_name
from phraseme.formats.sources import Passage
from phraseme.languages import (
    UNDETERMINED,
    LanguagePack,
    format_language_choices,
    lookup_language,
)
from phraseme.languages.detection import (
    count_languages,
    describe_detection_failure,
    identify_language,
    take_excerpts,
)
from phraseme.runtime.workers import pop_all

# This much of the input is buffered to detect its language. `LanguageTally` checks all of it.
SAMPLE_SIZE = 10_000_000
# A tagged file is sampled from its first words only, since nothing is left out of it.
TAGGED_SAMPLE_WORD_COUNT = 25_000


class MainLanguageError(PhrasemeError):
    """The input is mostly in the language `code`, which is not the one that it was read in."""

    def __init__(self, message: str, code: str = UNDETERMINED) -> None:
        super().__init__(message)
        self.code = code


class TextSample(NamedTuple):
    """The start of an input, and an iterator that still yields all its batches."""

    text: str
    batches: Iterator[list[Passage]] = iter(())
    is_raw: bool = True  # whether the first batch is


def peek_text_sample(batches: Iterator[list[Passage]], size: int = SAMPLE_SIZE) -> TextSample:
    """Read the first `size` characters that follow any white space, whatever the batch size."""
    consumed: deque[list[Passage]] = deque()
    pieces: list[str] = []
    missing_size, missing_word_count, document = size, TAGGED_SAMPLE_WORD_COUNT, None
    while missing_size > 0 and missing_word_count > 0 and (batch := next(batches, None)):
        consumed.append(batch)
        for passage in batch:
            text = passage.text
            if passage.block is not None:
                forms = passage.block.words["form"][:missing_word_count].to_pylist()
                text, missing_word_count = " ".join([*forms, ""]), missing_word_count - len(forms)
            if passage.document != document:
                text, document = f"\n{text}", passage.document
            pieces += filter(None, [(text if pieces else text.lstrip())[:missing_size]])
            missing_size = max(missing_size - len(text), 0) if pieces else size
            if not (missing_size and missing_word_count):
                break
    is_raw = not consumed or consumed[0][0].is_raw
    return TextSample("".join(pieces), chain(pop_all(consumed), batches), is_raw)


def require_main_language(sample: TextSample) -> LanguagePack:
    """Return the language of a sample of raw text, if it has a tagger.

    Raises:
        MainLanguageError: Otherwise, with the main language of the whole input, which is consumed.
    """
    code = identify_language(sample.text)
    if pack := find_taggable_language(code):
        return pack
    if len(sample.text) == SAMPLE_SIZE:
        counts = _count_all_languages(sample.batches)
        code = max(counts, key=counts.__getitem__, default=code)
    raise create_main_language_error(code)


def find_taggable_language(code: str) -> LanguagePack | None:
    """Return the installed pack for `code`, if it has a tagger."""
    pack = lookup_language(code)
    return pack if pack and pack.has_tagger else None


def create_main_language_error(code: str) -> MainLanguageError:
    """Return the error for input that is mostly in the language `code`, with what to do."""
    if code == UNDETERMINED:
        return MainLanguageError(describe_detection_failure())
    subject = f"The text is mostly in {get_language_name(code)}"
    if find_taggable_language(code):
        return MainLanguageError(f"{subject}, unlike its start. Set `language={code!r}`.", code)
    return MainLanguageError(
        f"{subject}, which is not supported for raw text. Pass a `tagger` or a `language_pack` for "
        f"it. To read only the paragraphs in another language, set {format_language_choices()}.",
        code,
    )


def _count_all_languages(batches: Iterator[list[Passage]]) -> Counter[str]:
    """Estimate the number of characters in each language, from excerpts of every batch."""
    totals: Counter[str] = Counter()
    for batch in batches:
        text = "\n".join(passage.text for passage in batch)
        excerpts = take_excerpts(text)
        sampled_length = sum(map(len, excerpts))
        for code, length in count_languages(excerpts).items():
            totals[code] += length * len(text) // sampled_length
    return totals
