"""Every input file is read once, or reported with its reason."""

import gzip
import os
import shutil
import sys
import zipfile
from pathlib import Path

import docx
import pytest

import phraseme
from phraseme import PhrasemeError
from phraseme.formats import input_files
from phraseme.formats.input_report import EmptyCorpusError, InputReport
from support.document_writers import DOCUMENT_WRITERS
from support.files import get_skip_reasons, read_documents, write_files

TEXT = "It is red tape."
CONLLU_SENTENCE = "1\tcold\tcold\tADJ" + "\t_" * 6 + "\n2\twater\twater\tNOUN" + "\t_" * 6 + "\n\n"
LONG_TEXT = "The café serves cold water.\n\n" * 50_000
MALFORMED_FILES = {
    "truncated.txt": LONG_TEXT.encode() + b"caf\xc3",
    "truncated.txt.gz": gzip.compress(LONG_TEXT.encode())[:-20],
    "quote.csv": "id,text\n" + "1,It is cold water.\n" * 3000 + '2,"It is "cold" water.\n',
    "ragged.csv": "id,text\n" + "1,It is cold water.\n" * 3000 + "2,However, it is cold.\n",
    "syntax.jsonl": '{"text": "It is cold water."}\n' * 3000 + '{"text": \n',
    "row.conllu": CONLLU_SENTENCE * 3000 + CONLLU_SENTENCE.replace("2\t", "2-1\t"),
    "picture.bin": bytes(range(256)) * 9,
    "fake.parquet": "cold water",
    "fake.tar": "cold water",
}

requires_posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX links and pipes")


@pytest.fixture(autouse=True)
def _create_corpus_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_files({"texts/a.txt": TEXT})


@pytest.mark.parametrize("name", MALFORMED_FILES)
def test_malformed_file_is_skipped_whole_in_a_directory_and_raises_if_named(name, monkeypatch):
    monkeypatch.setattr("phraseme.formats.documents.columns.CHUNK_CHARACTER_COUNT", 10_000)
    monkeypatch.setattr("phraseme.formats.datasets.CHUNK_CHARACTER_COUNT", 10_000)
    write_files({f"texts/{name}": MALFORMED_FILES[name], "texts/z.txt": TEXT})
    texts, report = read_documents("texts", shard_size=10_000)
    assert texts == {"texts/a.txt": TEXT, "texts/z.txt": TEXT}
    assert get_skip_reasons(report) == {f"texts/{name}": "unreadable"}
    assert f"texts/{name}" in report.warnings[0]
    with pytest.raises(PhrasemeError, match=name):
        read_documents(f"texts/{name}")


def test_large_file_is_buffered_on_disk(monkeypatch):
    write_files({"texts/b.txt": LONG_TEXT, "texts/c.conllu": CONLLU_SENTENCE * 3000})
    expected, _ = read_documents("texts", shard_size=10_000)
    write_files({"texts/d.txt": MALFORMED_FILES["truncated.txt"]})
    monkeypatch.setattr(input_files, "MAX_BUFFERED_SIZE", 1000)
    texts, report = read_documents("texts", shard_size=10_000)
    assert texts == expected
    assert get_skip_reasons(report) == {"texts/d.txt": "unreadable"}


def test_files_without_text_are_reported():
    docx.Document().save("texts/blank.docx")
    zipfile.ZipFile("texts/empty.zip", "w").close()
    empty_files = {"empty.txt": "", "spaces.txt": " \n", "header.csv": "id,text\n", "a.jsonl": ""}
    write_files({f"texts/{name}": content for name, content in empty_files.items()})
    _, report = read_documents("texts")
    assert report.files == ["texts/a.txt"]
    assert get_skip_reasons(report) == {
        f"texts/{name}": "empty" for name in ["blank.docx", "empty.zip", *empty_files]
    }


def test_hidden_files_are_reported_and_read_if_named():
    write_files({"texts/.b.txt": TEXT, "texts/.git/c.txt": TEXT, "texts/~$d.docx": TEXT})
    texts, report = read_documents("texts")
    assert list(texts) == ["texts/a.txt"]
    assert report.warnings == ["Skipped as hidden: texts/.b.txt, texts/.git, texts/~$d.docx."]
    assert list(read_documents("texts/.b.txt")[0]) == ["texts/.b.txt"]


@requires_posix
def test_links_are_followed_without_cycles_or_double_counting():
    write_files({"other/b.txt": TEXT, "texts/z/c.txt": TEXT, "outside.txt": TEXT})
    links = {
        "texts/linked": "../other",
        "texts/linked_again": "../other",
        "texts/0.txt": "a.txt",
        "texts/m": "z",
        "texts/parent": "..",
        "other/back": "../texts",
        "texts/broken": "missing",
        "texts/self": "self",
    }
    for link, target in links.items():
        Path(link).symlink_to(target)
    Path("texts/hard.txt").hardlink_to("texts/a.txt")
    os.mkfifo("texts/pipe")
    texts, report = read_documents("texts")
    assert list(texts) == report.files == ["texts/a.txt", "texts/linked/b.txt", "texts/z/c.txt"]
    assert get_skip_reasons(report) == {
        **dict.fromkeys(["texts/linked_again", "texts/0.txt", "texts/m"], "duplicate"),
        **dict.fromkeys(["texts/parent", "texts/linked/back"], "link cycle"),
        **dict.fromkeys(["texts/broken", "texts/self"], "broken link"),
        "texts/hard.txt": "duplicate",
        "texts/pipe": "special file",
    }


