"""Fuzz the parsers with atheris: `make fuzz`, or python -m fuzz TARGET [SECONDS]

The first byte of an input selects a seed file, and the rest replaces its content. Any exception
other than PhrasemeError is a failure. The first input for each failing line is saved in
build/fuzz/TARGET/failures/, and the run continues. A timeout or an interpreter crash ends the run,
and libFuzzer saves that input in the same directory.
"""

import importlib
import logging
import os
import pkgutil
import random
import re
import shutil
import sys
import traceback
from pathlib import Path

import atheris

# Numba cannot compile instrumented bytecode, and language detection runs kernels.
with atheris.instrument_imports(include=["phraseme"], exclude=["phraseme.languages.markers"]):
    from fuzz.targets import TARGETS
    from phraseme import PhrasemeError, formats

    # The registries would import these later, without instrumentation.
    for module in pkgutil.walk_packages(formats.__path__, f"{formats.__name__}."):
        importlib.import_module(module.name)

TIMEOUT_SECONDS = 10
MAX_INPUT_SIZE = 50_000
BYTE_MUTATION_PROBABILITY = 0.25
TOKEN = re.compile(rb'"[^"\n]{0,40}"|[\w.]+|[\x80-\xff]+|[\s\S]')
EDGE_CASE_TOKENS = [
    *(text.encode() for text in ("", "9" * 30, "9" * 5000, "[" * 2000, "\t", "\n", "\r", "\0")),
    *"0 -1 1.5 1e999 nan inf ² ٣ İ _ *".encode().split(),
    *b'null true [] {} "" "x" "\\ud800" [null] &#0;'.split(),
]


def mutate_input(data: bytes, max_size: int, seed: int) -> bytes:
    """Usually insert or replace one token, because byte mutations rarely keep the syntax valid."""
    rng = random.Random(seed)
    selector, content = data[:1], data[1:]
    tokens = TOKEN.findall(content)
    if rng.random() < BYTE_MUTATION_PROBABILITY or not tokens:
        return selector + bytes(atheris.Mutate(content, max_size - 1))
    index = rng.randrange(len(tokens))
    replacement = rng.choice(rng.choice([EDGE_CASE_TOKENS, tokens]))
    replaced_count = rng.choice([0, 1, 1, 1, 3])
    tokens[index : index + replaced_count] = [replacement]
    return (selector + b"".join(tokens))[:max_size]


def replace_file(path: Path, content: bytes) -> None:
    """Unlink before writing, because some file systems flush to disk on truncation."""
    path.unlink()
    path.write_bytes(content)


def format_failure_key(error: Exception) -> str:
    """Identify a failure by its exception type and its innermost line in phraseme."""
    frames = traceback.extract_tb(error.__traceback__)
    package_frames = [frame for frame in frames if f"{os.sep}phraseme{os.sep}" in frame.filename]
    frame = (package_frames or frames)[-1]
    return f"{type(error).__name__}-{Path(frame.filename).stem}-{frame.lineno}"


def main(target: str, seconds: str = "90") -> None:
    """Fuzz `target` for `seconds`. libFuzzer exits the process."""
    output_directory = Path("build", "fuzz", target)
    shutil.rmtree(output_directory, ignore_errors=True)
    for name in "files", "inputs", "failures":
        (output_directory / name).mkdir(parents=True)
    input_directory, failure_directory = output_directory / "inputs", output_directory / "failures"

    readers = TARGETS[target](output_directory / "files")
    seed_files = [(path, path.read_bytes()) for path in readers]
    for index, (path, content) in enumerate(seed_files):
        readers[path]()
        (input_directory / str(index)).write_bytes(bytes([index]) + content)

    def run_input(data: bytes) -> None:
        path, seed_content = seed_files[data[0] % len(seed_files) if data else 0]
        replace_file(path, data[1:])
        try:
            readers[path]()
        except PhrasemeError:
            pass
        except Exception as error:
            failure_path = failure_directory / f"{format_failure_key(error)}-{path.name}"
            if not failure_path.exists():
                failure_path.write_bytes(data[1:])
                print(f"FAILURE {failure_path}: {str(error)[:200]!r}", flush=True)
        finally:
            replace_file(path, seed_content)

    logging.disable()
    arguments = [
        sys.argv[0],
        f"-max_total_time={seconds}",
        f"-timeout={TIMEOUT_SECONDS}",
        f"-max_len={MAX_INPUT_SIZE}",
        f"-artifact_prefix={failure_directory}{os.sep}",
        "-verbosity=0",
        "-print_final_stats=1",
        str(input_directory),
    ]
    atheris.Setup(arguments, run_input, custom_mutator=mutate_input)
    atheris.Fuzz()


if __name__ == "__main__":
    if len(sys.argv) < 2 or sys.argv[1] not in TARGETS:
        sys.exit(f"TARGET must be one of {', '.join(TARGETS)}.")
    main(*sys.argv[1:])
