"""The HTTP routes of the start page and of each project's page."""

import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, cast, get_args

import pyarrow.compute as pc

from phraseme.errors import PhrasemeError, require_choice
from phraseme.formats.lexicons.columns import get_string_column
from phraseme.lexicon.lexicon import Lexicon
from phraseme.lexicon.loading import load_lexicon
from phraseme.webapp.corpus_loader import CORPUS_CHANGED_NOTICE
from phraseme.webapp.messages import Notice, path_labels
from phraseme.webapp.project_files import ConflictPolicy
from phraseme.webapp.project_jobs import RESULT_FILES
from phraseme.webapp.project_manager import ProjectManager
from phraseme.webapp.projects import Project
from phraseme.webapp.routes import build_session_routes
from phraseme.webapp.server import CONTENT_TYPES, Request, Response, Route
from phraseme.webapp.settings import describe_controls, parse_settings
from phraseme.webapp.workflows import GROUP_LABELS, WORKFLOWS

# A previewed result has inline scripts. The sandbox gives it no access to the page or the server.
PREVIEW_POLICY = (
    "sandbox allow-scripts; default-src 'none'; style-src 'unsafe-inline'; "
    "script-src 'unsafe-inline'; img-src data:; frame-ancestors 'self'"
)

ProjectHandler = Callable[[Project, Request], object]


def build_project_routes(projects: ProjectManager, sample_path: Path) -> dict[str, Route]:
    """Each request names its project in the query, so two tabs can have different ones open."""

    def get_project(request: Request) -> Project:
        project = projects.get_project(request.query.get("project", ""))
        path_labels.set(project.path_labels)
        return project

    def make_route(handle: ProjectHandler) -> Route:
        return lambda request: handle(get_project(request), request)

    def make_overview_route(update_project: Callable[[str], None]) -> Route:
        def handle_request(request: Request) -> object:
            update_project(request.query.get("project", ""))
            return _describe_overview(projects)

        return handle_request

    def create_project(request: Request) -> object:
        settings = parse_settings(request.read_json(dict[str, Any]))
        return {"name": projects.create_project(request.query.get("project", ""), settings).name}

    def rename_project(request: Request) -> object:
        names = (request.query.get(parameter, "") for parameter in ("project", "name"))
        return {"name": projects.rename_project(*names).name}

    def add_sample(project: Project, request: Request) -> object:
        return _add_file(project, request, sample_path.name, [sample_path.read_bytes()])

    def copy_glossary(project: Project, request: Request) -> object:
        source = projects.get_project(request.query.get("source", ""))
        return _add_file(project, request, f"{source.name}.xlsx", [_export_decided(source)])

    return build_session_routes(lambda request: get_project(request).get_session()) | {
        "GET projects": lambda _: _describe_overview(projects),
        "POST create": create_project,
        "POST rename": rename_project,
        "POST delete": make_overview_route(projects.delete_project),
        "POST undelete": make_overview_route(projects.restore_project),
        "POST erase": make_overview_route(projects.erase_project),
        "GET project": make_route(lambda project, _: _describe_project(project)),
        "POST upload": make_route(_upload_file),
        "POST sample": make_route(add_sample),
        "POST copy-glossary": make_route(copy_glossary),
        "POST remove": make_route(_remove_file),
        "POST restore": make_route(_restore_file),
        "POST settings": make_route(_save_settings),
        "POST run": make_route(lambda project, _: project.start_job()),
        "POST stop": make_route(lambda project, _: project.job.cancel(wait=False)),
        "GET result": make_route(_send_result),
        "POST notices": make_route(lambda project, _: _list_notices(project)),
    }


def _describe_overview(projects: ProjectManager) -> dict[str, Any]:
    return {
        "directory": str(projects.directory),
        "projects": projects.list_projects(),
        "deleted_projects": projects.list_deleted_projects(),
        "workflows": WORKFLOWS,
        "group_labels": GROUP_LABELS,
        "controls": describe_controls(),
    }


