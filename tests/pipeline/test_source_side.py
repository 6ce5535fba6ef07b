"""A bilingual glossary from parallel text alone."""

import random
import sys

import pytest

import phraseme
from support.bitexts import (
    CLAUSES,
    ENDINGS,
    NOUNS,
    PAIRS,
    fill_templates,
    write_catalog,
    write_lines,
)

COMPOUND_PAIRS = fill_templates(
    "{} the {}.",
    "{} le {}.",
    [("We see", "Nous voyons"), ("We start", "Nous lançons"), ("They want", "Ils veulent")],
    [
        ("database cluster", "cluster de bases de données"),
        ("database server", "serveur de bases de données"),
        ("cluster", "cluster"),
        ("server", "serveur"),
    ],
)
ALL_PAIRS = random.Random(0).sample(PAIRS + COMPOUND_PAIRS, len(PAIRS + COMPOUND_PAIRS))
OPTIONS = {"terms": True, "all": True, "min_count": 2}


def get_first_translations(lexicon):
    entries = (entry for entry in lexicon if entry["translations"])
    return {entry["expression"]: entry["translations"][0]["form"] for entry in entries}


@pytest.fixture(scope="module")
def directory(tmp_path_factory):
    directory = tmp_path_factory.mktemp("bitexts")
    paths = write_lines(directory, ALL_PAIRS)
    phraseme.align(*paths, sentences=True, output=directory / "memory.tmx")
    phraseme.align(*paths, sentences=True, output=directory / "sentences.csv")
    (directory / "po").mkdir()
    write_catalog(directory / "po" / "a.po", ALL_PAIRS[:200])
    write_catalog(directory / "po" / "b.po", ALL_PAIRS[200:])
    for name, texts in zip(("a.html", "b.html"), zip(*ALL_PAIRS, strict=True), strict=True):
        (directory / name).write_text(f"<html><p>{' '.join(texts)}</p></html>", "utf-8")
    return directory


@pytest.mark.parametrize(
    "names",
    [
        "memory.tmx",
        "sentences.csv",
        "po",
        "po/a.po po/b.po",
        "a.html b.html",
        "source.txt target.txt",
    ],
)
def test_source_side_is_the_corpus(directory, names, monkeypatch):
    monkeypatch.setitem(sys.modules, "thot", None)
    paths = [directory / name for name in names.split()]
    argument = "parallel" if names.endswith(("html", "txt")) else "corpus"
    lexicon = phraseme.discover(**{argument: paths}, **OPTIONS)
    translations = get_first_translations(lexicon)
    assert (translations["red tape"], translations["house"]) == ("paperasse", "maison")
    assert translations["database cluster"] == "cluster de bases de données"
    assert (lexicon.about["language"], lexicon.about["target_language"]) == ("en", "fr")


@pytest.mark.parametrize("names", [["memory.tmx"], ["po"], ["a.html", "b.html"]])
def test_language_selects_the_source_side(directory, names):
    parallel = [directory / name for name in names]
    lexicon = phraseme.discover(language="fr", parallel=parallel, **OPTIONS)
    assert get_first_translations(lexicon)["maison verte"] == "green house"


def test_glossary_reopens_its_corpus(directory, cli, tmp_path):
    arguments = ("--terms", "--all", "-l", "fr", "-o", "glossary.tsv")
    assert cli("discover", "--parallel", directory / "memory.tmx", *arguments)[0] == 0
    explanation = phraseme.explain("maisons vertes", lexicon=tmp_path / "glossary.tsv")
    assert explanation.expression == "maison verte"


def test_memory_is_a_corpus_for_search(directory):
    expected_count = sum("paperasse" in target for _, target in PAIRS)
    assert len(phraseme.search("paperasse", directory / "memory.tmx", "fr")) == expected_count


def test_unequal_files_of_lines_are_aligned_by_sentence(tmp_path):
    source, target = write_lines(tmp_path, ALL_PAIRS)
    target.write_text("".join(target.read_text("utf-8").splitlines(True)[3:]), "utf-8")
    lexicon = phraseme.discover(parallel=[source, target], **OPTIONS)
    assert get_first_translations(lexicon)["red tape"] == "paperasse"
    assert any("not line-aligned" in warning for warning in lexicon.warnings)


def test_copies_are_no_translations_and_one_observation_is_unsure(tmp_path):
    copies = [(f"We want the red tape and {count} more.",) * 2 for count in range(40)]
    rare_pairs = [("We see the gasket.", "Nous voyons le joint.")]
    path = write_catalog(tmp_path / "a.po", [*ALL_PAIRS, *copies, *rare_pairs])
    entries = {
        e["expression"]: e for e in phraseme.discover(path, terms=True, all=True, min_count=1)
    }
    assert [item["form"] for item in entries["red tape"]["translations"]] == ["paperasse"]
    assert entries["red tape"]["translation_confidence"] > 0.8
    assert entries["gasket"]["translations"] == [{"form": "joint", "count": 1}]
    assert entries["gasket"]["translation_confidence"] < 0.6


def test_missing_corpus_and_parallel_text_raise():
    with pytest.raises(phraseme.PhrasemeError, match="`corpus`, or parallel text"):
        phraseme.discover()


def test_part_of_a_frequent_translation_is_not_proposed(tmp_path):
    clauses = [("We see", "Nous voyons"), ("They want", "Ils veulent"), ("We like", "Nous aimons")]
    disks = [("drive", "disque dur"), ("drive here", "disque ici"), ("drives", "disques durs")]
    pairs = fill_templates("{} the {}.", "{} le {}.", clauses, disks)
    lexicon = phraseme.discover(write_catalog(tmp_path / "a.po", ALL_PAIRS + pairs), **OPTIONS)
    [entry] = (entry for entry in lexicon if entry["expression"] == "drive")
    assert [item["form"] for item in entry["translations"]] == ["disque dur"]


def translate_first(tmp_path, *slot):
    pairs = fill_templates("{} the {}{}.", "{} la {}{}.", CLAUSES, slot, ENDINGS)
    path = write_catalog(tmp_path / "a.po", ALL_PAIRS + pairs)
    return get_first_translations(phraseme.discover(path, **OPTIONS))


def test_acronym_does_not_translate_its_expansion(tmp_path):
    definition = ("logical unit (LU)", "unité logique (LU)")
    acronyms = [("LU", "LU"), ("green LU", "LU verte"), ("red LU", "LU rouge")]
    translations = translate_first(tmp_path, definition, *acronyms)
    assert translations["logical unit"] == "unité logique" and "LU" not in translations


def test_translation_keeps_its_preposition_and_drops_an_inner_article(tmp_path):
    translations = translate_first(
        tmp_path,
        *((f"offline {source}", f"{target} hors ligne") for source, target in NOUNS[:3]),
        ("date and time", "date et l'heure"),
    )
    assert translations["offline"] == "hors ligne"
    assert translations["date and time"] == "date et heure"


def test_copy_of_the_entry_is_not_proposed_beside_a_translation(tmp_path):
    copies = fill_templates("{} the red tape{}.", "{} le red tape{}.", CLAUSES, ENDINGS[:2])
    lexicon = phraseme.discover(write_catalog(tmp_path / "a.po", ALL_PAIRS + copies), **OPTIONS)
    [entry] = (entry for entry in lexicon if entry["expression"] == "red tape")
    assert [item["form"] for item in entry["translations"]] == ["paperasse"]
