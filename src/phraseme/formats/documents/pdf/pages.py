"""Reading the pages of a PDF. It imports nothing heavy, so that other processes start quickly."""

import threading
from pathlib import Path

from pypdfium2 import PdfDocument

from phraseme.formats.documents.pdf.runs import Run, read_line_runs

# PDFium is not thread-safe, even for different documents.
_PDFIUM_LOCK = threading.Lock()

Page = list[list[Run]]


class PageReader:
    """An open PDF, which any thread can read. Another process opens the file again."""

    def __init__(self, path: Path) -> None:
        self._path = path
        with _PDFIUM_LOCK:
            self._document = PdfDocument(path)
            self.page_count = len(self._document)

    def __reduce__(self) -> tuple[object, ...]:
        return PageReader, (self._path,)

    def __call__(self, indexes: range) -> list[Page]:
        """Return the runs of each line of each page."""
        with _PDFIUM_LOCK:
            return [read_line_runs(self._document[index].get_textpage()) for index in indexes]

    def close(self) -> None:
        with _PDFIUM_LOCK:
            self._document.close()
