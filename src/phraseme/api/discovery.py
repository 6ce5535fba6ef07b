"""Discovering the expressions of a corpus, and explaining the result for one of them."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from phraseme.api.options import collect_paths, document_options, log_warnings
from phraseme.corpus.corpus import Corpus
from phraseme.errors import PhrasemeError
from phraseme.formats.guard import check_outputs
from phraseme.formats.lexicons.registry import CANDIDATE_SUFFIXES
from phraseme.formats.sources import Sources
from phraseme.languages.selection import accepts_language_pack
from phraseme.lexicon.lexicon import Lexicon
from phraseme.lexicon.saving import check_replaceable
from phraseme.methods.ranker.linear_reranker import Ranker
from phraseme.methods.tsvetkov_wintner.classifier import Network
from phraseme.methods.zilio.rules import Rules
from phraseme.options.values import File, Files
from phraseme.parallel.alignment import Alignment
from phraseme.pipeline.config import DiscoveryConfig
from phraseme.pipeline.discovery import discover_lexicon
from phraseme.pipeline.explanation import Explanation, explain_expression, explain_lexicon_entry
from phraseme.runtime.progress import show_progress

# Files for mwetoolkit, Weka and UCS are of little use without counts and measures.
CANDIDATE_FILE_MEASURES = ("mle", "pmi", "t", "dice", "ll")


@document_options
@accepts_language_pack
def discover(
    corpus: Sources | Corpus | None = None,
    language: str | None = None,
    *,
    output: File | None = None,
    min_count: int | None = None,
    patterns: File | None = None,
    method: str = "ranker",
    model: File | Ranker | Rules | Network | None = None,
    terms: bool = False,
    reference: Sources | Corpus | None = None,
    rank_by: str | None = None,
    dictionary: Files = (),
    corpus_only: bool = False,
    keep_repeats: bool = False,
    top: int | None = None,
    all: bool = False,
    new: bool = False,
    containing: str | Iterable[str] = (),
    category: str | Iterable[str] = (),
    exclude: Files = (),
    stop_words: Files = (),
    term_column: str | None = None,
    by: str | None = None,
    measures: str | Iterable[str] = (),
    evidence: bool = False,
    length: int | str | tuple[int, int] | None = None,
    window: int | None = None,
    match: str = "all",
    overlap: bool = True,
    order: str | None = None,
    group_by: str | None = None,
    parallel: Files | Alignment = (),
    bilingual: Files = (),
    other_corpus: Sources | Corpus | None = None,
    sample: int | None = None,
    aligner: str = "hmm",
    alignments: Files = (),
    target_language: str | None = None,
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
) -> Lexicon:
    """Find the multiword expressions of a corpus, and rank them.

    Args:
        corpus: A file, a directory, an index or a text; a list of paths; or any iterable of
            texts, each of which is a document. Files of sentence pairs, such as TMX, give a
            bilingual glossary. Default: the source side of `parallel`.
        output: A file to write the lexicon to, in the format that its extension names.

    Returns:
        The entries, best first, with the settings in `about` and any `warnings`.

    Raises:
        PhrasemeError: The input or an option is invalid, or `output` would replace an input.

    Examples:
        >>> lexicon = phraseme.discover(phraseme.DEMO, containing="tape")
        >>> lexicon.expressions
        ['red tape', 'cut red tape']
    """
    config = DiscoveryConfig.from_arguments(locals())
    if output:
        corpus = None if corpus is None else collect_paths(corpus)
        check_outputs({"output": output}, corpus=corpus, **config.get_inputs())
        check_replaceable(Path(output))
        if Path(output).suffix.lower() in CANDIDATE_SUFFIXES and not config.measures:
            config = replace(config, measures=CANDIDATE_FILE_MEASURES)
    with show_progress(progress):
        lexicon = discover_lexicon(corpus, config)
    log_warnings(lexicon.warnings)
    if output:
        lexicon.write(output)
    return lexicon


@document_options
@accepts_language_pack
def explain(
    expression: str,
    corpus: Sources | Corpus | None = None,
    language: str | None = None,
    *,
    lexicon: File | Lexicon | None = None,
    min_count: int | None = None,
    patterns: File | None = None,
    method: str = "ranker",
    model: File | Ranker | Rules | Network | None = None,
    terms: bool = False,
    reference: Sources | Corpus | None = None,
    rank_by: str | None = None,
    dictionary: Files = (),
    corpus_only: bool = False,
    keep_repeats: bool = False,
    top: int | None = None,
    all: bool = False,
    new: bool = False,
    containing: str | Iterable[str] = (),
    category: str | Iterable[str] = (),
    exclude: Files = (),
    stop_words: Files = (),
    term_column: str | None = None,
    by: str | None = None,
    measures: str | Iterable[str] = (),
    evidence: bool = False,
    length: int | str | tuple[int, int] | None = None,
    window: int | None = None,
    match: str = "all",
    overlap: bool = True,
    order: str | None = None,
    group_by: str | None = None,
    parallel: Files | Alignment = (),
    bilingual: Files = (),
    other_corpus: Sources | Corpus | None = None,
    sample: int | None = None,
    aligner: str = "hmm",
    alignments: Files = (),
    target_language: str | None = None,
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
) -> Explanation:
    """Show the evidence for and against an expression, under the options of `discover`.

    Args:
        expression: The expression, in any of its forms.
        corpus: As for `discover`. Default: the corpus that `lexicon` was made from.
        lexicon: Use the settings that made this lexicon. Options that you pass override them.

    Returns:
        The expression's entry and the weighted evidence, or the reason why it is not listed.

    Raises:
        PhrasemeError: The input or an option is invalid, or the lexicon's corpus is missing.

    Examples:
        >>> explanation = phraseme.explain("gave up", phraseme.DEMO)
        >>> explanation.expression, explanation.accepted
        ('give up', True)
    """
    config = DiscoveryConfig.from_arguments(locals())
    with show_progress(progress):
        if lexicon is not None:
            explanation = explain_lexicon_entry(expression, lexicon, corpus, config)
        elif corpus is not None or config.parallel:
            explanation = explain_expression(expression, corpus, config)
        else:
            raise PhrasemeError("Pass a `corpus`, or a `lexicon` that names its corpus.")
    log_warnings(explanation.warnings)
    return explanation
