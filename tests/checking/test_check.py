"""Checking translations against a glossary."""

import csv

import lxml.html
import openpyxl
import pytest

import phraseme
from support.bitexts import PAIRS
from support.lexicons import build_entry, build_lexicon

GLOSSARY = """en,fr,forbidden,acronym,keep
layer,calque,couche; strate,,
layer mask,masque de fusion,,,
alpha channel,couche alpha,,,
mask,masque,,,
link,lien,,,
rotate,pivoter; faire tourner,,,
horse,cheval,,,
addition,addition,,,
painting,peinture,,,
information technology,informatique,,IT,
image,dessin,,,no
"""


def write_pairs(path, *pairs, header=("en", "fr")):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([header, *pairs])
    return path


def list_problems(*arguments, **options):
    return [(row["expression"], row["problem"]) for row in phraseme.check(*arguments, **options)]


@pytest.fixture
def glossary(tmp_path):
    (path := tmp_path / "terms.csv").write_text(GLOSSARY, "utf-8")
    return path


@pytest.mark.parametrize(
    ("source", "target", "expected"),
    [
        ("Merge the layers.", "Fusionnez les calques.", []),
        ("Merge the layers.", "Fusionnez les niveaux.", [("layer", "missing")]),
        ("Merge the layers.", "Fusionnez les couches.", [("layer", "forbidden")]),
        ("A layer on a layer", "Un calque sur une strate", [("layer", "forbidden")]),
        ("Add a layer mask.", "Ajoutez des masques de fusion.", []),
        ("Add a layer mask.", "Ajoutez un masque de calque.", [("layer mask", "missing")]),
        ("Hide the layer. Masks remain.", "Cachez le calque. Les masques restent.", []),
        ("The layer has an alpha channel.", "Le calque a une couche alpha.", []),
        ("They rotate the horses.", "Ils font tourner les chevaux.", []),
        ("It links the two.", "Il relie les deux.", []),
        ("New La_yer", "Nouveau ca_lque", []),
        ("New La_yer", "Nouveau niveau", [("layer", "missing")]),
        ("Open {layer} in the image.", "Ouvrez {layer} dans la photo.", []),
        ("Call IT about it.", "Appelez le support.", [("information technology", "missing")]),
        ("Call the linker.", "Appelez l’éditeur.", []),
        ("In addition, it works.", "De plus, il fonctionne.", []),
        ("The addition is wrong.", "La somme est fausse.", [("addition", "missing")]),
        ("Start by painting the wall.", "Commencez par peindre le mur.", []),
        ("Painting is easy.", "Le dessin est facile.", [("painting", "missing")]),
        ("Call it.", "Appelez le support.", []),
    ],
)
def test_findings(tmp_path, glossary, source, target, expected):
    assert list_problems(write_pairs(tmp_path / "a.csv", (source, target)), glossary) == expected


@pytest.mark.parametrize(
    ("language", "term", "inflected", "other"),
    [
        ("pl", "warstwa tła", "Usuń warstwę tła.", "Usuń poziom tła."),
        ("ru", "слой", "Работа со слоями.", "Работа со словарями."),
        ("uk", "шар", "Робота з шарами.", "Робота зі словниками."),
        ("de", "Ebene", "Die Hintergrundebenen löschen.", "Die Schicht löschen."),
        ("tr", "katman", "Katmanlarınızı silin.", "Düzeyi silin."),
        ("ja", "図層", "この図層を削除", "この図の層を削除"),
        ("he", "שכבה", "מחק את השכבות.", "מחק את הקובץ."),
    ],
)
def test_inflection_is_tolerated_in_any_language(tmp_path, language, term, inflected, other):
    header, source = ("en", language), "Delete the layer."
    glossary = write_pairs(tmp_path / "terms.csv", ("layer", term), header=header)
    path = write_pairs(tmp_path / "a.csv", (source, inflected), (source, other), header=header)
    assert [row["segment"] for row in phraseme.check(path, glossary)] == [2]