@pytest.mark.parametrize(
    "paths",
    [
        ["texts", "texts"],
        ["texts", "texts/a.txt"],
        ["texts/a.txt", "texts"],
        ["texts/a.txt", "texts/../texts/a.txt"],
        [".", "texts"],
    ],
)
def test_file_named_twice_is_read_once(paths):
    for sources in (paths, map(Path, paths)):
        texts, report = read_documents(sources)
        assert texts == {"texts/a.txt": TEXT}
        assert [file.reason for file in report.skipped] == ["duplicate"]


def test_directory_without_permission_is_reported(monkeypatch):
    write_files({"texts/locked/b.txt": TEXT})
    scandir = os.scandir

    def scan_unless_locked(path):
        if Path(path).name == "locked":
            raise PermissionError(13, "Permission denied")
        return scandir(path)

    monkeypatch.setattr(os, "scandir", scan_unless_locked)
    _, report = read_documents("texts")
    assert report.warnings == ["Skipped: texts/locked cannot be read: Permission denied."]


def test_archive_members_are_reported_by_their_names():
    write_files({"texts/b.csv": MALFORMED_FILES["quote.csv"], "texts/.c": TEXT, "texts/d.txt": ""})
    shutil.make_archive("texts", "zip", "texts")
    _, report = read_documents("texts.zip")
    assert report.files == ["texts.zip/a.txt"]
    assert get_skip_reasons(report) == {
        "texts.zip/.c": "hidden",
        "texts.zip/b.csv": "unreadable",
        "texts.zip/d.txt": "empty",
    }
    assert report.warnings[0].startswith("Skipped: texts.zip/b.csv has a misplaced quotation mark")


@pytest.mark.skipif(sys.platform != "linux", reason="other systems require Unicode file names")
@pytest.mark.parametrize("name", DOCUMENT_WRITERS)
def test_file_name_that_is_not_utf8_is_read(name):
    DOCUMENT_WRITERS[name](Path(name), [TEXT, "It is cold water in the end."])
    path = Path(name).rename(os.fsdecode(b"caf\xe9-") + name)
    texts, report = read_documents(path)
    assert "red tape" in " ".join(texts.values())
    assert report.files[0].startswith(f"caf\\xe9-{name}")


@pytest.mark.skipif(sys.platform != "linux", reason="other systems require Unicode file names")
def test_commands_accept_a_directory_name_that_is_not_utf8(cli):
    directory = Path("texts").rename(os.fsdecode(b"caf\xe9"))
    options = ["-l", "en", "--all", "--min-count", "1"]
    assert cli("index", directory, "-l", "en", "-o", f"{directory}.index")[0] == 0
    for suffix in (".xlsx", ".parquet", ".csv"):
        assert cli("discover", directory, *options, "-o", f"{directory}{suffix}")[0] == 0
        assert phraseme.load(f"{directory}{suffix}").about["corpus"] == ["caf\\xe9"]
    assert "caf\\xe9/a.txt" in cli("discover", f"{directory}.index", *options)[1]


def test_report_is_the_same_on_every_result(caplog):
    write_files(
        {
            "texts/b.txt": "",
            "texts/c.conllu": MALFORMED_FILES["row.conllu"][-500:].partition("\n\n")[2],
        }
    )
    corpus = phraseme.index("texts", "index", "en", skip_bad=True)
    expected = [
        "Skipped: texts/b.txt is empty: it contains no text.",
        "Skipped 1 bad sentence in texts/c.conllu.",
    ]
    assert corpus.warnings == caplog.messages == expected
    assert phraseme.index("index").report == corpus.report
    lexicon = phraseme.discover("texts", "en", all=True, min_count=1, skip_bad=True)
    assert set(expected) <= set(lexicon.warnings)
    lexicon.write("a.xlsx")
    assert InputReport.from_dict(phraseme.load("a.xlsx").about["input"]) == corpus.report


@pytest.mark.parametrize(
    "arguments",
    [["discover", "--all"], ["annotate"], ["tag"], ["search", "tape"], ["index", "-o", "index"]],
    ids=lambda arguments: arguments[0],
)
def test_every_command_names_a_skipped_file_once(cli, caplog, arguments):
    write_files({"texts/b.txt": b"caf\xc3"})
    status, _, errors = cli(*arguments, "texts", "-l", "en")
    assert status == 0
    assert max(errors.count("texts/b.txt"), caplog.text.count("texts/b.txt")) == 1


def test_error_for_a_corpus_without_text_has_the_report():
    write_files({"texts/a.txt": b"caf\xc3"})
    with pytest.raises(EmptyCorpusError, match=r"no text in texts.*a\.txt is not valid") as error:
        phraseme.index("texts")
    assert get_skip_reasons(error.value.report) == {"texts/a.txt": "unreadable"}


def test_invalid_argument_is_not_blamed_on_the_files():
    with pytest.raises(PhrasemeError, match=r"^`encoding` must name"):
        phraseme.index("texts", encoding="none")


def test_truncated_report_keeps_its_counts_and_its_failures():
    report = InputReport(["a", "b"])
    report.skip(".c", "hidden")
    report.skip("d", "empty", "d is empty.")
    record = report.to_dict(max_names=1)
    assert (record["file_count"], record["skipped_count"]) == (2, 2)
    assert InputReport.from_dict(record).warnings == ["Skipped: d is empty."]


def test_assets_share_one_warning(tmp_path):
    (tmp_path / "page.txt").write_text("We must cut the red tape.")
    for name in ("a.PNG", "b.css"):
        (tmp_path / name).write_bytes(bytes(range(256)))
    [warning] = phraseme.index(tmp_path, language="en").warnings
    assert "an image" in warning and "a.PNG" in warning and "b.css" in warning
