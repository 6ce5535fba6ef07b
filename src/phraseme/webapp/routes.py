"""The HTTP routes of the review page."""

import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from phraseme.errors import PhrasemeError
from phraseme.webapp import request_bodies as bodies
from phraseme.webapp.explorer_routes import build_explorer_routes
from phraseme.webapp.project_files import sanitize_file_name
from phraseme.webapp.server import Request, Route
from phraseme.webapp.session import ReviewSession

MAX_IMPORT_BYTES = 1 << 30

Body = TypeVar("Body")


def build_lexicon_routes(session: ReviewSession) -> dict[str, Route]:
    """Return the routes of a server that has one lexicon and no start page."""
    return build_session_routes(lambda _: session) | {"GET projects": lambda _: None}


def build_session_routes(get_session: Callable[[Request], ReviewSession]) -> dict[str, Route]:
    """Return the routes that act on the review which `get_session` finds for a request."""

    def call_method(request: Request, method: Callable[..., object], *arguments: object) -> object:
        session = get_session(request)
        with session.lock:
            session.review.refresh()  # Another server may have written to the same store.
            return method(session, *arguments)

    def make_route(method: Callable[[ReviewSession], object]) -> Route:
        return lambda request: call_method(request, method)

    def make_json_route(
        method: Callable[[ReviewSession, Body], object], body_type: type[Body]
    ) -> Route:
        return lambda request: call_method(request, method, request.read_json(body_type))

    def import_upload(request: Request) -> object:
        file_name = sanitize_file_name(request.query.get("file", ""))
        if request.remaining_bytes > MAX_IMPORT_BYTES:
            raise PhrasemeError(
                f"{file_name} exceeds the {MAX_IMPORT_BYTES >> 30} GB import limit."
            )
        with tempfile.TemporaryDirectory() as directory:
            path = Path(directory, file_name)
            with path.open("wb") as file:
                file.writelines(request.iter_chunks())
            try:
                return call_method(request, ReviewSession.import_file, path)
            except PhrasemeError as error:  # The user knows the file by its name, not by this copy.
                raise PhrasemeError(str(error).replace(str(path), file_name)) from error

    return {
        "POST lexicon": make_route(ReviewSession.describe_lexicon),
        "POST state": make_route(ReviewSession.get_state),
        "POST notices": make_route(ReviewSession.get_notices),
        "POST entries": make_json_route(ReviewSession.list_entries, bodies.EntriesBody),
        "POST summaries": make_json_route(ReviewSession.summarize_entries, bodies.SummariesBody),
        "POST entry": make_json_route(ReviewSession.describe_entry, bodies.EntryBody),
        "POST concordance": make_json_route(
            ReviewSession.get_concordance_page, bodies.ConcordanceBody
        ),
        "POST decide": make_json_route(ReviewSession.set_decision, bodies.DecideBody),
        "POST decide-all": make_json_route(ReviewSession.set_all_decisions, bodies.DecideAllBody),
        "POST edit": make_json_route(ReviewSession.update_entry, bodies.EditBody),
        "POST translation": make_json_route(
            ReviewSession.toggle_translation, bodies.TranslationBody
        ),
        "POST merge": make_json_route(ReviewSession.merge_entry, bodies.MergeBody),
        "POST add": make_json_route(ReviewSession.add_entry, bodies.AddBody),
        "POST undo": make_route(ReviewSession.undo_action),
        "POST import": import_upload,
        "POST resolve-conflicts": make_json_route(
            ReviewSession.resolve_conflicts, bodies.ResolveConflictsBody
        ),
        "POST export-size": make_json_route(ReviewSession.count_exported, bodies.EntryFilters),
        "POST export": make_json_route(ReviewSession.export_entries, bodies.ExportBody),
        "POST rerank": lambda request: get_session(request).rerank_entries(),
    } | build_explorer_routes(get_session)
