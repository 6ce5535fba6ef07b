"""Annotated chunks of documents, which let a document be larger than memory."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain, groupby
from operator import attrgetter
from typing import NamedTuple

from phraseme.annotation.annotation import Annotation
from phraseme.annotation.columns import AnnotationColumns
from phraseme.formats.input_report import InputReport


class DocumentChunk(NamedTuple):
    """Consecutive whole sentences of one document. Spans are offsets in the chunk's `text`."""

    document: int
    name: str
    metadata: str  # one `key=value` per line
    text: str
    columns: AnnotationColumns

    @property
    def annotation(self) -> Annotation:
        return Annotation(text=self.text, expressions=self.columns.to_dicts())


class AnnotationIterator(Iterator[Annotation]):
    """The result of `annotate` for files or several texts: one annotation per document, lazily.

    Attributes:
        report: The files that were read or skipped. It is complete after the last document.
        chunks: The same input in parts of bounded size. Consume either this or the iterator.
    """

    def __init__(
        self,
        chunks: Iterable[DocumentChunk],
        report: InputReport,
        on_finish: Callable[[list[str]], None],
    ) -> None:
        def iter_chunks() -> Iterator[DocumentChunk]:
            yield from chunks
            on_finish(report.warnings)

        self.report, self.chunks = report, iter_chunks()
        self._annotations = _merge_chunks(self.chunks)

    def __next__(self) -> Annotation:
        return next(self._annotations)

    @property
    def warnings(self) -> list[str]:
        """Messages about the skipped files and suspicious input met so far."""
        return self.report.warnings


def group_by_document(
    chunks: Iterable[DocumentChunk],
) -> Iterator[tuple[DocumentChunk, Iterator[DocumentChunk]]]:
    """Yield each document's first chunk, and an iterator over all its chunks."""
    for _, group in groupby(chunks, attrgetter("document")):
        first = next(group)
        yield first, chain([first], group)  # noqa: B031


def build_document_header(chunk: DocumentChunk) -> dict[str, object]:
    """Return the keys of an `Annotation` that identify the document."""
    metadata = dict(line.partition("=")[::2] for line in chunk.metadata.splitlines())
    return {"document": chunk.name, "metadata": metadata} if metadata else {"document": chunk.name}


def with_document_offsets(chunks: Iterable[DocumentChunk]) -> Iterator[DocumentChunk]:
    """Yield the chunks of one document, with spans that are offsets in the whole document."""
    offset = 0
    for chunk in chunks:
        yield chunk._replace(columns=chunk.columns._replace(spans=chunk.columns.spans + offset))
        offset += len(chunk.text)


def _merge_chunks(chunks: Iterable[DocumentChunk]) -> Iterator[Annotation]:
    """Yield one annotation per document."""
    for first, group in group_by_document(chunks):
        parts = list(with_document_offsets(group))
        yield Annotation(
            **build_document_header(first),
            text="".join(part.text for part in parts),
            expressions=[match for part in parts for match in part.columns.to_dicts()],
        )
