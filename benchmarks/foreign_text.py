"""The share of words left out of single-language corpora: python -m benchmarks.foreign_text"""

import lzma

from phraseme.corpus.language_filter import find_foreign_paragraphs
from phraseme.formats.files import FileReadOptions
from phraseme.formats.sources import read_batches
from phraseme.languages import resolve_language
from training.resources import list_corpus_files

SAMPLE_CHARACTER_COUNT = 3_000_000


def measure_foreign_share(text: str, language: str) -> float:
    """Return the share of the words of `text` that reading it in `language` leaves out."""
    pack = resolve_language(language)
    batches = read_batches([text], FileReadOptions())
    count = sum(find_foreign_paragraphs(batch, pack).counts.words.total() for batch in batches)
    return count / len(text.split())


def main() -> None:
    for language in ("en", "fr", "he"):
        for path in list_corpus_files(language):
            with lzma.open(path, "rt", encoding="utf-8") as file:
                share = measure_foreign_share(file.read(SAMPLE_CHARACTER_COUNT), language)
            print(f"{language}/{path.name}\t{share:.4%}")


if __name__ == "__main__":
    main()
