"""The resources of every built-in pack, and the clitics of Spanish, Italian and Portuguese."""

import pytest

import phraseme
from phraseme.languages import resolve_language
from phraseme.languages.detection import identify_language
from phraseme.languages.detokenization import detokenize
from support.corpora import discover_all_candidates

# A sentence, and an expression of the shipped dictionary that it has in another form.
SAMPLES = {
    "de": ("Die Forscher haben mit den Schwarzen Löchern nicht gerechnet.", "schwarzes loch"),
    "es": ("Los vecinos ya no quieren usar sus tarjetas de crédito.", "tarjeta de crédito"),
    "it": ("Anche le carte di credito sono state rubate dalla borsa.", "carta di credito"),
    "nl": ("Wij hebben ook geen zwarte gaten met het blote oog gezien.", "zwart gat"),
    "pt": ("Os cartões de crédito também não foram aceitos pela loja.", "cartão de crédito"),
    "ru": ("Они уже давно работали на железной дороге, как и мы.", "железная дорога"),
}


@pytest.mark.parametrize("code", SAMPLES)
def test_language_is_detected_and_annotated_without_a_lexicon(code):
    text, expression = SAMPLES[code]
    assert identify_language(text) == code
    matches = phraseme.annotate(text, code).expressions
    assert expression in [match["expression"].lower() for match in matches]


@pytest.mark.parametrize("code", SAMPLES)
def test_pack_has_its_own_resources(code):
    names = ["patterns.txt", "terms.txt", "general.arrow", "dictionary.parquet", "idioms.parquet"]
    assert [name for name in names if not resolve_language(code).has_resource(name)] == []


@pytest.mark.parametrize(
    ("code", "texts", "expected"),
    [
        (
            "es",
            ["Ella se dio cuenta.", "Él se ha dado cuenta.", "Quiso darse cuenta al final."],
            {"darse cuenta": 3, "al final": 1},
        ),
        (
            "it",
            ["Lui si è reso conto.", "Deve rendersi conto.", "Io ce l'ho fatta.", "Può farcela."],
            {"rendersi conto": 2, "farcela": 2},
        ),
        (
            "pt",
            ["Trata-se de um erro no fundo.", "Não se trata de dinheiro."],
            {"tratar-se de": 2, "no fundo": 1},
        ),
    ],
)
def test_clitic_orders_are_one_entry(code, texts, expected):
    entries = discover_all_candidates(texts, code, corpus_only=True)
    assert {expression: entries[expression]["count"] for expression in expected} == expected
    reflexive = next(iter(expected))
    assert len(phraseme.search(reflexive, texts, code)) == expected[reflexive]


@pytest.mark.parametrize(
    ("code", "entry", "text"),
    [
        ("es", "darse cuenta", "Ayer me di cuenta del error."),
        ("es", "darse cuenta", "Salió sin darse cuenta."),
        ("it", "farcela", "Alla fine ce l'abbiamo fatta."),
        ("it", "rendersi conto", "Non ci rendiamo conto del tempo."),
        ("pt", "dar-se conta", "Ele não se deu conta do erro."),
    ],
)
def test_glossary_entry_matches_every_clitic_order(code, entry, text):
    matches = phraseme.annotate(text, code, lexicon=[entry]).expressions
    assert [match["expression"] for match in matches] == [entry]


@pytest.mark.parametrize(
    ("code", "token", "expected"),
    [
        ("es", "instalándolo", ["instalando", "lo"]),
        ("es", "arreglárselas", ["arreglar", "se", "las"]),
        ("es", "Carlos", ["Carlos"]),
        ("it", "andarsene", ["andar", "se", "ne"]),
        ("it", "parlo", ["parlo"]),
    ],
)
def test_verb_clitics_are_split(code, token, expected):
    rows = [line.split("\t") for line in phraseme.tag([token], code).splitlines()]
    assert [row[1] for row in rows if row[0].isdigit()] == expected


@pytest.mark.parametrize(
    ("code", "words", "expected"),
    [
        ("es", "dando se cuenta de el", "dándose cuenta del"),
        ("es", "cuando se va", "cuando se va"),
        ("it", "mettendo si a l' opera", "mettendosi all'opera"),
        ("it", "quando si", "quando si"),
        ("pt", "dar -se a a luz", "dar-se à luz"),
    ],
)
def test_words_are_joined_as_written(code, words, expected):
    assert detokenize(words, resolve_language(code).spelling) == expected


def test_complement_keeps_its_usual_number():
    texts = ["Usa las bases de datos.", "Es una base de datos.", "Hay una base de datos."]
    assert "base de datos" in discover_all_candidates([*texts, "Vio la base de dato."], "es")
