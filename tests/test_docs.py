"""The examples in the README, the tutorials and the public docstrings run."""

import doctest
import importlib
import inspect
import lzma
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

import phraseme
from support.bitexts import PAIRS

ROOT = Path(__file__).parent.parent
PAGES = [
    "README.md",
    *(path.relative_to(ROOT).as_posix() for path in sorted(ROOT.glob("docs/getting-started/*.md"))),
]
CODE_BLOCK = re.compile(r"(?ms)(?:`([\w.]+)`:\n\n)?^```(\w+)\n(.*?)^```")
# The installation is what runs this test.
INSTALL_COMMANDS = ("make ", "pip ")


def write_user_files(speech):
    """Write the inputs that the examples take for granted."""
    for directory in ("texts", "manuals"):
        Path(directory).mkdir()
    Path("texts/speeches.txt").write_bytes(lzma.decompress(phraseme.DEMO.read_bytes()))
    for name in ("manuals/a.txt", "news.txt"):
        Path(name).write_text(speech, "utf-8")
    units = "".join(
        f'<tu><tuv xml:lang="en"><seg>{source}</seg></tuv>'
        f'<tuv xml:lang="fr"><seg>{target}</seg></tuv></tu>'
        for source, target in PAIRS[:200]
    )
    Path("memory.tmx").write_text(f"<tmx><header srclang='en'/><body>{units}</body></tmx>", "utf-8")


def run_command(line, cli):
    """Run one line of a shell example, and return its standard output."""
    program, *arguments = shlex.split(line, comments=True)
    if program != "phraseme":
        program = sys.executable if program == "python" else program
        arguments = ["-p", *arguments] if program == "mkdir" else arguments
        return subprocess.run([program, *arguments], check=True, capture_output=True).stdout
    status, output, messages = cli(*arguments)
    assert status == 0, f"{line}\n{messages}"
    return output


@pytest.mark.slow
@pytest.mark.parametrize("page", PAGES)
def test_page_examples_run(page, cli, speech, monkeypatch):
    monkeypatch.setattr("webbrowser.open", lambda url: True)
    monkeypatch.setattr("phraseme.webapp.server.Server.wait", lambda server: None)
    write_user_files(speech)
    blocks, namespace = CODE_BLOCK.findall((ROOT / page).read_text("utf-8")), {}
    assert blocks
    for file_name, language, code in blocks:
        if language == "python":
            exec(code, namespace)
        elif language == "console":
            command, _, _, *rows = code.splitlines()
            actual = run_command(command.removeprefix("$ "), cli).splitlines()[1:]
            assert [row.split("\t")[0] for row in actual] == [row.split("  ")[0] for row in rows]
        elif language == "sh":
            for line in code.replace("\\\n", "").splitlines():
                if line and not line.startswith(INSTALL_COMMANDS):
                    run_command(line, cli)
        else:
            Path(file_name).write_text(code, "utf-8")


@pytest.mark.slow
@pytest.mark.parametrize(
    "name", [name for name in phraseme.__all__ if callable(getattr(phraseme, name))]
)
def test_docstring_examples_run(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    member = getattr(phraseme, name)
    namespace = vars(importlib.import_module(member.__module__)) | {"phraseme": phraseme}
    runner, messages = doctest.DocTestRunner(), []
    for example in doctest.DocTestFinder().find(member, globs=namespace):
        runner.run(example, out=messages.append)
    assert not runner.failures, "".join(messages)
    if not isinstance(member, type):
        assert runner.tries
        assert all(f"\n{title}:" in inspect.getdoc(member) for title in ("Args", "Raises"))
