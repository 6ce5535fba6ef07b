"""A pool gives the function's results, whatever happens to its children."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from phraseme.runtime.processes import ProcessPool
from tests.support.processes import wait_for_children, wait_until

# A child process cannot import a test module, so the function is `eval`.
PROCESS_ID = "__import__('os').getpid()"


@pytest.fixture
def pool(monkeypatch):
    wait_for_children(monkeypatch)
    with ProcessPool(eval, 2) as pool:
        pool.start_children()
        yield pool


def test_idle_children_take_the_items(pool):
    results = [pool(f"{index}, {PROCESS_ID}, print('noise')") for index in range(4)]
    indexes, process_ids, _ = zip(*results, strict=True)
    assert indexes == (0, 1, 2, 3)
    assert len(set(process_ids) - {os.getpid()}) == 2


def test_item_of_a_crashed_child_is_processed_by_the_caller(pool):
    crash = f"{PROCESS_ID} == {os.getpid()} or __import__('os')._exit(1)"
    assert list(map(pool, [crash, crash, PROCESS_ID])) == [True, True, os.getpid()]


def test_error_in_a_child_is_raised(pool):
    with pytest.raises(ZeroDivisionError):
        pool("1 / 0")


def test_concurrent_pools_share_the_limit(pool):
    with ProcessPool(eval, 2) as second_pool:
        second_pool._start_child(second_pool._stack)
        assert len(ProcessPool._all_children) == 2


def test_missing_interpreter_changes_no_result(monkeypatch, tmp_path):
    monkeypatch.setattr(sys, "executable", str(tmp_path / "missing"))
    with ProcessPool(eval, 1) as pool:
        pool.start_children()
        assert pool("1 + 1") == 2


@pytest.mark.skipif(os.name != "posix", reason="Signal 0 tests for a process only on POSIX.")
def test_waiting_threads_start_a_child_which_ends_with_the_pool():
    process_ids = {os.getpid()}
    with ProcessPool(eval, 1) as pool, ThreadPoolExecutor(2) as threads:
        pool.start_children_on_contention(0.05)

        def has_child_result():
            process_ids.update(
                threads.map(pool, [f"__import__('time').sleep(0.2) or {PROCESS_ID}"] * 2)
            )
            return len(process_ids) == 2

        wait_until(has_child_result)
    [child_id] = process_ids - {os.getpid()}
    with pytest.raises(ProcessLookupError):
        os.kill(child_id, 0)


def test_interpreter_exits_while_a_pool_is_open():
    script = (
        "from phraseme.runtime.workers import Workers\n"
        "results = Workers(2).map_gil_bound(abs, range(-100, 0), 1)\n"
        "print(next(results))"
    )
    output = subprocess.check_output(
        [sys.executable, "-c", script], stderr=subprocess.STDOUT, timeout=120
    )
    assert output.split() == [b"100"]
