"""`train_language`, and `language_pack` in the other functions."""

import pickle
import shutil
import tomllib

import numpy as np
import pytest

import phraseme
from phraseme.errors import PhrasemeError
from phraseme.languages import install_language_pack, resolve_language, uninstall_language_pack
from phraseme.languages.reference_statistics import load_reference_statistics
from phraseme.pack_training.files import read_frequencies
from phraseme.pack_training.inflections import extract_rule, induce_word_list
from phraseme.tagging.lemmatizer import WordListEntry
from support.corpora import format_conllu

STOP = (".", ".", "PUNCT")
SENTENCES = [
    [("vi", "vi", "PRON"), ("fattar", "fatta", "VERB"), ("beslut", "beslut", "NOUN"), STOP],
    [("de", "de", "PRON"), ("fattade", "fatta", "VERB"), ("beslut", "beslut", "NOUN"), STOP],
    [("fatta", "fatta", "VERB"), ("beslut", "beslut", "NOUN"), STOP],
    [("vi", "vi", "PRON"), ("målar", "måla", "VERB"), ("bilar", "bil", "NOUN"), STOP],
    [("de", "de", "PRON"), ("målade", "måla", "VERB"), ("stolar", "stol", "NOUN"), STOP],
]
TEXT = "vi fattar beslut. de fattade beslut. vi målar stolar."


@pytest.fixture(scope="module")
def sources(tmp_path_factory):
    directory = tmp_path_factory.mktemp("sources")
    (directory / "sv_toy-ud-train.conllu").write_text(format_conllu(SENTENCES * 40), "utf-8")
    (directory / "idioms.txt").write_text("fatta beslut\nbil\n", "utf-8")
    (directory / "counts.csv").write_text("word,count\nvi,900\nbilar,90\nbil,10\n", "utf-8")
    (directory / "words.vec").write_text("3 2\nvi 1 0\nBil 0 1\nbil 1 0\n", "utf-8")
    return directory


@pytest.fixture(scope="module")
def pack(sources):
    phraseme.train_language(
        sources / "sv_toy-ud-train.conllu",
        sources / "my pack",
        dictionary=sources / "idioms.txt",
        frequencies=sources / "counts.csv",
        vectors=sources / "words.vec",
    )
    return sources / "my pack"


