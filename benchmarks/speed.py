"""Time start-up, then English Europarl against gensim: python -m benchmarks.speed"""

import compileall
import lzma
import os
import sys
import tempfile
from pathlib import Path

import phraseme
from benchmarks.processes import PHRASEME_EXECUTABLE, ProcessCost, decompress_files, measure_process
from training.resources import TOOLS_DIRECTORY, list_europarl_files

ROUND_COUNT = 3
SMALL_WORD_COUNT = 7_000


def measure_fastest(run_count: int, *arguments: str | Path) -> ProcessCost:
    """Run a phraseme command `run_count` times, and return the cost of the fastest run."""
    return min(measure_process(PHRASEME_EXECUTABLE, *arguments) for _ in range(run_count))


def benchmark_europarl(paths: list[Path], output_path: Path) -> None:
    """Time gensim and each way to run `discover`, and check that those give the same bytes."""
    discover = (PHRASEME_EXECUTABLE, "discover", *paths, "-o", output_path)
    script = "import sys, phraseme; phraseme.discover(sys.argv[2:], output=sys.argv[1])"
    gensim_path = output_path.with_name("gensim.tsv")
    commands: dict[str, tuple[str | Path, ...]] = {
        "gensim": (sys.executable, TOOLS_DIRECTORY / "gensim_peer.py", gensim_path, *paths),
        "phraseme discover": discover,
        "phraseme.discover": (sys.executable, "-c", script, output_path, *paths),
        "--jobs 1": (*discover, "--jobs", "1"),
        "--memory 1GB": (*discover, "--memory", "1GB"),
    }
    costs: dict[str, list[ProcessCost]] = {label: [] for label in commands}
    outputs: set[bytes] = set()
    # The runs are interleaved, because the speed of a shared machine drifts.
    for _ in range(ROUND_COUNT):
        for label, command in commands.items():
            costs[label].append(measure_process(*command))
            print(f"{label:24}", costs[label][-1], flush=True)
            if label != "gensim":
                outputs.add(output_path.read_bytes())
    medians = {label: sorted(runs)[ROUND_COUNT // 2] for label, runs in costs.items()}
    for label, cost in medians.items():
        speedup = medians["gensim"].seconds / cost.seconds
        print(f"median {label:17} {cost}  {speedup:.2f} times gensim's speed")
    print("distinct outputs", len(outputs))


def benchmark_start_up(work_directory: Path) -> None:
    """Time a small file with an empty kernel cache, as after an installation, and then warm."""
    # pip compiles the bytecode of a wheel, but a checkout may have none.
    compileall.compile_dir(Path(phraseme.__file__).parent, quiet=1)
    os.environ["NUMBA_CACHE_DIR"] = str(work_directory / "cache")
    small_path = work_directory / "small.txt"
    demo_text = lzma.decompress(phraseme.DEMO.read_bytes()).decode()
    small_path.write_text(" ".join(demo_text.split(" ")[-SMALL_WORD_COUNT:]), "utf-8")
    print("7,000 words, first run  ", measure_fastest(1, "discover", small_path))
    print("7,000 words             ", measure_fastest(7, "discover", small_path))
    imports = (sys.executable, "-c", "import numba, pyarrow.compute")
    print("Numba and Arrow         ", min(measure_process(*imports) for _ in range(7)))
    print("--help                  ", measure_fastest(3, "--help"))
    print("demo                    ", measure_fastest(3, "discover", "--demo"))


def main(work_directory: Path) -> None:
    benchmark_start_up(work_directory)
    english_paths = decompress_files(list_europarl_files("en"), work_directory)
    output_path = work_directory / "out.tsv"
    # This compiles the kernels that only a corpus of several shards needs.
    measure_fastest(1, "discover", english_paths[-1], "--memory", "800MB", "-o", output_path)
    benchmark_europarl(english_paths, output_path)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as directory:
        main(Path(directory))
