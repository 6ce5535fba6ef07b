"""The main language of a corpus, and its foreign paragraphs."""

import logging
import textwrap
import unicodedata

import pytest

import phraseme
from phraseme.corpus import main_language, reading
from phraseme.errors import PhrasemeError
from phraseme.formats.input_report import ForeignText, InputReport
from phraseme.webapp.messages import describe_input

ENGLISH = "The committee promised to cut the red tape that has delayed all of these projects.\n"
FRENCH = (
    "Le comité a promis de réduire la paperasse qui retarde tous ces projets depuis des années.\n"
)
SPANISH = (
    "El comité prometió reducir la burocracia que retrasa todos estos proyectos desde hace años.\n"
)
SWEDISH = "Kommittén lovade att minska byråkratin som har försenat alla dessa projekt i flera år.\n"
HEBREW = "הוועדה הבטיחה לצמצם את הבירוקרטיה שמעכבת את כל הפרויקטים האלה כבר שנים.\n"
CHINESE = "委员会承诺减少多年来一直拖延所有这些项目的繁文缛节。\n"
# French with an English term, which an English lexicon would match.
FRENCH_WITH_TERM = (
    "Les Anglais appellent red tape la paperasse qui retarde tous nos projets depuis des années.\n"
)


def write_files(directory, **texts):
    for name, text in texts.items():
        (directory / f"{name}.txt").write_text(text, "utf-8")
    return [f"{name}.txt" for name in texts]


def get_text(corpus):
    return " ".join(b"".join(shard.text[:] for shard in corpus.shards).decode().split())


def count_words(text):
    return len(text.split())


@pytest.fixture(autouse=True)
def working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("language", [None, "fr"])
@pytest.mark.parametrize("output", [None, "index"])
def test_foreign_paragraphs_are_left_out_and_reported(tmp_path, language, output):
    paths = write_files(tmp_path, a=ENGLISH * 3, b=FRENCH * 9 + ENGLISH + SPANISH * 2 + FRENCH)
    corpus = phraseme.index(paths, output, language=language)
    if output:
        corpus = phraseme.index(output)
    assert corpus.language.code == "fr"
    assert get_text(corpus) == " ".join((FRENCH * 10).split())
    assert corpus.report.foreign == [("a.txt", "en", 45), ("b.txt", "en", 15), ("b.txt", "es", 28)]
    expected = "Left out 88 words in English (60) and Spanish (28), from a.txt (45) and b.txt (43)."
    assert corpus.warnings == [expected]
    assert describe_input(corpus.report.to_dict())[0].details == [expected]


@pytest.mark.parametrize(
    ("native", "foreign", "code"),
    [
        (HEBREW, ENGLISH, "en"),
        (ENGLISH, HEBREW, "he"),
        (ENGLISH, CHINESE, "zh"),
        (ENGLISH.upper(), FRENCH.upper(), "fr"),
        (unicodedata.normalize("NFD", FRENCH), SPANISH, "es"),
        (ENGLISH.replace("\n", "\r"), FRENCH.replace("\n", "\r"), "fr"),
    ],
)
def test_scripts_cases_and_line_ends(native, foreign, code):
    corpus = phraseme.index([native * 5 + foreign + native])
    assert corpus.report.foreign == [("the text", code, count_words(foreign))]


def test_a_short_paragraph_goes_with_its_document(tmp_path):
    paths = write_files(
        tmp_path, a="Virtual machines\n" + FRENCH * 9, b="Package managers\n" + ENGLISH * 3 + FRENCH
    )
    corpus = phraseme.index(paths)
    assert get_text(corpus) == " ".join(("Virtual machines " + FRENCH * 10).split())


def test_one_foreign_paragraph_does_not_remove_a_list():
    corpus = phraseme.index([ENGLISH + "pomme de terre\nmoulin à vent\n" * 20], language="fr")
    assert corpus.report.foreign == [("the text", "en", 15)]


def test_a_word_in_another_script_does_not_make_a_paragraph_foreign():
    line = "Red tape, paperwork, officialdom, bureaucracy: בירוקרטיה\n"
    assert not phraseme.index([ENGLISH + line]).report.foreign


def test_table_rows_are_reported_by_file(tmp_path):
    (tmp_path / "rows.csv").write_text("text\n" + (ENGLISH * 3 + FRENCH) * 2, "utf-8")
    assert phraseme.index("rows.csv").report.foreign == [("rows.csv", "fr", 32)]


