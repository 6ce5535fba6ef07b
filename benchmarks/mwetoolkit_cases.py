"""Run mwetoolkit's test cases through phraseme's commands: python -m benchmarks.mwetoolkit_cases

Each output is compared with the expected file by content, ignoring order and layout. Every
`check_` and `compare_` function returns a description of the difference, or "" if there is none.
"""

import contextlib
import csv
import io
import math
import re
import tarfile
import tempfile
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import phraseme
from phraseme.cli import run
from training.resources import DATA_DIRECTORY

MEASURES = "mle,pmi,t,dice,ll_mwetoolkit"
GENIA_GOLD_PATH = "v1/genia/local-input/reference.xml"
GENIA_OUTPUT_DIRECTORY = "v1/genia/reference-output"
# The column with a candidate's words, in phraseme's output and in mwetoolkit's.
WORD_COLUMNS = {"csv": (0, 1), "ucs": (1, 1)}


def run_phraseme(*arguments: str) -> None:
    """Run a command in this process. Its messages are shown only if it fails."""
    with contextlib.redirect_stderr(io.StringIO()) as messages:
        assert run(list(arguments)) == 0, messages.getvalue()


def parse_token(element: Element) -> tuple[str | None, ...]:
    """Return (form, lemma, tag). mwetoolkit omits a missing lemma, and phraseme uses the form."""
    form = element.get("surface")
    return form, element.get("lemma", form), element.get("pos")


def get_candidate_key(candidate: Element) -> tuple[object, ...]:
    """Return the (lemma, tag) of each token."""
    return tuple(parse_token(token)[1:] for token in candidate.iterfind("ngram/w"))


def read_candidates(path: str, include_sources: bool = False) -> Counter[object]:
    """Return the candidates, their variants' counts and optionally their source positions."""
    items: Counter[object] = Counter()
    for candidate in ElementTree.parse(path).iter("cand"):
        candidate_key = get_candidate_key(candidate)
        items[candidate_key] = 1
        for variant in candidate.iterfind("occurs/ngram"):
            key = candidate_key, tuple(map(parse_token, variant.iter("w")))
            items[key] += sum(int(count.attrib["value"]) for count in variant.iter("freq"))
            if include_sources:
                for sources in variant.iterfind("sources"):
                    items.update((key, position) for position in sources.attrib["ids"].split(";"))
    return items


def read_corpus(path: str) -> Counter[object]:
    """Return the tokens, with all their attributes, and the annotations of an XML corpus."""
    items: Counter[object] = Counter()
    for sentence_index, sentence in enumerate(ElementTree.parse(path).iter("s")):
        for token_index, token in enumerate(sentence.iter("w")):
            items[sentence_index, token_index, *sorted(token.items())] += 1
        for annotation in sentence.iter("mweoccur"):
            items[sentence_index, *sorted(int(part.attrib["index"]) for part in annotation)] += 1
    return items


def read_data_lines(path: str) -> list[str]:
    """Return the lines that are not empty, comments or ARFF declarations."""
    text = Path(path).read_text("utf-8")
    return [line for line in text.splitlines() if line and line[0] not in "#%@"]


def read_annotations(path: str) -> Counter[object]:
    """Return (sentence index, token index, candidate ID) for a TaggedPlainCorpus file."""
    items: Counter[object] = Counter()
    for sentence_index, line in enumerate(read_data_lines(path)):
        for token_index, token in enumerate(line.replace("<mwepart id", "<mwepart_id").split(" ")):
            for id_list in re.findall(r'id="([^"]*)"', token):
                for candidate_id in set(id_list.split(",")):
                    items[sentence_index, token_index, candidate_id] += 1
    return items


def read_values(path: str, tag: str) -> list[str]:
    """Return the attribute `value` of every `tag` element."""
    return [element.attrib["value"] for element in ElementTree.parse(path).iter(tag)]


def compare_items(actual: Counter[object], expected: Counter[object]) -> str:
    extra, missing = list(actual - expected), list(expected - actual)
    if not (extra or missing):
        return ""
    return f"{len(extra)} extra {extra[:2]}, {len(missing)} missing {missing[:2]}"


