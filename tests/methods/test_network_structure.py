"""Inference and structure learning, against pyAgrum and Weka; and structure files."""

import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pyagrum
import pytest
from scipy.special import expit

import phraseme
from phraseme.languages import require_language
from phraseme.methods.tsvetkov_wintner.classifier import load_builtin_network
from phraseme.methods.tsvetkov_wintner.structure import fit_k2_structure, read_structure

WEKA_JAR = Path("/usr/share/java/weka.jar")
PAPER_FEATURE_ARCS = {
    ("pos", "hist"),
    ("pos", "frozen"),
    ("fossil", "pmi"),
    ("fossil", "trans"),
    ("pmi", "trans"),
    ("pmi", "context"),
    ("hist", "context"),
}


@pytest.mark.parametrize("code", ["en", "fr", "he"])
def test_posteriors_equal_pyagrum(code, tmp_path):
    network = load_builtin_network(require_language(code))
    network.export(tmp_path / "a.bifxml")
    oracle = pyagrum.loadBN(str(tmp_path / "a.bifxml"))
    arcs = {tuple(oracle.variable(node).name() for node in arc) for arc in oracle.arcs()}
    assert {arc for arc in arcs if arc[0] != "mwe"} == PAPER_FEATURE_ARCS
    assert len(arcs) == len(PAPER_FEATURE_ARCS) + 9

    random = np.random.default_rng(0)
    values = {
        node: random.integers(-1, len(network.nodes.get_states(node)), 200)
        for node in network.model.features
    }
    for row, logit in enumerate(network.model.predict_logits(values)):
        evidence = {node: int(states[row]) for node, states in values.items() if states[row] >= 0}
        expected = pyagrum.getPosterior(oracle, target="mwe", evs=evidence)[1]
        assert expit(logit) == pytest.approx(expected, abs=1e-9)


def test_k2_finds_a_planted_arc():
    mwe, pos, caps = np.random.default_rng(0).integers(0, 2, (3, 500))
    values = {"mwe": mwe, "pos": pos, "caps": caps, "pmi": pos ^ mwe}
    expected = {"mwe": [], "pos": ["mwe"], "caps": ["mwe"], "pmi": ["mwe", "pos"]}
    assert fit_k2_structure(values, dict.fromkeys(values, 2)) == expected


def generate_dependent_values(state_counts, seed, row_count=900):
    """Make each node depend, in 40% of the rows, on a random subset of the earlier nodes."""
    random, values = np.random.default_rng(seed), {}
    for node, count in state_counts.items():
        parent_sum = sum(states for states in values.values() if random.random() < 0.5)
        is_dependent = random.random(row_count) < 0.4
        noise = random.integers(0, count, row_count)
        values[node] = np.where(is_dependent, parent_sum % count, noise)
    return values


def run_weka_k2(values, state_counts, path):
    attributes = [
        f"@attribute {node} {{{','.join(map(str, range(count)))}}}"
        for node, count in state_counts.items()
    ]
    rows = [",".join(map(str, row)) for row in zip(*values.values(), strict=True)]
    path.write_text("\n".join(["@relation a", *attributes, "@data", *rows]))
    options = "-c 1 -no-cv -D -Q weka.classifiers.bayes.net.search.local.K2 -- -P 3 -S BAYES"
    command = ["java", "-cp", WEKA_JAR, "weka.classifiers.bayes.BayesNet", "-t", path]
    process = subprocess.run(command + options.split(), capture_output=True, text=True, check=True)
    lines = re.findall(r"(?m)^(\w+)\(\d+\):(.*)$", process.stdout)
    return {node: parents.split() for node, parents in lines}


@pytest.mark.skipif(not (WEKA_JAR.exists() and shutil.which("java")), reason="needs Weka")
@pytest.mark.parametrize("seed", range(3))
def test_k2_equals_weka(seed, tmp_path):
    state_counts = {"mwe": 2, "pos": 5, "caps": 4, "hyphen": 2, "frozen": 4, "pmi": 2}
    values = generate_dependent_values(state_counts, seed)
    expected = run_weka_k2(values, state_counts, tmp_path / "a.arff")
    assert fit_k2_structure(values, state_counts) == expected
    assert max(map(len, expected.values())) > 1


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("mwe -> colour", "unknown node 'colour'"),
        ("mwe pmi", ":1: expected arcs"),
        ("pos -> pmi", "no feature"),
        ("mwe -> pos\npos -> pmi\npmi -> pos", "cycle"),
    ],
)
def test_invalid_structure_raises(tmp_path, text, message):
    (tmp_path / "a.txt").write_text(text)
    with pytest.raises(phraseme.PhrasemeError, match=message):
        read_structure(tmp_path / "a.txt")
