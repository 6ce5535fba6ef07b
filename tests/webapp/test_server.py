"""Access control of the HTTP server, and the translation of messages for the page."""

import http.client
import json
from contextlib import closing
from urllib.parse import urlsplit

import pytest

from phraseme.webapp.messages import translate_message
from support.web_client import make_entry, serve_review, write_entries


def test_server_requires_its_token_host_and_origin(tmp_path):
    path = write_entries(tmp_path / "lexicon.tsv", [make_entry("red tape")])
    body = json.dumps({"key": "other:red tape", "decision": "accept"})
    with serve_review(path) as client:
        url = urlsplit(client.url)

        def send_request(path, **headers):
            with closing(http.client.HTTPConnection(url.netloc)) as connection:
                connection.request(
                    "POST" if path.endswith("decide") else "GET", path, body, headers
                )
                return connection.getresponse()

        assert url.hostname == "127.0.0.1"
        assert "default-src 'none'" in send_request(url.path).headers["Content-Security-Policy"]
        for invalid_path in ("/", "/decide", "/wrong/decide"):
            assert send_request(invalid_path).status == 403
        decide_path = url.path + "decide"
        assert send_request(decide_path, Host="other.test").status == 403
        for origin in ("http://other.test", "null"):
            assert send_request(decide_path, Origin=origin).status == 403
        assert send_request(url.path + "../server.py").status == 404
        assert client.list_expressions(status="accept") == []
        assert send_request(decide_path, Origin=f"http://{url.netloc}").status == 200


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        ("`min_count` must be at least 1, not 0.", "“Minimum count” must be at least 1, not 0."),
        (
            "No entry is left. Pass `all=True`, or lower `min_count`.",
            "No entry is left. Set “List doubtful candidates too”, or lower “Minimum count”.",
        ),
        ("It looks French. Set `language='fr'`.", "It looks French. Set “Language” to fr."),
        ("No tags. Use `phraseme.search()`. Or add text.", "No tags. Or add text."),
        (
            "It moved. Pass its path as `corpus`.",
            "It moved. Use its path as the corpus when you start the review.",
        ),
        ("a.txt is empty. Check it.", "a.txt is empty. Check it."),
    ],
)
def test_messages_name_controls_and_not_arguments(message, expected):
    assert translate_message(message) == expected
