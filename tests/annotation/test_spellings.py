"""An entry matches as people write it, in `annotate`, `search` and `discover` alike."""

import pytest

import phraseme
from phraseme.formats.documents.line_wrapping import mask_line_wraps, unwrap_lines

PLACEHOLDERS = ["%zu", "%(name)s", "{name}", "{{ x }}", "$1", "www.a.org", "`git log`", "[…]"]


def annotate_spans(entry, text, language="en"):
    expressions = phraseme.Annotator(language, lexicon=[entry])(text).expressions
    return [text[start:end] for match in expressions for start, end in match["spans"]]


def count_entries(text, language="en", **options):
    lexicon = phraseme.discover(iter([text]), language, all=True, min_count=1, **options)
    return {entry["expression"].lower(): entry["count"] for entry in lexicon}


def search_matches(pattern, text, language="en"):
    return [line["match"] for line in phraseme.search(pattern, iter([text]), language)]


@pytest.mark.parametrize(
    ("entry", "text", "expected"),
    [
        ("vitamin D", "She lacks vitamin D. The clinic knows.", ["vitamin D"]),
        ("vitamin A", "Take a vitamin a day, with vitamin A.", ["vitamin A"]),
        ("machine learning model", "We ran a machine-learning model.", ["machine-learning model"]),
        ("machine-learning model", "Two machine learning models.", ["machine learning models"]),
        ("machine-learning model", "A machine learning-model ran.", ["machine learning-model"]),
        ("add on", "Buy an add-on, an add–on or add‑ons.", ["add-on", "add–on", "add‑ons"]),
        ("runner-up", "The runners-up left.", ["runners-up"]),
        ("mother in law", "Both mothers-in-law came.", ["mothers-in-law"]),
        ("IT support", "Does it support tables? Ask IT support.", ["IT support"]),
        ("IT support", "DOES IT SUPPORT TABLES?", []),
        ("WHO", "Who runs the WHO, and who pays?", ["WHO"]),
        ("local NGO", "We fund local NGOs.", ["local NGOs"]),
        ("RED TAPE", "We cut red tape.", ["red tape"]),
        ("Okay! Mail", "We use Okay! Mail at work.", ["Okay! Mail"]),
        ("tip speed ratio (TSR)", "A tip speed ratio. The TSR rose.", ["tip speed ratio", "TSR"]),
        ("tip speed ratio [TSR]", "The TSR rose.", ["TSR"]),
        ("E. coli infection", "An E. coli infection spread.", ["E. coli infection"]),
        ("coding in C", "I like coding in C. Python is slower.", ["coding in C"]),
        ("lorry park (UK)", "A lorry park in the UK.", ["lorry park"]),
        ("red tape", "Cut _red tape_ and *red tape*.", ["red tape"] * 2),
        ("red tape", "Cut red tape¹² and red¹ tape.", ["red tape", "red¹ tape"]),
        ("red tape", "Cut the red[12] tape.", ["red[12] tape"]),
        ("red tape", "We cut the red\ntape.", ["red\ntape"]),
        ("red tape", "We cut the red \r\n  tape.", ["red \r\n  tape"]),
        ("air compressor", "It has an air com-\npressor.", ["air com-\npressor"]),
        ("water-cooled engine", "It has a water-\ncooled engine.", ["water-\ncooled engine"]),
    ],
)
def test_an_entry_matches_as_written(entry, text, expected):
    assert annotate_spans(entry, text) == expected


@pytest.mark.parametrize(
    ("language", "entry", "text", "expected"),
    [
        ("fr", "main d'œuvre", "La main-d’œuvre manque.", "main-d’œuvre"),
        ("fr", "main-d’œuvre", "La main d'oeuvre manque.", "main d'oeuvre"),
        ("fr", "compte-rendu", "Il lit les comptes-rendus.", "comptes-rendus"),
        ("he", "בית ספר", "הוא למד בבית־ספר גדול.", "בית־ספר"),
        ("he", "בית ספר", "הוא למד בבית–ספר גדול.", "בית–ספר"),
        ("he", "שטיח אדום", "הדבר מוגדר כשטיח אדום בחוק.", "שטיח אדום"),
        ("he", "למידת מכונה", "הם עוסקים בלמידת מכונה כבר שנים.", "למידת מכונה"),
    ],
)
def test_an_entry_matches_in_other_languages(language, entry, text, expected):
    assert annotate_spans(entry, text, language) == [expected]


def test_a_glossary_does_not_split_a_common_word():
    assert annotate_spans("ספר טלפון", "יש לו מספר טלפון חדש.", "he") == []


