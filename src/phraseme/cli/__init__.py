"""The `phraseme` command.

Whatever only a run needs is imported after the arguments are parsed, so that `--help` is fast.
"""

import errno
import gc
import io
import os
import sys

from phraseme.cli.arguments import build_parser
from phraseme.cli.messages import MessageTranslator
from phraseme.errors import PhrasemeError

# Files are written through checks that name them, so these errors come from standard output.
DISK_FULL_ERRNOS = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


def main() -> int:
    """Run the command in `sys.argv` as a process of its own, and return its exit status."""
    if sys.stdout is None:
        # The descriptor is closed. With a read-only one, only a command that writes to it fails.
        sys.stdout = os.fdopen(os.open(os.devnull, os.O_RDONLY), "w")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", newline="")
    try:
        return run(sys.argv[1:], owns_process=True)
    except KeyboardInterrupt:
        from phraseme.cli.interrupts import stop_process

        stop_process()
    finally:
        _discard_unwritable_output()
        gc.freeze()


def run(arguments: list[str], owns_process: bool = False) -> int:
    """Run the command in `arguments`, and return its exit status. Errors take one line.

    With `owns_process`, also change process-wide settings and take over Ctrl-C.
    """
    try:
        try:
            return _dispatch_command(arguments, owns_process)
        finally:
            sys.stdout.flush()
    except BrokenPipeError:
        return 0  # The reader has closed the pipe, as `head` does.
    except OSError as error:
        is_output_error = error.errno in DISK_FULL_ERRNOS
        subject = error.filename or ("standard output" if is_output_error else "I/O error")
        print(f"phraseme: {subject}: {error.strerror or error}.", file=sys.stderr)
        return 1


def _dispatch_command(arguments: list[str], owns_process: bool) -> int:
    parser = build_parser()
    options = vars(parser.parse_args(arguments))
    command = options.pop("command")
    translator = MessageTranslator.from_parser(parser, command)
    from phraseme.cli import interrupts
    from phraseme.runtime import startup

    if owns_process:
        startup.tune_process()
        interrupts.start_interrupt_watcher()
    startup.load_engines()
    from phraseme.cli.commands import run_command
    from phraseme.cli.first_run import enable_parallel_compilation
    from phraseme.cli.warning_output import print_warnings

    try:
        with print_warnings(translator), enable_parallel_compilation(enabled=owns_process):
            return run_command(command, options, translator)
    except PhrasemeError as error:
        print(f"phraseme: {translator.translate(str(error))}", file=sys.stderr)
        return 1


def _discard_unwritable_output() -> None:
    """Keep the interpreter from reporting a failed write again when it flushes at exit."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
