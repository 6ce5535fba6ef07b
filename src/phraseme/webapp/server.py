"""A single-user HTTP server on the loopback interface, closed to other users and other sites.

Every URL starts with a secret token, so pages use relative URLs and need no cookie, which the
browser would also send to every other port of this host.
"""

import json
import logging
import secrets
import socket
import threading
import webbrowser
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from io import BufferedIOBase
from pathlib import Path
from socketserver import ThreadingTCPServer
from typing import Any, Self, TypeVar
from urllib.parse import parse_qsl, quote

import msgspec

from phraseme.errors import PhrasemeError
from phraseme.webapp.messages import format_error

HOST = "127.0.0.1"
SHARED_STATIC_DIRECTORY = Path(__file__).with_name("static") / "shared"
MAX_JSON_BYTES = 16 << 20
CHUNK_BYTES = 1 << 20
SHUTDOWN_POLL_SECONDS = 0.1
# Not from `mimetypes`, which on Windows may map ".js" to text/plain.
CONTENT_TYPES = {
    ".html": "text/html; charset=utf-8",
    ".css": "text/css; charset=utf-8",
    ".js": "text/javascript; charset=utf-8",
    ".svg": "image/svg+xml",
}
SECURITY_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "frame-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'"
)
SECURITY_HEADERS = {
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}

Body = TypeVar("Body")

logger = logging.getLogger("phraseme")


@dataclass
class Request:
    """The query parameters of a request, and its body as a stream."""

    query: dict[str, str]
    remaining_bytes: int
    stream: BufferedIOBase

    def iter_chunks(self) -> Iterator[bytes]:
        """Yield the part of the body that has not been read yet."""
        while self.remaining_bytes:
            chunk = self.stream.read(min(self.remaining_bytes, CHUNK_BYTES))
            if not chunk:
                raise ConnectionResetError
            self.remaining_bytes -= len(chunk)
            yield chunk

    def read_json(self, body_type: type[Body]) -> Body:
        """Parse the body as JSON and validate it against `body_type`."""
        if self.remaining_bytes > MAX_JSON_BYTES:
            raise PhrasemeError(f"The request body exceeds {MAX_JSON_BYTES >> 20} MB.")
        try:
            # Unlike msgspec's parser, `json` accepts a lone surrogate, as in a truncated emoji.
            return msgspec.convert(json.loads(b"".join(self.iter_chunks())), body_type)
        except (ValueError, RecursionError, msgspec.ValidationError) as error:
            raise PhrasemeError(f"Invalid request body: {error}".replace("`", "")) from error


@dataclass(frozen=True)
class Response:
    """An HTTP response. With `download_name`, the browser saves the body as a file."""

    body: bytes
    content_type: str = "application/octet-stream"
    download_name: str = ""
    status: int = HTTPStatus.OK
    security_policy: str = SECURITY_POLICY


# Returns a `Response`, or a value to send as JSON: built-in types and dataclasses.
Route = Callable[[Request], object]


