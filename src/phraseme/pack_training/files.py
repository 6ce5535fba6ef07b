"""Reading the files from which `train_language` builds a pack."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import partial
from pathlib import Path

import numpy as np

from phraseme.corpus.options import CorpusReadOptions
from phraseme.errors import PhrasemeError
from phraseme.formats.input_report import InputReport
from phraseme.formats.language_names import parse_language_name
from phraseme.formats.sheets import read_rows
from phraseme.formats.sources import Sources
from phraseme.formats.tagged.sentences import (
    FORM,
    UPOS,
    TreebankSentence,
    has_space_after,
    read_sentences,
)
from phraseme.formats.text import get_display_name, open_text
from phraseme.languages import CODE_PATTERN, CONFIG_FILE, UNDETERMINED, load_language_pack
from phraseme.lexicon.loading import load_word_list
from phraseme.lexicon.shipped_dictionary import DictionarySource
from phraseme.pack_training.builder import PackSources
from phraseme.pack_training.entries import DictionaryEntry
from phraseme.runtime.arrays import Array
from phraseme.tagging.training.files import read_word_list
from phraseme.tags import TAG_IDS

WORD_PATTERN = re.compile(r"[^\W\d_]+")
COUNT_PATTERN = re.compile(r"\d+(?:\.\d+)?(?:[eE][-+]?\d+)?")


def select_language_code(language: str | None, treebank: Path, directory: Path) -> str:
    """Return the code for `language`, which defaults to the pack's, or the start of a file name."""
    pack_code = load_language_pack(directory).code if (directory / CONFIG_FILE).is_file() else None
    if not (name := language or pack_code):
        name, separator, _ = treebank.name.partition("_")
        if not (separator and len(name) in (2, 3)):
            raise PhrasemeError(
                f"The name of {treebank.name} does not start with a language code. Set `language`."
            )
    code = parse_language_name(name) or name.lower()
    if code == UNDETERMINED or not CODE_PATTERN.fullmatch(code):
        raise PhrasemeError(f"`language` must be a code such as 'sv', not {name!r}.")
    if pack_code not in (None, code):
        raise PhrasemeError(
            f"`language` is {code!r}, but {get_display_name(directory)} is a pack for "
            f"{pack_code!r}. Pass another `output`."
        )
    return code


def read_pack_sources(
    treebanks: list[Path],
    code: str,
    report: InputReport,
    *,
    corpus: list[Path],
    dictionaries: list[Path],
    word_list: Path | None,
    frequencies: Path | None,
    vectors: Path | None,
) -> PackSources:
    """Read every file but `vectors`. `report` is filled in as `corpus` is read."""
    sentences = [
        sentence
        for path in treebanks
        for sentence in read_sentences(path)
        if all(word[UPOS] in TAG_IDS for word in sentence.get_words())
    ]
    if not sentences:
        raise PhrasemeError("`treebanks` has no sentence with a universal tag on every word.")
    if vectors:
        read_vectors(vectors, [])  # A wrong file should fail before the training.
    treebank_text = "\n\n".join(map(_format_sentence, sentences))
    counts = _count_words([treebank_text])
    if corpus:
        options = CorpusReadOptions()
        for batch in options.iter_batches(options.resolve_sources(corpus), report):
            counts += _count_words(
                item.text if item.block is None else " ".join(item.block.words["form"].to_pylist())
                for item in batch
            )
    word_counts = read_frequencies(frequencies) if frequencies else dict[str, float](counts)
    total = sum(word_counts.values())
    text: Sources = corpus or [treebank_text]
    return PackSources(
        sentences,
        text,
        {word: count / total for word, count in word_counts.items()},
        read_word_list(word_list) if word_list else [],
        [
            DictionaryEntry(expression, "", DictionarySource.WIKTIONARY)
            for path in dictionaries
            for expression in read_expressions(path, code)
        ],
        partial(read_vectors, vectors) if vectors else None,
    )


def read_expressions(path: Path, code: str) -> list[str]:
    """Return the multiword entries of a glossary or a word list, except the rejected ones."""
    forms = load_word_list(path, language=code).headwords
    if not (expressions := [form for form in dict.fromkeys(forms) if " " in form]):
        raise PhrasemeError(f"`dictionary` {get_display_name(path)} has no multiword entry.")
    return expressions


def read_frequencies(path: Path) -> dict[str, float]:
    """Read rows of a word and its count, in either order. A header is skipped."""
    counts: dict[str, float] = {}
    rows = read_rows(path)
    for row in rows:
        cells = " ".join(row).split()
        numbers = [float(cell) for cell in cells if COUNT_PATTERN.fullmatch(cell)]
        words = [cell.lower() for cell in cells if not COUNT_PATTERN.fullmatch(cell)]
        # A rank may precede the word, as in the Leipzig corpora.
        if numbers and numbers[-1] and len(words) == 1:
            counts[words[0]] = counts.get(words[0], 0) + numbers[-1]
    if len(counts) <= len(rows) // 4 or not any(map(str.isalpha, counts)):
        raise PhrasemeError(
            f"`frequencies` {get_display_name(path)} should have two columns: word and count."
        )
    return counts


def read_vectors(path: Path, words: list[str]) -> Array:
    """Return the vectors of `words` in a file of word2vec's text format, or zeros.

    Of the entries that differ only in case, the first is used.
    """
    rows = {word: row for row, word in enumerate(words)}
    try:
        with open_text(path) as lines:
            _, dimension_count = map(int, lines.readline().split())
            vectors = np.zeros((len(words), dimension_count), np.float32)
            while rows and (line := lines.readline()):
                word, _, values = line.partition(" ")
                if (row := rows.pop(word.lower(), None)) is not None:
                    vectors[row] = np.array(values.split(), np.float32).reshape(dimension_count)
    except ValueError as error:
        raise PhrasemeError(
            f"`vectors` {get_display_name(path)} is not in word2vec's text format, whose first "
            "line has the numbers of words and dimensions."
        ) from error
    return np.nan_to_num(vectors, posinf=0, neginf=0)


def _format_sentence(sentence: TreebankSentence) -> str:
    tokens = (token for token, _ in sentence.iter_tokens())
    return "".join(token[FORM] + " " * has_space_after(token) for token in tokens).strip()


def _count_words(texts: Iterable[str]) -> Counter[str]:
    counts: Counter[str] = Counter()
    for text in texts:
        counts.update(WORD_PATTERN.findall(text.lower()))
    return counts
