"""Selecting an output format for `annotate`, and serializing annotated input in it."""

import os
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import BinaryIO

from phraseme.annotation.annotator import Annotator
from phraseme.annotation.categories import get_cupt_label
from phraseme.annotation.chunks import DocumentChunk
from phraseme.annotation.exact import annotate_literally
from phraseme.annotation.html_page import write_html_page
from phraseme.annotation.inputs import AnnotationInput
from phraseme.annotation.model import AnnotatorModel
from phraseme.annotation.stream import open_stream
from phraseme.annotation.term_details import DETAIL_NAMES
from phraseme.annotation.user_lexicon import load_user_lexicon
from phraseme.annotation.writers import TEXT_WRITERS, write_bio
from phraseme.corpus.conversion import iter_tagged_blocks
from phraseme.corpus.corpus import Corpus
from phraseme.errors import PhrasemeError, require_choice
from phraseme.formats.tables import write_output
from phraseme.formats.tagged.registry import TAGGED_FORMATS
from phraseme.options.values import File

TEXT_FORMATS = (*TEXT_WRITERS, "html")
# These formats identify an entry by a number, and not by its category.
MWETOOLKIT_FORMATS = ("xml", "taggedplaincorpus", "plaincorpus")
LITERAL_FORMATS = ("cupt", *MWETOOLKIT_FORMATS)
TOKEN_WRITERS = {"bio": write_bio} | {name: TAGGED_FORMATS[name].write for name in LITERAL_FORMATS}
FORMATS_BY_EXTENSION = {"txt": "joined", "htm": "html", "iob": "bio", "ndjson": "jsonl"}
FORMATS_WITHOUT_OVERLAPS = ("joined", "html", "bio", "plaincorpus")


def select_output_format(path: Path | None, to: str | None, overlaps: bool) -> str:
    """Return the format that `to` names, or else the extension of `path`, or else TSV."""
    formats = [*TEXT_FORMATS, *TOKEN_WRITERS]
    if to or not path:
        name = (to or "tsv").lower()
        require_choice("to", name, formats)
    else:
        extension = path.suffix[1:].lower()
        if (name := FORMATS_BY_EXTENSION.get(extension, extension)) not in formats:
            raise PhrasemeError(
                f"{path} does not name a format for annotations. Use the extension .jsonl, .cupt, "
                ".txt, .html, .tsv, .csv, .bio or .xml, or set `to`."
            )
    if overlaps and name in FORMATS_WITHOUT_OVERLAPS:
        raise PhrasemeError(f"The format {name} cannot show `overlaps`. Write .jsonl or .cupt.")
    return name


def serialize_annotations(source: AnnotationInput, output_format: str) -> Iterator[bytes]:
    """Annotate `source`, and yield the bytes of `output_format`."""
    stream = open_stream(source)
    if output_format in TEXT_FORMATS:
        return serialize_chunks(stream.iter_chunks(), stream.annotator, output_format)
    get_label = partial(_get_label, output_format, _list_trained_labels(stream.annotator.model))
    return TOKEN_WRITERS[output_format](stream.iter_blocks(get_label))


def serialize_chunks(
    chunks: Iterable[DocumentChunk], annotator: Annotator, output_format: str
) -> Iterator[bytes]:
    """Yield the bytes of one of `TEXT_FORMATS`, for the `chunks` that `annotator` made."""
    details = annotator.detector.term_details
    if output_format == "html":
        return write_html_page(chunks, annotator.language)
    if output_format in ("tsv", "csv") and details and details.values:
        return TEXT_WRITERS[output_format](chunks, detail_names=DETAIL_NAMES)
    return TEXT_WRITERS[output_format](chunks)


def serialize_literal_matches(
    source: AnnotationInput, output_format: str, recorded: bool
) -> Iterator[bytes]:
    """Implement `annotate(exact=True)` and `annotate(recorded=True)`."""
    arguments, language = source.arguments, source.language
    lexicon_source = arguments.get("lexicon")
    if lexicon_source is None or output_format not in LITERAL_FORMATS:
        raise PhrasemeError("`exact` and `recorded` need `lexicon`, and write .cupt or .xml.")
    if isinstance(source.sources, Corpus):
        raise PhrasemeError("`exact` and `recorded` need the corpus's files, not a Corpus object.")
    lexicon = load_user_lexicon(lexicon_source, language, arguments.get("term_column"))
    blocks = iter_tagged_blocks(source.sources, language, source.read_options, source.report)
    blocks = annotate_literally(blocks, lexicon, output_format, arguments.get("gap") or 0, recorded)
    return TOKEN_WRITERS[output_format](blocks)


def _list_trained_labels(model: AnnotatorModel) -> set[str]:
    """Return the labels of the training data, if a user trained `model`."""
    labels = set(model.about.get("labels", {}).values())
    return labels.union(model.entries["category"].to_pylist()) if labels else labels


def _get_label(
    output_format: str, trained_labels: set[str], category: str, tags: tuple[str, ...]
) -> str:
    if output_format in MWETOOLKIT_FORMATS:
        return ""  # The writer numbers the entries in order of appearance.
    if output_format != "cupt":
        return "_".join(category.replace(";", " ").split())
    # A model that a user trained writes the labels of its training data unchanged.
    return category if category in trained_labels else get_cupt_label(category, tags)


def write_annotations(
    source: AnnotationInput,
    output: File | BinaryIO | None,
    to: str | None,
    exact: bool,
    recorded: bool,
) -> str | None:
    """Annotate `source` into `output`. If that is None, return the result as a string."""
    path = Path(output) if isinstance(output, str | os.PathLike) else None
    output_format = select_output_format(path, to, source.arguments.get("overlaps", False))
    if path:
        source.guard.check(path)
    if exact or recorded:
        return write_output(serialize_literal_matches(source, output_format, recorded), output)
    return write_output(serialize_annotations(source, output_format), output)
