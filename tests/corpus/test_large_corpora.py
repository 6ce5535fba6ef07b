"""Sharding, spilling to disk and resuming change no result."""

from collections import Counter
from itertools import chain

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import phraseme
from phraseme import PhrasemeError
from phraseme.candidates import spillable_count_table
from phraseme.candidates.count_table import CountTable
from phraseme.corpus import deduplication, vocabulary
from phraseme.corpus.corpus import Corpus
from phraseme.runtime import spill
from phraseme.runtime.workers import Workers
from support.corpora import build_tagged_corpus


@pytest.fixture
def work_directory(tmp_path, monkeypatch):
    directory = tmp_path / "work"
    monkeypatch.setenv(spill.WORK_DIRECTORY_VARIABLE, str(directory))
    return directory


@pytest.fixture
def low_memory_options(work_directory, monkeypatch):
    """Options under which a small corpus spills to disk as a large one would."""
    monkeypatch.setattr(spill, "MIN_MEMORY", 0)
    monkeypatch.setattr(vocabulary, "BASE_BYTES", 0)
    monkeypatch.setattr(vocabulary, "BYTES_PER_TYPE", 0)
    monkeypatch.setattr(spillable_count_table, "SAMPLE_INTERVAL", 16)
    monkeypatch.setattr(spillable_count_table, "RANGE_ROWS", 2048)
    monkeypatch.setattr(deduplication, "SENTENCES_PER_PARTITION", 100)
    return {"memory": 500_000, "shard_size": 10_000, "jobs": 2}


def discover_table(corpus, **options):
    return phraseme.discover(corpus, all=True, evidence=True, **options).table


@pytest.mark.parametrize(
    ("size", "expected"),
    [
        ("1GB", 10**9),
        ("1,5 g", 15 * 10**8),
        ("900MiB", 900 << 20),
        ("2Go", 2 * 10**9),
        (10**9,) * 2,
    ],
)
def test_memory_size_is_parsed(size, expected):
    assert spill.parse_memory(size) == expected


@pytest.mark.parametrize(
    ("size", "message"), [("lots", "such as"), ("4", "at least"), ("1,000GB", "such as")]
)
def test_invalid_memory_size_raises(size, message):
    with pytest.raises(PhrasemeError, match=message):
        spill.parse_memory(size)


@given(st.lists(st.lists(st.integers(-(2**63), 2**63 - 1) | st.integers(-40, 40)), min_size=1))
def test_spilled_counts_equal_a_counter(key_lists):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(spill, "MIN_MEMORY", 0)
        patch.setattr(spillable_count_table, "SAMPLE_INTERVAL", 2)
        patch.setattr(spillable_count_table, "RANGE_ROWS", 4)
        total = spillable_count_table.SpillableCountTable(Workers(1, 4000), shift=2)
        for keys in key_lists:
            total.add(CountTable.from_keys(np.array(keys, np.int64)))
        ranges = list(total.map(lambda table: list(zip(table.keys, table.counts, strict=True))))
    assert list(chain(*ranges)) == sorted(Counter(chain(*key_lists)).items())
    prefix_sets = [{key >> 2 for key, _ in key_range} for key_range in ranges]
    assert sum(map(len, prefix_sets)) == len(set().union(*prefix_sets))


@pytest.mark.parametrize("options", [{}, {"min_count": 3, "by": "file"}, {"terms": True}])
def test_spilling_changes_no_result_and_leaves_no_files(
    text_directory, low_memory_options, work_directory, options
):
    spilled = discover_table(text_directory, **options, **low_memory_options)
    assert spilled.equals(discover_table(text_directory, **options))
    assert work_directory.exists()
    assert not list(work_directory.glob("*/"))


def test_spilling_changes_no_result_in_hebrew(low_memory_options):
    texts = [f"ובבית הספר יש {n} ילדים ליד בתי החולים של העיר {'אב' * (n % 9)}" for n in range(400)]
    assert discover_table(iter(texts), **low_memory_options).equals(discover_table(iter(texts)))


def test_small_corpus_needs_no_work_directory(text_directory, tmp_path, monkeypatch):
    expected = discover_table(text_directory)
    (tmp_path / "file").touch()
    monkeypatch.setenv(spill.WORK_DIRECTORY_VARIABLE, str(tmp_path / "file" / "work"))
    assert discover_table(text_directory).equals(expected)
    assert discover_table(phraseme.index(text_directory, tmp_path / "index")).equals(expected)
    assert len(list(phraseme.annotate(text_directory))) == 40


def test_sentence_initial_variant_is_distinct_from_the_next_word_type():
    adverb, adjective = ("so", "so", "ADV"), ("big", "big", "ADJ")
    singular, plural = ("dog", "dog", "NOUN"), ("dogs", "dog", "NOUN")
    corpus = build_tagged_corpus([[singular, adjective], [adverb, plural, adjective]])
    [entry] = phraseme.discover(corpus, patterns="NOUN ADJ", all=True, min_count=1)
    assert {variant["form"] for variant in entry["variants"]} == {"dog big", "dogs big"}


def test_an_interrupted_discovery_resumes(
    text_directory, low_memory_options, work_directory, tagged_names, monkeypatch
):
    def raise_interrupt(*_):
        raise KeyboardInterrupt  # A real SIGINT is ignored if pytest runs as a background job.

    expected = discover_table(text_directory)
    with monkeypatch.context() as patch:
        patch.setattr(Corpus, "fold", raise_interrupt)
        with pytest.raises(KeyboardInterrupt):
            discover_table(text_directory, **low_memory_options)
    tagged_names.clear()
    assert discover_table(text_directory, **low_memory_options).equals(expected)
    assert not tagged_names
    assert not list(work_directory.glob("*/"))


def test_long_line_is_split_at_sentence_breaks(speech, tmp_path):
    path = tmp_path / "line.txt"
    path.write_text(" ".join(speech.split()), "utf-8")
    shard_sizes = (10**6, 2000)
    whole, sharded = (phraseme.index(path, shard_size=size) for size in shard_sizes)
    assert len(sharded.shards) > 20
    assert sharded.checksum == whole.checksum
    assert phraseme.discover(sharded, all=True).table == phraseme.discover(whole, all=True).table
    expected, actual = (next(phraseme.annotate(path, shard_size=size)) for size in shard_sizes)
    assert actual == expected
