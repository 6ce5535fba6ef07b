"""German, Dutch and Russian entries survive each command that follows discovery."""

import pytest

import phraseme
from phraseme.languages import resolve_language
from phraseme.languages.foreign_text import find_foreign_spans
from support.corpora import discover_all_candidates

# A term, and a sentence that has it in another form.
TERMS = [
    ("de", "regulärer Ausdruck", "Die Syntax eines regulären Ausdrucks ist einfach."),
    (
        "de",
        "zur Verfügung stellen",
        "Die Stadt stellt den Kindern viele neue Bücher zur Verfügung.",
    ),
    ("de", "herunterladen", "Er lädt die Datei herunter."),
    ("nl", "openbaar vervoer", "Wij reizen met het openbare vervoer."),
    ("nl", "rekening houden met", "De regering houdt geen rekening met de burgers."),
    ("ru", "железная дорога", "Они ехали по железной дороге."),
    ("ru", "файловая система", "Есть много разных файловых систем."),
    ("ru", "окружающая среда", "Это вредит окружающей среде."),
]


@pytest.mark.parametrize(("language", "term", "sentence"), TERMS)
def test_check_accepts_an_inflected_translation(tmp_path, language, term, sentence):
    other = next(row[2] for row in TERMS if row[0] == language and row[1] != term)
    pairs, glossary = tmp_path / "pairs.csv", tmp_path / "terms.csv"
    pairs.write_text(f"en,{language}\nA widget is here.,{sentence}\nNo widget.,{other}", "utf-8")
    glossary.write_text(f"en,{language}\nwidget,{term}", "utf-8")
    assert [row["target"] for row in phraseme.check(pairs, glossary)] == [other]


@pytest.mark.parametrize(("language", "term", "sentence"), TERMS)
def test_annotate_and_search_find_an_inflected_term(language, term, sentence):
    annotation = phraseme.annotate(sentence, language=language, lexicon=[term])
    assert [match["expression"] for match in annotation["expressions"]] == [term]
    assert len(phraseme.search(term, iter([sentence]), language)) == 1


@pytest.mark.parametrize(
    ("language", "term", "expected_forms"),
    [
        ("de", "freies Programm", ["freien Programms", "freie Programme"]),
        ("de", "Rücksicht nehmen", ["Rücksicht genommen", "nimmt Rücksicht"]),
        ("nl", "interne markt", ["interne markten"]),
        ("ru", "железная дорога", ["железной дороге", "железными дорогами"]),
        ("ru", "точка зрения", ["точки зрения"]),
    ],
)
def test_an_export_of_surface_forms_declines_a_glossary(tmp_path, language, term, expected_forms):
    (tmp_path / "terms.csv").write_text(f"term\n{term}", "utf-8")
    phraseme.convert(tmp_path / "terms.csv", tmp_path / "synonyms.txt", language, to="solr")
    text = (tmp_path / "synonyms.txt").read_text("utf-8")
    assert [form for form in expected_forms if form.lower() not in text] == []


def test_german_terms_are_closed_compounds_with_their_capitals():
    texts = [
        "Die Quellpakete liegen auf einem virtuellen Host.",
        "Aus den Quellpaketen entsteht ein Programm für den virtuellen Host.",
        "Der Befehl host ist der Inhalt eines Quellpakets.",
    ]
    entries = discover_all_candidates(texts, "de", terms=True)
    assert entries["Quellpaket"]["count"] == 3
    assert entries["virtueller Host"]["count"] == 2


def test_a_ukrainian_or_bulgarian_paragraph_is_left_out_of_russian_text():
    russian = "Строительство железной дороги закончилось летом прошлого года."
    others = [
        "Будівництво залізниці завершилося влітку минулого року.",
        "Строителството на железопътната линия завърши през лятото на миналата година.",
    ]
    data = "\n".join([russian] * 5 + others).encode()
    spans = find_foreign_spans([data], resolve_language("ru"))[0]
    assert [span.language for span in spans] == ["uk", "bg"]


def test_a_translation_is_cited_in_the_nominative(tmp_path):
    pairs = [
        ("We repaired the railway.", "Мы отремонтировали железную дорогу."),
        ("They live by the railway.", "Они живут у железной дороги."),
        ("She spoke about the railway.", "Она говорила о железной дороге."),
        ("We repaired the house.", "Мы отремонтировали дом."),
        ("They live by the river.", "Они живут у реки."),
        ("She spoke about the book.", "Она говорила о книге."),
    ]
    path = tmp_path / "pairs.csv"
    path.write_text("\n".join(map(",".join, [("en", "ru"), *pairs])), "utf-8")
    lexicon = phraseme.discover(None, "en", parallel=path, terms=True, all=True)
    [entry] = [entry for entry in lexicon if entry["expression"] == "railway"]
    assert entry["translations"][0]["form"] == "железная дорога"
