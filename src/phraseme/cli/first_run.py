"""Shortens the first run after an installation, in which Numba compiles every kernel.

A process compiles one kernel at a time. So while the command compiles the kernels in the order of
their use, other processes compile them from the last one backwards, and fill the disk cache.
"""

import os
import pkgutil
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from subprocess import DEVNULL, Popen

from numba.core.sigutils import normalize_signature

from phraseme.runtime.kernel_cache import lookup_listeners

# A line has a kernel's qualified name, a tab and a signature. `training.kernel_list` writes it.
KERNEL_LIST_PATH = Path(__file__).with_name("kernels.tsv")
MAX_PROCESS_COUNT = 3
NOTICE = "Compiling for this computer. Later runs skip this step."


def read_kernel_list() -> list[list[str]]:
    """Return the name and the signature of each kernel of a default discovery, in order of use."""
    return [line.split("\t") for line in KERNEL_LIST_PATH.read_text("utf-8").splitlines()]


@contextmanager
def enable_parallel_compilation(enabled: bool) -> Iterator[None]:
    """If the first kernel is not in the cache, print NOTICE and start the compiling processes."""
    with ExitStack() as stack:

        def start_processes(_name: str, _signature: object, is_cached: bool) -> None:
            lookup_listeners.remove(start_processes)
            if is_cached:
                return
            print(NOTICE, file=sys.stderr)
            process_count = min((os.cpu_count() or 1) - 1, MAX_PROCESS_COUNT)
            for index in range(process_count):
                # -P keeps the working directory, which holds the user's files, out of `sys.path`.
                command = [sys.executable, "-P", "-m", __name__, str(index), str(process_count)]
                process = Popen(command, stdin=DEVNULL, stdout=DEVNULL, stderr=DEVNULL)
                stack.callback(stack.enter_context(process).terminate)

        if enabled:
            lookup_listeners.append(start_processes)
        yield


def compile_listed_kernels(process_index: int, process_count: int) -> None:
    """Compile every `process_count`-th kernel of the list, from its end."""
    for name, signature in read_kernel_list()[::-1][process_index::process_count]:
        # The cache's key is the signature as it is passed, and a call passes a tuple of types.
        argument_types, _ = normalize_signature(signature)
        pkgutil.resolve_name(name).compile(argument_types)


if __name__ == "__main__":
    from phraseme.runtime.startup import load_engines, tune_process

    tune_process()
    load_engines()
    compile_listed_kernels(*map(int, sys.argv[1:]))
