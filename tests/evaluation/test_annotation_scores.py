"""Scores of an annotation against a gold annotation."""

import gzip
import random
from itertools import pairwise, permutations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

import phraseme
from phraseme import PhrasemeError
from phraseme.evaluation.agreement import compare_links, compare_tokens
from phraseme.formats.tagged.expressions import ExpressionTable

HEADER = "# global.columns = ID FORM LEMMA UPOS XPOS FEATS HEAD DEPREL DEPS MISC PARSEME:MWE\n"
TRAIN = ["gave/give=1:VPC it up=1", "a walk=1:LVC was taken/take=1"]
GOLD = [
    "she gave/give=1:VPC it up=1",
    "he took/take=1:LVC a walk=1 by=2:VID and=2 large=2",
    "nothing here at all",
]
PREDICTED = [
    "she gave/give=1:VID it up=1",
    "he took/take=1:LVC a=1 walk=1 by=2:VID and=2 large=2",
    "nothing here at=1:VID all=1",
]


def format_cupt(sentences):
    """Return CUPT for sentences of words such as `form/lemma=codes`."""
    lines = [HEADER]
    for sentence in sentences:
        for number, word in enumerate(sentence.split(), 1):
            word, _, codes = word.partition("=")
            form, _, lemma = word.partition("/")
            lines.append("\t".join([str(number), form, lemma or form, "X", *"_" * 6, codes or "*"]))
            lines.append("\n")
        lines.append("\n")
    return "".join(lines)


@pytest.fixture
def write_corpus(tmp_path):
    def write(name, content):
        text = content if isinstance(content, str) else format_cupt(content)
        (tmp_path / name).write_text(text, "utf-8")
        return tmp_path / name

    return write


def get_counts(row):
    return round(row["precision"] * row["predicted"]), row["predicted"], row["gold"]


def test_counts_equal_manually_computed_values(write_corpus):
    scores = phraseme.evaluate(
        write_corpus("p.cupt", PREDICTED),
        write_corpus("g.cupt", GOLD),
        train=write_corpus("t.cupt", TRAIN),
    )
    assert {(r["measure"], r["subset"]): get_counts(r) for r in scores.table.to_pylist()} == {
        ("expression", "all"): (2, 4, 3),
        ("token", "all"): (7, 10, 7),
        ("link", "all"): (3, 6, 4),
        ("expression", "continuous"): (1, 3, 1),
        ("expression", "gapped"): (1, 1, 2),
        ("expression", "multi-token"): (2, 4, 3),
        ("expression", "single-token"): (0, 0, 0),
        ("expression", "seen"): (1, 1, 2),
        ("expression", "unseen"): (1, 3, 1),
        ("expression", "identical"): (1, 1, 1),
        ("expression", "variant"): (0, 0, 1),
        ("expression", "category LVC"): (0, 1, 1),
        ("token", "category LVC"): (2, 3, 2),
        ("expression", "category VID"): (1, 3, 1),
        ("token", "category VID"): (3, 7, 3),
        ("expression", "category VPC"): (0, 0, 1),
        ("token", "category VPC"): (0, 0, 2),
    }
    assert scores.f == scores.overall["f"] == approx(4 / 7)
    # "took … walk" is no predicted link, but its words are predicted together.
    assert scores.row(measure="link")["recall"] == 1
    assert str(scores).splitlines()[1].split()[:7] == [
        *("expression", "all", "3", "4", "0.500", "0.667", "0.571")
    ]


EXPRESSION_SETS = st.sets(
    st.sets(st.integers(0, 7), min_size=1).map(lambda words: tuple(sorted(words))), max_size=5
)


def count_agreed_items(measure, gold, predicted):
    """Return the recalled and the correct count for one sentence."""
    tables = [
        ExpressionTable.from_annotations({0: [("", words) for words in side]}, np.array([1]))
        for side in (gold, predicted)
    ]
    return tuple(counts.item() for counts in measure(*tables, 1)[2:])


@settings(max_examples=400)
@given(EXPRESSION_SETS, EXPRESSION_SETS)
def test_tokens_and_links_against_brute_force(gold, predicted):
    padded = [*predicted, *[()] * (len(gold) - len(predicted))]
    best = max(
        sum(len({*g} & {*p}) for g, p in zip(gold, order, strict=False))
        for order in permutations(padded)
    )
    assert count_agreed_items(compare_tokens, gold, predicted) == (best, best)

    def count_confirmed_links(annotation, reference):
        links = [{a, b} for words in annotation for a, b in pairwise(words)]
        return sum(any(link <= {*words} for words in reference) for link in links)

    assert count_agreed_items(compare_links, gold, predicted) == (
        count_confirmed_links(gold, predicted),
        count_confirmed_links(predicted, gold),
    )


def test_interval_equals_a_sentence_bootstrap(write_corpus):
    generator = random.Random(1)
    sentence_types = [("a b", 0), ("a=1 b=1", 1), ("a=1 b=2", 2)]
    pairs = [
        (generator.choice(sentence_types), generator.choice(sentence_types)) for _ in range(150)
    ]
    files = [write_corpus(f"{index}.cupt", [pair[index][0] for pair in pairs]) for index in (0, 1)]
    sentence_counts = np.array([(p * (p == g), p + g) for (_, p), (_, g) in pairs])
    totals = sentence_counts[np.random.default_rng(5).integers(150, size=(5000, 150))].sum(axis=1)
    expected = np.percentile(2 * totals[:, 0] / totals[:, 1], [2.5, 97.5])
    interval = phraseme.evaluate(*files).interval
    assert interval == approx(expected, abs=0.01)
    assert interval == phraseme.evaluate(*files).interval


