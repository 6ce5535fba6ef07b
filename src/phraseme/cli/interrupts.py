"""Exiting within a second of Ctrl-C, even while a thread runs a compiled pass."""

import os
import signal
import socket
import sys
import threading
import time
from typing import NoReturn

from phraseme.formats.atomic import remove_temporary_files

# The main thread has this long to handle the KeyboardInterrupt itself.
GRACE_PERIOD_SECONDS = 0.5
INTERRUPTED_STATUS = 130
SHOW_CURSOR = b"\x1b[?25h\n"


def stop_process() -> NoReturn:
    """Exit at once. Finished shards stay on disk, so that the next run resumes."""
    remove_temporary_files()
    if sys.stderr.isatty():
        os.write(sys.stderr.fileno(), SHOW_CURSOR)
    os._exit(INTERRUPTED_STATUS)


def start_interrupt_watcher() -> None:
    """Start a thread that stops the process after SIGINT.

    Python runs a signal handler only between bytecodes, but writes to the wakeup socket at once.
    """
    reader, writer = socket.socketpair()
    writer.setblocking(False)
    signal.set_wakeup_fd(writer.detach())

    def wait_for_interrupt() -> None:
        while reader.recv(1)[0] != signal.SIGINT:
            pass
        time.sleep(GRACE_PERIOD_SECONDS)
        stop_process()

    threading.Thread(target=wait_for_interrupt, daemon=True).start()