def compare_numbers(actual: list[float], expected: list[float], tolerance: float) -> str:
    """Empty lists are reported too, since they mean that nothing was compared."""
    pairs = list(zip(actual, expected, strict=True))
    mismatches = [
        pair for pair in pairs if not math.isclose(*pair, rel_tol=tolerance, abs_tol=tolerance)
    ]
    if pairs and not mismatches:
        return ""
    return f"{len(mismatches)} of {len(pairs)} numbers differ {mismatches[:2]}"


def get_flag_value(arguments: list[str], flag: str) -> str:
    return arguments[arguments.index(flag) + 1]


def check_search(command: str, expected_path: str) -> str:
    """Check `search` against candidates.py or grep.py."""
    arguments = command.split(" | ")[0].split()
    group_by = ("form" if "-s" in arguments else "lemma") + ("" if "-g" in arguments else "+tag")
    search = ["search", get_flag_value(arguments, "-p"), arguments[-1], "--group-by", group_by]
    if "-N" in arguments:
        search.append("--no-overlap")
    if "-d" in arguments:
        search += ["--match", get_flag_value(arguments, "-d")]
    search += [
        flag.replace("id-order", "order") for flag in arguments if flag.startswith("--id-order")
    ]
    if arguments[0] == "grep.py":
        run_phraseme(*search, "--show", "sentences", "-o", "out.xml")
        return compare_items(read_corpus("out.xml"), read_corpus(expected_path))
    if "--to=PlainCandidates" in arguments:
        run_phraseme(*search, "-o", "out.PlainCandidates")
        actual_lines = read_data_lines("out.PlainCandidates")
        return compare_items(Counter(actual_lines), Counter(read_data_lines(expected_path)))
    run_phraseme(*search, "-o", "out.xml")
    include_sources = "-S" in arguments
    return compare_items(
        read_candidates("out.xml", include_sources), read_candidates(expected_path, include_sources)
    )


def check_conversion(command: str, expected_path: str) -> str:
    """Check `convert` against transform.py."""
    input_path = command.split()[-1]
    output_format = re.findall(r"--to=(\w+)", command)[0].lower()
    # mwetoolkit's CSV is tab-separated.
    output_path = "out." + output_format.replace("csv", "tsv")
    run_phraseme("convert", input_path, "-o", output_path)
    if output_format == "xml":
        if "Candidates" in input_path:
            return compare_items(read_candidates(output_path), read_candidates(expected_path))
        return compare_items(read_corpus(output_path), read_corpus(expected_path))
    header_count = 0 if output_format == "arff" else 1
    actual_rows, expected_rows = (
        [re.split(r"[\t,]", line) for line in read_data_lines(path)[header_count:]]
        for path in (output_path, expected_path)
    )
    if output_format in WORD_COLUMNS:
        actual_column, expected_column = WORD_COLUMNS[output_format]
        actual_words = [row[actual_column] for row in actual_rows]
        if actual_words != [row[expected_column] for row in expected_rows]:
            return "the candidates differ"
    numeric_column_count = 4 if output_format == "ucs" else 5
    actual, expected = (
        [float(cell) for row in rows for cell in row[-numeric_column_count:]]
        for rows in (actual_rows, expected_rows)
    )
    return compare_numbers(actual, expected, 1e-8)


def check_annotation(command: str, expected_path: str) -> str:
    """Check `annotate` against annotate_mwe.py."""
    *arguments, lexicon_path, corpus_path = command.split()
    gap = get_flag_value(arguments, "-g") if "-g" in arguments else "0"
    flags = ["--recorded"] if "-S" in arguments else ["--gap", gap, "--exact"]
    output_path = "out.taggedplaincorpus"
    run_phraseme(
        "annotate", corpus_path, "-l", "es", "--lexicon", lexicon_path, *flags, "-o", output_path
    )
    return compare_items(read_annotations(output_path), read_annotations(expected_path))


def check_annotation_scores(command: str, expected_path: str) -> str:
    """Check `evaluate` against measure.py."""
    *_, evaluator, _, gold_path, predicted_path = command.split()
    scores = phraseme.evaluate(predicted_path, gold_path)
    assert isinstance(scores, phraseme.AnnotationEvaluation)
    row = scores.row(measure="link" if evaluator == "LinkBased" else "expression")
    expected = re.findall(r"(?:Precision|Recall)\D*([\d.]+)", Path(expected_path).read_text())
    return compare_numbers([row["precision"], row["recall"]], list(map(float, expected)), 1e-3)


