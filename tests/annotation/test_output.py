"""The output formats of `annotate`, its output guard and its input report."""

import csv
import io

import conllu
import pytest
from lxml import html

import phraseme
from phraseme import PhrasemeError, annotate
from support.annotations import GLOSSARY

SENTENCE = "The people of this town hate red tape.\n"


def test_cupt_preserves_every_column_row_and_comment(tmp_path):
    rows = [
        "# global.columns = ID FORM LEMMA UPOS XPOS FEATS HEAD DEPREL DEPS MISC MY:NOTE",
        "# a comment",
        "1-2\tAu" + "\t_" * 9,
        "1\tà\tà\tADP\tP\t_\t3\tcase\t_\tA=b\tx",
        "2\tle\tle\tDET\tD\t_\t3\tdet\t_\t_\ty",
        "3\tfond\tfond\tNOUN\tN\tNumber=Sing\t0\troot\t_\t_\tz",
        "3.1\test" + "\t_" * 9,
    ]
    (path := tmp_path / "in.conllu").write_text("\n".join(rows) + "\n\n", "utf-8")
    suffixes = [" PARSEME:MWE", "", "\t*", "\t1:AdvID", "\t1", "\t1", "\t*"]
    expected = "\n".join(map(str.__add__, rows, suffixes)) + "\n\n"
    assert annotate(path, "fr", lexicon=["au fond"], to="cupt") == expected


def test_cupt_and_bio_from_raw_text():
    text = "Hello.\nShe gave it up."
    _, sentence = conllu.parse(annotate(text, "en", lexicon=GLOSSARY, to="cupt"))
    assert [word["parseme:mwe"] for word in sentence] == ["*", "1:IVPC.full", "*", "1", "*"]
    assert sentence.metadata["source_sent_id"] == ". . 2"
    assert "sent_id" not in sentence.metadata
    tags = annotate(text, "en", lexicon=GLOSSARY, to="bio").split()[5::2]
    assert tags == ["O", "B-verb-particle", "O", "I-verb-particle", "O"]


def test_markup_and_formulas_are_escaped():
    entry, text = '=1+1 "><b', 'See <script>x</script> and =1+1 "><b now'
    page = html.fromstring(annotate(text, "en", lexicon=[entry], to="html", threshold=0))
    assert not page.xpath("//main//script | //nav//script | //b")
    assert page.xpath("//div")[0].text_content() == text
    assert page.xpath("//mark/@title")[0].startswith(entry)
    table = annotate(text, "en", lexicon=[entry], to="csv", threshold=0)
    assert list(csv.reader(io.StringIO(table)))[1][1] == "'" + entry


def test_command_writes_a_file_or_standard_output(cli, tmp_path):
    (tmp_path / "a.txt").write_text(SENTENCE)
    (tmp_path / "terms.csv").write_text("My glossary;\n\nTerm;Note\nRED TAPE;x\n", "utf-16")
    assert cli("annotate", "a.txt", "--lexicon", "terms.csv", "-o", "b.txt")[0] == 0
    assert (tmp_path / "b.txt").read_text() == SENTENCE.replace("red tape", "red_tape")
    assert "\tred tape\t" in cli("annotate", "a.txt")[1]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["-o", "a.txt"], "also an input"),
        (["-o", "a.conllu"], "does not name a format"),
        (["--model", "a.txt"], "not an annotator"),
        (["-l", "sv"], "No expressions ship"),
        (["--threshold", "2"], "between 0 and 1"),
    ],
)
def test_command_reports_invalid_arguments(cli, tmp_path, arguments, message):
    (tmp_path / "a.txt").write_text(SENTENCE)
    status, _, stderr = cli("annotate", "a.txt", *arguments)
    assert status == 1
    assert message in stderr


@pytest.fixture
def directory(tmp_path):
    (directory := tmp_path / "texts").mkdir()
    (directory / "a.txt").write_text(SENTENCE)
    (directory / "b.txt").write_text("They cut the red tape of the state.\n")
    return directory


def test_output_cannot_replace_a_source_text(directory):
    original = (directory / "b.txt").read_bytes()
    for text in directory, directory.glob("*.txt"), phraseme.index(directory, language="en"):
        with pytest.raises(PhrasemeError, match=r"`output` would replace .*also an input"):
            annotate(text, "en", output=directory / "b.txt")
    assert (directory / "b.txt").read_bytes() == original


@pytest.mark.parametrize("parameter", ["lexicon", "corrections"])
def test_output_cannot_replace_a_resource(directory, tmp_path, parameter):
    content = "form,lemma,tag\ntapes,tape,NOUN\n"
    (path := tmp_path / "table.csv").write_text(content)
    with pytest.raises(PhrasemeError, match=f"passed as `{parameter}`"):
        annotate(directory, "en", output=path, **{parameter: path})
    assert path.read_text() == content


@pytest.mark.parametrize("suffix", ["html", "txt", "jsonl", "csv", "cupt", "bio"])
def test_output_in_the_input_directory_is_replaceable_and_is_not_read(directory, suffix):
    path = directory / f"annotated.{suffix}"
    annotate(directory, "en", lexicon=GLOSSARY, output=path)
    expected = path.read_bytes()
    annotate(directory, "en", lexicon=GLOSSARY, output=path)
    assert path.read_bytes() == expected
    assert len(phraseme.search("red tape", directory, "en")) == 2


@pytest.mark.parametrize(
    "run",
    [
        lambda directory: list(annotate(directory, "en")),
        lambda directory: annotate(directory, "en", to="cupt"),
        lambda directory: annotate(directory, "en", lexicon=GLOSSARY, exact=True, to="cupt"),
        lambda directory: phraseme.search("red tape", directory, "en"),
    ],
)
def test_a_skipped_file_is_logged_once(directory, caplog, run):
    (directory / "blank.txt").write_text("")
    run(directory)
    assert sum("blank.txt" in message for message in caplog.messages) == 1


def test_results_carry_the_input_report(directory):
    (directory / "blank.txt").write_text("")
    documents = annotate(directory, "en")
    assert [bool(document.text) for document in documents] == [True, True, False]
    for result in documents, phraseme.search("red tape", directory, "en"):
        assert len(result.report.files) == 2
        assert [file.reason for file in result.report.skipped] == ["empty"]
        assert "blank.txt" in result.warnings[0]
