"""Measure `--terms`: python -m benchmarks.terms [acter] [dutch] [textbook] [postgresql]

None of these texts trains the model.
"""

import html
import re
import sys
import tempfile
from pathlib import Path

import numpy as np

import phraseme
from phraseme.formats.sheets import read_rows
from training.resources import DATA_DIRECTORY, DEBIAN_ROOT, load_scoring_tool
from training.term_corpora import HELD_OUT_TEXTBOOKS, TEXTBOOK_DIRECTORY, read_lines
from training.term_examples import load_textbook_terms

ACTER_CORPORA = ("en-corp", "en-wind", "fr-corp", "fr-wind")
DUTCH_ACTER_CORPORA = ("nl-corp", "nl-wind")
MULTIWORD_CUTOFF = 300
POSTGRESQL_DIRECTORY = DEBIAN_ROOT / "usr/share/doc/postgresql-doc-15/html"


def measure_acter() -> None:
    """Score the default list as TermEval 2020 did, and the best multiword terms apart."""
    rows = []
    for name in ACTER_CORPORA:
        scores = _score_default_list(name)
        scores["multiword_precision"] = _measure_multiword_precision(name)
        rows.append(list(scores.values()))
        print(name, *(f"{key} {value:.3f}" for key, value in scores.items()))
    means = zip(scores, np.mean(rows, axis=0), strict=True)
    print("mean", *(f"{key} {value:.3f}" for key, value in means))


def measure_dutch_acter() -> None:
    """Score the default list of the Dutch domains, which have no list of multiword terms."""
    for name in DUTCH_ACTER_CORPORA:
        print(name, *(f"{key} {value:.3f}" for key, value in _score_default_list(name).items()))


def _score_default_list(name: str) -> dict[str, float]:
    directory = DATA_DIRECTORY / "terms" / "acter"
    lexicon = phraseme.discover(directory / f"{name}.txt.xz", name[:2], terms=True)
    with tempfile.TemporaryDirectory() as temporary_directory:
        lexicon.write(path := Path(temporary_directory, "terms.tsv"))
        scores = load_scoring_tool("score_terms").score_terms(path, directory / f"{name}.terms.tsv")
    return {**scores, "size": len(lexicon)}


def _measure_multiword_precision(name: str) -> float:
    normalize, directory = load_scoring_tool().normalize, DATA_DIRECTORY / "terms"
    gold = {normalize(row[0]) for row in read_rows(directory / f"{name}.terms.tsv")}
    lexicon = phraseme.discover(
        directory / f"{name}.txt.xz", name[:2], terms=True, length="2-6", all=True
    )
    entries = lexicon.table.slice(0, MULTIWORD_CUTOFF).to_pylist()
    forms = ({normalize(entry["expression"]), normalize(entry["lemmas"])} for entry in entries)
    return sum(bool(gold & entry_forms) for entry_forms in forms) / MULTIWORD_CUTOFF


def measure_textbook() -> None:
    """Count the glossary terms of each held-out textbook that are in the default list."""
    for name in HELD_OUT_TEXTBOOKS:
        gold_count = len(read_lines(TEXTBOOK_DIRECTORY / f"{name}.terms.tsv.xz"))
        glossary = sorted(load_textbook_terms(name, "glossary"))
        lexicon = phraseme.discover(TEXTBOOK_DIRECTORY / f"{name}.txt.xz", name[:2], terms=True)
        _print_recall(f"{name}, {gold_count:,} gold terms", lexicon, glossary)


def measure_postgresql() -> None:
    """Count the entries of the manual's own glossary that are in the default list."""
    text = (POSTGRESQL_DIRECTORY / "glossary.html").read_text("utf-8")
    titles = re.findall(r'<dt[^>]*><span class="glossterm">(.*?)</span></dt>', text)
    # A title may have a qualifier in brackets: "Checkpointer (process)".
    titles = [html.unescape(re.sub(r"<[^>]*>| \(.*\)", "", title)) for title in titles]
    lexicon = phraseme.discover(sorted(POSTGRESQL_DIRECTORY.glob("*.html")), "en", terms=True)
    _print_recall("PostgreSQL 15", lexicon, [title.lower() for title in titles])


def _print_recall(name: str, lexicon: phraseme.Lexicon, glossary: list[str]) -> None:
    forms = {expression.lower() for expression in lexicon.expressions}
    forms |= {variant["form"].lower() for entry in lexicon for variant in entry["variants"]}
    hit_count = sum(term in forms for term in glossary)
    print(
        f"{name}: {hit_count} of {len(glossary)} glossary terms ({hit_count / len(glossary):.1%})",
        f"in {len(lexicon):,} entries, from {lexicon.about['words']:,} words",
    )


MEASUREMENTS = {
    "acter": measure_acter,
    "dutch": measure_dutch_acter,
    "textbook": measure_textbook,
    "postgresql": measure_postgresql,
}

if __name__ == "__main__":
    for measurement in sys.argv[1:] or MEASUREMENTS:
        MEASUREMENTS[measurement]()