def check_association_measures(command: str, expected_path: str) -> str:
    """Check `convert --measures` against feat_association.py."""
    run_phraseme("convert", command.split()[-1], "--measures", MEASURES, "-o", "out.xml")
    actual = list(map(float, read_values("out.xml", "feat")))
    return compare_numbers(actual, list(map(float, read_values(expected_path, "feat"))), 1e-9)


def check_filter(command: str, expected_path: str) -> str:
    """Check `convert --min-count` against filter.py."""
    run_phraseme("convert", command.split()[-1], "--min-count", "2", "-o", "out.xml")
    return compare_items(read_candidates("out.xml"), read_candidates(expected_path))


def check_gold_labels(command: str, expected_path: str) -> str:
    """Check `convert --dictionary` against eval_automatic.py."""
    input_path = command.split()[-1]
    run_phraseme("convert", input_path, "--dictionary", GENIA_GOLD_PATH, "--exact", "-o", "out.xml")
    return compare_items(
        Counter(enumerate(read_values("out.xml", "tpclass"))),
        Counter(enumerate(read_values(expected_path, "tpclass"))),
    )


def check_average_precision(command: str, expected_path: str) -> str:
    """Check `evaluate --rank-by` against avg_precision.py."""
    arguments = command.split()
    actual = []
    for feature in arguments[2].split(":"):
        flags = ["--gold", GENIA_GOLD_PATH, "--exact", "--rank-by", feature]
        run_phraseme("evaluate", arguments[-1], *flags, "-o", "out.tsv")
        overall = next(csv.DictReader(read_data_lines("out.tsv"), delimiter="\t"))
        actual += [round(100 * float(overall["average_precision"]), 4), float(overall["hits"])]
    expected = re.findall(r"(?:MAP|TPs) *: (\S+)", Path(expected_path).read_text())
    return compare_numbers(actual, list(map(float, expected)), 1e-9)


def check_genia_discovery() -> str:
    """Check GENIA's association measures, computed from phraseme's own matches and counts."""
    run_phraseme(
        *("discover", f"{GENIA_OUTPUT_DIRECTORY}/corpus.xml"),
        *("--patterns", "v1/genia/local-input/patterns.xml"),
        *("--group-by", "form+tag", "--min-count", "1", "--rank-by", "t"),
        *("--measures", MEASURES, "-o", "out.xml"),
    )

    def read_measures(path: str) -> list[float]:
        return [
            float(feature.attrib["value"])
            for candidate in sorted(ElementTree.parse(path).iter("cand"), key=get_candidate_key)
            for feature in candidate.findall("features/feat")[-5:]
        ]

    expected = read_measures(f"{GENIA_OUTPUT_DIRECTORY}/candidates-featureful.xml")
    return compare_numbers(read_measures("out.xml"), expected, 1e-9)


CHECKS_BY_SCRIPT = {
    "candidates.py": check_search,
    "grep.py": check_search,
    "transform.py": check_conversion,
    "annotate_mwe.py": check_annotation,
    "measure.py": check_annotation_scores,
    "feat_association.py": check_association_measures,
    "filter.py": check_filter,
    "eval_automatic.py": check_gold_labels,
    "avg_precision.py": check_average_precision,
}


def main() -> None:
    with tempfile.TemporaryDirectory() as directory:
        with tarfile.open(DATA_DIRECTORY / "mwetoolkit-cases.tar.xz") as archive:
            archive.extractall(directory, filter="data")
        with contextlib.chdir(Path(directory, "mwetoolkit")):
            outcomes: Counter[str] = Counter()
            for line in read_data_lines("cases.tsv")[1:]:
                _, command, expected_path = line.split("\t")
                difference = CHECKS_BY_SCRIPT[command.split()[0]](command, expected_path)
                if difference:
                    print(f"{expected_path}: {difference}")
                outcomes["different" if difference else "equal"] += 1
            print(", ".join(f"{count} {outcome}" for outcome, count in outcomes.items()))
            print("GENIA's measures from its corpus:", check_genia_discovery() or "equal to 1e-9")


if __name__ == "__main__":
    main()
