"""Long jobs: python -m benchmarks.scale [billion] [kills]. `billion` needs 60 GB of disk."""

import random
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import phraseme
from benchmarks.generated import generate_corpus
from benchmarks.processes import PHRASEME_EXECUTABLE, decompress_files, measure_process
from training.resources import list_europarl_files

INTERRUPTION_COUNT = 20


def benchmark_billion_words(work_directory: Path) -> None:
    """Time discovery on a billion generated words, and on a tenth of them."""
    all_paths = generate_corpus(work_directory, 10**9)
    first_tenth, output_path = all_paths[: len(all_paths) // 10], work_directory / "out.tsv"
    for paths, jobs in (first_tenth, "1"), (first_tenth, "2"), (all_paths, "2"):
        cost = measure_process(
            PHRASEME_EXECUTABLE, "discover", *paths, "--jobs", jobs, "-o", output_path
        )
        metadata = phraseme.load(output_path).about
        word_count, candidate_count = metadata["words"], metadata["candidates"]
        print(
            f"{word_count:,} words, {candidate_count:,} candidates, {jobs} jobs: {cost}, "
            f"{cost.seconds / word_count * 1e6:.2f} s per million words",
            flush=True,
        )


def benchmark_interruptions(work_directory: Path) -> None:
    """Interrupt a job that spills to disk, by SIGKILL and SIGINT alternately, and resume it."""
    [corpus_path] = decompress_files(list_europarl_files("en")[-1:], work_directory)
    output_path = work_directory / "out.tsv"
    command: list[str | Path] = [PHRASEME_EXECUTABLE, "discover", corpus_path]
    command += ["--memory", "800MB", "-o", output_path]
    # A shell's background job ignores SIGINT, and its children would inherit that.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    run_seconds = min(measure_process(*command).seconds for _ in range(2))
    expected, rng = output_path.read_bytes(), random.Random(0)
    identical_count, max_exit_seconds = 0, 0.0
    for index in range(INTERRUPTION_COUNT):
        output_path.unlink()
        with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
            time.sleep(rng.uniform(0.05, 0.9) * run_seconds)
            process.send_signal(signal.SIGINT if index % 2 else signal.SIGKILL)
            signal_time = time.perf_counter()
        max_exit_seconds = max(max_exit_seconds, time.perf_counter() - signal_time)
        measure_process(*command)
        identical_count += output_path.read_bytes() == expected
    print(
        f"{identical_count} of {INTERRUPTION_COUNT} runs gave identical output. "
        f"The slowest exit took {max_exit_seconds:.2f} s."
    )


BENCHMARKS = {"kills": benchmark_interruptions, "billion": benchmark_billion_words}

if __name__ == "__main__":
    for name in sys.argv[1:] or BENCHMARKS:
        with tempfile.TemporaryDirectory() as directory:
            BENCHMARKS[name](Path(directory))
