"""Building directories of input files, and inspecting what is read from them."""

from pathlib import Path

from phraseme.formats.files import FileReadOptions
from phraseme.formats.input_report import InputReport
from phraseme.formats.sources import read_batches, resolve_sources


def write_files(contents):
    """Create each path of `contents`, and its directories, with the text or bytes given."""
    for name, content in contents.items():
        path = Path(name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())


def read_documents(sources, **options):
    """Return the text of each document by name, without tagging, and the input report."""
    report, texts = InputReport(), {}
    for batch in read_batches(resolve_sources(sources), FileReadOptions(**options), report):
        for passage in batch:
            text = passage.text if passage.is_raw else " ".join(passage.block["form"].to_pylist())
            texts[passage.name] = texts.get(passage.name, "") + text
    return texts, report


def get_skip_reasons(report):
    return {file.name: file.reason for file in report.skipped}