@pytest.fixture(autouse=True)
def isolated_process(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.txt").write_text(TEXT, "utf-8")
    yield
    for code in ("sv", "nl"):
        uninstall_language_pack(code)


def test_manifest_is_inferred_from_the_treebank(pack):
    settings = tomllib.loads((pack / "language.toml").read_text("utf-8"))
    assert (settings["code"], settings["name"]) == ("sv", "Swedish")
    assert settings["function_words"] == ["vi", "de"]


def test_statistics_come_from_the_frequencies_and_the_vectors(pack):
    statistics = load_reference_statistics(install_language_pack(pack))
    rows = {word: row for row, word in enumerate(statistics.words.to_pylist())}
    assert statistics.form_zipf[rows["bil"]] == pytest.approx(7, abs=0.02)
    assert statistics.lemma_zipf[rows["bil"]] == pytest.approx(8, abs=0.02)
    assert np.dot(*statistics.vectors[[rows["vi"], rows["bil"]]].astype(int)) < 0


def test_lexicon_records_its_pack(pack):
    options = {"all": True, "min_count": 1, "output": "out.csv", "language_pack": pack}
    lexicon = phraseme.discover("a.txt", **options)
    assert {entry["expression"]: entry["count"] for entry in lexicon}["fatta beslut"] == 2
    uninstall_language_pack("sv")
    assert phraseme.explain("fattade beslut", lexicon="out.csv").expression == "fatta beslut"


def test_annotate_needs_no_lexicon(pack):
    annotator = phraseme.Annotator(language_pack=pack, threshold=0)
    serialized = pickle.dumps(annotator)
    uninstall_language_pack("sv")
    assert pickle.loads(serialized)("de fattade beslut.").joined() == "de fattade_beslut."


def test_index_records_its_pack(pack, tmp_path):
    shutil.copytree(pack, "copy")
    phraseme.index("a.txt", "a.index", language_pack="copy")
    uninstall_language_pack("sv")
    assert phraseme.index("a.index").language.name == "Swedish"
    uninstall_language_pack("sv")
    shutil.move("copy", "moved")
    with pytest.raises(PhrasemeError, match=r"no longer at .*copy.*`language_pack`"):
        phraseme.index("a.index")
    assert len(phraseme.search("[lemma=fatta]", "a.index", language_pack="moved")) == 2
    shutil.copy(resolve_language("it").get_resource("tagger.npz"), "moved")
    with pytest.raises(PhrasemeError, match="another tagger"):
        phraseme.index("a.index", language_pack="moved")


def test_pack_replaces_a_built_in_one_only_where_it_is_passed(pack, tmp_path):
    shutil.copytree(pack, "nl")
    (tmp_path / "nl" / "language.toml").write_text("")
    assert "\tmålade\tmåla\t" in phraseme.tag("de målade bilar.", language_pack="nl")
    assert "\tmålade\tmåla\t" not in phraseme.tag("de målade bilar.", "nl")


def test_command_keeps_the_edited_files_of_a_pack(cli, sources, tmp_path):
    (tmp_path / "pack").mkdir()
    manifest = 'code = "sv"\nabbreviations = ["bil"]\n'
    (tmp_path / "pack" / "language.toml").write_text(manifest)
    treebank = str(sources / "sv_toy-ud-train.conllu")
    assert cli("train", "language", treebank, "-o", "pack", "--text", "a.txt")[0] == 0
    assert (tmp_path / "pack" / "language.toml").read_text() == manifest
    (tmp_path / "b.txt").write_text("vi målar bil. de", "utf-8")
    assert "\tbil.\t" in cli("tag", "b.txt", "--language-pack", "pack")[1]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"output": "."}, "has files, and is not a language pack"),
        ({"output": "a.txt"}, "is a file"),
        ({"output": "missing/pack"}, "does not exist"),
        ({"language": "../x"}, "must be a code"),
        ({"vectors": "a.txt"}, "word2vec's text format"),
        ({"frequencies": "a.txt"}, "word and count"),
    ],
)
def test_invalid_arguments_write_nothing(sources, tmp_path, arguments, message):
    with pytest.raises(PhrasemeError, match=message):
        phraseme.train_language(sources / "sv_toy-ud-train.conllu", **{"output": "p"} | arguments)
    assert [path.name for path in tmp_path.iterdir()] == ["a.txt"]


def test_invalid_language_pack_is_named(pack):
    with pytest.raises(PhrasemeError, match=r"not a directory with a language\.toml"):
        phraseme.tag(TEXT, language_pack="missing")
    with pytest.raises(PhrasemeError, match="`language` is 'fr', but `language_pack` is for 'sv'"):
        phraseme.tag(TEXT, "fr", language_pack=pack)


@pytest.mark.parametrize("text", ["och 7\nOch 3\n", "1\toch\t10\n", "count;word\n10;och\n"])
def test_frequency_layouts(tmp_path, text):
    (tmp_path / "counts.txt").write_text(text)
    assert read_frequencies(tmp_path / "counts.txt") == {"och": 10}


@pytest.mark.parametrize(
    ("example", "form", "expected"),
    [
        (("gemacht", "machen"), "gesagt", "sagen"),
        (("abzuhängen", "abhängen"), "einzurichten", "einrichten"),
        (("loopt", "lopen"), "koopt", "kopen"),
        (("naciones", "nación"), "versiones", "versión"),
        (("hablábamos", "hablar"), "cantábamos", "cantar"),
    ],
)
def test_rule_generalizes_to_another_word(example, form, expected):
    assert extract_rule(*example).apply(form) == expected


def test_only_known_lemmas_are_induced():
    treebank = [WordListEntry(*word) for sentence in SENTENCES for word in sentence]
    known = WordListEntry("kasta", "kasta", "VERB")
    induced = induce_word_list(treebank, [known], ["kastade", "hoppade"])
    assert induced == [known, WordListEntry("kastade", "kasta", "VERB")]
