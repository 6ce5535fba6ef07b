"""Trained taggers, spaCy and Stanza, and corrections."""

import sys

import numpy as np
import pyarrow as pa
import pytest

import phraseme
from phraseme.formats.tagged.blocks import Block
from phraseme.languages import require_language, resolve_language
from phraseme.tagging.loading import load_tagger
from support.corpora import discover_all_candidates, format_conllu

ITALIAN_SENTENCES = [
    [
        ("l'", "il", "DET"),
        ("acqua", "acqua", "NOUN"),
        ("calda", "caldo", "ADJ"),
        (".", ".", "PUNCT"),
    ],
    [("bevo", "bere", "VERB"), ("acque", "acqua", "NOUN"), ("calde", "caldo", "ADJ")],
]


def train_italian_tagger(directory):
    (directory / "it_toy-ud-train.conllu").write_text(format_conllu(ITALIAN_SENTENCES * 100))
    phraseme.train_tagger(directory / "it_toy-ud-train.conllu", directory / "it.npz")
    return directory / "it.npz"


def build_italian_spacy_model(directory):
    import spacy

    pipeline = spacy.blank("it")
    pipeline.add_pipe("sentencizer")
    ruler = pipeline.add_pipe("attribute_ruler")
    for sentence in ITALIAN_SENTENCES:
        for form, lemma, tag in sentence:
            ruler.add([[{"LOWER": form}]], {"LEMMA": lemma, "POS": tag})
    pipeline.to_disk(directory / "model")
    return f"spacy:{directory / 'model'}"


@pytest.fixture(scope="module", params=[train_italian_tagger, build_italian_spacy_model])
def tagger_spec(request, tmp_path_factory):
    return request.param(tmp_path_factory.mktemp("tagger"))


def list_words(block):
    columns = (block.words[name].to_pylist() for name in ("form", "lemma", "upos"))
    return list(zip(*columns, strict=True))


def test_tagger_parses_one_block_per_text(tagger_spec):
    tagger = load_tagger(tagger_spec)
    blocks = tagger.parse(["l'acqua calda.", " ", "bevo acque calde"])
    assert tagger.language.code == "it"
    assert list(map(list_words, blocks)) == [ITALIAN_SENTENCES[0], [], ITALIAN_SENTENCES[1]]


def test_tagger_retags_pretokenized_words(tagger_spec):
    words = [word for sentence in ITALIAN_SENTENCES for word in sentence]
    block = Block.from_words(np.array([4, 3]), form=pa.array([form for form, _, _ in words]))
    assert list_words(load_tagger(tagger_spec).retag(block)) == words


def test_tagger_enables_discovery_in_a_language_without_a_pack(tagger_spec):
    texts = ["l'acqua  calda. bevo acque calde", " "]
    entry = discover_all_candidates(texts, None, tagger=tagger_spec)["acqua calda"]
    assert entry["count"] == 2
    assert entry["document"] == "text 1"
    assert 0 < entry["score"] < 1


def test_default_tagger_is_that_of_the_language_pack():
    assert load_tagger(None, require_language("fr")).language.code == "fr"
    assert load_tagger(None, resolve_language("sv")) is None


@pytest.mark.parametrize("extra", ["spacy", "stanza"])
def test_missing_extra_error_has_the_install_command(monkeypatch, extra):
    monkeypatch.setitem(sys.modules, extra, None)
    with pytest.raises(phraseme.PhrasemeError, match=rf"pip install 'phraseme\[{extra}\]'"):
        discover_all_candidates(["acqua calda"], None, tagger=f"{extra}:it")


def test_corrections_override_the_tagger(tmp_path):
    path = tmp_path / "a.csv"
    path.write_text("Our jargon\n\nFORM;Lemma;Tag\nschemata;schema;noun\n\nup;;NOUN\n")
    entries = discover_all_candidates(
        ["A rigid schema.", "Rigid Schemata are bad."], corrections=path
    )
    assert entries["rigid schema"]["count"] == 2
    assert "\tup\tup\tNOUN\t" in phraseme.tag("Give it up.", "en", corrections=path)


def test_corrected_hebrew_form_is_not_segmented(tmp_path):
    (tmp_path / "a.tsv").write_text("הבית\tהבית\tX\n", "utf-8")
    assert "\tהבית\tהבית\tX\t" in phraseme.tag("זה הבית", "he", corrections=tmp_path / "a.tsv")


def test_invalid_correction_error_names_the_form_and_the_tag(tmp_path):
    (tmp_path / "a.tsv").write_text("schemata\tschema\tNNS\n")
    with pytest.raises(phraseme.PhrasemeError, match=r"'schemata' should be one of ADJ.*not 'NNS'"):
        discover_all_candidates(["Schemata"], corrections=tmp_path / "a.tsv")
