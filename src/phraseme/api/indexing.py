"""Reading and tagging a corpus once, for repeated use."""

from pathlib import Path

from phraseme.api.options import document_options, log_warnings
from phraseme.corpus.corpus import Corpus
from phraseme.corpus.indexing import build_index
from phraseme.corpus.options import CorpusReadOptions
from phraseme.corpus.reading import open_corpus
from phraseme.errors import PhrasemeError
from phraseme.formats.sources import Sources
from phraseme.languages.selection import accepts_language_pack
from phraseme.options.shared import ReadingOptions
from phraseme.options.values import File
from phraseme.runtime.progress import show_progress
from phraseme.spark.engine import select_engine


@document_options
@accepts_language_pack
def index(
    corpus: Sources | Corpus,
    output: File | None = None,
    language: str | None = None,
    *,
    add: bool = False,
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
) -> Corpus:
    """Read and tag a corpus. Other functions accept the result, or `output`, in place of the text.

    Args:
        corpus: A path or a text; a list of paths; or an iterable of texts.
        output: The index directory to write. Text that it already holds is not tagged again.
        add: Append the files that `output` does not have yet, using its tagger and corrections.
        progress: Show a progress bar in a terminal or a notebook.

    Returns:
        The tagged corpus, with its provenance and its report of read and skipped files.

    Raises:
        PhrasemeError: For invalid input, or an argument that conflicts with the existing index.

    Examples:
        >>> phraseme.index(["We cut red tape."], "notes.index", "en")
        <Corpus: 4 words of English>
        >>> phraseme.index(["They gave up."], "notes.index", add=True)
        <Corpus: 7 words of English>
    """
    options = CorpusReadOptions(**ReadingOptions.from_arguments(locals()).to_arguments())
    if add and not output:
        raise PhrasemeError("`add` requires `output`, the index to add to.")
    with show_progress(progress):
        if output:
            result = build_index(corpus, Path(output), language, options, add)
        else:
            result = open_corpus(corpus, language, select_engine(options, corpus, None))
    log_warnings(result.warnings)
    return result
