"""A MkDocs hook that generates the command and API references from the code."""

import inspect
from argparse import ArgumentParser, _SubParsersAction
from collections.abc import Iterator
from typing import Any

from mkdocs.structure.files import File, Files

import phraseme
from phraseme.cli.arguments import build_parser


def iter_command_sections(parser: ArgumentParser) -> Iterator[str]:
    """Yield a Markdown section with the help of each command under `parser`."""
    groups = [action for action in parser._actions if isinstance(action, _SubParsersAction)]
    if not groups:
        yield f"## {parser.prog}\n\n```text\n{parser.format_help()}```\n"
    for group in groups:
        for command in group.choices.values():
            yield from iter_command_sections(command)


def iter_api_sections() -> Iterator[str]:
    """Yield a mkdocstrings directive for each public function and class."""
    # A dictionary drops aliases such as `Phraser`.
    members = dict.fromkeys(
        member for name in phraseme.__all__ if callable(member := getattr(phraseme, name))
    )
    for title, is_selected in ("Functions", inspect.isfunction), ("Classes", inspect.isclass):
        yield f"## {title}\n"
        for member in filter(is_selected, members):
            yield f"::: {member.__module__}.{member.__qualname__}\n"


def on_files(files: Files, config: Any) -> Files:
    pages = {
        "reference/commands.md": ["# Commands\n", *iter_command_sections(build_parser())],
        "reference/api.md": [
            "# Python API\n\nImport every name from `phraseme`.\n",
            *iter_api_sections(),
        ],
    }
    for path, sections in pages.items():
        files.append(File.generated(config, path, content="\n".join(sections)))
    return files
