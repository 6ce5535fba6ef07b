"""Language packs that lack some resources, and the reference page for `language.toml`."""

import re
from dataclasses import fields
from pathlib import Path

import pytest

import phraseme
from phraseme.languages import (
    PACKS_DIRECTORY,
    LanguagePack,
    install_language_pack,
    resolve_language,
    uninstall_language_pack,
)
from support.corpora import discover_all_candidates, format_conllu

REFERENCE_PAGE = Path(__file__).parents[2] / "docs" / "reference" / "language-toml.md"
CONFIG = r"""
name = "Ukrainian"
abbreviations = ["вул"]
spelling = [['(\p{Cyrillic}) -', '\1-']]
"""
SENTENCES = [
    [("бачу", "бачити", "VERB"), ("зелене", "зелений", "ADJ"), ("світло", "світло", "NOUN")],
    [("без", "без", "ADP"), ("зеленого", "зелений", "ADJ"), ("світла", "світло", "NOUN")],
]
TEXTS = ["бачу зелене світло", "без зеленого світла"]


@pytest.fixture
def treebank(tmp_path):
    path = tmp_path / "uk_toy.conllu"
    path.write_text(format_conllu(SENTENCES * 50), "utf-8")
    return path


@pytest.fixture
def pack_directory(tmp_path):
    """Install a pack that has only `language.toml`."""
    directory = tmp_path / "uk"
    directory.mkdir()
    (directory / "language.toml").write_text(CONFIG, "utf-8")
    install_language_pack(directory)
    yield directory
    uninstall_language_pack("uk")


def test_each_resource_falls_back_separately(pack_directory):
    (pack_directory / "patterns.txt").write_text("ADJ NOUN\n")
    language = resolve_language("Ukrainian")
    assert language.get_resource("patterns.txt") == pack_directory / "patterns.txt"
    assert language.get_resource("ranker.txt.gz") == PACKS_DIRECTORY / "und" / "ranker.txt.gz"
    assert not language.has_resource("ranker.txt.gz")
    assert language.find_resource("network.json") is None


def test_config_only_pack_discovers_in_tagged_text(pack_directory, treebank):
    lexicon = phraseme.discover(treebank, "uk", all=True, keep_repeats=True)
    assert {entry["lemmas"]: entry["count"] for entry in lexicon}["зелений світло"] == 100


def test_config_only_pack_annotates_tagged_text(pack_directory, treebank, tmp_path):
    (tmp_path / "list.txt").write_text("зелений світло\n", "utf-8")
    options = {"lexicon": tmp_path / "list.txt", "threshold": 0, "given_tags": True}
    phraseme.annotate(treebank, language="uk", output=tmp_path / "out.cupt", **options)
    assert (tmp_path / "out.cupt").read_text("utf-8").count("\t1\n") == 100


def test_config_only_pack_needs_a_tagger_for_raw_text(pack_directory):
    with pytest.raises(phraseme.PhrasemeError, match="pass `tagger`"):
        discover_all_candidates(TEXTS, "uk")


def test_pack_with_only_a_tagger_discovers_and_annotates(pack_directory, treebank):
    phraseme.train_tagger(treebank, pack_directory / "tagger.npz")
    entries = discover_all_candidates(TEXTS, "uk").values()
    assert {entry["lemmas"]: entry["count"] for entry in entries}["зелений світло"] == 2
    annotator = phraseme.Annotator("uk", lexicon=["зелене світло"], threshold=0)
    assert annotator(TEXTS[1]).joined() == "без зеленого_світла"
    with pytest.raises(phraseme.PhrasemeError, match="`lexicon`"):
        phraseme.Annotator("uk")


def test_trained_tagger_keeps_the_tokenization_rules_of_the_pack(
    pack_directory, treebank, tmp_path
):
    phraseme.train_tagger(treebank, tmp_path / "uk.npz")
    assert "\tвул.\t" in phraseme.tag(["бачу вул. світло"], tagger=tmp_path / "uk.npz")


@pytest.mark.parametrize(
    ("config", "cause"),
    [
        ("prefixes = []", "'prefixes'"),
        ("name =", "Invalid"),
        ("markers = 'och'", "'markers' is invalid"),
        ("enclitics = '('", "unterminated"),
        ("code = 'sv-SE'", "not a language code"),
    ],
)
def test_invalid_config_error_names_the_file_and_the_cause(tmp_path, config, cause):
    (tmp_path / "language.toml").write_text(config)
    with pytest.raises(phraseme.PhrasemeError, match=rf"language\.toml: .*{cause}"):
        install_language_pack(tmp_path)


def test_reference_page_documents_exactly_the_keys():
    documented_keys = re.findall(r"(?m)^\| `(\w+)` \|", REFERENCE_PAGE.read_text("utf-8"))
    keys = {field.name for field in fields(LanguagePack)} - {"path", "is_user_pack"}
    assert sorted(documented_keys) == sorted(keys)