def test_expression_annotated_twice_counts_once(write_corpus):
    scores = phraseme.evaluate(
        write_corpus("p.cupt", ["a=1:X;2:Y b=1;2"]), write_corpus("g.cupt", ["a=1 b=1", ""])
    )
    assert get_counts(scores.row()) == (1, 1, 1)
    assert get_counts(scores.row("no category")) == (0, 0, 1)


def test_code_of_a_multiword_token_applies_to_its_words(write_corpus):
    contraction = "\t".join(["1-2", "au", *"_" * 8, "1:X"]) + "\n"
    predicted = format_cupt(["à le fond=1"]).replace(HEADER, HEADER + contraction)
    scores = phraseme.evaluate(
        write_corpus("p.cupt", predicted), write_corpus("g.cupt", ["à=1:X le=1 fond=1"])
    )
    assert scores.row("category X")["f"] == 1


@pytest.mark.parametrize("to", ["xml", "taggedplaincorpus"])
def test_other_formats_score_the_same(write_corpus, tmp_path, to):
    predicted, gold, train = (
        write_corpus("p.cupt", PREDICTED),
        write_corpus("g.cupt", GOLD),
        write_corpus("t.cupt", TRAIN),
    )
    phraseme.convert(predicted, tmp_path / "p.txt", to=to, progress=False)
    actual, expected = (
        phraseme.evaluate(path, gold, train=train).table[:11]
        for path in (tmp_path / "p.txt", predicted)
    )
    assert actual == expected


def test_seen_expressions_are_matched_by_form_without_lemmas(write_corpus):
    gold = write_corpus("g.plaincorpus", "she gave_up and took_off\n")
    scores = phraseme.evaluate(gold, gold, train=write_corpus("t.cupt", TRAIN))
    assert get_counts(scores.row("seen")) == get_counts(scores.row("unseen")) == (1, 1, 1)
    assert "no category" not in scores.table["subset"].to_pylist()


def test_encoding_compression_and_whitespace_do_not_change_scores(write_corpus, tmp_path):
    gold, padded = write_corpus("g.cupt", GOLD), format_cupt(PREDICTED).replace("*\n", "* \n")
    encoded = padded.replace("\n", "\r\n").replace("\tshe\t", "\tShe\t", 1).encode("utf-16")
    (tmp_path / "p.txt.gz").write_bytes(gzip.compress(encoded))
    expected = phraseme.evaluate(write_corpus("p.cupt", PREDICTED), gold).table
    assert phraseme.evaluate(tmp_path / "p.txt.gz", gold).table == expected


def test_empty_prediction_scores_zero(write_corpus):
    scores = phraseme.evaluate(write_corpus("p.cupt", ["a b"]), write_corpus("g.cupt", ["a=1 b=1"]))
    assert (scores.f, scores.interval) == (0, (0, 0))


@pytest.mark.parametrize(
    ("predicted", "message"),
    [
        (PREDICTED[:2], "ends after sentence 2, and .* after sentence 3"),
        ([*PREDICTED, "more"], "ends after sentence 4"),
        ([GOLD[0], GOLD[2]], r'sentence 2: .*"nothing here at all" \(4 words\)'),
        (GOLD[::-1], 'sentence 1: .*"nothing here at all".*"she gave it up"'),
        (["a=_ b=_"], "is not annotated"),
        (["a=B b=I"], "'B' in its PARSEME:MWE column"),
        (HEADER, "has no sentences"),
        (HEADER + "1\ta\n", r"p.txt:2: found 2 .*columns(?!.*skip.bad)"),
        ("expression\ngive up\n", "is not an annotated corpus"),
    ],
)
def test_invalid_prediction_raises(write_corpus, predicted, message):
    with pytest.raises(PhrasemeError, match=message):
        phraseme.evaluate(write_corpus("p.txt", predicted), write_corpus("g.cupt", GOLD))


def test_inapplicable_arguments_raise(write_corpus):
    gold, terms = write_corpus("g.cupt", GOLD), write_corpus("terms.tsv", "expression\ngive up\n")
    for arguments, options, message in [
        ((gold, terms), {}, "terms.tsv is not an annotated corpus"),
        ((phraseme.load(terms), gold), {}, "against a list"),
        ((gold, [gold, gold]), {}, "one `gold` file"),
        ((gold, gold), {"exact": True}, "are for lexicons"),
        ((terms, terms), {"train": gold}, "`train` is for annotations"),
        (
            (gold, gold),
            {"train": write_corpus("t.cupt", ["a b"])},
            "t.cupt has no annotated expressions",
        ),
        ((gold.with_name("missing.cupt"), gold), {}, "does not exist"),
    ]:
        with pytest.raises(PhrasemeError, match=message):
            phraseme.evaluate(*arguments, **options)
    with pytest.raises(PhrasemeError, match="need `train`"):
        phraseme.evaluate(gold, gold).row("unseen")


def test_lexicon_with_numbered_rows_is_not_an_annotation(write_corpus):
    rows = "id\texpression\tlemmas\tpattern\ta\tb\tc\td\n1\tred tape\tred tape\tNOUN\t1\t2\t3\t4\n"
    assert (
        phraseme.evaluate(write_corpus("a.tsv", rows), write_corpus("g.txt", "red tape\n")).overall[
            "hits"
        ]
        == 1
    )


def test_command_prints_scores_and_writes_plot(cli, write_corpus, tmp_path):
    files = write_corpus("p.cupt", PREDICTED), "--gold", write_corpus("g.cupt", GOLD)
    status, output, _ = cli("evaluate", *files, "--plot", "f.svg")
    assert (status, output.splitlines()[1].split("\t")[:5]) == (
        0,
        ["expression", "all", "3", "4", "0.5"],
    )
    assert "category VPC" in (tmp_path / "f.svg").read_text("utf-8")
