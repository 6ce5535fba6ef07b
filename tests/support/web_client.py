"""An HTTP client for the web app's routes, and small lexicons to review with it."""

import json
import time
import urllib.error
import urllib.request
from contextlib import contextmanager
from urllib.parse import urlencode

import pyarrow as pa
import pytest

import phraseme

# The server is on the loopback interface, so any configured proxy must be ignored.
OPENER = urllib.request.build_opener(urllib.request.ProxyHandler({}))
TIMEOUT_SECONDS = 120


class WebClient:
    """Sends requests to the server at `url`, for one project if `project` is set."""

    def __init__(self, url, project=""):
        self.url, self.project = url, project

    def send(self, route, data=None, **query):
        """Return the response's bytes. With `data` the request is a POST."""
        url = f"{self.url}{route}?{urlencode({'project': self.project, **query})}"
        with OPENER.open(url, data, timeout=TIMEOUT_SECONDS) as response:
            return response.read()

    def get(self, route):
        return json.loads(self.send(route))

    def post(self, route, **body):
        return json.loads(self.send(route, json.dumps(body).encode()))

    def post_file(self, route, name, content=b"", **query):
        return json.loads(self.send(route, content, file=name, **query))

    def get_error(self, route, **body):
        """Return the message of a POST that must fail with status 400."""
        with pytest.raises(urllib.error.HTTPError, match="400") as raised:
            self.post(route, **body)
        with raised.value as response:
            return json.load(response)["error"]

    def list_expressions(self, **filters):
        return [entry["expression"] for entry in self.post("entries", filters=filters)["entries"]]

    def download(self, format, **filters):
        return self.send("export", json.dumps({"format": format, "filters": filters}).encode())

    def wait_for_corpus(self):
        return _wait_until_idle(lambda: self.post("state")["corpus"])

    def wait_for_files(self):
        """Return the project's files in use, by name, once each has its summary."""

        def get_status():
            files = [file for file in self.get("project")["files"] if not file["is_removed"]]
            return {"stage": not all(file["summary"] for file in files), "files": files}

        return {file["name"]: file for file in _wait_until_idle(get_status)["files"]}

    def run_job(self, **settings):
        """Save any `settings`, run the project's job, and return its error message or ""."""
        self.post("settings", **settings)
        self.post("run")
        return self.wait_for_job()

    def wait_for_job(self):
        return _wait_until_idle(lambda: self.get("project")["job"])["error"]


def _wait_until_idle(get_status):
    deadline = time.monotonic() + 5 * TIMEOUT_SECONDS
    while (status := get_status())["stage"]:
        assert time.monotonic() < deadline, status
        time.sleep(0.05)
    return status


@contextmanager
def serve_review(*arguments, project="", workflow="expressions", **options):
    """Run `phraseme.review` in this process, and yield a client. `project` is created if new."""
    with phraseme.review(*arguments, wait=False, browser=False, **options) as server:
        client = WebClient(server.url, project)
        if project and project not in [item["name"] for item in client.get("projects")["projects"]]:
            client.project = client.post("create", workflow=workflow)["name"]
        yield client


def make_entry(expression, category="compound", count=10, lemmas=None, forms=(), **columns):
    return {
        "expression": expression,
        "lemmas": lemmas or expression,
        "pattern": "VERB ADP" if category.startswith("verb") else "ADJ NOUN",
        "category": category,
        "count": count,
        "score": 0.5,
        "variants": [{"form": form, "count": count} for form in forms or [expression]],
        **columns,
    }


def write_entries(path, entries, **metadata):
    phraseme.Lexicon(pa.Table.from_pylist(entries), metadata).write(path)
    return path


def export_entries(path, **options):
    """Export the review of the lexicon at `path`, and return its entries by expression."""
    output_path = path.with_name("exported.parquet")
    phraseme.review(path, output=output_path, **options)
    return {entry["expression"]: entry for entry in phraseme.load(output_path)}
