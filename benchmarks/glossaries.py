"""First translations of terms: python -m benchmarks.glossaries [gimp | gtk | inkscape | ...]...

GIMP is the test set. The development sets are made from the French catalogs that Debian installs:
their labels are the gold terms, and their longer messages are the sentence pairs.
"""

import csv
import os
import re
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

from benchmarks.processes import PHRASEME_EXECUTABLE, decompress_files, measure_process
from phraseme.formats.bitext import read_bitext
from training.resources import DATA_DIRECTORY, load_scoring_tool

CATALOG_DIRECTORY = Path(os.getenv("PHRASEME_DEBIAN_ROOT", "/"), "usr/share/locale/fr/LC_MESSAGES")
CATALOG_PATTERNS = {
    "gtk": "gtk[23]0*.mo",
    "postgres": "p[gos]*-15.mo",
    "libreoffice": "../../../../lib/libreoffice/program/resource/fr/LC_MESSAGES/*.mo",
    **{name: f"{name}.mo" for name in ("git", "inkscape", "evolution", "darktable")},
}
LABEL = re.compile(r"[A-Za-z][a-z]+(?: [A-Za-z][a-z]+){0,2}:?")
MIN_TERM_COUNT = 3


def write_development_set(name: str, directory: Path) -> tuple[Path, Path]:
    """Write the sentence pairs and the gold terms of an application, and return their paths."""
    catalogs = sorted(CATALOG_DIRECTORY.glob(CATALOG_PATTERNS[name]))
    bitext = read_bitext(catalogs, [], ("en", "fr"), sys.maxsize)
    pairs = dict.fromkeys((pair.source, pair.target) for pair in bitext.pairs)
    sentences = [pair for pair in pairs if len(pair[0].split()) > 3]
    text = " ".join(source.lower() for source, _ in sentences)
    gold = defaultdict(set)
    for source, target in pairs:
        term = source.rstrip(":").lower()
        if LABEL.fullmatch(source) and text.count(f" {term} ") >= MIN_TERM_COUNT:
            gold[term].add(target.rstrip(": ").lower())
    paths = directory / f"{name}.pairs.tsv", directory / f"{name}.gold.tsv"
    with paths[0].open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, delimiter="\t").writerows([("source", "target"), *sentences])
    rows = (f"{term}\t{' | '.join(sorted(targets))}\n" for term, targets in sorted(gold.items()))
    paths[1].write_text("term\ttranslations\n" + "".join(rows), "utf-8")
    return paths


def main(names: list[str]) -> None:
    score_translations = load_scoring_tool("score_translations").score_translations
    with tempfile.TemporaryDirectory() as directory_name:
        directory = Path(directory_name)
        for name in names:
            if name == "gimp":
                gold = DATA_DIRECTORY / "parallel" / "gimp.gold.tsv"
                [pairs] = decompress_files([gold.with_name("gimp.pairs.tsv.xz")], directory)
            else:
                pairs, gold = write_development_set(name, directory)
            output = directory / f"{name}.glossary.tsv"
            arguments = ("discover", pairs, "--terms", "--all", "-o", output)
            print(name, measure_process(PHRASEME_EXECUTABLE, *arguments))
            scores = score_translations(output, gold)
            print(", ".join(f"{key} {round(value, 3)}" for key, value in scores.items()))


if __name__ == "__main__":
    main(sys.argv[1:] or ["gimp"])
