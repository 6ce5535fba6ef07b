"""Concepts, languages and statuses, through spreadsheets, TBX and OmegaT's glossary."""

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from lxml import etree
from translate.storage import omegat

import phraseme
from phraseme.formats.lexicons.termbase_columns import join_terms, split_terms
from phraseme.lexicon.loading import load_word_list
from support.lexicons import build_entry, build_lexicon

XML_LANG = "{http://www.w3.org/XML/1998/namespace}lang"
STATUS = "termNote[@type='administrativeStatus']"
STATUSES = ["preferred", "admitted", "deprecated", "superseded"]
PROPOSALS = [{"form": "grappe", "count": 9}, {"form": "cluster de base", "count": 4}]


def format_termbase(concepts, fields=""):
    """Each concept is a list of (language, term, status)."""
    entries = []
    for index, terms in enumerate(concepts):
        sections = {}
        for language, text, status in terms:
            note = f'<termNote type="administrativeStatus">{status}Term-admn-sts</termNote>'
            tig = f"<tig><term>{text}</term>{note * bool(status)}{fields}</tig>"
            sections[language] = sections.get(language, "") + tig
        body = "".join(
            f'<langSet xml:lang="{tag}">{tigs}</langSet>' for tag, tigs in sections.items()
        )
        entries.append(f'<termEntry id="id{index}">{body}</termEntry>')
    return f'<martif xml:lang="en"><text><body>{"".join(entries)}</body></text></martif>'


def read_concepts(path):
    return [
        {
            (tig.getparent().get(XML_LANG), tig.findtext("term"), tig.findtext(STATUS, "")[:-13])
            for tig in entry.iter("tig")
        }
        for entry in etree.parse(path).iter("termEntry")
    ]


def convert_text(directory, name, text, *suffixes, **options):
    """Write `text`, and convert it to each suffix in turn. Return the last path."""
    (path := directory / name).write_text(text, "utf-8")
    for index, suffix in enumerate(suffixes):
        phraseme.convert(path, path := directory / f"step{index}.{suffix}", **options)
    return path


TERMS = st.lists(
    st.tuples(
        st.sampled_from(["en", "en", "en-GB", "fr-FR", "fr-CA", "de"]),
        st.sampled_from(["a b", "c", "d; e", "F", "007"]),
        st.sampled_from(["", *STATUSES]),
    ),
    min_size=1,
    max_size=6,
    unique_by=lambda term: (term[0].removesuffix("-GB"), term[1]),
)


@settings(derandomize=True, max_examples=30, deadline=None, phases=[Phase.generate])
@given(st.lists(TERMS, max_size=3), st.sampled_from([(), ("csv",), ("xlsx",)]))
def test_concepts_languages_and_statuses_survive(tmp_path_factory, concepts, suffixes):
    concepts = [[("en", "first", "")], *concepts]
    directory = tmp_path_factory.mktemp("tbx")
    path = convert_text(directory, "a.tbx", format_termbase(concepts), *suffixes, "tbx")
    assert sorted(map(sorted, read_concepts(path))) == sorted(map(sorted, concepts))


def test_concept_is_one_row_and_edits_override_its_details(tmp_path):
    terms = [("en", "white list", "superseded"), ("en", "allow list", "preferred")]
    terms += [("fr", "liste verte", ""), ("de", "Positivliste", "")]
    fields = '<termNote type="grammaticalGender">feminine</termNote><descrip type="x">y</descrip>'
    path = convert_text(tmp_path, "a.tbx", format_termbase([terms], fields), "csv")
    [entry] = phraseme.load(path)
    names = ("expression", "status", "deprecated", "target", "target_de")
    assert [entry[name] for name in names] == [
        *("allow list", "preferred", "white list", "liste verte", "Positivliste")
    ]
    path.write_text(path.read_text("utf-8").replace(",target,", ",forbidden,"), "utf-8")
    phraseme.convert(path, output := tmp_path / "b.tbx")
    assert ("fr", "liste verte", "deprecated") in read_concepts(output)[0]
    [tig] = etree.parse(output).xpath("//tig[term='Positivliste']")
    assert [element.text for element in tig[1:]] == ["feminine", "x: y"]


@pytest.mark.parametrize("suffix", ["xlsx", "csv", "tbx"])
def test_termbase_and_user_columns_survive(tmp_path, suffix):
    cells = {
        "definition": "Changes are logged\nbefore they are applied.",
        "acronym": "WAL",
        "synonyms": "transaction log; redo log",
        "deprecated": "xlog",
        "target": "journal de transactions; journal WAL",
        "forbidden": "bûche",
        "note": "Client: ask first",
        "Client": "Acme & Co",
        "Part No.": "007",
        "status": "draft",
    }
    build_lexicon(build_entry("write-ahead log", **cells)).write(tmp_path / "a.tbx")
    phraseme.convert(tmp_path / "a.tbx", path := tmp_path / f"b.{suffix}")
    [entry] = phraseme.load(path)
    assert {name: entry[name] for name in cells} == cells
    assert "tbx_details" not in entry
    assert load_word_list(path, language="en").forms[1:] == [
        *("WAL", "transaction log", "redo log", "xlog")
    ]


