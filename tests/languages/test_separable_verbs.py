"""German and Dutch: separable verbs and verb-final order, in every command."""

import pytest

import phraseme
from support.annotations import list_matches
from support.corpora import discover_all_candidates
from support.web_client import serve_review

GERMAN = [
    "Das Ergebnis hängt von der Größe ab.",
    "Wir wissen, dass der Preis von der Menge abhängt.",
    "Der Erfolg scheint von dem Wetter abzuhängen.",
    "Das Bild hängt an der Wand.",
    "Die Stadt stellt den Kindern Bücher zur Verfügung.",
    "Sie hat Geld zur Verfügung gestellt.",
    "Sie kümmert sich um die Kinder.",
    "Er sagt, dass er sich um den Garten kümmert.",
]
LONG_MIDDLE_FIELD = "Er stellt zum Beispiel Geld zur Verfügung."
DUTCH = [
    "Het resultaat hangt af van het weer.",
    "Dat hangt van de prijs af.",
    "Hij zegt dat alles van de minister afhangt.",
    "Wij moeten rekening houden met de kosten.",
    "De regering houdt rekening met de burgers.",
    "Zij probeert het probleem op te lossen.",
]


@pytest.fixture(scope="module")
def german_entries():
    return discover_all_candidates(GERMAN, "de", corpus_only=True)


def get_forms(entry):
    return {variant["form"] for variant in entry["variants"]}


def test_the_forms_of_a_separable_verb_are_one_entry(german_entries):
    entry = german_entries["abhängen von"]
    assert get_forms(entry) == {"hängt von … ab", "von … abhängt", "von … abzuhängen"}
    assert entry["count"] == 3
    assert "hängen von" not in german_entries
    assert german_entries["hängen an"]["count"] == 1


def test_a_verbal_entry_is_cited_with_its_verb_last(german_entries):
    assert get_forms(german_entries["zur Verfügung stellen"]) == {
        "stellt … zur Verfügung",
        "zur Verfügung gestellt",
    }
    assert german_entries["sich kümmern um"]["count"] == 2
    assert german_entries["sich kümmern"]["count"] == 2


def test_dutch_word_orders_are_counted_together():
    entries = discover_all_candidates(DUTCH, "nl", corpus_only=True)
    assert entries["afhangen van"]["count"] == 3
    assert entries["rekening houden met"]["count"] == 2
    assert "op te lossen" not in entries


@pytest.mark.parametrize(
    ("query", "expected_count"),
    [("abhängen von", 3), ("abhängen", 3), ("hängen", 1), ("zur Verfügung stellen", 2)],
)
def test_search_finds_a_citation_form_in_every_order(query, expected_count):
    assert len(phraseme.search(query, iter(GERMAN), "de")) == expected_count


def test_explain_finds_a_verb_final_entry():
    explanation = phraseme.explain("abhängen von", iter(GERMAN), "de", min_count=1)
    assert explanation.entry["count"] == 3


@pytest.mark.parametrize(
    ("language", "entry", "text", "expected"),
    [
        ("de", "abhängen von", GERMAN[0], "hängt von…ab"),
        ("de", "abhängen von", GERMAN[1], "von…abhängt"),
        ("de", "abhängen", GERMAN[0], "hängt…ab"),
        ("de", "zur Verfügung stellen", GERMAN[4], "stellt…zur Verfügung"),
        ("de", "zur Verfügung stellen", GERMAN[5], "zur Verfügung gestellt"),
        ("de", "zur Verfügung stellen", LONG_MIDDLE_FIELD, "stellt…zur Verfügung"),
        ("de", "sich kümmern um", GERMAN[6], "kümmert sich um"),
        ("de", "eine Entscheidung treffen", "Sie trifft die Entscheidung.", "trifft…Entscheidung"),
        ("nl", "afhangen van", DUTCH[0], "hangt af van"),
        ("nl", "rekening houden met", DUTCH[4], "houdt rekening met"),
        ("nl", "oplossen", DUTCH[5], "op…lossen"),
    ],
)
def test_a_glossary_entry_is_marked_with_its_particle(language, entry, text, expected):
    annotation = phraseme.annotate(text, language=language, lexicon=[entry])
    assert list_matches(annotation) == [(entry, expected)]


def test_a_verb_without_its_particle_is_another_verb():
    annotation = phraseme.annotate(GERMAN[3], language="de", lexicon=["abhängen"])
    assert list_matches(annotation) == []


def test_the_review_page_shows_every_order_of_an_entry(tmp_path):
    corpus, path = phraseme.index(iter(GERMAN), language="de"), tmp_path / "lexicon.parquet"
    phraseme.discover(corpus, all=True, min_count=1).write(path)
    with serve_review(path, corpus) as client:
        assert client.wait_for_corpus()["error"] == ""
        lines = client.post("concordance", key="verb:abhängen von")["lines"]
    assert [line["segments"][1::2] for line in lines] == [
        ["hängt von"],
        ["von", "abhängt"],
        ["von", "abzuhängen"],
    ]
