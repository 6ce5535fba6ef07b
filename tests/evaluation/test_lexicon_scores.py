"""Scores of a lexicon against a gold list."""

import pytest

import phraseme


@pytest.fixture
def paths(tmp_path):
    rows = ["a b,N N,true", "c d,A N,true", "A-B,N N,true", "e f,N N,false"]
    (tmp_path / "a.csv").write_text("\n".join(["expression,pattern,accepted", *rows]))
    (tmp_path / "gold.txt").write_text("a b\ne f\ng h\nsingle")
    return tmp_path / "a.csv", tmp_path / "gold.txt"


def test_scores_equal_manually_computed_values(paths):
    assert phraseme.evaluate(*paths, at=[2, 9]).overall == pytest.approx(
        {"rows": 4, "accepted": 3, "hits": 1, "precision": 1 / 3, "recall": 1 / 3, "f": 1 / 3}
        | {"average_precision": (1 + 2 / 4) / 2, "p@2": 1 / 2, "p@9": None}
    )


def test_recall_among_candidates_by_pattern(paths):
    rows = phraseme.evaluate(*paths, among_candidates=True).table.to_pylist()
    assert {row["pattern"]: row["recall"] for row in rows} == {"all": 1 / 2, "N N": 1 / 2, "A N": 0}


def test_command_writes_scores_and_plot(cli, paths, tmp_path):
    assert cli("evaluate", "a.csv", "--gold", "gold.txt", "--plot", "a.png", "-o", "s.tsv")[0] == 0
    assert (tmp_path / "a.png").read_bytes().startswith(b"\x89PNG")
    assert (tmp_path / "s.tsv").read_text().splitlines()[1].startswith("all\t4\t3\t1\t")


def test_output_cannot_replace_the_lexicon(cli, paths):
    content = paths[0].read_text()
    status, _, messages = cli("evaluate", "a.csv", "--gold", "gold.txt", "-o", "a.csv")
    assert status and "also an input" in messages
    assert paths[0].read_text() == content