@pytest.mark.parametrize("header", ["en,fr", "English,French", "ID,Term (EN),Term (FR)"])
def test_table_of_two_languages_becomes_a_bilingual_termbase(tmp_path, header):
    row = "7," * ("ID" in header) + "cluster,instance; grappe"
    assert read_concepts(convert_text(tmp_path, "a.csv", f"{header}\n{row}", "tbx")) == [
        {("en", "cluster", ""), ("fr", "instance", "preferred"), ("fr", "grappe", "admitted")}
    ]


def test_unknown_languages_are_reported_and_can_be_named(tmp_path, caplog):
    text = "expression,translations\ncluster,instance; grappe"
    assert phraseme.load(convert_text(tmp_path, "a.csv", text, "tbx"))[0]["target"] == text[-16:]
    assert "`target_language`" in caplog.text
    path = convert_text(tmp_path, "a.csv", text, "tbx", language="en", target_language="fr_ca")
    assert etree.parse(path).xpath("//langSet/@xml:lang") == ["en", "fr-CA"]


def test_lexicon_is_read_from_its_target_side(tmp_path):
    cells = {"synonyms": "db cluster", "target": "instance; grappe", "forbidden": "amas"}
    build_lexicon(build_entry("cluster", **cells)).write(path := tmp_path / "a.csv")
    lexicon = phraseme.load(path, "fr")
    assert [lexicon[0][name] for name in ("expression", "synonyms", "deprecated", "target")] == [
        *("instance", "grappe", "amas", "cluster; db cluster")
    ]
    assert (lexicon.about["language"], lexicon.about["target_language"]) == ("fr", "en")


@pytest.mark.parametrize("column", ["translations", "target"])
@pytest.mark.parametrize("suffix", ["tbx", "tei", "html", "utf8"])
def test_exports_have_approved_targets_or_one_marked_proposal(tmp_path, column, suffix):
    other_proposals = [{"form": "clé primaire", "count": 5}, {"form": "clé seule", "count": 1}]
    build_lexicon(
        build_entry("database cluster", translations=PROPOSALS, acronym="DBC", definition="A set."),
        build_entry("primary key", translations=other_proposals),
    ).write(path := tmp_path / "a.xlsx")
    (edits := tmp_path / "edits.csv").write_text(
        f"expression,decision,{column}\ndatabase cluster,accept,instance"
    )
    phraseme.review(path, edits=edits, output=(output := tmp_path / f"b.{suffix}"))
    text = output.read_text("utf-8")
    assert all(part in text for part in ("instance", "DBC", "A set.", "clé primaire"))
    assert not any(guess in text for guess in ("grappe", "cluster de base", "clé seule"))
    assert text.count("not reviewed") == 1
    if suffix in ("tbx", "utf8"):
        assert [entry["target"] for entry in phraseme.load(output)][-2:] == ["instance", ""]


def test_unsure_proposal_is_not_exported(tmp_path):
    build_lexicon(
        build_entry("a b", translations=PROPOSALS[:1], translation_confidence=0.9),
        build_entry("c d", translations=PROPOSALS[1:], translation_confidence=0.2),
    ).write(path := tmp_path / "a.tbx")
    assert etree.parse(path).xpath("//term/text()") == ["a b", "grappe", "c d"]


def test_omegat_glossary(tmp_path):
    text = 'en,fr,forbidden,definition\n#include,"a\tb; ""c""",d,"x\ny"'
    path = convert_text(tmp_path, "a.csv", text, "txt", to="omegat")
    assert path.read_text("utf-8").splitlines()[1:] == [
        " #include\ta b\tDo not use: d | x y",
        ' #include\t"c"\tDo not use: d | x y',
    ]
    assert omegat.OmegaTFile.parsefile(str(path)).units[-2].target == "a b"
    convert_text(tmp_path, "a.csv", text, "txt", to="omegat")
    with path.open("a") as file:
        file.write("key\tclef\n")
    with pytest.raises(phraseme.PhrasemeError, match="may have been edited"):
        convert_text(tmp_path, "a.csv", text, "txt", to="omegat")


@given(st.lists(st.text("ab; ").map(lambda text: " ".join(text.split())).filter(bool), unique=True))
def test_lists_of_terms_round_trip(terms):
    assert split_terms(join_terms(terms)) == terms
