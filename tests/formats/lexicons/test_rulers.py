"""Exports for spaCy's rulers and for search engines."""

import pytest

import phraseme
from phraseme import PhrasemeError

spacy = pytest.importorskip("spacy")

HEADER = "expression\tlemmas\tcategory\tvariants\n"
LEXICONS = {
    "en": "give up\tgive up\tverb-particle\tgave up (5); gave … up (2); giving … up (1)\n"
    "one-stop shop\tone-stop shop\tcompound\tone-stop shops (3)\n"
    "lion's share\tlion 's share\tidiom\tlion's share (4)\n",
    "fr": "taux d'intérêt\ttaux de intérêt\tcompound\ttaux d'intérêts (4)\n"
    "mettre l'accent\tmettre le accent\tidiom\tmis l'accent (3); met … l'accent (2)\n",
    "he": "שקל חדש\tשקל חדש\tcompound\tשקלים חדשים (3); השקל החדש (2)\n"
    "הוראת שעה\tהוראה שעה\tcompound\tהוראת שעה (3)\n"
    "דו״ח שנתי\tדוח שנתי\tcompound\tדו״ח שנתי (3)\n"
    "הודיע ל־\tהודיע ל\tverb-preposition\tהודיעה ל־ (3)\n",
}


@pytest.fixture
def export(tmp_path):
    def export_text(name, text, to, language=None, output="out.jsonl"):
        (tmp_path / name).write_text(text, "utf-8")
        phraseme.convert(tmp_path / name, tmp_path / output, language, to=to)
        return tmp_path / output

    return export_text


def highlight_matches(language, patterns, expected):
    """Remove the brackets from `expected`, and put them around what EntityRuler matches."""
    nlp = spacy.blank(language)
    nlp.add_pipe("entity_ruler").from_disk(patterns)
    text = expected.replace("[", "").replace("]", "")
    for span in reversed(nlp(text).ents):
        text = f"{text[: span.start_char]}[{span.text}]{text[span.end_char :]}"
    return text


@pytest.mark.parametrize(
    ("language", "expected"),
    [
        ("en", "[Gave up]? She [gave it up], [giving the plan up]; he gave, then up he went."),
        ("en", "[One-stop shops] take the [lion’s share]."),
        ("fr", "Il [met aussi l’accent] sur les [taux d’intérêts]. [Mis l'accent] ?"),
        ("he", 'היא [והודיעה לעובדים] על [דו"ח שנתי] [בשקל החדש], [ובשקלים חדשים] [שבהוראת שעה].'),
    ],
)
def test_entity_ruler_matches_variants(export, language, expected):
    patterns = export("a.tsv", HEADER + LEXICONS[language], "spacy", language)
    assert highlight_matches(language, patterns, expected) == expected


@pytest.mark.parametrize(
    ("language", "glossary", "expected"),
    [
        (
            "en",
            "kick the bucket\nPoint of view\nmake up one's mind\nUnited States\nhuman rights\n",
            "He [kicked the bucket], she [made up her mind]. [Points of view] in the "
            "[United States] on a human right.",
        ),
        (
            "fr",
            "carte bleue\navoir lieu\nse rendre compte\ncheval de Troie\n",
            "Il [se rend compte] que les [cartes bleues] et les [chevaux de Troie] [auront lieu].",
        ),
        (
            "he",
            "בית ספר\nקיבל החלטה\nשקל חדש\n",
            "[בבתי הספר] [קיבלו החלטה] על [השקלים החדשים]",
        ),
    ],
)
def test_glossary_entries_are_inflected(export, language, glossary, expected):
    assert (
        highlight_matches(language, export("a.txt", glossary, "spacy", language), expected)
        == expected
    )


def test_span_ruler_loads_a_directory(lexicon, tmp_path):
    lexicon[:300].write(tmp_path / "a.parquet")
    (tmp_path / "old").mkdir()
    (tmp_path / "old" / "notes.txt").write_text("mine")
    for directory in ("new", "old"):
        phraseme.convert(tmp_path / "a.parquet", tmp_path / directory, to="spaCy")
    assert (tmp_path / "old" / "notes.txt").read_text() == "mine"
    assert (tmp_path / "old/patterns").read_bytes() == (tmp_path / "new/patterns").read_bytes()
    nlp = spacy.blank("en")
    nlp.add_pipe("span_ruler").from_disk(tmp_path / "new")
    for entry in lexicon[:300]:
        for variant in entry["variants"]:
            doc = nlp(f"So {variant['form'].replace('…', 'it')} there")
            spans = doc.spans["ruler"]
            assert (entry["expression"], entry["category"]) in {
                (span.id_, span.label_) for span in spans
            }


def test_solr_synonyms_are_escaped_and_deduplicated(export):
    rows = [
        "expression\tvariants\taccepted",
        "give up\tGave up (2); gave up (1); gave … up (1)\ttrue",
        "#1 hit\t#1 hits; a=>b; c\\d, e; ?!\ttrue",
        '"red\ntape"\tred tapes\t',
        "of the\tof the (9)\tfalse",
    ]
    assert export("a.tsv", "\n".join(rows), "solr").read_text("utf-8").splitlines() == [
        "give up, gave up",
        r"\#1 hit, \#1 hits, a\=>b, c\\d\, e",
        "red tape, red tapes",
    ]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.txt", "red tape\nhot dog\n", "name their language"),
        ("a.tsv", "expression\taccepted\nof the\tfalse\n", "no accepted entries"),
        ("a.conllu", "1\ta\ta\tX" + "\t_" * 6 + "\n\n", "not a corpus"),
    ],
)
def test_invalid_source_raises(export, tmp_path, name, text, message):
    with pytest.raises(PhrasemeError, match=message):
        export(name, text, "solr")
    assert not (tmp_path / "out.jsonl").exists()
