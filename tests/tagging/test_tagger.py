import json
from concurrent.futures import ThreadPoolExecutor

import conllu
import numpy as np
import pytest

import phraseme
from phraseme.languages import TAGGER_FILE, require_language
from phraseme.runtime import cache
from phraseme.tagging.built_in import BuiltInTagger, load_built_in_tagger
from phraseme.tagging.word_types import parse_word_type
from support.corpora import format_conllu


def get_tagger(language):
    return load_built_in_tagger(require_language(language))


def tag_text(text, language=None, **options):
    """Return "lemma/TAG" for each word, joined by spaces."""
    sentences = conllu.parse(phraseme.tag(text, language, **options))
    words = (word for sentence in sentences for word in sentence if isinstance(word["id"], int))
    return " ".join(f"{word['lemma']}/{word['upos']}" for word in words)


def test_english_lemmas_and_tags():
    assert tag_text("The children took their books to London.", "en") == (
        "the/DET child/NOUN take/VERB their/PRON book/NOUN to/ADP London/PROPN ./PUNCT"
    )


def test_french_multiword_tokens_depend_on_context():
    assert tag_text("Nous cherchons des amis. Le prix des pommes baisse.", "fr") == (
        "nous/PRON chercher/VERB un/DET ami/NOUN ./PUNCT "
        "le/DET prix/NOUN de/ADP le/DET pomme/NOUN baisser/VERB ./PUNCT"
    )


def test_retagging_changes_only_lemmas_and_tags(tmp_path):
    template = (
        "# sent_id = a\n1-2\tau\t_\t_\t_\t_\t_\t_\t_\t_\n1\tà\t{}\tP\t_\t3\tcase\t_\t_\n"
        "2\tle\t{}\tD\tA=b\t3\tdet\t_\t_\n3\tfond\t{}\tN\t_\t0\troot\t_\tX=y\n\n"
    )
    (tmp_path / "a.conllu").write_text(template.format(*["_\t_"] * 3), "utf-8")
    actual = phraseme.tag(tmp_path / "a.conllu", "fr")
    assert actual == template.format("à\tADP", "le\tDET", "fond\tNOUN")


def test_trained_tagger_uses_context_after_saving_and_loading(cli, tmp_path):
    treebank = [
        [("la", "la", "DET"), ("kato", "kat", "NOUN"), ("vidas", "vid", "VERB")],
        [("mi", "mi", "PRON"), ("kato", "kati", "VERB"), ("hundon", "hund", "NOUN")],
    ]
    (tmp_path / "xx_toy.conllu").write_text(format_conllu(treebank * 100), "utf-8")
    assert cli("train", "tagger", "xx_toy.conllu", "-o", "toy.npz")[0] == 0
    assert tag_text("la kato vidas", tagger="toy.npz") == "la/DET kat/NOUN vid/VERB"
    assert tag_text("mi kato hundon", tagger="toy.npz") == "mi/PRON kati/VERB hund/NOUN"


def test_training_does_not_replace_a_file_in_the_treebank_directory(tmp_path):
    treebank = format_conllu([[("la", "la", "DET")]])
    for name in ("xx-ud-train.conllu", "xx-ud-test.conllu"):
        (tmp_path / name).write_text(treebank)
    with pytest.raises(phraseme.PhrasemeError, match="also an input"):
        phraseme.train_tagger(tmp_path, tmp_path / "xx-ud-test.conllu")
    assert (tmp_path / "xx-ud-test.conllu").read_text() == treebank


def test_saved_tagger_has_the_stored_names_and_values_of_format_1(tmp_path):
    """The Hebrew tagger has every optional part."""
    get_tagger("he").model.save(tmp_path / "copy.npz")
    with (
        np.load(require_language("he").get_resource(TAGGER_FILE)) as expected,
        np.load(tmp_path / "copy.npz") as actual,
    ):
        assert set(actual) == set(expected)
        for name in set(expected) - {"about"}:
            np.testing.assert_array_equal(actual[name], expected[name], strict=True)
        expected_record, actual_record = (
            json.loads(arrays["about"].tobytes())
            | {"kind": "tagger", "phraseme": None, "token_rules": {}}
            for arrays in (expected, actual)
        )
    # The shipped file omits these keys, which a reader then takes to be false.
    for key in ("capitalizes_nouns", "declines_proper_nouns", "inflects_last_part"):
        expected_record["lemmatizer"].setdefault(key, False)
    assert actual_record == expected_record


def test_corrupt_tagger_error_names_the_file(tmp_path):
    (tmp_path / "bad.npz").write_bytes(b"PK\x03\x04 not a model")
    with pytest.raises(phraseme.PhrasemeError, match=r"bad\.npz is corrupt"):
        phraseme.tag("Some text here.", tagger=tmp_path / "bad.npz")


def test_pretokenized_words_keep_their_forms():
    forms = ["L’", "eau", "du", "lac", "L’", "eau", "baisse"]
    type_ids, types = get_tagger("fr").tag_words(forms, np.array([0, 4, 7]))
    words = [parse_word_type(types[type_id]) for type_id in type_ids]
    assert [word.form for word in words] == forms
    assert words[4:] == [("L’", "le", "DET"), ("eau", "eau", "NOUN"), ("baisse", "baisser", "VERB")]
    assert len(types) == 5


@pytest.mark.parametrize("forms", [[], [""], ["a", "\t", " ", "\n\n", "b\tc"]])
def test_any_string_is_a_valid_pretokenized_word(forms):
    type_ids, types = get_tagger("en").tag_words(forms, np.array([0, len(forms)]))
    assert [types[type_id].count("\t") for type_id in type_ids] == [2] * len(forms)


@pytest.mark.parametrize("sentence_offsets", [[], [0, 1], [0, 3], [1, 2], [0, 5, 2]])
def test_invalid_sentence_offsets_raise(sentence_offsets):
    with pytest.raises(ValueError, match="from 0 to 2"):
        get_tagger("en").tag_words(["a", "b"], np.array(sentence_offsets))


@pytest.mark.parametrize(
    ("language", "lines"),
    [
        ("en", ["The Rights Of Small Nations", "", "He didn't go. NATO did.", "STOP THE WAR"]),
        ("fr", ["« C’est fini. » Il partit du port.", " ", "Le prix des pommes baisse."]),
        ("he", ["ובבית הספר שלו למדו.", "בֵּית־סֵפֶר", "שמן בצל לבן", 'עו"ד קרא 3 דו״חות']),
    ],
)
def test_output_is_independent_of_threads_batching_and_cache_size(language, lines, monkeypatch):
    def list_words(tagged):
        spans = zip(tagged.starts, tagged.starts + tagged.lengths, strict=True)
        tokens = (tagged.text[start:end] for start, end in spans)
        return list(zip(tagged.types.take(tagged.type_ids).to_pylist(), tokens, strict=True))

    tagger = get_tagger(language)
    expected = list_words(tagger("\n".join(lines).encode()))
    monkeypatch.setattr(cache, "MAX_CACHE_ENTRIES", 3)
    monkeypatch.setattr(cache, "MAX_CACHE_BYTES", 3)
    with ThreadPoolExecutor(4) as pool:
        results = pool.map(BuiltInTagger(tagger.model), [line.encode() for line in lines] * 20)
        assert [word for tagged in results for word in list_words(tagged)] == expected * 20
