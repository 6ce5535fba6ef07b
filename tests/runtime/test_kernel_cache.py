"""The kernel cache is read at import time, so these tests run in subprocesses."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import phraseme

pytestmark = pytest.mark.slow

CALLEE_MODULE = """
from phraseme.runtime.arrays import compile_kernel

OFFSET = {offset}

@compile_kernel
def scale(value):
    return value * {factor}
"""
CALLER_MODULE = """
from callee import OFFSET, scale
from phraseme.runtime.arrays import compile_kernel

@compile_kernel
def transform(value):
    return scale(value)

@compile_kernel
def shift(value):
    return value + OFFSET

for kernel in (transform, shift):
    print(kernel(10), "cached" if kernel.stats.cache_hits else "compiled")
"""


def run_python(*arguments, directory, **variables):
    environment = {name: value for name, value in os.environ.items() if "NUMBA" not in name}
    process = subprocess.run(
        [sys.executable, "-B", *arguments],
        cwd=directory,
        env=environment | variables,
        capture_output=True,
        text=True,
    )
    assert process.returncode == 0, process.stderr
    return process.stdout


def test_cache_is_invalidated_by_a_change_in_another_module(tmp_path):
    (tmp_path / "caller.py").write_text(CALLER_MODULE)

    def run_caller(factor, offset):
        (tmp_path / "callee.py").write_text(CALLEE_MODULE.format(factor=factor, offset=offset))
        return run_python("caller.py", directory=tmp_path).splitlines()

    assert run_caller(factor=2, offset=1) == ["20 compiled", "11 compiled"]
    assert run_caller(factor=3, offset=1) == ["30 compiled", "11 cached"]
    assert run_caller(factor=3, offset=5)[1] == "15 compiled"


def test_discovery_runs_without_any_writable_directory(tmp_path):
    """A regular file blocks each cache directory, because permissions do not restrict root."""
    package = tmp_path / "site" / "phraseme"
    ignore = shutil.ignore_patterns("__pycache__", "fr", "he")
    shutil.copytree(Path(phraseme.__file__).parent, package, ignore=ignore)
    for module in list(package.rglob("__init__.py")):
        module.with_name("__pycache__").touch()
    blocked_path = tmp_path / "home"
    blocked_path.touch()
    files_before = set(tmp_path.rglob("*"))
    script = (
        "import phraseme\n"
        "print(phraseme.__file__)\n"
        "print(phraseme.discover(['We cut red tape.'], 'en', all=True, min_count=1).expressions)"
    )
    variables = dict.fromkeys(("HOME", "XDG_CACHE_HOME", "LOCALAPPDATA"), str(blocked_path))
    output = run_python(
        "-c",
        script,
        directory=tmp_path,
        PYTHONPATH=str(package.parent),
        PHRASEME_WORK="",
        **variables,
    )
    assert str(package) in output
    assert "'red tape'" in output
    assert set(tmp_path.rglob("*")) == files_before
