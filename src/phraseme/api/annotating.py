"""Annotating the expressions in running text."""

import os
from collections.abc import Iterable
from typing import BinaryIO, TypeVar, Unpack, cast, overload

from phraseme.annotation.annotation import Annotation
from phraseme.annotation.arguments import AnnotateArguments, SparkDataFrame
from phraseme.annotation.chunks import AnnotationIterator
from phraseme.annotation.inputs import AnnotationInput
from phraseme.annotation.model import AnnotatorModel
from phraseme.annotation.output import write_annotations
from phraseme.annotation.stream import annotate_dataframe, annotate_string, open_stream
from phraseme.api.options import document_options, log_warnings
from phraseme.corpus.corpus import Corpus
from phraseme.errors import PhrasemeError
from phraseme.formats.sources import Source, Sources, is_path_like, is_spark_dataframe
from phraseme.languages.selection import accepts_language_pack
from phraseme.lexicon.loading import LexiconSource
from phraseme.options.values import File
from phraseme.runtime.progress import show_progress

Frame = TypeVar("Frame", bound=SparkDataFrame)
Text = Sources | Corpus | SparkDataFrame


# fmt: off
@overload
def annotate(text: Text, language: str | None = None, *, output: File | BinaryIO,
             to: str | None = None, exact: bool = False, recorded: bool = False,
             **arguments: Unpack[AnnotateArguments]) -> None: ...
@overload
def annotate(text: Text, language: str | None = None, *, to: str, exact: bool = False,
             recorded: bool = False, **arguments: Unpack[AnnotateArguments]) -> str: ...
@overload
def annotate(text: str, language: str | None = None,  # type: ignore[overload-overlap]
             **arguments: Unpack[AnnotateArguments]) -> Annotation: ...
@overload
def annotate(text: os.PathLike[str] | Iterable[Source] | Corpus, language: str | None = None,
             **arguments: Unpack[AnnotateArguments]) -> AnnotationIterator: ...
@overload
def annotate(text: Frame, language: str | None = None,
             **arguments: Unpack[AnnotateArguments]) -> Frame: ...
# fmt: on
@document_options
@accepts_language_pack
def annotate(
    text: Text,
    language: str | None = None,
    *,
    output: File | BinaryIO | None = None,
    to: str | None = None,
    lexicon: LexiconSource | None = None,
    term_column: str | None = None,
    model: File | AnnotatorModel | None = None,
    unlisted: bool | None = None,
    overlaps: bool = False,
    threshold: float | None = None,
    gap: int | None = None,
    given_tags: bool = False,
    exact: bool = False,
    recorded: bool = False,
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
    engine: str | None = None,
    progress: bool = True,
) -> Annotation | AnnotationIterator | SparkDataFrame | str | None:
    """Annotate the expressions in running text.

    Args:
        text: A text; or a file, a directory, an index, a list of paths or an iterable of texts.
            A type checker takes a string for a text, so pass a path as a `Path`.
        output: A path or a binary stream, written in constant memory as the text is read.
        to: "jsonl", "joined", "html", "tsv", "csv", "cupt", "bio", or mwetoolkit's "xml",
            "taggedplaincorpus" or "plaincorpus". Default: the extension of `output`.
        lexicon: A file, a `Lexicon` or a list of expressions. Rejected entries are never annotated.
        model: A model from `train_annotator`, or its file, in place of the built-in one.
        unlisted: Also annotate what the model finds. Default: without `lexicon`, or with `model`.
        overlaps: Keep expressions that share a word.
        threshold: The minimum probability of a match. With 0, all matches of `lexicon` are kept.
        gap: Allow this many words of any kind inside any entry of `lexicon`.
        given_tags: For tagged input, use its lemmas and tags in place of the tagger's.
        exact: Annotate every literal match of `lexicon` in tagged input, as mwetoolkit does.
        recorded: Annotate the positions that a `lexicon` of mwetoolkit candidates records.
        tagger: A model from `train_tagger`, in place of the built-in one.

    Returns:
        For one text, its `Annotation`; for other input, an iterator with one per document; for a
        Spark DataFrame, that with a column `expressions`. With `to`, a string; with `output`, None.

    Raises:
        PhrasemeError: For invalid input or arguments, or if `output` would replace an input.

    Examples:
        >>> phraseme.annotate("She gave it up.", "en").expressions[0]["expression"]
        'give up'
        >>> phraseme.annotate("Cut red tape.", "en", lexicon=["red tape"], to="joined").strip()
        'Cut red_tape.'
    """
    arguments = cast(AnnotateArguments, dict(locals()))
    if (exact or recorded) and (is_spark_dataframe(text) or engine == "spark"):
        raise PhrasemeError("`exact` and `recorded` do not run on Spark. Pass files, no `engine`.")
    if output is None and to is None and not (exact or recorded):
        if isinstance(text, str) and not is_path_like(text):
            annotation, warnings = annotate_string(text, language, arguments)
            log_warnings(warnings)
            return annotation
        if is_spark_dataframe(text):
            return annotate_dataframe(text, language, text_column, arguments)
        source = AnnotationInput.resolve(text, language, arguments)
        return AnnotationIterator(open_stream(source).iter_chunks(), source.report, log_warnings)
    source = AnnotationInput.resolve(text, language, arguments)
    with show_progress(progress and output is not None):
        result = write_annotations(source, output, to, exact, recorded)
    log_warnings(source.report.warnings)
    return result