def test_fixed_expression_is_checked_if_another_segment_translates_it_literally(tmp_path, glossary):
    free, literal = ("A Trojan horse", "Un virus"), ("Two Trojan horses", "Deux chevaux de Troie")
    assert list_problems(write_pairs(tmp_path / "a.csv", free), glossary, language="en") == []
    path = write_pairs(tmp_path / "b.csv", free, literal)
    assert list_problems(path, glossary, language="en") == [("horse", "missing")]


def test_proposals_are_not_rules_until_they_are_approved(tmp_path):
    entry = build_entry("layer", translations=[{"form": "calque", "count": 3}])
    build_lexicon(entry).write(glossary := tmp_path / "terms.xlsx")
    path = write_pairs(tmp_path / "a.csv", ("A layer", "Un niveau"))
    with pytest.raises(phraseme.PhrasemeError, match="no approved or forbidden translations"):
        phraseme.check(path, glossary)
    edits = write_pairs(tmp_path / "e.csv", ("layer", "calque"), header=("expression", "target"))
    phraseme.review(glossary, edits=edits)
    assert list_problems(path, glossary) == [("layer", "missing")]


def test_glossary_serves_in_any_format_and_direction(tmp_path, glossary):
    forward = write_pairs(tmp_path / "a.csv", ("A layer", "Une strate"))
    backward = write_pairs(tmp_path / "b.csv", ("Un calque", "A level"), header=("fr", "en"))
    for suffix in ("tbx", "xlsx", "utf8"):
        phraseme.convert(glossary, copy := tmp_path / f"copy.{suffix}")
        assert list_problems(forward, copy) == [("layer", "forbidden")]
        assert list_problems(backward, copy) == [("calque", "missing")]
    german = write_pairs(tmp_path / "c.csv", ("A layer", "Eine Ebene"), header=("en", "de"))
    with pytest.raises(phraseme.PhrasemeError, match="is in 'de', and the glossary's targets"):
        phraseme.check(german, glossary)


def test_command_reports_and_exit_statuses(cli, tmp_path, glossary):
    header = 'msgid ""\nmsgstr "Language: fr\\nContent-Type: text/plain; charset=UTF-8\\n"\n\n'
    (path := tmp_path / "a.po").write_text(f'{header}msgid "=A <i>layer"\nmsgstr "Une couche"\n')
    status, output, _ = cli("check", "a.po", "--glossary", "terms.csv", "-l", "en")
    assert status == 3
    assert output.startswith("segment\texpression\tproblem\tsource\ttarget\t")
    for name in ("report.xlsx", "report.html"):
        assert cli("check", "a.po", "--glossary", "terms.csv", "-o", name)[0] == 3
    cell = openpyxl.load_workbook(tmp_path / "report.xlsx").active["D2"]
    assert (cell.value[:2], cell.data_type) == ("=A", "s")
    page = lxml.html.parse(tmp_path / "report.html")
    assert (page.xpath("//mark/text()"), page.xpath("//i")) == (["layer", "couche"], [])
    assert cli("check", "a.po", "--glossary", "terms.csv", "-o", "terms.csv")[0] == 1
    path.write_text(path.read_text().replace("Une couche", "Un calque"))
    assert cli("check", "a.po", "--glossary", "terms.csv")[0] == 0


def test_documents_report_the_sentences_that_were_not_checked(tmp_path, glossary):
    pairs = [*PAIRS[::12], ("The layer was left in English.", "The layer was left in English.")]
    paths = [tmp_path / "en.html", tmp_path / "fr.html"]
    for path, texts in zip(paths, zip(*pairs, strict=True), strict=True):
        path.write_text("<p>" + "<p>".join(texts), "utf-8")
    report = phraseme.check(paths, glossary)
    assert report.warnings == (
        f"Skipped 1 of {len(pairs)} source segments, which have no confident translation.",
    )
