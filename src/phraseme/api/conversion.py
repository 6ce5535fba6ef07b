"""Loading a lexicon, and converting a lexicon or a corpus to another format."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from phraseme.api.options import document_options, log_warnings
from phraseme.corpus.conversion import convert_corpus
from phraseme.corpus.options import CorpusReadOptions
from phraseme.errors import PhrasemeError
from phraseme.evaluation.annotated_corpus import is_annotation
from phraseme.formats.guard import OutputGuard
from phraseme.formats.lexicons.registry import detect_lexicon_format
from phraseme.formats.lexicons.rulers import RULER_FORMATS
from phraseme.formats.text import STANDARD_INPUT
from phraseme.languages.selection import accepts_language_pack
from phraseme.lexicon.conversion import export_lexicon, is_multilingual_output, transform_lexicon
from phraseme.lexicon.dictionary import Dictionary
from phraseme.lexicon.lexicon import Lexicon
from phraseme.lexicon.loading import load_lexicon
from phraseme.options.shared import ReadingOptions
from phraseme.options.values import File, Files, normalize_paths, split_names
from phraseme.runtime.progress import show_progress


@document_options
@accepts_language_pack
def load(
    path: File,
    language: str | None = None,
    *,
    language_pack: File | None = None,
    term_column: str | None = None,
) -> Lexicon:
    """Open a lexicon, a glossary or a word list, with the decisions of its review applied.

    Args:
        path: A file in any list format. Rejected entries are kept, and `decision` marks them.
        language: The language of the terms, in a file that has several.

    Returns:
        The entries of every sheet, with the file's own columns.

    Raises:
        PhrasemeError: If the file is invalid, or its column of terms is ambiguous.

    Examples:
        >>> from pathlib import Path
        >>> _ = Path("glossary.csv").write_text("English,French\\nred tape,paperasse")
        >>> phraseme.load("glossary.csv", "fr").expressions
        ['paperasse']
    """
    lexicon = load_lexicon(path, language=language, term_column=term_column)
    log_warnings(lexicon.warnings)
    return lexicon


@document_options
@accepts_language_pack
def convert(
    source: File,
    output: File,
    language: str | None = None,
    *,
    to: str | None = None,
    target_language: str | None = None,
    min_count: int | None = None,
    measures: str | Iterable[str] = (),
    dictionary: Files = (),
    exact: bool = False,
    term_column: str | None = None,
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
) -> None:
    """Write a corpus, or a lexicon with its decisions applied, in another format.

    Args:
        source: A corpus, a lexicon or a glossary.
        output: The file to write. Its suffix selects the format, unless `to` does.
        to: A tagged or candidate format; "omegat"; or "spacy" or "solr", for the surface forms of
            a lexicon.
        target_language: The language of the column `target`, if the lexicon does not name it.
        min_count: Keep only the entries with at least this count.
        measures: Association measures to compute from the lexicon's counts.
        dictionary: Word lists. The column `known` says whether they have each entry.
        exact: Match `dictionary` with letter case, hyphens and apostrophes.
        progress: Show a progress bar while converting a corpus.

    Raises:
        PhrasemeError: For invalid input, or if `output` would replace an input or a user's work.

    Examples:
        >>> from pathlib import Path
        >>> _ = Path("terms.csv").write_text("term,keep\\nred tape,yes\\nof the,no")
        >>> phraseme.convert("terms.csv", "terms.tbx", "en")
        >>> phraseme.load("terms.tbx").expressions
        ['red tape']
    """
    reading = ReadingOptions.from_arguments(locals()).to_arguments()
    path, to, dictionary = Path(source), to and to.lower(), normalize_paths(dictionary)
    guard = OutputGuard.from_arguments(
        source=path, dictionary=dictionary, tagger=tagger, corrections=corrections
    )
    guard.check(output)
    is_corpus = path.is_dir() or path == STANDARD_INPUT or format
    if to in RULER_FORMATS:
        if is_corpus or is_annotation(path):
            raise PhrasemeError(f"`to={to!r}` needs a lexicon or a glossary, not a corpus.")
        if measures or dictionary:
            raise PhrasemeError(f"`to={to!r}` has no columns. Omit `measures` and `dictionary`.")
    elif is_corpus or not (term_column or detect_lexicon_format(path)):
        if min_count or measures or dictionary:
            raise PhrasemeError(f"{path} is a corpus. List its terms with `phraseme.discover()`.")
        with show_progress(progress):
            options = CorpusReadOptions(**reading)
            log_warnings(convert_corpus(path, Path(output), to, language, options, guard))
        return
    all_languages = is_multilingual_output(Path(output), to)
    lexicon = load_lexicon(
        path, language=language, term_column=term_column, all_languages=all_languages
    )
    log_warnings(lexicon.warnings)
    lexicon = replace(lexicon, guard=guard)
    language = language or lexicon.about.get("language")
    known = Dictionary.read(dictionary, exact, language=language, term_column=term_column)
    log_warnings(known.warnings)
    lexicon = transform_lexicon(
        lexicon, min_count, split_names(measures), known if dictionary else None
    )
    log_warnings(export_lexicon(lexicon, Path(output), to, language, target_language))
