"""Running the tagger by itself."""

from typing import BinaryIO

from phraseme.api.options import document_options, log_warnings
from phraseme.corpus.conversion import tag_sources
from phraseme.corpus.options import CorpusReadOptions
from phraseme.formats.sources import Sources
from phraseme.languages.selection import accepts_language_pack
from phraseme.options.shared import ReadingOptions
from phraseme.options.values import File
from phraseme.runtime.progress import show_progress


@document_options
@accepts_language_pack
def tag(
    text: Sources,
    language: str | None = None,
    *,
    output: File | BinaryIO | None = None,
    to: str | None = None,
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
) -> str | None:
    """Tokenize, tag and lemmatize text. Tagged input keeps its words, comments and other columns.

    Args:
        text: A text or a path; a list of paths; or an iterable of texts.
        output: A path or a binary stream to write to.
        to: A tagged format. Default: the extension of `output`, or else CoNLL-U.
        progress: Show a progress bar while writing `output`.

    Returns:
        The tagged text, or None if it was written to `output`.

    Raises:
        PhrasemeError: For invalid input, or if `output` would replace an input.

    Examples:
        >>> phraseme.tag("They gave up.", "en", to="wordtag").strip()
        'They/PRON gave/VERB up/ADP ./PUNCT'
    """
    options = CorpusReadOptions(**ReadingOptions.from_arguments(locals()).to_arguments())
    with show_progress(progress and output is not None):
        result, warnings = tag_sources(text, language, options, output, to)
    log_warnings(warnings)
    return result
