"""Repeat the experiments of Zilio and others (2011): python -m benchmarks.zilio

The dictionary is WordNet, from Debian's wordnet-base or the directory that $WNSEARCHDIR names.
"""

import os
import tempfile
import zlib
from functools import partial
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

import phraseme
from training.resources import DATA_DIRECTORY, list_europarl_files

WORDNET_DIRECTORY = Path(os.environ.get("WNSEARCHDIR", "/usr/share/wordnet"))
PAPER_TAGS = {"PROPN|NOUN": "N", "VERB|AUX": "V", "ADP|PART|SCONJ": "P", "ADJ": "A", "DET": "DT"}
TERM_MIN_COUNT = 2

discover_with_zilio = partial(phraseme.discover, method="zilio", corpus_only=True)


def convert_to_paper_tags(lexicon: phraseme.Lexicon) -> phraseme.Lexicon:
    """Rewrite the column `pattern` in the paper's coarser tag set."""
    patterns = lexicon.table["pattern"]
    for upos_regex, paper_tag in PAPER_TAGS.items():
        patterns = pc.replace_substring_regex(patterns, upos_regex, paper_tag)
    index = lexicon.table.column_names.index("pattern")
    return phraseme.Lexicon(lexicon.table.set_column(index, "pattern", patterns), lexicon.about)


def evaluate_on_europarl() -> None:
    """Print each step's decision count, the published rule's scores, and retrained rules."""
    corpus = phraseme.index(list_europarl_files("en"))
    lexicon = discover_with_zilio(corpus, all=True, dictionary=WORDNET_DIRECTORY)
    print(len(lexicon), "candidates:", pc.value_counts(lexicon.table["decided_by"]).to_pylist())
    # The gold list includes WordNet, so the rule is scored without the dictionary step.
    rule_lexicon = convert_to_paper_tags(discover_with_zilio(corpus, all=True))
    gold_path = DATA_DIRECTORY / "reference" / "en.tsv.xz"
    print(phraseme.evaluate(rule_lexicon, gold_path, at=[100], among_candidates=True))
    print(phraseme.train_rules(corpus, gold=WORDNET_DIRECTORY))


def is_test_term(term: str) -> bool:
    """Split terms in half by a hash of their stems, so that inflections share a split."""
    stems = " ".join(word[:3] for word in term.lower().split())
    return zlib.crc32(stems.encode()) % 2 == 1


def select_split(lexicon: phraseme.Lexicon, is_test: bool) -> phraseme.Lexicon:
    mask = pa.array([is_test_term(term) == is_test for term in lexicon.expressions], pa.bool_())
    return phraseme.Lexicon(lexicon.table.filter(mask), lexicon.about)


def evaluate_on_terms(name: str, work_directory: Path) -> None:
    """Use half of an ACTER corpus's terms as dictionary and training labels. Test on the rest."""
    lines = (DATA_DIRECTORY / "terms" / f"{name}.terms.tsv").read_text("utf-8").splitlines()
    terms = [line.split("\t")[0] for line in lines]
    train_path, test_path = work_directory / "train.txt", work_directory / "test.txt"
    train_path.write_text("\n".join(term for term in terms if not is_test_term(term)), "utf-8")
    test_path.write_text("\n".join(filter(is_test_term, terms)), "utf-8")
    corpus = phraseme.index(DATA_DIRECTORY / "terms" / f"{name}.txt.xz", language=name[:2])
    patterns = "zilio" if name.startswith("en") else "compound"
    discover = partial(discover_with_zilio, corpus, patterns=patterns, dictionary=train_path)

    candidates = discover(all=True, min_count=TERM_MIN_COUNT, measures="pmi,t,dice,ll")
    candidates_path = work_directory / "candidates.tsv"
    select_split(candidates, is_test=False).write(candidates_path)
    rules = phraseme.train_rules(candidates_path, gold=train_path, folds=0)
    lexicons = {
        "published": discover(),
        "retrained": discover(model=rules, min_count=TERM_MIN_COUNT),
    }
    for label, lexicon in lexicons.items():
        scores = dict.fromkeys(("precision", "recall", "f"), 0.0)
        if len(test_lexicon := select_split(lexicon, is_test=True)):
            evaluation = phraseme.evaluate(test_lexicon, test_path)
            assert isinstance(evaluation, phraseme.Evaluation)
            scores = {metric: evaluation.overall[metric] for metric in scores}
        summary = ", ".join(f"{metric} {score:.3f}" for metric, score in scores.items())
        print(f"{name}, {label}: {len(lexicon)} accepted; test half: {summary}")
    print(rules)


if __name__ == "__main__":
    for corpus_name in ("en-corp", "en-wind", "fr-corp", "fr-wind"):
        with tempfile.TemporaryDirectory() as directory:
            evaluate_on_terms(corpus_name, Path(directory))
    evaluate_on_europarl()
