"""Aligning the words or the sentences of parallel text."""

from pathlib import Path

from phraseme.api.discovery import discover
from phraseme.api.options import document_options, log_warnings
from phraseme.api.training import train_network
from phraseme.errors import PhrasemeError, require_choice
from phraseme.formats.guard import check_outputs
from phraseme.formats.tables import TABLE_SUFFIXES, check_suffix
from phraseme.languages.selection import accepts_language_pack
from phraseme.options.values import File, Files
from phraseme.parallel.alignment import PHARAOH_SUFFIXES, Alignment
from phraseme.parallel.links import GROW_DIAG_FINAL_AND, HEURISTICS
from phraseme.parallel.resources import BilingualResources
from phraseme.parallel.sentences.alignment import (
    OUTPUT_SUFFIXES,
    SentenceAlignment,
    align_sentences,
)
from phraseme.pipeline.config import DiscoveryConfig
from phraseme.pipeline.source_side import create_side_options
from phraseme.runtime.progress import show_progress
from phraseme.runtime.workers import Workers


@document_options
@accepts_language_pack
def align(
    source: File,
    target: File | None = None,
    language: str | None = None,
    *,
    output: File | None = None,
    sentences: bool = False,
    symmetrize: str = GROW_DIAG_FINAL_AND,
    translations: File | None = None,
    examples: File | None = None,
    sample: int | None = None,
    aligner: str = "hmm",
    alignments: Files = (),
    target_language: str | None = None,
    lines: bool = False,
    language_pack: File | None = None,
    encoding: str | None = None,
    jobs: int | None = None,
    progress: bool = True,
) -> Alignment | SentenceAlignment:
    """Link the words, or the sentences, of parallel text.

    Args:
        source: A document, a directory or a file of lines; or TMX, XLIFF, PO or a table of pairs.
        target: The translation of `source`.
        language: The language code of the source. Default: detected.
        output: A Pharaoh file (.align), or a table that `parallel` accepts, to write.
        sentences: Align the sentences of `source` and `target`, to a .tmx file or a table.
        lines: Take each line for one sentence.
        symmetrize: How `output` combines the two directions: grow-diag-final-and, union,
            intersection, forward or backward.
        translations: A table to write a bilingual glossary of the source's expressions to.
        examples: A table to write the training set of `train_network` to.

    Returns:
        The links, which `parallel` accepts in place of files; or the aligned `sentences`.

    Raises:
        PhrasemeError: The input or an option is invalid, or `aligner` needs a missing extra.

    Examples:
        >>> from pathlib import Path
        >>> for name, line in ("en.txt", "red tape"), ("fr.txt", "paperasse"), ("links", "1-0"):
        ...     _ = Path(name).write_text(line)
        >>> phraseme.align("en.txt", "fr.txt", "en", target_language="fr", alignments="links")
        <Alignment: 1 pair of English and French>
    """
    parallel = [file for file in (source, target) if file]
    config = DiscoveryConfig.from_arguments(locals())
    if sentences:
        if not target or translations or examples or alignments:
            raise PhrasemeError("`sentences` takes a `source`, a `target` and one `output` only.")
        return _align_sentences((Path(source), Path(target)), config, output, progress)
    require_choice("symmetrize", symmetrize, HEURISTICS)
    outputs = {"output": output, "translations": translations, "examples": examples}
    for name, path in outputs.items():
        if path:
            check_suffix(Path(path), TABLE_SUFFIXES + PHARAOH_SUFFIXES * (name == "output"))
    check_outputs(outputs, source=source, target=target, alignments=config.alignments)
    with show_progress(progress):
        resources = BilingualResources(config, language, create_side_options(config))
        alignment = resources.align(None, Workers(jobs))
    log_warnings(alignment.warnings)
    if output:
        alignment.write(output, symmetrize)
    corpus = alignment.source.corpus
    if translations:
        discover(corpus, parallel=alignment, output=translations, progress=progress)
    if examples:
        train_network(corpus, parallel=alignment, examples=examples, folds=0, progress=progress)
    return alignment


def _align_sentences(
    paths: tuple[Path, Path], config: DiscoveryConfig, output: File | None, progress: bool
) -> SentenceAlignment:
    if output:
        check_suffix(Path(output), OUTPUT_SUFFIXES)
    check_outputs({"output": output}, source=paths[0], target=paths[1])
    with show_progress(progress):
        languages = (config.language, config.target_language)
        alignment = align_sentences(paths, languages, create_side_options(config))
    log_warnings(alignment.warnings)
    if output:
        alignment.write(output)
    return alignment
