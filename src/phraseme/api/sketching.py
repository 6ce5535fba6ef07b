"""Sketching a word: its collocations by grammatical relation."""

from pathlib import Path

from phraseme.api.options import collect_paths, document_options, log_warnings
from phraseme.collocations.sketching import DEFAULT_COLLOCATE_COUNT
from phraseme.collocations.word_sketch import WordSketch, build_word_sketch
from phraseme.corpus.corpus import Corpus
from phraseme.corpus.options import CorpusReadOptions
from phraseme.corpus.reading import create_guard, open_corpus
from phraseme.errors import require_choice, require_positive
from phraseme.formats.guard import check_outputs
from phraseme.formats.sources import Sources
from phraseme.formats.tables import check_suffix, write_table
from phraseme.languages.selection import accepts_language_pack
from phraseme.lexicon.loading import LexiconSource, load_word_list
from phraseme.options.shared import ReadingOptions
from phraseme.options.values import File
from phraseme.runtime.progress import show_progress
from phraseme.tags import TAGS


@document_options
@accepts_language_pack
def sketch(
    word: str,
    corpus: Sources | Corpus,
    language: str | None = None,
    *,
    output: File | None = None,
    tag: str | None = None,
    top: int | None = None,
    min_count: int | None = None,
    lexicon: LexiconSource | None = None,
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
) -> WordSketch:
    """List a word's collocations by grammatical relation, ranked by logDice.

    Args:
        word: A lemma, or any of its forms.
        corpus: A text, a file, a directory, an index, a list of paths or an iterable of texts.
        output: A table to write: .tsv, .csv, .jsonl or .parquet.
        tag: The part of speech, such as "VERB". Default: the word's most frequent one.
        top: The number of collocates in each relation. Default: 10.
        min_count: The minimum count of a collocation. Default: grows with the word's count.
        lexicon: The lexicon whose entries are marked. Default: the shipped dictionary.

    Returns:
        A row for each collocate in each relation.

    Raises:
        PhrasemeError: For an invalid input or argument, or a word that the corpus lacks.

    Examples:
        >>> sketch = phraseme.sketch("tax", phraseme.DEMO, top=1)
        >>> [row["collocate"] for row in sketch if row["relation"] == "modifies"]
        ['credit']
    """
    options = CorpusReadOptions(**ReadingOptions.from_arguments(locals()).to_arguments())
    require_positive(top=top, min_count=min_count)
    if tag := tag and tag.upper():
        require_choice("tag", tag, TAGS)
    if output is not None:
        corpus = collect_paths(corpus)
        check_suffix(Path(output))
        check_outputs({"output": output}, guard=create_guard(corpus, options), lexicon=lexicon)
    with show_progress(progress):
        tagged = open_corpus(corpus, language, options)
        word_list = None
        if lexicon is not None:
            code = tagged.language.code
            word_list = load_word_list(lexicon, language=code, term_column=term_column)
        top = top or DEFAULT_COLLOCATE_COUNT
        result = build_word_sketch(word, tagged, tag, top, min_count, word_list)
    log_warnings(result.warnings)
    if output is not None:
        write_table(result.table, Path(output))
    return result
