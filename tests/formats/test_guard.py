"""No output replaces an input, and no output is read as corpus."""

import os
import shutil
from pathlib import Path

import pytest

import phraseme
from phraseme import PhrasemeError
from phraseme.formats.guard import OutputGuard
from support.files import get_skip_reasons, read_documents, write_files

TEXT = "They gave up because of the red tape.\n"
SOURCE_FILES = {"texts/a.txt": TEXT, "texts/b.txt": TEXT, "texts/survey.csv": f"id,text\n1,{TEXT}"}
OTHER_INPUTS = {
    "terms.csv": "expression\nred tape\n",
    "fixes.csv": "form,lemma,tag\ntape,tape,NOUN\n",
    "patterns.tsv": "ADJ NOUN\n",
}
DISCOVER = "discover texts -l en --all --min-count 1"
OUTPUT_COMMANDS = [
    *(
        f"annotate texts -l en -o texts/out.{suffix}"
        for suffix in ("html", "txt", "jsonl", "cupt", "tsv", "csv", "bio", "xml")
    ),
    *(
        f"{DISCOVER} -o texts/out.{suffix}"
        for suffix in ("csv", "tsv", "jsonl", "parquet", "xlsx", "tbx", "tei", "html", "xml", "ucs")
    ),
    "tag texts -l en -o texts/out.conllu",
    "tag texts -l en -o texts/out.txt --to wordtag",
    "search tape texts -l en -o texts/out.csv",
    "search tape texts -l en -o texts/out.cupt",
    "convert texts -l en -o texts/out.vrt",
    "index texts -l en -o texts/out",
]


@pytest.fixture(autouse=True)
def _create_inputs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_files(SOURCE_FILES | OTHER_INPUTS)


def read_all_files():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    ("command", "input_role"),
    [
        ("annotate texts -l en -o texts/b.txt", "directory"),
        ("annotate texts/a.txt -l en --lexicon terms.csv -o terms.csv", "lexicon"),
        ("tag texts -l en -o texts/b.txt", "directory"),
        ("tag texts/a.txt -l en --corrections fixes.csv -o fixes.csv", "corrections"),
        (f"{DISCOVER} -o texts/survey.csv", "directory"),
        (f"{DISCOVER} --exclude terms.csv -o terms.csv", "exclude"),
        (f"{DISCOVER} --patterns patterns.tsv -o patterns.tsv", "patterns"),
        ("discover terms.csv --terms --reference texts -o texts/survey.csv", "reference"),
        ("search tape texts -l en -o texts/survey.csv", "directory"),
        ("search tape texts -l en --corrections fixes.csv -o fixes.csv", "corrections"),
        ("convert texts -l en --to conllu -o texts/b.txt", "directory"),
        ("convert texts/survey.csv --dictionary terms.csv -o terms.csv", "dictionary"),
        ("evaluate texts/survey.csv --gold terms.csv -o terms.csv", "gold"),
        ("train ranker texts --gold terms.csv -o texts/a.txt", "directory"),
        ("train rules texts --gold terms.csv -o terms.csv", "gold"),
        ("train tagger texts/a.txt -l en -o texts/a.txt", "also an input"),
    ],
)
def test_command_does_not_replace_an_input(cli, command, input_role):
    before = read_all_files()
    status, _, errors = cli(*command.split())
    assert status == 1
    assert "output" in errors and "also an input" in errors and input_role in errors
    assert read_all_files() == before


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX links")
def test_input_is_recognized_through_links():
    write_files({"other/c.txt": TEXT, "d.txt": TEXT})
    Path("texts/linked").symlink_to("../other")
    Path("texts/d.txt").symlink_to("../d.txt")
    Path("soft.txt").symlink_to("texts/a.txt")
    Path("hard.txt").hardlink_to("texts/a.txt")
    for output in ("other/c.txt", "d.txt", "soft.txt", "hard.txt", "texts/../texts/a.txt"):
        with pytest.raises(PhrasemeError, match=r"`plot` would replace.*passed as `corpus`"):
            OutputGuard.from_arguments(corpus="texts").check(output, "plot")


