"""Training and applying the classifier of Tsvetkov and Wintner."""

import csv
import lzma
import re

import pytest
from scipy.special import expit

import phraseme
from phraseme.methods.tsvetkov_wintner.labels import LABEL_THRESHOLD, LABEL_TYPES
from support.bitexts import write_lines
from support.corpora import build_tagged_corpus

METHOD = "tsvetkov-wintner"
# The synthetic target language translates each of these with one word.
MERGED_BIGRAMS = [
    "social security",
    "health care",
    "federal government",
    "united states",
    "soviet union",
    "middle east",
    "high school",
    "private sector",
    "interest rates",
    "minimum wage",
    "white house",
    "cold war",
    "middle class",
    "foreign policy",
    "free world",
    "persian gulf",
    "abraham lincoln",
    "george washington",
    "saddam hussein",
    "supreme court",
    "prime minister",
    "god bless",
    "armed forces",
    "law enforcement",
    "nuclear weapons",
    "natural gas",
    "human rights",
    "latin america",
    "civil rights",
    "mass destruction",
]


def translate_words(words):
    """Return the synthetic translation of `words`, and the target index of each source word."""
    text = " ".join(words).lower()
    tokens = re.sub(
        "|".join(MERGED_BIGRAMS), lambda match: match[0].replace(" ", "_"), text
    ).split()
    target_indexes = [index for index, token in enumerate(tokens) for _ in token.split("_")]
    return " ".join(f"z{token[::-1]}".replace("_", "x") for token in tokens), target_indexes


@pytest.fixture(scope="module")
def parallel(tmp_path_factory):
    """Half of the demo with its synthetic translation and the true links."""
    directory, pairs, link_lines = tmp_path_factory.mktemp("pairs"), [], []
    for line in lzma.decompress(phraseme.DEMO.read_bytes()).decode().splitlines()[::2]:
        words = re.findall(r"[A-Za-z]+", line)
        translation, target_indexes = translate_words(words)
        pairs.append((" ".join(words), translation))
        links = (f"{source}-{target}" for source, target in enumerate(target_indexes))
        link_lines.append(" ".join(links) + "\n")
    (directory / "a.align").write_text("".join(link_lines))
    alignment = phraseme.align(*write_lines(directory, pairs), alignments=directory / "a.align")
    alignment.write(directory / "a.parquet")
    return directory / "a.parquet"


def test_training_set_labels_merged_bigrams_as_positive(demo, parallel, tmp_path):
    phraseme.train_network(demo, parallel=parallel, examples=tmp_path / "a.tsv", folds=0)
    with (tmp_path / "a.tsv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    positives = {row["expression"].lower() for row in rows if row["mwe"] == "true"}
    literal = {row["expression"].lower() for row in rows if row["kind"] == LABEL_TYPES[1]}
    assert len(positives.intersection(MERGED_BIGRAMS)) >= 10
    assert literal.isdisjoint(MERGED_BIGRAMS)
    assert {row["kind"] for row in rows} == set(LABEL_TYPES)
    assert len(positives) / len(rows) == pytest.approx(0.41, abs=0.01)
    for row in rows:
        assert (float(row["pmi_bits"]) > LABEL_THRESHOLD) == ("high" in row["kind"])


@pytest.mark.parametrize("classifier", ["network", "k2", "svm", "pmi"])
def test_saved_model_scores_like_the_trained_one(demo, parallel, tmp_path, classifier):
    network = phraseme.train_network(
        demo, tmp_path / "a.json", parallel=parallel, classifier=classifier, structure="extended"
    )
    assert network.about["cross_validation"]["accuracy"] > 0.59
    lexicon = phraseme.discover(demo, model=tmp_path / "a.json")
    assert lexicon.table == phraseme.discover(demo, model=network).table
    assert "Middle East" in lexicon and "of the" not in lexicon


def test_train_command_reads_a_structure_and_exports_the_graph(parallel, cli, tmp_path):
    (tmp_path / "arcs.txt").write_text("# A comment\nMWE → pmi, caps\n", "utf-8")
    command = "train network --demo --structure arcs.txt -o a.json --export a.xml --export a.svg"
    status, output, _ = cli(*command.split(), "--parallel", parallel)
    assert status == 0 and "caps <- mwe\npmi <- mwe\n" in output
    assert "<FOR>caps</FOR>" in (tmp_path / "a.xml").read_text()
    assert "<!-- caps -->" in (tmp_path / "a.svg").read_text()


def test_discover_command_lists_translations(parallel, cli):
    status, output, _ = cli(
        "discover", "--demo", "--all", "--method", METHOD, "--parallel", parallel
    )
    assert status == 0 and re.search(r"(?m)^health care\t.*\tzeracxhtlaeh \(\d+\)", output)


def test_explanation_weights_sum_to_the_logit(demo):
    explanation = phraseme.explain("Soviet Union", demo, method=METHOD)
    scores = {
        entry["expression"]: entry["score"] for entry in phraseme.discover(demo, method=METHOD)
    }
    logit = sum(reason.weight for reason in explanation.reasons)
    assert expit(logit) == pytest.approx(scores["Soviet Union"], abs=1e-4)
    assert len(explanation.reasons) == 10
    assert "Trans: a literal translation is attested: un" in str(explanation)


def test_longer_expressions_suppress_their_fragments(demo):
    assert "Luther King" in phraseme.discover(demo, method=METHOD)
    lexicon = phraseme.discover(demo, method=METHOD, length="2-3")
    assert "Martin Luther King" in lexicon and "Luther King" not in lexicon


def test_numbers_are_candidates_only_with_the_ngram_patterns(demo):
    assert "21st century" not in phraseme.discover(demo, method=METHOD, all=True)
    lexicon = phraseme.discover(demo, method=METHOD, all=True, patterns="ngrams", length=2)
    assert "21st century" in lexicon


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"model": "a.json"}, "not a network"),
        ({"sample": 5}, "`parallel`"),
        ({"method": METHOD, "bilingual": "words.tsv"}, "`other_corpus`"),
        ({"parallel": ["a", "b", "c"]}, "Put the corpus before"),
    ],
)
def test_invalid_options_raise(demo, tmp_path, monkeypatch, options, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.json").write_text('{"format": 1, "kind": "network", "model": {}}')
    with pytest.raises(phraseme.PhrasemeError, match=message):
        phraseme.discover(demo, **options)


def test_language_without_a_network_raises():
    corpus = build_tagged_corpus([[("a", "a", "DET"), ("b", "b", "NOUN")]], "sv")
    with pytest.raises(phraseme.PhrasemeError, match="No network ships"):
        phraseme.discover(corpus, method=METHOD)
