"""Time a million tagged tokens to scored candidates, in phraseme and in mwetoolkit 3.

python -m benchmarks.mwetoolkit_speed DIRECTORY, where DIRECTORY is a checkout of mwetoolkit.
"""

import lzma
import sys
import tempfile
from pathlib import Path

import phraseme
from benchmarks.processes import PHRASEME_EXECUTABLE, measure_process
from training.resources import list_europarl_files

PATTERNS = ["NOUN NOUN", "NOUN NUM", "ADJ NOUN", "VERB NOUN", "VERB ADP"]
CHARACTER_COUNT = 5_500_000
DISCOVER_FLAGS = "--group-by lemma+tag --min-count 1 --rank-by ll --measures mle,pmi,t,dice,ll"


def write_patterns(path: Path) -> None:
    """Write PATTERNS in mwetoolkit's XML notation, which both programs read."""
    bodies = ["".join(f'<w pos="{tag}"/>' for tag in pattern.split()) for pattern in PATTERNS]
    path.write_text(f"<patterns>{''.join(f'<pat>{body}</pat>' for body in bodies)}</patterns>")


def time_mwetoolkit(toolkit_directory: Path, corpus_path: Path, patterns_path: Path) -> float:
    """Run mwetoolkit's four steps in the directory of `corpus_path`. Return the total seconds."""
    directory = corpus_path.parent
    steps: dict[str, list[str | Path]] = {
        "index": ["-i", directory / "index", corpus_path],
        "candidates": ["-p", patterns_path, "--patterns-from=XML", directory / "index.info"],
        "counter": ["-i", directory / "index.info", directory / "candidates.xml"],
        "feat_association": [directory / "counter.xml"],
    }
    total_seconds = 0.0
    for step, arguments in steps.items():
        script = toolkit_directory / "bin" / f"{step}.py"
        cost = measure_process(sys.executable, script, *arguments, output=directory / f"{step}.xml")
        print(f"{step:17} {cost.seconds:7.2f} s", flush=True)
        total_seconds += cost.seconds
    candidate_count = (directory / "feat_association.xml").read_text().count("<cand ")
    print(f"mwetoolkit        {total_seconds:7.2f} s, {candidate_count:,} candidates")
    return total_seconds


def main(toolkit_directory: Path, work_directory: Path) -> None:
    text = lzma.decompress(list_europarl_files("en")[-2].read_bytes()).decode()[:CHARACTER_COUNT]
    corpus_paths = [work_directory / f"corpus.{name}" for name in ("moses", "conllu", "vrt", "xml")]
    for path in corpus_paths:
        phraseme.tag(text, output=path)
    print(f"{len(phraseme.index(corpus_paths[0])):,} tokens")
    patterns_path = work_directory / "patterns.xml"
    write_patterns(patterns_path)
    baseline_seconds = time_mwetoolkit(toolkit_directory, corpus_paths[0], patterns_path)

    flags = ["--patterns", str(patterns_path), "-o", str(work_directory / "out.tsv")]
    flags += DISCOVER_FLAGS.split()
    for path in corpus_paths:
        cost = min(measure_process(PHRASEME_EXECUTABLE, "discover", path, *flags) for _ in range(3))
        speedup = baseline_seconds / cost.seconds
        print(f"phraseme, {path.suffix:7} {cost.seconds:7.2f} s, {speedup:.1f} times as fast")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary_directory:
        main(Path(sys.argv[1]), Path(temporary_directory))
