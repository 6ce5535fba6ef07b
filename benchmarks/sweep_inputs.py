"""Write the input files of the sweep, at any size. All are French unless their name says not."""

import lzma
import random
from pathlib import Path

from tests.support.document_writers import DOCUMENT_WRITERS
from training.resources import (
    DATA_DIRECTORY,
    get_treebank_path,
    list_corpus_files,
    list_europarl_files,
    load_scoring_tool,
)

LARGE_WORD_COUNT = 2_000_000
# These are the sizes at LARGE_WORD_COUNT. They scale linearly with the word count.
TINY_FILE_COUNT = 50_000
LONG_LINE_LENGTH = 50_000_000
OTHER_LANGUAGES = ("en", "he", "de", "es", "it", "nl", "pt", "ru")


def read_text(path: Path) -> str:
    return lzma.decompress(path.read_bytes()).decode()


def read_lines(paths: list[Path]) -> list[str]:
    return [line for path in paths for line in read_text(path).split("\n")]


def write_lines(path: Path, lines: list[str]) -> None:
    path.write_text("\n".join(lines) + "\n", "utf-8")


def take_lines(lines: list[str], max_word_count: int) -> list[str]:
    """Return the first non-blank lines, up to `max_word_count` words in total."""
    selected_lines, word_count = [], 0
    for line in filter(str.strip, lines):
        word_count += len(line.split())
        if word_count > max_word_count:
            break
        selected_lines.append(line)
    return selected_lines


def add_random_suffixes(line: str, rng: random.Random) -> str:
    """Append six random letters to each word of four or more, so that few word types repeat."""
    return " ".join(
        word + "".join(rng.choices("aeioulnrst", k=6)) if len(word) > 3 else word
        for word in line.split()
    )


def write_corpora(directory: Path, word_count: int) -> None:
    """Write the same text in every document format, and the corpora with extreme shapes."""
    french_lines = read_lines(list_europarl_files("fr")[:3])
    paragraphs = take_lines(french_lines, word_count)
    for name, write_document in DOCUMENT_WRITERS.items():
        write_document(directory / name, paragraphs)
    compressed_text = lzma.compress((directory / "a.txt").read_bytes(), preset=1)
    (directory / "a.txt.xz").write_bytes(compressed_text)
    (directory / "utf16.txt").write_text("\n".join(paragraphs), "utf-16")
    for code in OTHER_LANGUAGES:
        lines = read_lines(list_corpus_files(code)[::-1])
        write_lines(directory / f"{code}.txt", take_lines(lines, word_count))

    (directory / "tiny").mkdir()
    file_count = TINY_FILE_COUNT * word_count // LARGE_WORD_COUNT
    for index, line in enumerate(take_lines(french_lines, 10**7)[:file_count]):
        write_lines(directory / "tiny" / f"{index}.txt", [line])
    line_length = LONG_LINE_LENGTH * word_count // LARGE_WORD_COUNT
    write_lines(directory / "line.txt", [" ".join(filter(None, french_lines))[:line_length]])
    rng = random.Random(0)
    suffixed_lines = [add_random_suffixes(line, rng) for line in paragraphs]
    write_lines(directory / "vocabulary.txt", suffixed_lines)


def write_training_files(directory: Path, is_large: bool) -> None:
    """Copy each training file: all its records if `is_large`, and otherwise the first tenth."""
    for name, source_path, separator in [
        ("fr_train.conllu", get_treebank_path("fr_sequoia-ud-train"), "\n\n"),
        ("train.cupt", DATA_DIRECTORY / "annotated" / "fr-sequoia" / "train.cupt.xz", "\n\n"),
        ("pairs.en", DATA_DIRECTORY / "parallel" / "news.en-fr.en.xz", "\n"),
        ("pairs.fr", DATA_DIRECTORY / "parallel" / "news.en-fr.fr.xz", "\n"),
    ]:
        records = read_text(source_path).split(separator)
        if not is_large:
            records = records[: len(records) // 10]
        (directory / name).write_text(separator.join(records) + separator, "utf-8")


def write_glossary(path: Path) -> None:
    """Write the French gold list without its test rows."""
    scoring_tool = load_scoring_tool()
    gold_list = scoring_tool.load_reference("fr")
    training_entries = []
    for entry in sorted(set(gold_list.values())):
        _, is_test = scoring_tool.label({"expression": entry}, gold_list)
        if not is_test:
            training_entries.append(entry)
    write_lines(path, training_entries)


def write_inputs(directory: Path, word_count: int) -> None:
    """Write every file that the sweep's jobs read."""
    write_corpora(directory, word_count)
    write_training_files(directory, is_large=word_count == LARGE_WORD_COUNT)
    write_glossary(directory / "glossary.txt")