@pytest.mark.parametrize(
    "text",
    [
        "The door was red\nTape covered it.",
        "- the wall is red\n- tape is not.",
        "Paint it red\na) tape it.",
        "red\ntape\netc.",
        "the door was red\ntape covered it",
        "The door was red\n\ntape covered it.",
        "The door\tred\ntape\tnone.",
    ],
)
def test_separate_lines_stay_separate(text):
    assert unwrap_lines(text) == mask_line_wraps(text) == text


@pytest.mark.parametrize("placeholder", PLACEHOLDERS)
def test_a_placeholder_separates_its_neighbours_and_is_in_no_match(placeholder):
    text = f"We cut red {placeholder} tape with {placeholder} bytes."
    assert annotate_spans("red tape", text) == []
    assert set(count_entries(text, patterns="ngrams")) == {
        *("we cut", "cut red", "we cut red", "tape with")
    }


def test_keep_code_reads_the_words_of_a_placeholder():
    text = "Run `git log` for the {user} and see www.a.org now."
    assert "git log" not in count_entries(text, patterns="ngrams")
    entries = count_entries(text, patterns="ngrams", keep_code=True)
    assert "git log" in entries
    assert "see now" not in entries
    assert not any("org" in entry for entry in entries)
    for keep_code in (False, True):
        annotation = phraseme.annotate(text, "en", lexicon=["git log"], keep_code=keep_code)
        lines = phraseme.search("user", iter([text]), "en", keep_code=keep_code)
        assert len(annotation.expressions) == len(lines) == keep_code


def test_discover_reads_through_marks_and_line_breaks():
    text = "Cut _red tape_ now. We hate red¹ tape. They like red[12] tape. It is the red\ntape."
    assert count_entries(text)["red tape"] == len(search_matches("red tape", text)) == 4


def test_hyphenated_and_open_spellings_are_one_entry():
    text = "We like the heat-pump system. They sell a heat pump system. It is a heat pump system."
    entries = count_entries(text)
    assert entries["heat pump system"] == len(search_matches("heat pump system", text)) == 3
    assert "heat-pump system" not in entries


@pytest.mark.parametrize(
    ("pattern", "text", "expected"),
    [
        ("vitamin D", "She lacks vitamin D. The clinic knows.", ["vitamin D"]),
        ("IT support", "Does it support tables? Ask IT support.", ["IT support"]),
        ("ADJ NGO", "We fund local NGOs.", ["local NGOs"]),
    ],
)
def test_search_reads_capitals_that_are_no_tag_as_a_word(pattern, text, expected):
    assert search_matches(pattern, text) == expected


@pytest.mark.parametrize(
    ("language", "pattern", "text", "expected"),
    [
        ("en", "St. John's wort", "Take St. John’s wort now.", "St. John’s wort"),
        ("en", "input/output error", "We saw input/output errors.", "input/output errors"),
        ("fr", "eau d'érable", "Il boit de l’eau d’érable.", "eau d’érable"),
        ("fr", "chef-d'œuvre", "Il a vu des chefs-d’oeuvre.", "chefs-d’oeuvre"),
    ],
)
def test_search_tokenizes_plain_words_like_the_text(language, pattern, text, expected):
    assert search_matches(pattern, text, language) == [expected]


def test_search_inflects_each_part_of_a_hyphenated_word():
    text = "The runners-up met a runner up."
    assert search_matches("runner-up", text) == ["runners-up", "runner up"]


def test_search_finds_the_hebrew_spellings_that_discover_counts():
    text = "בֵּית־סֵפֶר\nבית\u200f ספר\nבית ספר\nובבית הספר\nבתי הספר"
    assert len(search_matches("בית ספר", text, "he")) == 5


@pytest.mark.parametrize("solid_count", [11, 30])
@pytest.mark.parametrize("entry", ["time stamp", "corner stone"])
def test_a_compound_that_is_usually_solid_is_no_entry(entry, solid_count):
    text = f"We saw the {entry} there. "
    assert entry in count_entries(text)
    text += "".join(f"The {entry.replace(' ', '')} is {n}. " for n in range(solid_count))
    assert entry not in count_entries(text)


def test_an_identifier_is_no_variant():
    text = "It is a foreign scan. " + "".join(f"The ForeignScan is {n}. " for n in range(5))
    assert count_entries(text)["foreign scan"] == 1


def test_a_pattern_of_gaps_only_is_an_error():
    with pytest.raises(phraseme.PhrasemeError, match="gap"):
        count_entries("We cut red tape.", patterns="[] []")


@pytest.mark.parametrize(
    ("text", "is_expected"), [("It costs ten US dollars.", True), ("Give us dollars.", False)]
)
def test_acronym_of_a_built_in_entry_matches_only_in_capitals(text, is_expected):
    expressions = phraseme.annotate(text, language="en").expressions
    assert ("US dollar" in [item["expression"] for item in expressions]) == is_expected
