"""Aligning the sentences of translated documents."""

import random
import re
from itertools import pairwise, product
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import softmax

import phraseme
from phraseme.parallel.sentences.aligner import align_documents
from phraseme.parallel.sentences.decoding import decode_beads
from support.bitexts import PAIRS, write_lines

SHUFFLED_PAIRS = random.Random(0).sample(PAIRS, len(PAIRS))
SENTENCES = st.lists(st.text("ab .:é1", min_size=1, max_size=30), min_size=1, max_size=12)


def write_html(path, sentences):
    path.parent.mkdir(parents=True, exist_ok=True)
    paragraphs = (" ".join(sentences[start : start + 3]) for start in range(0, len(sentences), 3))
    path.write_text("<html><body><p>" + "</p><p>".join(paragraphs), "utf-8")


def list_pairs(table):
    return list(zip(table["source"].to_pylist(), table["target"].to_pylist(), strict=True))


def generate_translation(sentence_count, seed=0):
    """Return sentences of varied length, and their word-for-word rendering in another script."""
    generator = np.random.default_rng(seed)
    word_lists = [
        generator.zipf(1.3, generator.integers(3, 30)) % 900 for _ in range(sentence_count)
    ]
    sources = [" ".join(map(str, words)) for words in word_lists]
    tables = [str.maketrans("0123456789", letters) for letters in ("abcdefghij", "αβγδεζηθικ")]
    return [[f"{text.translate(table).capitalize()}." for text in sources] for table in tables]


@settings(max_examples=25)
@given(SENTENCES, SENTENCES)
def test_every_sentence_is_in_exactly_one_bead(sources, targets):
    [(path, scores)] = align_documents([(sources, targets)])
    assert path[0].tolist() == [0, 0] and path[-1].tolist() == [len(sources), len(targets)]
    sizes = np.diff(path, axis=0)
    assert (sizes >= 0).all() and sizes.any(axis=1).all()
    assert len(scores) == len(sizes) and ((scores >= 0) & (scores <= 1)).all()


@pytest.mark.parametrize("sentence_count", [400, 2500])
def test_rest_stays_aligned_when_a_chapter_is_missing(sentence_count):
    sources, targets = generate_translation(sentence_count)
    start, end = sentence_count // 2, sentence_count * 6 // 10
    [(path, _)] = align_documents([(sources, targets[:start] + targets[end:])])
    points = path[:-1][(np.diff(path, axis=0) == 1).all(axis=1)]
    expected = np.where(points[:, 1] < start, points[:, 1], points[:, 1] + end - start)
    assert (points[:, 0] == expected).sum() > 0.98 * (sentence_count - end + start)


def test_table_has_indexes_merges_and_unpaired_lines(tmp_path, cli):
    sources, targets = generate_translation(120)
    targets[40:42] = [f"{targets[40][:-1]} {targets[41].lower()}"]
    del targets[80:86]
    (tmp_path / "a.txt").write_text("\n".join(["", *sources]), "utf-8")
    (tmp_path / "b.txt").write_text("\n".join(targets), "utf-8")
    status, output, _ = cli("align", "a.txt", "b.txt", "--sentences", "--lines")
    header, *rows = (line.split("\t") for line in output.splitlines())
    assert status == 0
    assert header == ["document", "source_indexes", "target_indexes", "source", "target", "score"]
    assert rows[0][:5] == ["a.txt", "1", "0", sources[0], targets[0]]
    assert {("41,42", "40"), ("84", "")} <= {(row[1], row[2]) for row in rows}


def test_memory_has_only_translated_pairs(tmp_path):
    pairs = [*SHUFFLED_PAIRS[:40], ("We want <b> & a dog.", "Nous voulons <b> & un chien.")]
    copy = "This sentence was left in English by the translator."
    paths = write_lines(tmp_path, [*pairs[:20], (copy, copy), *pairs[20:]])
    phraseme.align(*paths, sentences=True, target_language="fr_CA", output=tmp_path / "a.tmx")
    root = ElementTree.parse(tmp_path / "a.tmx").getroot()
    assert [tuple(seg.text for seg in unit.iter("seg")) for unit in root.iter("tu")] == pairs
    assert {tag for variant in root.iter("tuv") for tag in variant.attrib.values()} == {
        "en",
        "fr-CA",
    }


