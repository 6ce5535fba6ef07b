"""Batches that a child process annotates give the same bytes."""

import pytest

import phraseme
from phraseme.runtime import processes
from tests.support.processes import wait_for_children

TEXTS = [f"Mr Smith gave form {number} up.\nNo red tape took\nplace here." for number in range(20)]


@pytest.mark.parametrize("output_format", ["jsonl", "cupt"])
def test_output_is_that_of_one_thread(monkeypatch, output_format):
    arguments = {"lexicon": ["red tape"], "unlisted": True, "to": output_format, "shard_size": 200}
    expected = phraseme.annotate(iter(TEXTS), "en", jobs=1, **arguments)
    assert expected.count("red tape") >= len(TEXTS)

    replies, send_request = [], processes._send_request

    def record_reply(child, message):
        replies.append(reply := send_request(child, message))
        return reply

    monkeypatch.setattr(processes, "_send_request", record_reply)
    wait_for_children(monkeypatch)
    assert phraseme.annotate(iter(TEXTS), "en", jobs=2, **arguments) == expected
    assert any(replies)