class Server(ThreadingTCPServer):
    """A running server. It serves on a background thread until `close`, or the end of a `with`.

    Args:
        routes: The handler for each "GET name" or "POST name". Any other name is looked up in
            `static_directory`, then among the shared static files.
        static_directory: The directory of the page's HTML, CSS and JavaScript.
        port: The TCP port. 0 selects a free one.

    Attributes:
        url: The page's address, which includes the secret token.
    """

    daemon_threads = True
    # On Windows, SO_REUSEADDR would let a second process bind the same port.
    allow_reuse_address = not hasattr(socket, "SO_EXCLUSIVEADDRUSE")
    request_queue_size = 64

    def __init__(self, routes: Mapping[str, Route], static_directory: Path, port: int = 0) -> None:
        try:
            super().__init__((HOST, port), _RequestHandler)
        except (OSError, OverflowError) as error:
            raise PhrasemeError(
                f"Cannot listen on port {port}: {error}. Choose another `port`, or omit it."
            ) from error
        self.routes = routes
        self.token = secrets.token_urlsafe(24)
        self.is_closed = False
        self.static_files = {
            path.name: path
            for directory in (SHARED_STATIC_DIRECTORY, static_directory)
            for path in directory.iterdir()
            if path.suffix in CONTENT_TYPES
        }
        self.url = f"http://{HOST}:{self.server_address[1]}/{self.token}/"
        self._thread = threading.Thread(
            target=self.serve_forever, args=[SHUTDOWN_POLL_SECONDS], daemon=True
        )
        self._thread.start()

    def open_in_browser(self) -> None:
        """Open `url` in the default browser, on a thread because a text-mode browser blocks."""
        threading.Thread(target=webbrowser.open, args=[self.url], daemon=True).start()

    def wait(self) -> None:
        """Block until Ctrl+C or `close`."""
        with suppress(KeyboardInterrupt):
            while self._thread.is_alive():
                self._thread.join(0.5)  # On Windows, Ctrl+C interrupts only a join with a timeout.

    def close(self) -> None:
        """Stop serving, on open keep-alive connections too, and release the port."""
        self.is_closed = True
        self.shutdown()
        self.server_close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class _RequestHandler(BaseHTTPRequestHandler):
    server: Server
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self) -> None:
        with suppress(ConnectionError):  # The user may close the tab during a request.
            super().handle()

    def _handle_request(self) -> None:
        path, _, query = self.path.partition("?")
        token, slash, route_name = path[1:].partition("/")
        content_length = self.headers.get("Content-Length", "0")
        if not (slash and content_length.isdecimal() and self._is_authorized(token)):
            self.close_connection = True
            message = b"Open the whole address that phraseme printed when it last started."
            self._send_response(Response(message, "text/plain", status=HTTPStatus.FORBIDDEN))
            return
        request = Request(dict(parse_qsl(query)), int(content_length), self.rfile)
        response = self._dispatch_request(route_name or "index.html", request)
        # Drain the body: a browser that is still uploading would otherwise report a connection
        # error in place of the response.
        for _chunk in request.iter_chunks():
            pass
        self._send_response(response)

    do_GET = do_POST = _handle_request

    def _is_authorized(self, token: str) -> bool:
        """Check `token`, Host (against DNS rebinding) and Origin (against cross-site requests)."""
        host = self.headers.get("Host", "")
        return (
            not self.server.is_closed
            and host.partition(":")[0] in (HOST, "localhost")
            and self.headers.get("Origin", f"http://{host}") == f"http://{host}"
            and secrets.compare_digest(token.encode(), self.server.token.encode())
        )

    def _dispatch_request(self, route_name: str, request: Request) -> Response:
        try:
            if route := self.server.routes.get(f"{self.command} {route_name}"):
                result = route(request)
                return result if isinstance(result, Response) else _build_json_response(result)
            if self.command == "GET" and (path := self.server.static_files.get(route_name)):
                return Response(path.read_bytes(), CONTENT_TYPES[path.suffix])
            return _build_json_response({"error": "There is no such page."}, HTTPStatus.NOT_FOUND)
        except PhrasemeError as error:
            return _build_json_response({"error": format_error(error)}, HTTPStatus.BAD_REQUEST)
        except ConnectionError:
            raise
        except Exception as error:
            logger.exception("The request for %s failed.", route_name)
            status = HTTPStatus.INTERNAL_SERVER_ERROR
            return _build_json_response({"error": format_error(error)}, status)

    def _send_response(self, response: Response) -> None:
        headers = SECURITY_HEADERS | {
            "Content-Security-Policy": response.security_policy,
            "Content-Type": response.content_type,
            "Content-Length": str(len(response.body)),
        }
        if response.download_name:
            encoded_name = quote(response.download_name, safe="", errors="replace")
            headers["Content-Disposition"] = f"attachment; filename*=UTF-8''{encoded_name}"
        self.send_response(response.status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(response.body)

    def log_message(self, format: str, *args: Any) -> None:
        """Disable the access log, because every line would contain the token."""


def _build_json_response(value: object, status: int = HTTPStatus.OK) -> Response:
    body = json.dumps(msgspec.to_builtins(value)).encode()
    return Response(body, "application/json", status=status)