@pytest.mark.parametrize(
    "names",
    [
        ("a{}.html", "a{}.html"),
        ("en-US/a{}_en.html", "fr-FR/A{}.French.htm"),
        ("a{}.html", "{}9.html"),
    ],
    ids=["same", "markers", "content"],
)
def test_documents_are_paired_and_leftovers_are_reported(tmp_path, names):
    expected = []
    for number, order in (0, 2), (1, 0), (2, 1):
        pairs = [
            tuple(f"{text[:-1]} {1000 * number + index}." for text in pair)
            for index, pair in enumerate(SHUFFLED_PAIRS[30 * number :][:30])
        ]
        expected += pairs
        target_name = names[1].format(order if "9" in names[1] else number)
        write_html(tmp_path / "en" / names[0].format(number), [source for source, _ in pairs])
        write_html(tmp_path / "fr" / target_name, [target for _, target in pairs])
    write_html(tmp_path / "en" / "extra.html", ["Nobody has translated this short page."])
    alignment = phraseme.align(tmp_path / "en", tmp_path / "fr", sentences=True)
    assert list_pairs(alignment.select_pairs()) == expected
    assert alignment.warnings == (f"Found no translation of {tmp_path / 'en' / 'extra.html'}.",)


def test_unrelated_documents_raise(tmp_path):
    pairs = zip(generate_translation(200)[0], generate_translation(200, seed=1)[1], strict=True)
    with pytest.raises(phraseme.PhrasemeError, match="does not look like a translation"):
        phraseme.align(*write_lines(tmp_path, list(pairs)), sentences=True)


@pytest.mark.parametrize("sentence_count", [2, 8, 16])
def test_short_unrelated_documents_raise_or_warn(tmp_path, sentence_count):
    for seed in range(5):
        sources = generate_translation(sentence_count, seed)[0]
        targets = generate_translation(sentence_count, seed + 10)[1]
        paths = write_lines(tmp_path, list(zip(sources, targets, strict=True)))
        try:
            [message] = phraseme.align(*paths, sentences=True).warnings
        except phraseme.PhrasemeError as error:
            message = str(error)
        assert re.search("Check that they are translations|not look like a translation", message)


def test_short_translation_is_aligned_without_a_warning(tmp_path):
    pairs = list(zip(*generate_translation(8), strict=True))
    alignment = phraseme.align(*write_lines(tmp_path, pairs), sentences=True)
    assert list_pairs(alignment.select_pairs()) == pairs and not alignment.warnings


def test_section_that_differs_in_both_documents_has_no_confident_pair():
    sources, targets = generate_translation(200)
    targets[100:112] = generate_translation(12, seed=1)[1]
    [(path, scores)] = align_documents([(sources, targets)])
    is_confident = np.diff(path, axis=0).all(axis=1) & (scores > 0.9)
    expected = [[index, index] for index in (*range(100), *range(112, 200))]
    assert path[:-1][is_confident].tolist() == expected


def test_decoder_equals_an_enumeration_of_all_paths():
    shapes, generator = [(1, 1), (1, 0), (0, 1), (2, 1), (2, 0)], np.random.default_rng(0)
    cells = list(product(range(4, -1, -1), range(3, -1, -1)))
    beads = [(i - m, i, j - n, j) for i, j in cells for m, n in shapes if i >= m and j >= n]
    scores = dict(zip(beads, generator.normal(size=len(beads)), strict=True))

    def list_paths(cell):
        last_beads = [bead for bead in beads if bead[1::2] == cell]
        return [[*path, bead] for bead in last_beads for path in list_paths(bead[::2])] or [[]]

    paths = list_paths((4, 3))
    probabilities = softmax([sum(map(scores.get, path)) for path in paths])
    actual = decode_beads(np.array(beads), np.array(list(scores.values())))
    points = list(map(tuple, actual.path.tolist()))
    assert {bead[1::2] for bead in paths[probabilities.argmax()]} <= set(points)
    for ((i, end_i), (j, end_j)), score in zip(
        (zip(*pair, strict=True) for pair in pairwise(points)), actual.scores, strict=True
    ):
        if j == end_j:
            equivalents = {bead for bead in beads if bead[0] <= i < bead[1] and bead[2] == bead[3]}
        elif i == end_i:
            equivalents = {bead for bead in beads if bead[2] <= j < bead[3] and bead[0] == bead[1]}
        else:
            equivalents = {(i, end_i, j, end_j)}
        has_bead = [not equivalents.isdisjoint(path) for path in paths]
        assert score == pytest.approx(probabilities[has_bead].sum())


def test_oversized_input_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr("phraseme.parallel.sentences.documents.MAX_SENTENCE_COUNT", 10)
    with pytest.raises(phraseme.PhrasemeError, match="over 10 sentences"):
        phraseme.align(*write_lines(tmp_path, PAIRS[:11]), sentences=True)
