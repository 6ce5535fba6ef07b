"""Reading the two sides of a translation as lists of sentences."""

import re
from collections import defaultdict
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from phraseme.errors import PhrasemeError
from phraseme.formats.files import FileReadOptions
from phraseme.formats.input_files import read_input_file
from phraseme.formats.input_report import EmptyCorpusError, InputReport
from phraseme.formats.listing import FileLister
from phraseme.formats.text import get_display_name
from phraseme.languages import resolve_language
from phraseme.languages.detection import identify_language
from phraseme.runtime.progress import report_progress
from phraseme.tagging.tokenizer import Tokenizer

MAX_CHARACTER_COUNT = 60_000_000
MAX_SENTENCE_COUNT = 400_000


@dataclass(frozen=True)
class Document:
    """A file's sentences. `indexes` numbers them, and skips the blank lines of a file of lines."""

    name: str
    relative_name: str  # below the directory that was passed
    sentences: list[str]
    indexes: list[int]


def read_texts(path: Path, options: FileReadOptions, report: InputReport) -> dict[str, str]:
    """Return the text of each file in `path`, by name. The rows of a table are one text."""
    parts: defaultdict[str, list[str]] = defaultdict(list)
    files, size = FileLister(report, [path]).list_files(path), 0
    for index, file in enumerate(files):
        report_progress("Reading documents", index / len(files))
        for name, content, _ in read_input_file(file, options, report):
            if not isinstance(content, str):
                raise PhrasemeError(f"{name} is tagged. Align its plain text instead.")
            parts[re.sub(r":\d+$", "", name)].append(content.removesuffix("\n"))
            size += len(content)
            _check_size(size, MAX_CHARACTER_COUNT, "characters", path)
    texts = {name: text for name in parts if (text := "\n".join(parts[name])).strip()}
    if not texts:
        raise EmptyCorpusError.from_report(get_display_name(path), report)
    return texts


def detect_side_languages(sources: dict[str, str], targets: dict[str, str]) -> tuple[str, str]:
    """Identify each side by the paragraphs that the other lacks: some may be untranslated."""
    source_lines, target_lines = (
        "\n".join(side.values()).split("\n") for side in (sources, targets)
    )
    shared_lines = set(source_lines).intersection(target_lines)
    source, target = (
        identify_language(" ".join(line for line in lines if line not in shared_lines))
        for lines in (source_lines, target_lines)
    )
    return source, target


def split_documents(
    texts: dict[str, str], path: Path, language: str, uses_lines: bool
) -> list[Document]:
    """Split the `texts` that were read from `path` into sentences, or into lines."""
    tokenizer, root, documents = Tokenizer(resolve_language(language)), get_display_name(path), []
    for name, text in texts.items():
        pieces = re.split(r"\r\n?|\n", text) if uses_lines else _split_sentences(text, tokenizer)
        indexes = [index for index, piece in enumerate(pieces) if piece.strip()]
        sentences = [" ".join(pieces[index].split()) for index in indexes]
        documents.append(Document(name, name.removeprefix(f"{root}/"), sentences, indexes))
    sentence_count = sum(len(document.sentences) for document in documents)
    _check_size(sentence_count, MAX_SENTENCE_COUNT, "sentences", path)
    return documents


def _split_sentences(text: str, tokenizer: Tokenizer) -> list[str]:
    data = text.encode(errors="replace")
    tokens = tokenizer(data)
    starts = [*tokens.starts[tokens.sentence_offsets[:-1]].tolist(), len(data)]
    return [data[start:end].decode() for start, end in pairwise(starts)]


def _check_size(size: int, limit: int, unit: str, path: Path) -> None:
    if size > limit:
        raise PhrasemeError(
            f"{get_display_name(path)} has over {limit:,} {unit}, the limit for aligning "
            "sentences. Align it in parts."
        )