def _describe_project(project: Project) -> dict[str, Any]:
    # The status is read first: if the job has ended, its result is complete.
    job = {name: getattr(project.job, name) for name in ("stage", "progress", "is_cancelled")}
    job["error"] = project.job.error
    result = None
    if not job["stage"] and (paths := project.list_result_paths()):
        labels, outcome = RESULT_FILES.get(project.workflow.job, {}), project.load_outcome()
        result = {
            "summary": outcome.summary,
            "warnings": outcome.warnings,
            "modified": paths[0].stat().st_mtime,
            "changes": project.list_changes(),
            "downloads": {path.name: labels[path.name] for path in paths if path.name in labels},
        }
    return {
        "name": project.name,
        "settings": project.load_settings(),
        "files": project.describe_files(),
        "job": job,
        "result": result,
    }


def _add_file(project: Project, request: Request, name: str, chunks: Iterable[bytes]) -> object:
    project.prepare_change()
    file_input = project.get_file_input(request.query.get("group", "texts"))
    policy = request.query.get("on_conflict", "ask")
    require_choice("on_conflict", policy, get_args(ConflictPolicy))
    displaced_names = project.groups[file_input.group].add(
        name, request.remaining_bytes, chunks, cast(ConflictPolicy, policy), file_input.is_single
    )
    return {"conflicts": displaced_names}


def _upload_file(project: Project, request: Request) -> object:
    return _add_file(project, request, request.query.get("file", ""), request.iter_chunks())


def _remove_file(project: Project, request: Request) -> None:
    project.prepare_change()
    file_input = project.get_file_input(request.query.get("group", "texts"))
    project.groups[file_input.group].remove(request.query.get("file", ""))


def _restore_file(project: Project, request: Request) -> None:
    project.prepare_change()
    file_input = project.get_file_input(request.query.get("group", "texts"))
    project.groups[file_input.group].restore(request.query.get("file", ""), file_input.is_single)


def _save_settings(project: Project, request: Request) -> None:
    """Only the settings in the body change, so one tab does not revert those of another."""
    project.prepare_change()
    changes = request.read_json(dict[str, Any])
    project.save_settings(parse_settings(vars(project.load_settings()) | changes))


def _export_decided(project: Project) -> bytes:
    """Return a workbook of the entries that were accepted or rejected in `project`."""
    lexicon = load_lexicon(project.lexicon_path)
    table = lexicon.table.filter(pc.not_equal(get_string_column(lexicon.table, "decision"), ""))
    if not len(table):
        raise PhrasemeError(f"“{project.name}” has no decisions yet. Open it, and accept entries.")
    with tempfile.TemporaryDirectory() as directory:
        Lexicon(table, lexicon.about).write(path := Path(directory, "glossary.xlsx"))
        return path.read_bytes()


def _send_result(project: Project, request: Request) -> Response:
    """Send a result as a download, or with the parameter `preview` as a page."""
    paths = {path.name: path for path in project.list_result_paths()}
    if (path := paths.get(request.query.get("file", ""))) is None:
        raise PhrasemeError(f"There is no such result. Press “{project.workflow.action}”.")
    if "preview" in request.query and path.suffix == ".html":
        return Response(path.read_bytes(), CONTENT_TYPES[".html"], security_policy=PREVIEW_POLICY)
    return Response(path.read_bytes(), download_name=f"{project.name}-{path.name}")


def _list_notices(project: Project) -> list[Notice]:
    """Return the review session's notices, then the warnings that only the job had."""
    notices, changes = project.get_session().get_notices(), project.list_changes()
    if changes or CORPUS_CHANGED_NOTICE in notices:
        notices = [notice for notice in notices if notice != CORPUS_CHANGED_NOTICE]
        notices.insert(0, Notice("This list is older than its files.", changes, is_stale=True))
    known_texts = {text for notice in notices for text in (notice.text, *notice.details)}
    warnings = project.load_outcome().warnings
    return notices + [Notice(text) for text in warnings if text not in known_texts]
