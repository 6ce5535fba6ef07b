"""Searching a corpus for a pattern."""

import os
from pathlib import Path
from typing import BinaryIO

from phraseme.api.options import collect_paths, document_options, log_warnings
from phraseme.corpus.corpus import Corpus
from phraseme.corpus.options import CorpusReadOptions
from phraseme.corpus.reading import create_guard, open_corpus
from phraseme.errors import PhrasemeError, require_positive
from phraseme.formats.guard import check_outputs
from phraseme.formats.sources import Sources
from phraseme.languages.selection import accepts_language_pack
from phraseme.lexicon.concordance import Concordance, build_concordance
from phraseme.lexicon.concordance_output import select_view, write_concordance
from phraseme.matching.query import QueryBuilder
from phraseme.options.shared import ReadingOptions
from phraseme.options.values import File
from phraseme.runtime.progress import show_progress
from phraseme.spark.engine import select_engine


@document_options
@accepts_language_pack
def search(
    pattern: File,
    corpus: Sources | Corpus,
    language: str | None = None,
    *,
    output: File | BinaryIO | None = None,
    show: str | None = None,
    top: int | None = None,
    length: int | str | tuple[int, int] | None = None,
    window: int | None = None,
    match: str = "all",
    overlap: bool = True,
    order: str | None = None,
    group_by: str | None = None,
    language_pack: File | None = None,
    encoding: str | None = None,
    text_column: str | None = None,
    lines: bool = False,
    format: str | None = None,
    skip_bad: bool = False,
    keep_code: bool = False,
    tagger: File | None = None,
    corrections: File | None = None,
    jobs: int | None = None,
    memory: str | int | None = None,
    shard_size: int = 0,
    progress: bool = True,
) -> Concordance:
    """Find every match of a pattern.

    Args:
        pattern: A pattern such as `take []{0,3} into account`, or a file of patterns.
        corpus: A text, a file, a directory, an index, a list of paths or an iterable of texts.
        output: A file to write, or a binary stream, which gets TSV or CUPT.
        show: What `output` gets: "lines", "counts" or "sentences". Default: by its extension.
        top: The maximum number of lines or counts in `output`.

    Returns:
        The matches, as concordance lines, counts or annotated sentences.

    Raises:
        PhrasemeError: For an invalid pattern, input or argument, or over 50 million matches.

    Examples:
        >>> concordance = phraseme.search("take []{0,3} into account", phraseme.DEMO)
        >>> concordance.counts().expressions
        ['take into account']
    """
    options = CorpusReadOptions(**ReadingOptions.from_arguments(locals()).to_arguments())
    builder = QueryBuilder(True, pattern, length, match, overlap, order, group_by, window)
    require_positive(top=top)
    if output is None and (show or top):
        raise PhrasemeError("`show` and `top` require `output`. Or use the result's methods.")
    target = Path(output) if isinstance(output, str | os.PathLike) else output
    if isinstance(target, Path):
        corpus = collect_paths(corpus)
        check_outputs({"output": target}, guard=create_guard(corpus, options), pattern=pattern)
    view = select_view(target, show) if target else None
    with show_progress(progress):
        tagged = open_corpus(corpus, language, select_engine(options, corpus, None))
        concordance = build_concordance(*builder.build_search(tagged))
    log_warnings(concordance.warnings)
    if target and view:
        write_concordance(concordance, target, view, top)
    return concordance
