"""Finding, removing and counting the foreign paragraphs of raw passages."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import NamedTuple

from phraseme.corpus.main_language import create_main_language_error
from phraseme.formats.input_report import ForeignText, InputReport
from phraseme.formats.sources import Passage
from phraseme.languages import LanguagePack
from phraseme.languages.foreign_text import ForeignSpan, SpansByText, find_foreign_spans

# A table row is reported under its file's name, and the strings of a list under one name.
ROW_NUMBER_PATTERN = re.compile(r":\d+\Z")
STRING_NAME_PATTERN = re.compile(r"text \d+")


class LanguageCounts(NamedTuple):
    """What a batch has in other languages. The counts of several batches add up."""

    words: Counter[tuple[str, str]]  # by file name and language code
    sizes: Counter[str]  # the bytes of raw text by language code, with the corpus's own


class ForeignParagraphs(NamedTuple):
    """The foreign paragraphs of a batch, as byte ranges by passage index, and their counts."""

    spans: SpansByText
    counts: LanguageCounts


@dataclass
class LanguageTally:
    """Adds the counts of each batch to `report`. `is_detected` if no argument set `language`."""

    language: LanguagePack
    is_detected: bool
    report: InputReport
    _words: Counter[tuple[str, str]] = field(default_factory=Counter)
    _sizes: Counter[str] = field(default_factory=Counter)

    def add(self, counts: LanguageCounts) -> None:
        self._words.update(counts.words)
        self._sizes.update(counts.sizes)

    def finish(self) -> None:
        """Complete the report. Raise `MainLanguageError` if the detected language was not main."""
        self.report.foreign += [ForeignText(*key, count) for key, count in self._words.items()]
        code = max(self._sizes, key=self._sizes.__getitem__, default=self.language.code)
        if self.is_detected and self._sizes[code] > self._sizes[self.language.code]:
            raise create_main_language_error(code)


def find_foreign_paragraphs(batch: Sequence[Passage], language: LanguagePack) -> ForeignParagraphs:
    """Classify the paragraphs of a batch. Tagged sentences are never foreign."""
    whole_texts = [b"" if passage.section else passage.encoded for passage in batch]
    spans = find_foreign_spans(whole_texts, language)
    counts = LanguageCounts(Counter(), Counter({language.code: 0}))
    for index, passage in enumerate(batch):
        counts.sizes[language.code] += len(passage.encoded)
        if passage.section and (clipped_spans := _clip_section_spans(passage, language)):
            spans[index] = clipped_spans
    for index, passage_spans in sorted(spans.items()):
        passage = batch[index]
        name = ROW_NUMBER_PATTERN.sub("", passage.name)
        name = "the text" if STRING_NAME_PATTERN.fullmatch(name) else name
        for start, end, code in passage_spans:
            counts.words[name, code] += len(passage.encoded[start:end].decode().split())
            counts.sizes[code] += end - start
            counts.sizes[language.code] -= end - start
    return ForeignParagraphs(spans, counts)


def remove_foreign_paragraphs(
    batch: Sequence[Passage], language: LanguagePack
) -> tuple[list[Passage], LanguageCounts]:
    """Return the passages without their foreign paragraphs, and the counts of those."""
    spans, counts = find_foreign_paragraphs(batch, language)
    passages = []
    for index, passage in enumerate(batch):
        if index not in spans:
            passages.append(passage)
        elif (text := _remove_spans(passage.encoded, spans[index])).strip():
            passages.append(replace(passage, text=text))
    return passages, counts


def _remove_spans(data: bytes, spans: Iterable[ForeignSpan]) -> str:
    pieces, position = [], 0
    for start, end, _ in spans:
        pieces.append(data[position:start])
        position = end
    return b"".join([*pieces, data[position:]]).decode()


def _clip_section_spans(passage: Passage, language: LanguagePack) -> list[ForeignSpan]:
    """Classify the section that `passage` was cut from, so that the cut changes no result."""
    offset = len(passage.section[: passage.section_offset].encode(errors="replace"))
    size = len(passage.encoded)
    return [
        ForeignSpan(max(start - offset, 0), min(end - offset, size), code)
        for start, end, code in _find_section_spans(passage.section, language)
        if end > offset and start < offset + size
    ]


@lru_cache(2)
def _find_section_spans(section: str, language: LanguagePack) -> list[ForeignSpan]:
    return find_foreign_spans([section.encode(errors="replace")], language).get(0, [])