def test_the_result_does_not_depend_on_shard_size_or_jobs(tmp_path):
    long_paragraph = (
        "Ces projets avancent trop lentement. Oui, certainement. Nous attendons toujours.\n"
    )
    paths = write_files(
        tmp_path, a=(ENGLISH * 4 + long_paragraph) * 9, b=("Titre\n" + FRENCH * 2) * 4
    )
    results = [
        phraseme.index(paths, **options)
        for options in ({}, {"shard_size": 10, "jobs": 2}, {"shard_size": 300, "jobs": 1})
    ]
    assert {get_text(corpus) for corpus in results} == {" ".join((ENGLISH * 36).split())}
    assert all(corpus.report == results[0].report for corpus in results)


def test_an_unsupported_main_language_is_named(tmp_path):
    paths = write_files(tmp_path, a=ENGLISH * 1300, b=SWEDISH * 4000)
    with pytest.raises(PhrasemeError, match=r"mostly in Swedish.*`tagger`.*`language='en'`"):
        phraseme.discover(paths)
    with pytest.raises(PhrasemeError, match="mostly in Swedish"):
        phraseme.annotate(SWEDISH)


def test_one_word_has_no_detected_language():
    with pytest.raises(PhrasemeError, match="too short"):
        phraseme.annotate("paperasse")


def test_text_that_is_all_foreign_is_an_error():
    with pytest.raises(PhrasemeError, match="14 words in Spanish"):
        phraseme.index([SPANISH], language="en")


@pytest.mark.parametrize("opening", [ENGLISH, SWEDISH])
@pytest.mark.parametrize("output", [None, "index"])
def test_the_main_language_is_found_beyond_the_sample(tmp_path, monkeypatch, opening, output):
    for module in (main_language, reading):
        monkeypatch.setattr(module, "SAMPLE_SIZE", 500)
    texts = {"a": opening * 10, "b": FRENCH * 30}
    corpus = phraseme.index(write_files(tmp_path, **texts), output)
    assert corpus.language.code == "fr"
    assert [text.name for text in corpus.report.foreign] == ["a.txt"]
    with pytest.raises(PhrasemeError, match="Set `language='fr'`"):
        phraseme.index(iter(texts.values()))


@pytest.mark.parametrize("width", [200, 40])
def test_annotate_keeps_foreign_text_without_matches(tmp_path, caplog, width):
    paragraphs = [ENGLISH * 2, ENGLISH * 2, FRENCH_WITH_TERM * 2, ENGLISH * 2]
    text = "".join(textwrap.fill(paragraph, width) + "\n\n" for paragraph in paragraphs)
    write_files(tmp_path, a=text)
    options = {"lexicon": ["red tape"], "threshold": 0}
    with caplog.at_level(logging.WARNING, "phraseme"):
        annotations = [phraseme.annotate(text, **options), *phraseme.annotate("a.txt", **options)]
    assert [(item.text, len(item.expressions)) for item in annotations] == [(text, 6)] * 2
    assert caplog.messages == [
        f"Left out 30 words in French, from {name}." for name in ("the text", "a.txt")
    ]
    tags = phraseme.annotate("a.txt", to="bio", **options)
    assert (tags.count("red\tB-"), tags.count("red\tO")) == (6, 2)


def test_a_single_sentence_is_annotated_in_the_given_language():
    options = {"lexicon": ["red tape"], "threshold": 0}
    assert phraseme.annotate(FRENCH_WITH_TERM, "en", **options).expressions
    assert "red_tape" in phraseme.annotate(FRENCH_WITH_TERM, "en", to="joined", **options)


def test_tagging_and_tagged_corpora_keep_every_sentence(tmp_path, caplog):
    with caplog.at_level(logging.WARNING, "phraseme"):
        phraseme.tag(ENGLISH * 3 + FRENCH, output="a.conllu")
    assert caplog.messages == ["Tagged 16 words in French, from the text, as English."]
    corpus = phraseme.index("a.conllu")
    assert "paperasse" in get_text(corpus)
    assert not corpus.warnings


def test_a_shortened_report_keeps_the_word_count():
    report = InputReport(foreign=[ForeignText(f"{size}.txt", "en", size) for size in range(1, 6)])
    shortened = InputReport.from_dict(report.to_dict(2))
    assert shortened.warnings == [
        "Left out 15 words in English, from 5.txt (5), 4.txt (4) and other files (6)."
    ]


def test_the_warning_names_only_the_largest_languages_and_files():
    codes = ["ga", "pl", "fi", "de", "fr"]
    foreign = [ForeignText(f"{size}.txt", code, size) for size, code in enumerate(codes, 1)]
    assert InputReport(foreign=foreign).warnings == [
        "Left out 15 words in French (5), German (4) and other languages (6), "
        "from 5.txt (5), 4.txt (4), 3.txt (3) and other files (3)."
    ]
