"""The bitexts that training and benchmarks align. Alignments are cached in build/alignments."""

import lzma
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import phraseme
from phraseme.parallel.aligners import BUILT_IN_ALIGNER
from phraseme.parallel.options import DEFAULT_SAMPLE_SIZE, BilingualOptions
from phraseme.parallel.resources import BilingualResources
from phraseme.pipeline.config import DiscoveryConfig
from phraseme.pipeline.discovery import run_discovery
from phraseme.pipeline.scoring import MAX_TRANSLATED_CANDIDATES, DiscoveryResult
from training.resources import (
    DATA_DIRECTORY,
    REPOSITORY_ROOT,
    list_corpus_files,
    list_europarl_files,
)

CACHE_DIRECTORY = REPOSITORY_ROOT / "build" / "alignments"
# 2006 is excluded because parts of its English and French files are misaligned.
EUROPARL_YEARS = range(2007, 2012)
# The remaining sentence pairs have a non-commercial licence, so no shipped model trains on them.
OPEN_HEBREW_PAIR_COUNT = 17_490 - 3_962


def _read_compressed_lines(path: Path) -> list[bytes]:
    return lzma.decompress(path.read_bytes()).splitlines(keepends=True)


def read_europarl_lines(language: str) -> list[bytes]:
    """Return one language of the English-French bitext, with line endings."""
    directory = DATA_DIRECTORY / "corpora" / language
    paths = [directory / f"europarl-{year}.txt.xz" for year in EUROPARL_YEARS]
    return [line for path in paths for line in _read_compressed_lines(path)]


def index_monolingual_corpus(language: str) -> phraseme.Corpus:
    """Index Europarl or, for Hebrew, every corpus file."""
    paths = list_corpus_files("he") if language == "he" else list_europarl_files(language)
    return phraseme.index(paths, language=language)


@contextmanager
def write_temporary_files(*line_lists: list[bytes]) -> Iterator[list[Path]]:
    """Write each list of lines to a temporary file, and yield the paths."""
    with tempfile.TemporaryDirectory() as directory:
        paths = [Path(directory, f"{index}.txt") for index in range(len(line_lists))]
        for path, lines in zip(paths, line_lists, strict=True):
            path.write_bytes(b"".join(lines))
        yield paths


def _cache_alignment(name: str, compute_alignment: Callable[[], phraseme.Alignment]) -> Path:
    """Return the cache file for `name`, calling `compute_alignment` if it does not exist."""
    path = CACHE_DIRECTORY / f"{name}.parquet"
    if not path.exists():
        CACHE_DIRECTORY.mkdir(parents=True, exist_ok=True)
        compute_alignment().write(path)
    return path


def align_random_sample(
    language: str, aligner: str = BUILT_IN_ALIGNER, size: int = DEFAULT_SAMPLE_SIZE
) -> Path:
    """Align `size` random sentence pairs: Hebrew-English for "he", otherwise English-French."""

    def compute_alignment() -> phraseme.Alignment:
        if language == "he":
            paths = [DATA_DIRECTORY / "parallel" / f"en-he.{code}.xz" for code in ("he", "en")]
            bitext = [_read_compressed_lines(path)[:OPEN_HEBREW_PAIR_COUNT] for path in paths]
        else:
            bitext = [read_europarl_lines("en"), read_europarl_lines("fr")]
        with write_temporary_files(*bitext) as (source, target):
            alignment = phraseme.align(source, target, aligner=aligner, sample=size)
        assert isinstance(alignment, phraseme.Alignment)
        return alignment

    language_pair = "he-en" if language == "he" else "en-fr"
    return _cache_alignment(f"{language_pair}.{aligner}.{size}", compute_alignment)


def align_targeted_sample(result: DiscoveryResult) -> Path:
    """Align the English-French pairs that `discover` selects for the top candidates of `result`."""
    corpus, candidates = result.evidence.corpus, result.headwords.entry_candidates
    order = (-result.scores.values[candidates]).argsort(kind="stable")
    top_candidates = candidates[order[:MAX_TRANSLATED_CANDIDATES]]

    def compute_alignment() -> phraseme.Alignment:
        with write_temporary_files(read_europarl_lines("en"), read_europarl_lines("fr")) as paths:
            resources = BilingualResources(BilingualOptions(parallel=tuple(map(str, paths))))
            return resources.align(corpus, corpus.workers, (result.evidence, top_candidates))

    return _cache_alignment(f"targeted.{corpus.language.code}", compute_alignment)


def build_bilingual_arguments(
    language: str, aligner: str = BUILT_IN_ALIGNER, size: int = DEFAULT_SAMPLE_SIZE
) -> dict[str, Any]:
    """Return the second-language keyword arguments of the Tsvetkov-Wintner method.

    As in the paper, only Hebrew has a bilingual dictionary. The other languages induce one.
    """
    dictionaries = sorted((DATA_DIRECTORY / "dictionaries").glob("en-he.*"))
    return {
        "parallel": align_random_sample(language, aligner, size),
        "bilingual": dictionaries if language == "he" else (),
        "other_corpus": list_europarl_files("fr" if language == "en" else "en"),
    }


def run_default_discovery(corpus: phraseme.Corpus) -> DiscoveryResult:
    """Run the pipeline on `corpus` with the default settings, without the shipped dictionary."""
    return run_discovery(corpus, DiscoveryConfig(corpus_only=True))
