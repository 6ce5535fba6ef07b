"""`check` on real segments with planted errors: python -m benchmarks.checking [--list]"""

import argparse
import csv
import random
import re
import tempfile
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

import phraseme
from phraseme.formats.sheets import read_rows
from training.resources import DATA_DIRECTORY

SEGMENT_COUNT, PLANTED_COUNT, LABELLED_COUNT = 1000, 100, 100
# Model labels for a sample of the findings of seed 0. "mismatch": the source lacks the term, or the
# target has an approved translation. "other sense": the source has the word, but not as that term.
LABELS_PATH = Path(__file__).with_name("check-findings.tsv")


def compile_term(term: str) -> re.Pattern[str]:
    """Match a term or its regular plural. It shares no code with `check`."""
    return re.compile(rf"(?<![\w-]){re.escape(term)}(s?)(?![\w-])", re.IGNORECASE)


def insert_errors(
    pairs: list[list[str]], glossary: dict[str, str], generator: random.Random
) -> tuple[dict[int, tuple[str, str]], dict[str, str]]:
    """Replace approved translations in `pairs` by those of other terms, half of them forbidden.

    Returns:
        The term and the expected problem by segment number, and each term's forbidden translation.
    """
    patterns = {term: compile_term(term) for term in glossary}
    planted: dict[int, tuple[str, str]] = {}
    forbidden: dict[str, str] = {}
    for index in generator.sample(range(len(pairs)), len(pairs)):
        source, target = pairs[index]
        terms = [
            term for term in glossary if term in source.lower() and patterns[term].search(source)
        ]
        terms = [
            term
            for term in terms
            if not any(term != other and term in other for other in terms)
            and len(compile_term(glossary[term]).findall(target)) == 1
        ]
        if not terms or len(planted) == PLANTED_COUNT:
            continue
        term = generator.choice(terms)
        replacements = [
            text for text in glossary.values() if not {*text.split()} & {*glossary[term].split()}
        ]
        replacement = generator.choice([text for text in replacements if " " not in text])
        if len(planted) % 2:
            replacement = forbidden.setdefault(term, replacement)
        problem = "forbidden" if replacement == forbidden.get(term) else "missing"
        plural_suffix = "" if replacement.endswith(("s", "x")) else r"\1"
        pairs[index][1] = compile_term(glossary[term]).sub(replacement + plural_suffix, target)
        planted[index + 1] = term, problem
    return planted, forbidden


def write_rows(path: Path, header: Sequence[str], rows: Iterable[Sequence[str]]) -> Path:
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([header, *rows])
    return path


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--list", action="store_true", help="Print the findings to label.")
    arguments = parser.parse_args()
    generator, directory = random.Random(arguments.seed), DATA_DIRECTORY / "parallel"
    pairs = generator.sample(read_rows(directory / "gimp.pairs.tsv.xz")[1:], SEGMENT_COUNT)
    gold_rows = read_rows(directory / "gimp.gold.tsv")[1:]
    targets = {term: re.split(r"\s*[|;]\s*", cell) for term, cell in gold_rows}
    planted, forbidden = insert_errors(
        pairs, {t: forms[0] for t, forms in targets.items()}, generator
    )
    rows = [(term, "; ".join(forms), forbidden.get(term, "")) for term, forms in targets.items()]
    with tempfile.TemporaryDirectory() as name:
        report = phraseme.check(
            write_rows(Path(name, "pairs.csv"), ("en", "fr"), pairs),
            write_rows(Path(name, "glossary.csv"), ("en", "fr", "forbidden"), rows),
        )
    findings = {(finding.pair.number, finding.expression): finding for finding in report.findings}
    found_count = 0
    for number, (term, problem) in planted.items():
        finding = findings.pop((number, term), None)
        found_count += bool(finding and finding.problem == problem)
        if arguments.list and not (finding and finding.problem == problem):
            print("Missed:", term, *pairs[number - 1], sep=" | ")
    print(f"Found {found_count} of {len(planted)} planted errors, and {len(findings)} others.")
    sample = sorted(generator.sample(sorted(findings), min(LABELLED_COUNT, len(findings))))
    if arguments.list:
        for key in sample:
            finding = findings[key]
            print(*key, "; ".join(finding.approved), *pairs[key[0] - 1], sep=" | ")
    elif arguments.seed == 0:
        labels = {(int(number), term): label for number, term, label in read_rows(LABELS_PATH)[1:]}
        counts = Counter(labels[key] for key in findings if key in labels)
        print(f"Labels of {counts.total()} of the others: {dict(counts)}")


if __name__ == "__main__":
    main()
