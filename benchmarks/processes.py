"""Measure the time and memory of whole processes, including their start-up."""

import lzma
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

PHRASEME_EXECUTABLE = Path(sys.executable).with_name("phraseme")
# `check` exits with 3 if it has findings.
SUCCESS_STATUSES = (0, 3)


class ProcessCost(NamedTuple):
    """Wall time, CPU time and peak RSS in MiB. Instances are ordered by wall time."""

    seconds: float
    cpu_seconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:7.2f} s {self.cpu_seconds:7.2f} CPU s {self.megabytes:6.0f} MB"


def measure_process(
    *command: str | Path, environment: dict[str, str] | None = None, output: Path = Path(os.devnull)
) -> ProcessCost:
    """Run `command` with stdout redirected to `output`. Raise `SystemExit` if it fails.

    `environment` is added to the current environment.
    """
    start_time = time.perf_counter()
    with output.open("wb") as file:
        process = subprocess.Popen(command, stdout=file, env={**os.environ, **(environment or {})})
    _, wait_status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - start_time
    if (exit_status := os.waitstatus_to_exitcode(wait_status)) not in SUCCESS_STATUSES:
        sys.exit(f"{command[0]} failed with exit code {exit_status}.")
    # ru_maxrss is in bytes on macOS, and in KiB on Linux.
    kilobytes = usage.ru_maxrss / (1024 if sys.platform == "darwin" else 1)
    return ProcessCost(seconds, usage.ru_utime + usage.ru_stime, kilobytes / 1024)


def decompress_files(paths: list[Path], output_directory: Path) -> list[Path]:
    """Decompress xz files into `output_directory`, so that decompression is not timed."""
    output_paths = [output_directory / path.stem for path in paths]
    for path, output_path in zip(paths, output_paths, strict=True):
        with lzma.open(path) as source, output_path.open("wb") as target:
            shutil.copyfileobj(source, target)
    return output_paths
