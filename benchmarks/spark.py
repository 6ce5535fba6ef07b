"""Compare two Spark executors with the local engine: python -m benchmarks.spark [FILE...]"""

import os
import signal
import sys
import tempfile
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from pyspark.sql import SparkSession

import phraseme
from benchmarks.processes import decompress_files
from phraseme.spark.session import LOCAL_CONFIGURATION, LOOPBACK_ADDRESS
from training.resources import list_europarl_files

SHARD_SIZE = 2_000_000
POLL_INTERVAL_SECONDS = 0.05
# A shuffle file larger than this is a count table, so the counting pass has started.
MIN_COUNT_TABLE_BYTES = 2_000_000


def start_cluster() -> SparkSession:
    """Start two executor processes on loopback, with one core and 1 GiB each."""
    os.environ.update(SPARK_LOCAL_IP=LOOPBACK_ADDRESS, PYSPARK_PYTHON=sys.executable)
    builder = SparkSession.builder.master("local-cluster[2,1,1024]")
    return builder.config(map=dict(LOCAL_CONFIGURATION)).getOrCreate()


def list_executor_pids(spark: Any) -> list[int]:
    """Return the executor processes that are children of this session's JVM."""
    threads = Path(f"/proc/{spark.sparkContext._gateway.proc.pid}/task")
    pids = [int(pid) for path in threads.glob("*/children") for pid in path.read_text().split()]
    return [pid for pid in pids if b"Executor" in Path(f"/proc/{pid}/cmdline").read_bytes()]


def poll_run(
    spark: SparkSession,
    work_directory: Path,
    file_sizes: dict[Path, int],
    stop_event: threading.Event,
    should_kill: bool,
) -> None:
    """Record `file_sizes` until `stop_event`. If `should_kill`, kill one executor mid-count."""
    tracker = spark.sparkContext.statusTracker()
    while not stop_event.wait(POLL_INTERVAL_SECONDS):
        for path in work_directory.glob("corpus-*/**/*.*"):
            with suppress(FileNotFoundError):
                file_sizes[path] = path.stat().st_size
        is_counting = any(
            path.suffix == ".npy" and size > MIN_COUNT_TABLE_BYTES
            for path, size in file_sizes.items()
        )
        stages = filter(None, map(tracker.getStageInfo, tracker.getActiveStageIds()))
        if should_kill and is_counting and any(stage.numActiveTasks > 1 for stage in stages):
            pids = list_executor_pids(spark)
            os.kill(pids[0], signal.SIGKILL)
            print(f"Killed executor {pids[0]}, of {pids}.", flush=True)
            should_kill = False


def count_failed_tasks(spark: SparkSession) -> int:
    tracker = spark.sparkContext.statusTracker()
    jobs = filter(None, map(tracker.getJobInfo, tracker.getJobIdsForGroup()))
    stages = [tracker.getStageInfo(stage_id) for job in jobs for stage_id in job.stageIds]
    return sum(stage.numFailedTasks for stage in stages if stage)


def print_disk_usage(file_sizes: dict[Path, int], word_count: int) -> None:
    """Print the size of the shuffle and of the shards, and extrapolate it linearly."""
    for name, pattern in ("Shuffle", "*.npy"), ("Shards", "corpus-*/shard-*/*.*"):
        byte_count = sum(size for path, size in file_sizes.items() if path.match(pattern))
        bytes_per_word = byte_count / word_count
        print(
            f"{name}: {byte_count / 1e6:.0f} MB for {word_count:,} words, {bytes_per_word:.1f} "
            f"bytes per word, {bytes_per_word / 10:.1f} TB for 100 billion",
            flush=True,
        )


def run_discovery(paths: list[Path], engine: str, output_path: Path) -> tuple[bytes, int]:
    """Return the lexicon as TSV, and the word count of the corpus."""
    start_time = time.perf_counter()
    lexicon = phraseme.discover(paths, engine=engine, shard_size=SHARD_SIZE, all=True)
    lexicon.write(output_path)
    print(f"{engine}: {time.perf_counter() - start_time:.0f} s, {len(lexicon):,} rows", flush=True)
    return output_path.read_bytes(), lexicon.about["words"]


def main(directory: Path) -> None:
    paths = list(map(Path, sys.argv[1:]))
    paths = paths or decompress_files(list_europarl_files("en")[:1], directory)
    work_directory, output_path = directory / "work", directory / "lexicon.tsv"
    os.environ["PHRASEME_WORK"] = str(work_directory)
    spark = start_cluster()

    expected, word_count = run_discovery(paths, "local", output_path)
    for should_kill in (False, True):
        file_sizes: dict[Path, int] = {}
        stop_event = threading.Event()
        arguments = (spark, work_directory, file_sizes, stop_event, should_kill)
        poller = threading.Thread(target=poll_run, args=arguments, daemon=True)
        poller.start()
        actual, _ = run_discovery(paths, "spark", output_path)
        stop_event.set()
        poller.join()
        failed_count = count_failed_tasks(spark)
        print(f"Identical output: {actual == expected}. Failed tasks: {failed_count}.", flush=True)
        if not should_kill:
            print_disk_usage(file_sizes, word_count)
    local_output, spark_output = (
        phraseme.annotate(paths[-1], to="jsonl", engine=engine) for engine in ("local", "spark")
    )
    print(f"annotate, identical output: {local_output == spark_output}")
    spark.stop()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary_directory:
        main(Path(temporary_directory))
