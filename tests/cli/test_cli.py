import os
import subprocess
import sys
from pathlib import Path

import pytest

from phraseme.cli.first_run import NOTICE

SWEDISH = "Utskottet har granskat betänkandet och kommer att rösta om det i morgon. " * 200
COMMAND = [sys.executable, "-m", "phraseme"]
TAG_COMMAND = [*COMMAND, "tag", "-l", "en"]


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (b"", [], "is empty"),
        (b" \n\n", [], "no text in a.txt"),
        (None, [], "a.txt does not exist"),
        (bytes(range(256)) * 20, [], "binary"),
        (b"Some text.", ["-l", "tlh"], "'tlh' is not supported"),
        (SWEDISH.encode(), [], "not supported"),
        (b"This is the end of it.", [], "with --all and --min-count 1"),
        (b"Some text.", ["-o", "a.docx"], "does not name a format"),
        (b"Some text.", ["-o", "no/a.tsv"], "does not exist"),
        (b"Some text.", ["--top", "0"], "--top must be at least 1"),
        (b"Some text.", ["--encoding", "nope"], "nope"),
        (b"Some text.", ["-l", "en", "--exclude", "stop.txt"], "stop.txt does not exist"),
        (b"Some text.", ["--method", "best"], "--method cannot be 'best'"),
        (b"Some text.", ["--method", "rules"], "Train one with phraseme train rules."),
        (b"Some text.", ["--sample", "5"], "--sample requires --parallel"),
        (b"Some text.", ["--demo"], "either --demo or a corpus"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_invalid_input_prints_one_line(cli, content, options, message):
    if content is not None:
        Path("a.txt").write_bytes(content)
    status, output, errors = cli("discover", "a.txt", *options)
    assert (status, output, errors.count("\n")) == (1, "", 1)
    assert message in errors
    assert "`" not in errors


def test_output_never_replaces_input(cli):
    Path("a.txt").write_text("This is the text.")
    assert "also an input" in cli("tag", "a.txt", "-o", "a.txt")[2]
    assert Path("a.txt").read_text() == "This is the text."


def test_terminal_output_is_a_table(cli, speech, monkeypatch):
    Path("a.txt").write_text(speech, "utf-8")
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    output = cli("discover", "a.txt", "--top", "3")[1]
    assert "\t" not in output
    assert "expression" in output.splitlines()[0]
    assert len(output.splitlines()) == 2 + 3


def test_warnings_are_printed_once_with_flags(cli):
    Path("texts").mkdir()
    Path("texts/a.txt").write_text("Yes. No. Perhaps.")
    Path("texts/empty.txt").touch()
    status, _, errors = cli("discover", "texts", "-l", "en", "--all")
    assert status == 0
    assert errors.count("empty.txt") == 1
    assert errors.count("Pass --all, lower --min-count") == 1


def test_explain_reads_the_corpus_and_settings_of_a_lexicon(cli, speech):
    Path("a.txt").write_text(speech, "utf-8")
    cli("discover", "a.txt", "--min-count", "400", "-o", "a.tsv")
    status, output, _ = cli("explain", "United States", "--lexicon", "a.tsv")
    assert status == 0
    assert "below the minimum count of 400. Try --min-count" in " ".join(output.split())


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "phraseme", "discover", "--help"]
    process = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "--min-count" in process.stdout
    assert not any(name in process.stderr for name in ("numpy", "pyarrow", "numba", "rich"))


def run_buffered(command, text="", **options):
    """Run `command` with a buffered standard output. Return its status and standard error."""
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONUNBUFFERED"}
    process = subprocess.run(
        command, input=text, text=True, stderr=subprocess.PIPE, env=environment, **options
    )
    return process.returncode, process.stderr.removeprefix(NOTICE + "\n")


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="requires /dev/full")
@pytest.mark.parametrize(
    ("command", "sentence_count"),
    [(TAG_COMMAND, 1), (TAG_COMMAND, 1_000), ([*COMMAND, "--help"], 0)],
    ids=["fails at flush", "fails at write", "help"],
)
def test_full_standard_output_prints_one_line(command, sentence_count):
    with Path("/dev/full").open("w") as device:
        result = run_buffered(command, "We cut red tape. " * sentence_count, stdout=device)
    assert result == (1, "phraseme: standard output: No space left on device.\n")


@pytest.mark.skipif(os.name != "posix", reason="requires POSIX file descriptors")
def test_closed_standard_output_prints_one_line():
    result = run_buffered(TAG_COMMAND, "We cut red tape.", preexec_fn=lambda: os.close(1))
    assert result == (1, "phraseme: I/O error: Bad file descriptor.\n")


@pytest.mark.skipif(os.name != "posix", reason="requires POSIX pipes")
def test_closed_pipe_is_not_an_error():
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer, "w") as pipe:
        assert run_buffered(TAG_COMMAND, "We cut red tape.", stdout=pipe) == (0, "")
