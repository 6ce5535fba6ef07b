"""Child processes, for work that holds the GIL or is not thread-safe.

The children run this module, so it imports nothing heavy. `multiprocessing` would import the user's
main script in each of them, which fails unless that script has a `__main__` guard.
"""

import os
import pickle
import sys
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from queue import Empty, SimpleQueue
from subprocess import DEVNULL, PIPE, Popen
from threading import Event, Thread, get_ident
from typing import Any, ClassVar, Generic, Self, TypeVar

from phraseme.runtime.startup import block_unused_imports, tune_process

Item = TypeVar("Item")
Result = TypeVar("Result")

# If threads wait for this share of their time, a core is idle, and a child can use it.
MIN_WAIT_SHARE = 0.4
SAMPLE_INTERVAL_SECONDS = 0.1
# What a child that has failed or was killed causes in its parent.
CHILD_ERRORS = (OSError, EOFError, ValueError, pickle.UnpicklingError)


class ProcessPool(Generic[Item, Result]):
    """Calls `function` in an idle child process, or else in the calling thread.

    Pass it to `Workers.map`. No call waits for a child to start. The item of a child that fails is
    processed again by the caller, which raises its error. `function` must be picklable.
    """

    # Pools that run at the same time, such as a reader's and an annotator's, share the cores.
    _all_children: ClassVar[set[Popen[bytes]]] = set()

    def __init__(self, function: Callable[[Item], Result], max_child_count: int) -> None:
        self._function, self._max_child_count = function, max_child_count
        self._stack = ExitStack()
        self._idle_children: SimpleQueue[Popen[bytes]] = SimpleQueue()
        self._calling_threads: set[int] = set()  # those that run `function` themselves

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        # A daemon thread cannot be joined then. The children end when their input closes.
        if not sys.is_finalizing():
            self._stack.close()

    def __call__(self, item: Item) -> Result:
        with suppress(Empty, *CHILD_ERRORS):
            child = self._idle_children.get_nowait()
            result: Result = _send_request(child, pickle.dumps(item))
            self._idle_children.put(child)
            return result
        self._calling_threads.add(get_ident())
        try:
            return self._function(item)
        finally:
            self._calling_threads.remove(get_ident())

    def start_children(self) -> None:
        """Start every child now, for a caller that knows that its work is long enough."""
        for _ in range(self._max_child_count):
            self._start_child(self._stack)

    def start_children_on_contention(self, start_seconds: float) -> None:
        """Start a child whenever the threads have waited as long as its start will take."""
        is_closed = Event()

        def monitor_threads() -> None:
            with ExitStack() as stack:
                thread_seconds, start_cpu_time = 0.0, time.process_time()
                while not is_closed.wait(SAMPLE_INTERVAL_SECONDS):
                    thread_seconds += SAMPLE_INTERVAL_SECONDS * len(self._calling_threads)
                    wait_seconds = thread_seconds - (time.process_time() - start_cpu_time)
                    if wait_seconds > max(start_seconds, MIN_WAIT_SHARE * thread_seconds):
                        self._start_child(stack)
                        thread_seconds, start_cpu_time = 0.0, time.process_time()

        if self._max_child_count > 0:
            _start_thread(monitor_threads, is_closed.set, self._stack)

    def _start_child(self, stack: ExitStack) -> None:
        """Start a child that ends with `stack`. It gets items once it has loaded the function."""
        if len(self._all_children) >= self._max_child_count:
            return

        def load_function() -> None:
            with suppress(*CHILD_ERRORS):
                _send_request(child, pickle.dumps(self._function))
                self._idle_children.put(child)

        with suppress(OSError):
            # With -P, a module in the working directory cannot shadow one on this process's path.
            child = Popen(
                [sys.executable, "-P", "-m", __name__],
                stdin=PIPE,
                stdout=PIPE,
                stderr=DEVNULL,
                env=os.environ | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))},
            )
            self._all_children.add(child)
            stack.callback(self._remove_child, child)
            _start_thread(load_function, child.kill, stack)

    def _remove_child(self, child: Popen[bytes]) -> None:
        self._all_children.discard(child)
        # Closing the input flushes it, which fails if the child has not read all of it.
        with suppress(OSError), child:
            pass


def _start_thread(run: Callable[[], None], stop: Callable[[], None], stack: ExitStack) -> None:
    """Call `run` on a new thread. When `stack` closes, call `stop` and wait for the thread."""
    thread = Thread(target=run, daemon=True)
    thread.start()
    stack.callback(thread.join)
    stack.callback(stop)


def _send_request(child: Popen[bytes], message: bytes) -> Any:
    """Send a pickle to `child`, and return its reply."""
    assert child.stdin and child.stdout
    child.stdin.write(message)
    child.stdin.flush()
    return pickle.load(child.stdout)


def _serve_calls() -> None:
    """Read a function, and then its arguments, from standard input. Reply to each."""
    tune_process()
    output, sys.stdout = sys.stdout.buffer, sys.stderr
    with block_unused_imports():
        function, reply = pickle.load(sys.stdin.buffer), None
        while True:
            output.write(pickle.dumps(reply))
            output.flush()
            reply = function(pickle.load(sys.stdin.buffer))  # EOFError ends an orphaned child.


if __name__ == "__main__":
    _serve_calls()
