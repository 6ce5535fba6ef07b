"""Starts the web app, on one lexicon or on a directory of projects."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from phraseme.corpus.corpus import Corpus
from phraseme.corpus.options import CorpusReadOptions
from phraseme.formats.sources import Sources
from phraseme.lexicon.review.state import ReviewedLexicon
from phraseme.webapp.cached_corpus import CorpusSource
from phraseme.webapp.corpus_loader import start_session
from phraseme.webapp.project_manager import ProjectManager
from phraseme.webapp.project_routes import build_project_routes
from phraseme.webapp.routes import build_lexicon_routes
from phraseme.webapp.server import Server

PAGE_DIRECTORY = Path(__file__).with_name("static") / "page"


def start_lexicon_server(
    review: ReviewedLexicon,
    lexicon_path: Path | None,
    corpus: Sources | Corpus | None,
    language: str | None,
    read_options: Mapping[str, Any],
    port: int,
) -> Server:
    """Serve the review page for one lexicon. `lexicon_path` is None for one held in memory."""
    name = lexicon_path.name if lexicon_path else "Lexicon"
    options = CorpusReadOptions(**read_options)
    source = CorpusSource(review.lexicon.about, lexicon_path, corpus, language, options)
    session = start_session(name, review, source)
    return Server(build_lexicon_routes(session), PAGE_DIRECTORY, port)


def start_project_server(directory: Path, sample_path: Path, port: int) -> Server:
    """Serve the start page, and the review page of each project in `directory`."""
    routes = build_project_routes(ProjectManager(directory), sample_path)
    return Server(routes, PAGE_DIRECTORY, port)
