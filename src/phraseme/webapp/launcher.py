"""Starting the review server, and printing its address."""

import sys
from pathlib import Path
from typing import Any

from phraseme.corpus.corpus import Corpus
from phraseme.errors import PhrasemeError
from phraseme.formats.sources import Sources, get_source_paths, resolve_sources
from phraseme.lexicon.lexicon import Lexicon
from phraseme.lexicon.review.importing import open_review
from phraseme.lexicon.review.transfer import resolve_decisions_path
from phraseme.options.values import File
from phraseme.webapp.app import start_lexicon_server, start_project_server
from phraseme.webapp.server import Server

DEFAULT_PROJECT_DIRECTORY = "~/phraseme"


def print_status(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def launch_projects(directory: File | None, demo: Path, port: int) -> Server:
    """Serve the start page, which keeps its projects under `directory`."""
    path = Path(directory or DEFAULT_PROJECT_DIRECTORY).expanduser().absolute()
    server = start_project_server(path, demo, port)
    print_status(f"Review at {server.url}\nFiles are stored in {path}")
    return server


def launch_review(
    lexicon: Lexicon,
    source: File | Lexicon,
    decisions: File | None,
    corpus: Sources | Corpus | None,
    language: str | None,
    read_options: dict[str, Any],
    port: int,
) -> Server:
    """Serve the review of `lexicon`, which was loaded from `source`."""
    if not (corpus is None or isinstance(corpus, Corpus)):
        for path in get_source_paths(resolve_sources(corpus)):
            if not path.exists():
                raise PhrasemeError(f"{path} does not exist. Check `corpus`.")
    state = open_review(lexicon, resolve_decisions_path(source, decisions))
    lexicon_path = None if isinstance(source, Lexicon) else Path(source)
    server = start_lexicon_server(state, lexicon_path, corpus, language, read_options, port)
    print_status(f"Review at {server.url}\nDecisions are stored in {state.store.path}")
    return server


def run_server(server: Server, browser: bool, wait: bool) -> Server | None:
    """Optionally open the page. With `wait`, serve until interrupted; otherwise return `server`."""
    if browser:
        server.open_in_browser()
    if not wait:
        return server
    print_status("Press Ctrl+C to stop.")
    with server:
        server.wait()
    return None
