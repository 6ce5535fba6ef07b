"""The corpora that the rankers are trained on: several sizes of every genre that may be used.

`corpora/en/meetings` is left out, as the unseen genre of the benchmarks.
"""

import lzma
from collections.abc import Iterator
from pathlib import Path

from training.resources import DATA_DIRECTORY, list_corpus_files, list_europarl_files

Sample = tuple[str, list[Path] | list[str]]

TEXTBOOKS = ("economics", "biology", "politics")
# The size of an excerpt in characters, and how many each genre supplies.
EXCERPTS = {"100k": (600_000, 1), "20k": (120_000, 3)}


def iter_training_corpora(language: str) -> Iterator[Sample]:
    """Yield each sample's name, and its files or texts. The largest sample comes first."""
    years = list_europarl_files(language)
    genres = [path for path in list_corpus_files(language) if path not in years]
    genres = [path for path in genres if not path.name.startswith("meetings")]
    if years:
        yield "europarl", years
        genres.insert(0, years[len(years) // 2 - 1])
    elif len(genres) > 1:
        yield "all", genres
    if language == "en":
        genres += [
            DATA_DIRECTORY / "terms" / "textbooks" / f"en-{name}.txt.xz" for name in TEXTBOOKS
        ]
    for path in genres:
        genre = path.name.partition(".")[0]
        yield genre, [path]
        text = lzma.decompress(path.read_bytes()).decode()
        for size, (character_count, excerpt_count) in EXCERPTS.items():
            if len(text) >= 2 * character_count * excerpt_count:
                for excerpt in _iter_excerpts(text, character_count, excerpt_count):
                    yield f"{genre}-{size}", [excerpt]


def _iter_excerpts(text: str, character_count: int, excerpt_count: int) -> Iterator[str]:
    """Yield evenly spaced excerpts of whole lines."""
    for index in range(excerpt_count):
        start = index * (len(text) // excerpt_count)
        yield text[start : start + character_count].partition("\n")[2].rpartition("\n")[0]
