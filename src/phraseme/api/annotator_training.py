"""Training an annotator model."""

from pathlib import Path

from phraseme.annotation.model import AnnotatorModel
from phraseme.annotation.training import train_from_files
from phraseme.api.options import document_options, log_warnings
from phraseme.formats.guard import OutputGuard
from phraseme.formats.input_report import InputReport
from phraseme.languages.selection import accepts_language_pack
from phraseme.options.values import File, Files, normalize_paths
from phraseme.runtime.progress import show_progress


@document_options
@accepts_language_pack
def train_annotator(
    files: Files,
    output: File | None = None,
    language: str | None = None,
    *,
    given_tags: bool = False,
    language_pack: File | None = None,
    tagger: File | None = None,
    progress: bool = True,
) -> AnnotatorModel:
    r"""Train a model that annotates expressions as some CUPT files do.

    Args:
        files: CUPT files, or directories of them.
        output: The `.npz` file to save the model to.
        given_tags: Train on the files' lemmas and tags, even if the language has a tagger.
        tagger: A model from `train_tagger`, with which the result can annotate raw text.

    Returns:
        The model, for `annotate(model=...)`.

    Raises:
        PhrasemeError: If the files have no annotation, or if `output` would replace an input.

    Examples:
        >>> phraseme.annotate("Cut red tape.\n" * 9, "en", lexicon=["red tape"], output="a.cupt")
        >>> model = phraseme.train_annotator("a.cupt", language="en")
        >>> phraseme.annotate("Cut red tape.", model=model).joined()
        'Cut red_tape.'
    """
    paths, report = list(map(Path, normalize_paths(files))), InputReport()
    if output:
        OutputGuard.from_arguments(files=paths, tagger=tagger).check(output)
    with show_progress(progress):
        model = train_from_files(paths, language, tagger, given_tags, report)
    if output:
        model.save(output)
    log_warnings(report.warnings)
    return model
