import dataclasses
import json
from pathlib import Path

import pytest

import phraseme
from phraseme.pipeline.config import DiscoveryConfig

STORED = Path(__file__).parent.parent / "stored"
TEXT = "We cut red tape. They cut red tape again."


def read_released_metadata(**settings):
    about = json.loads((STORED / "lexicon.tsv.about.json").read_text("utf-8"))
    return about | {"settings": about["settings"] | settings}


def test_config_is_frozen_and_normalized():
    config = DiscoveryConfig(category="Idiom, light_verb", exclude=Path("a.csv"), containing="tape")
    assert config.category == ("idiom", "light-verb")
    assert (config.exclude, config.containing) == (("a.csv",), ("tape",))
    with pytest.raises(dataclasses.FrozenInstanceError):
        config.top = 3


def test_settings_survive_json():
    config = DiscoveryConfig(
        language="fr",
        min_count=4,
        length=(2, 3),
        overlap=False,
        patterns="ADJ NOUN",
        stop_words=["a.txt", "b.txt"],
        parallel=["a.en", "a.fr"],
        reference=[Path("general")],
        model=Path("model.json"),
        tagger="spacy:fr_core_news_sm",
    )
    about = json.loads(json.dumps({"language": "fr", "settings": config.to_settings()}))
    assert DiscoveryConfig.from_metadata(about) == config


def test_released_settings_load():
    config = DiscoveryConfig.from_metadata(read_released_metadata())
    assert config == DiscoveryConfig(language="en", all=True, corpus_only=True)
    assert DiscoveryConfig.from_metadata(read_released_metadata(min_count=7)).min_count == 7


def test_released_settings_keys_are_still_stored():
    about = phraseme.discover(TEXT, "en", all=True).about
    expected = read_released_metadata()["settings"]
    assert {name: about["settings"][name] for name in expected} == expected


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"ranker": {"language": "en"}}, "model"),
        ({"rules": "1. t > 3"}, "model"),
        ({"terms": True, "reference": []}, "reference"),
        ({"parallel": "<Alignment: 3 pairs of English and French>"}, "parallel"),
    ],
)
def test_released_settings_report_inputs_without_a_file(settings, expected):
    config = DiscoveryConfig.from_metadata(read_released_metadata(**settings))
    assert config.unstored_inputs == (expected,)


@pytest.mark.parametrize(
    "settings",
    [{"top": "3"}, {"top": [3]}, {"exclude": [1]}, {"method": {}}, {"unstored_inputs": 1}],
)
def test_invalid_stored_settings_raise(settings):
    with pytest.raises(phraseme.PhrasemeError, match="stored setting"):
        DiscoveryConfig.from_metadata(read_released_metadata(**settings))


def test_metadata_has_the_provenance_of_the_index(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("a.txt").write_text(TEXT)
    Path("fixes.csv").write_text("form,lemma,tag\ntape,ribbon,NOUN\n")
    corpus = phraseme.index("a.txt", "index", "en", corrections="fixes.csv", lines=True)
    about = phraseme.discover("index", all=True).about
    assert (about["settings"]["corrections"], about["settings"]["lines"]) == ("fixes.csv", True)
    assert (about["corpus"], about["corpus_checksum"]) == (["index"], corpus.checksum)


def test_metadata_has_no_absolute_path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("texts").mkdir()
    for name in ("texts/a.txt", "general.txt"):
        Path(name).write_text(TEXT)
    Path("list.txt").write_text("green tape\n")
    Path("fixes.csv").write_text("form,lemma,tag\ntape,ribbon,NOUN\n")
    lists = dict.fromkeys(["exclude", "stop_words", "dictionary"], "list.txt")
    lexicon = phraseme.discover(
        "texts", "en", all=True, reference="general.txt", corrections="fixes.csv", **lists
    )
    assert lexicon.about["settings"]["reference"] == ["general.txt"]
    assert tmp_path.name not in json.dumps(lexicon.about)


def test_metadata_has_no_text_of_an_in_memory_reference():
    about = phraseme.discover(TEXT, "en", all=True, reference="A confidential plan.").about
    assert "confidential" not in json.dumps(about)
    assert about["settings"]["unstored_inputs"] == ["reference"]
