"""Making a `ProcessPool` deterministic."""

import time

from phraseme.runtime.processes import ProcessPool

TIMEOUT_SECONDS = 120


def wait_until(condition):
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def wait_for_children(monkeypatch):
    """Make every pool start all of its children, and wait until they can take items."""
    start_children = ProcessPool.start_children

    def start_and_wait(pool, _start_seconds=0):
        start_children(pool)
        wait_until(lambda: pool._idle_children.qsize() >= pool._max_child_count)

    monkeypatch.setattr(ProcessPool, "_all_children", set())
    monkeypatch.setattr(ProcessPool, "start_children", start_and_wait)
    monkeypatch.setattr(ProcessPool, "start_children_on_contention", start_and_wait)
