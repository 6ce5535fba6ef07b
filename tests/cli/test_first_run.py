"""The notice and the kernel list of the first run."""

import importlib
import subprocess
import sys

import pytest

from phraseme.cli import first_run
from phraseme.runtime.kernel_cache import lookup_listeners

RECORD_KERNELS = """
import phraseme
from phraseme.runtime.kernel_cache import lookup_listeners

lookup_listeners.append(lambda name, signature, _: print(name, repr(signature), sep="\\t"))
phraseme.discover(phraseme.DEMO, jobs=1)
"""


def test_demo_uses_every_listed_kernel_with_its_listed_signature():
    """If this fails, run `python -m training.kernel_list`."""
    output = subprocess.check_output([sys.executable, "-c", RECORD_KERNELS], text=True)
    used = [line.split("\t") for line in output.splitlines()]
    listed = first_run.read_kernel_list()
    assert listed
    assert [kernel for kernel in listed if kernel not in used] == []


@pytest.mark.parametrize(("is_cached", "expected"), [(True, ""), (False, first_run.NOTICE + "\n")])
def test_notice_depends_on_the_first_kernel(capsys, monkeypatch, is_cached, expected):
    monkeypatch.setattr(first_run, "MAX_PROCESS_COUNT", 0)
    with first_run.enable_parallel_compilation(enabled=True):
        [listener] = lookup_listeners
        listener("module:kernel", (), is_cached)
    assert capsys.readouterr().err == expected
    assert not lookup_listeners


def test_call_finds_a_kernel_that_was_compiled_from_the_list(tmp_path, monkeypatch):
    (tmp_path / "listed_kernel.py").write_text(
        "from phraseme.runtime.arrays import compile_kernel\n"
        "@compile_kernel\n"
        "def increment(value):\n"
        "    return value + 1\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    kernel_list = [["listed_kernel:increment", "(int64,)"]]
    monkeypatch.setattr(first_run, "read_kernel_list", lambda: kernel_list)
    first_run.compile_listed_kernels(0, 1)
    kernel = importlib.reload(sys.modules["listed_kernel"]).increment
    assert kernel(1) == 2
    assert (kernel.stats.cache_hits.total(), kernel.stats.cache_misses.total()) == (1, 0)
