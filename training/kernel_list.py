"""Write the list of kernels that the first run of the command compiles in parallel.

Run this after a kernel of the default discovery is added, removed or given other argument types.
"""

import subprocess
import sys

import phraseme
from phraseme.cli.first_run import KERNEL_LIST_PATH
from phraseme.runtime.kernel_cache import lookup_listeners


def write_kernel_list() -> None:
    """Record the kernels that the demo loads from a warm cache, which omits the inlined ones."""
    command = [sys.executable, "-m", "phraseme", "discover", "--demo"]
    subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
    lines: list[str] = []
    lookup_listeners.append(lambda name, signature, _: lines.append(f"{name}\t{signature!r}\n"))
    phraseme.discover(phraseme.DEMO, jobs=1)
    KERNEL_LIST_PATH.write_text("".join(lines), "utf-8")


if __name__ == "__main__":
    write_kernel_list()
