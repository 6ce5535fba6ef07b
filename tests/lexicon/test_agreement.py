"""Citation forms in the nominative, and the declension tables behind them."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import phraseme
from phraseme.formats.tagged.sentences import TreebankSentence
from phraseme.languages import LanguagePack
from phraseme.tagging.declension import PLURAL, SINGULAR, load_declension_table
from phraseme.tagging.lemmatizer import apply_edit
from phraseme.tagging.training.declension import (
    DeclinedForm,
    train_declension_table,
    write_declension_table,
)
from support.annotations import list_matches
from support.corpora import build_tagged_corpus, discover_all_candidates


def parse_words(text):
    return [tuple(word.split("/")) for word in text.split()]


def get_citation_form(language, *occurrences):
    """Return the longest entry of a corpus that has only the `form/lemma/TAG` `occurrences`."""
    sentences = [
        [(str(n), str(n), "NUM"), *parse_words(text)] for n, text in enumerate(occurrences)
    ]
    corpus = build_tagged_corpus(sentences, language)
    lexicon = phraseme.discover(corpus, all=True, min_count=1, corpus_only=True)
    entries = [entry for entry in lexicon if not entry["expression"][0].isdigit()]
    return max(entries, key=lambda entry: len(entry["lemmas"].split()))["expression"]


@pytest.mark.parametrize(
    ("language", "occurrence", "expected"),
    [
        ("de", "regulären/regulär/ADJ Ausdrucks/Ausdruck/NOUN", "regulärer Ausdruck"),
        ("de", "sozialen/sozial/ADJ Netzwerk/Netzwerk/NOUN", "soziales Netzwerk"),
        ("de", "grafischen/grafisch/ADJ Oberfläche/Oberfläche/NOUN", "grafische Oberfläche"),
        ("de", "freien/frei/ADJ Debian-Pakets/Debian-Paket/NOUN", "freies Debian-Paket"),
        ("de", "persönlichen/persönlich/ADJ Daten/Datum/NOUN", "persönliche Daten"),
        ("de", "Zweiten/Zweiten/PROPN Weltkrieges/Weltkrieg/PROPN", "Zweiter Weltkrieg"),
        ("de", "Vereinigten/Vereinigten/PROPN Staaten/Staat/PROPN", "Vereinigte Staaten"),
        ("de", "Berliner/Berliner/ADJ Mauer/Mauer/NOUN", "Berliner Mauer"),
        ("de", "Bill/Bill/PROPN Gates/Gates/PROPN", "Bill Gates"),
        ("de", "Standes/Stand/NOUN der/der/DET Technik/Technik/NOUN", "Stand der Technik"),
        ("de", "logisches/logisch/ADJ Volume/Volume/NOUN", "logisches Volume"),
        ("ru", "программного/программный/ADJ RAID/RAID/PROPN", "программный RAID"),
        ("ru", "основного/основной/ADJ закона/закон/NOUN", "основной закон"),
        ("ru", "временного/временный/ADJ файла/файл/NOUN", "временный файл"),
        ("ru", "Микула/Микула/PROPN Селянинович/Селянинович/PROPN", "Микула Селянинович"),
        ("de", "Süddeutschen/Süddeutschen/PROPN Zeitung/Zeitung/PROPN", "Süddeutsche Zeitung"),
        ("ru", "переменную/переменный/ADJ окружения/окружение/NOUN", "переменная окружения"),
        ("nl", "tweede/twee/ADJ probleem/probleem/NOUN", "tweede probleem"),
        ("nl", "openbare/openbaar/ADJ vervoer/vervoer/NOUN", "openbaar vervoer"),
        ("nl", "interne/intern/ADJ markt/markt/NOUN", "interne markt"),
        ("nl", "Rode/Rode/PROPN Kruis/Kruis/PROPN", "Rode Kruis"),
        ("ru", "железной/железный/ADJ дороге/дорога/NOUN", "железная дорога"),
        ("ru", "железной/железный/ADJ дороги/дорога/NOUN", "железная дорога"),
        ("ru", "железными/железный/ADJ дорогами/дорога/NOUN", "железные дороги"),
        ("ru", "высшего/высокий/ADJ образования/образование/NOUN", "высшее образование"),
        ("ru", "древней/древний/ADJ истории/история/NOUN", "древняя история"),
        ("ru", "окружающей/окружать/VERB среды/среда/NOUN", "окружающая среда"),
        ("ru", "точкой/точка/NOUN зрения/зрение/NOUN", "точка зрения"),
        ("ru", "зеленым/зеленый/ADJ чаем/чай/NOUN", "зелёный чай"),
        ("ru", "Льва/Лев/PROPN Толстого/Толстой/PROPN", "Лев Толстой"),
        ("ru", "на/на/ADP железной/железный/ADJ дороге/дорога/NOUN", "на железной дороге"),
    ],
)
def test_an_oblique_form_is_cited_as_a_dictionary_prints_it(language, occurrence, expected):
    assert get_citation_form(language, occurrence) == expected


def test_a_form_that_may_be_singular_does_not_outvote_the_plural():
    ambiguous = "права/право/NOUN человека/человек/NOUN"
    plural = "прав/право/NOUN человека/человек/NOUN"
    singular = "правом/право/NOUN человека/человек/NOUN"
    assert get_citation_form("ru", ambiguous, ambiguous, plural) == "права человека"
    assert get_citation_form("ru", singular, plural, plural) == "право человека"


RUSSIAN = [
    "Они ехали по железной дороге.",
    "Строительство железной дороги закончено.",
    "Он пьёт зелёный чай.",
    "Нет зеленого чая.",
]


def test_russian_cases_and_spellings_are_one_entry_in_every_command():
    entries = discover_all_candidates(RUSSIAN, "ru", corpus_only=True)
    for expression in ("железная дорога", "зелёный чай"):
        assert entries[expression]["count"] == 2
        assert len(phraseme.search(expression, iter(RUSSIAN), "ru")) == 2
    annotation = phraseme.annotate(" ".join(RUSSIAN), language="ru", lexicon=["зелёный чай"])
    assert [text for _, text in list_matches(annotation)] == ["зелёный чай", "зеленого чая"]


def test_a_german_noun_keeps_its_capital_and_makes_no_name():
    entries = discover_all_candidates(["Reguläre Ausdrücke sind der Stand der Technik."], "de")
    assert entries["reguläre Ausdrücke"]["category"] == "compound"
    assert entries["Stand der Technik"]["category"] == "compound"


WORDS = st.text("abc", min_size=1, max_size=5)


@settings(max_examples=50, derandomize=True, deadline=None)
@given(st.dictionaries(WORDS, WORDS, min_size=1))
def test_a_table_reproduces_its_training_data(nominatives):
    forms = [
        reading
        for form, nominative in nominatives.items()
        for reading in (
            DeclinedForm(form, form, "NOUN", "Fem", SINGULAR),
            DeclinedForm(nominative, form, "NOUN", "Fem", SINGULAR, True, 0),
        )
    ]
    table = train_declension_table(forms, LanguagePack("xx"))
    for form, nominative in nominatives.items():
        assert apply_edit(form, table.get_declension(form, "NOUN").edits[SINGULAR]) == nominative


def test_a_table_from_a_treebank_declines_an_unseen_word(tmp_path):
    words = [
        ("drogami", "droga", "Case=Ins|Gender=Fem|Number=Plur"),
        ("drogi", "droga", "Case=Nom|Gender=Fem|Number=Plur"),
        ("drogą", "droga", "Case=Ins|Gender=Fem|Number=Sing"),
    ]
    rows = [("1", form, lemma, "NOUN", "_", features) for form, lemma, features in words]
    language = LanguagePack("pl", tmp_path)
    write_declension_table([TreebankSentence([], rows)], language, tmp_path)
    table = load_declension_table(language)
    assert apply_edit("nogą", table.get_declension("nogą", "NOUN").edits[SINGULAR]) == "noga"
    assert table.get_declension("drogami", "NOUN").numbers == [PLURAL]