def test_sidecar_does_not_replace_an_input():
    write_files({"texts/out.csv.about.json": '{"mine": true}'})
    with pytest.raises(PhrasemeError, match=r"out\.csv\.about\.json"):
        OutputGuard.from_arguments(model="texts/out.csv.about.json").check("texts/out.csv")


def test_lexicon_write_does_not_replace_an_input(monkeypatch):
    options = {"all": True, "min_count": 1, "dictionary": "terms.csv"}
    corpora = ["texts", Path("texts").glob("*"), phraseme.index("texts", language="en")]
    lexicons = [phraseme.discover(corpus, "en", **options) for corpus in corpora]
    before = read_all_files()
    with monkeypatch.context() as patch:
        patch.chdir("texts")
        for lexicon in (*lexicons, lexicons[0][:1]):
            for output in ("survey.csv", "../terms.csv"):
                with pytest.raises(PhrasemeError, match="also an input"):
                    lexicon.write(output)
    assert read_all_files() == before


@pytest.mark.parametrize("command", OUTPUT_COMMANDS)
def test_output_in_the_corpus_directory_is_replaced_and_never_read(cli, command):
    expected = list(read_documents("texts")[0].values())
    assert [cli(*command.split())[0] for _ in range(2)] == [0, 0]
    shutil.copytree("texts", "copy")
    shutil.make_archive("copy", "zip", "copy")
    for corpus in ("texts", "copy", "copy.zip"):
        texts, report = read_documents(corpus)
        assert list(texts.values()) == expected
        assert {file.reason for file in report.skipped} in ({"own output"}, {"index"})


def test_edited_lexicon_and_its_decision_store_are_not_read(cli):
    cli(*DISCOVER.split(), "-o", "texts/out.csv")
    write_files({"edits.csv": "expression,decision\nred tape,accept\n"})
    phraseme.review("texts/out.csv", edits="edits.csv")
    lines = Path("texts/out.csv").read_text("utf-8").splitlines()
    Path("texts/out.csv").write_text("".join(f"mine,{line}\n" for line in lines), "utf-8")
    _, report = read_documents("texts")
    assert report.files == list(SOURCE_FILES)
    assert [file.message for file in report.skipped if file.reason != "own output"] == []


def test_redirected_standard_output_is_not_read():
    saved_descriptor = os.dup(1)
    with Path("texts/out.txt").open("w") as file:
        print(TEXT, file=file, flush=True)
        os.dup2(file.fileno(), 1)
        try:
            _, report = read_documents("texts")
        finally:
            os.dup2(saved_descriptor, 1)
            os.close(saved_descriptor)
    assert get_skip_reasons(report) == {"texts/out.txt": "own output"}


def test_output_is_read_if_named():
    phraseme.annotate("texts/a.txt", "en", output="texts/out.txt")
    assert "texts/out.txt" in read_documents("texts/out.txt")[0]
    assert "texts/out.txt" in read_documents(["texts", "texts/out.txt"])[0]


def test_output_that_the_user_overwrote_is_a_source_again():
    phraseme.annotate("texts/a.txt", "en", output="texts/out.txt")
    write_files({"texts/out.txt": "A text of my own."})
    assert "texts/out.txt" in read_documents("texts")[0]
    with pytest.raises(PhrasemeError, match="phraseme did not write it"):
        phraseme.annotate("texts", "en", output="texts/out.txt")


def test_directory_of_only_tagged_outputs_is_a_corpus():
    Path("tagged").mkdir()
    for name in "ab":
        phraseme.tag(f"texts/{name}.txt", "en", output=f"tagged/{name}.conllu")
    assert read_documents("tagged")[1].files == ["tagged/a.conllu", "tagged/b.conllu"]
    phraseme.discover("tagged", "en", all=True, min_count=1).write("tagged/out.xlsx")
    phraseme.annotate("tagged", "en", output="tagged/out.cupt")
    phraseme.tag("tagged", "en", output="tagged/all.conllu")
    phraseme.convert("texts/survey.csv", "tagged/c.conllu", "en", format="text")
    assert read_documents("tagged")[1].files == [f"tagged/{name}.conllu" for name in "abc"]
    Path("tagged").rename("texts/tagged")
    assert read_documents("texts")[1].files == list(SOURCE_FILES)
