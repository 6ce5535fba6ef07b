"""The pattern notations, the automaton, and `search`."""

import re
from itertools import product

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

import phraseme
from support.corpora import build_tagged_corpus

TAGS = {"a": "ADJ", "n": "NOUN", "v": "VERB"}


def build_letter_corpus(*sentences):
    """Build a corpus with one token per letter, tagged by TAGS."""
    return build_tagged_corpus([[(c, c, TAGS[c]) for c in sentence] for sentence in sentences])


def search_word_numbers(pattern, corpus, **options):
    return [line["words"] for line in phraseme.search(pattern, corpus, **options)]


def search_texts(pattern, corpus, **options):
    return [line["match"] for line in phraseme.search(pattern, corpus, **options)]


def combine_trees(left, right, operator):
    return f"({left[0]}{operator}{right[0]})", f"({left[1]}{operator.strip()}{right[1]})"


def apply_quantifier(tree, quantifier):
    return f"({tree[0]}){quantifier}", f"({tree[1]}){quantifier}"


# Each tree is a pattern, and a Python regular expression in which a gap is a capital letter.
trees = st.recursive(
    st.sampled_from(
        [
            ("ADJ", "a"),
            ("n", "n"),
            ("[tag=VERB|NOUN]", "[vn]"),
            ("!NOUN", "[av]"),
            ("[]", "[ANV]"),
            ("~v", "V"),
        ]
    ),
    lambda subtrees: st.one_of(
        st.builds(combine_trees, subtrees, subtrees, st.sampled_from([" ", "|"])),
        st.builds(apply_quantifier, subtrees, st.sampled_from(["?", "*", "+", "{2}", "{1,2}"])),
    ),
    max_leaves=5,
)


@given(trees, st.text("anv", min_size=1, max_size=6), st.integers(1, 2), st.integers(2, 6))
def test_matches_equal_those_of_pythons_regular_expressions(tree, sentence, min_length, max_length):
    pattern, regex = tree
    assume(regex != regex.upper())  # A pattern of gaps only is an error.
    expected = set()
    for start in range(len(sentence)):
        for end in range(start + 1, len(sentence) + 1):
            for reading in product(*(letter + letter.upper() for letter in sentence[start:end])):
                numbers = [
                    start + offset + 1 for offset, letter in enumerate(reading) if letter.islower()
                ]
                if min_length <= len(numbers) <= max_length and re.fullmatch(
                    regex, "".join(reading)
                ):
                    expected.add(",".join(map(str, numbers)))
    assert sorted(
        search_word_numbers(pattern, build_letter_corpus(sentence), length=(min_length, max_length))
    ) == sorted(expected)


@pytest.mark.parametrize(
    "pattern",
    ["(NOUN+)+ VERB", "(NOUN []?)+ VERB", "(NOUN | [])* VERB", "NOUN " + "[]? " * 18 + "VERB"],
)
def test_patterns_that_make_backtracking_exponential(pattern):
    assert search_word_numbers(pattern, build_letter_corpus("n" * 60)) == []


@pytest.mark.parametrize(
    ("pattern", "message"),
    [("(NOUN | [])+", "Bound its gaps"), ("([form=.]* n [form=.]{30}){9}", "too complex")],
)
def test_patterns_past_the_limits_raise(pattern, message):
    with pytest.raises(phraseme.PhrasemeError, match=message):
        search_word_numbers(pattern, build_letter_corpus("n" * 60, "a"))


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, ["1,2", "1,2,3", "2,3"]),
        ({"match": "longest"}, ["1,2,3", "2,3"]),
        ({"match": "shortest"}, ["1,2", "2,3"]),
        ({"match": "longest", "overlap": False}, ["1,2,3"]),
    ],
)
def test_match_modes(options, expected):
    assert search_word_numbers("NOUN NOUN+", build_letter_corpus("nnnv"), **options) == expected


def test_anchors():
    assert search_word_numbers("<s> NOUN\nADJ </s>", build_letter_corpus("nana")) == ["1", "4"]


def test_back_references():
    text = "Step by step, and day by night."
    assert search_texts("a:[tag=NOUN|VERB] by [lemma=a.lemma]", text, language="en") == [
        "Step by step"
    ]
    assert search_texts("a:[tag=NOUN|VERB] by [lemma!=a.lemma]", text, language="en") == [
        "day by night"
    ]


def test_both_word_orders_become_one_candidate():
    corpus, pattern = build_letter_corpus("an", "na", "na"), "a:ADJ n:NOUN\nn:NOUN a:ADJ"
    assert search_word_numbers(pattern, corpus, order="a:n") == ["1,2", "2,1", "2,1"]
    result = phraseme.discover(corpus, patterns=pattern, order="a:n", rank_by="count", min_count=1)
    assert [entry["count"] for entry in result] == [3]


@pytest.fixture(scope="module")
def parsed_corpus(tmp_path_factory):
    rows = [
        "1 She she PRON PRP Case=Nom|Number=Sing 2 nsubj",
        "2 gave give VERB VBD Tense=Past 0 root",
        "3 plans plan NOUN NNS Number=Plur 2 obj",
        "4 up up ADP RP _ 2 compound:prt",
        "5 to to PART TO _ 6 mark",
        "6 rest rest VERB VB VerbForm=Inf 2 advcl",
        "7 up up ADP RP _ 6 compound:prt",
    ]
    path = tmp_path_factory.mktemp("parsed_corpus") / "a.conllu"
    path.write_text("".join(row.replace(" ", "\t") + "\t_\t_\n" for row in rows))
    return phraseme.index(path, language="en")


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        ("v:VERB []* [deprel=compound head=v]", ["2,4", "6,7"]),
        ("[deprel=nsubj] []* [deprel=obj]", ["1,3"]),
        ("[Number=Plur | Tense=Past]", ["2", "3"]),
        ('[word="GAVE" & tag="VB.*"] NNS', ["2,3"]),
        ("[form==she]", []),
        ("“ga.e” [lemma=plan]", ["2,3"]),
        ('[]{id=v} []{repeat=* ignore=true} [syndep="compound:prt:v"]', ["2,4", "6,7"]),
        ("[pos~/VERB|AUX/] [pos=NOUN]", ["2,3"]),
        ("[lemma!=pla pos≈≈N*]", ["3"]),
        ("give N{ignore=false}", ["2,3"]),
        ("either(give rest) (up | plan)", ["2,3", "6,7"]),
        (
            '<patterns><pat><w pos="V*"><neg lemma="rest"/></w>'
            '<pat repeat="?" ignore="true"><w/></pat><w surface="up"/></pat></patterns>',
            ["2,4"],
        ),
    ],
)
def test_token_conditions_in_each_notation(parsed_corpus, pattern, expected):
    assert search_word_numbers(pattern, parsed_corpus) == expected


@pytest.mark.parametrize(
    ("pattern", "message"),
    [
        ("ADJ (NOUN", "1:10: a ')' should come here"),
        ("ADJ NOUN)", "1:9: ')' closes nothing"),
        ("[lema=take]", "1:2: 'lema' should be"),
        ('[form="(a"]', "1:7: invalid regular expression"),
        ("ADJ{3,1}", "1:4: a repeat runs from low to high"),
        ("ADJ NNS", "1:5: no word has the tag NNS. Try: ADJ"),
        ("[deprel=obj]", "1:9: the corpus has no dependency relations"),
        ("[lemma=b.lemma]", "no word is labelled 'b'"),
        ("(" * 500 + "a", "nested over"),
        ("<patterns><pat><x/></pat></patterns>", "1:16: <x> is not part of a pattern"),
        ('<!DOCTYPE a [<!ENTITY e SYSTEM "file.txt">]><patterns>&e;</patterns>', "entities"),
    ],
)
def test_an_error_gives_its_position(pattern, message):
    with pytest.raises(phraseme.PhrasemeError, match=re.escape(message)):
        search_word_numbers(pattern, build_letter_corpus("an"))


def test_a_concordance_counts_variants():
    text = "They took it into account. Take into account this. We take into account that."
    result = phraseme.search("[lemma=take] []{0,3} into account", text, "en")
    first = next(iter(result))
    assert (first["left"], first["match"], first["right"]) == ("They", "took it into account", ".")
    assert [(entry["lemmas"], entry["variants"]) for entry in result.counts()] == [
        (
            "take into account",
            [
                {"form": "take into account", "count": 2},
                {"form": "took … into account", "count": 1},
            ],
        )
    ]


@pytest.mark.parametrize("suffix", ["tsv", "xml", "arff", "ucs", "cupt"])
@pytest.mark.parametrize("pattern", ["health care", "zeppelin"])
def test_search_writes_each_format(cli, speech, tmp_path, suffix, pattern):
    (tmp_path / "a.txt").write_text(speech, "utf-8")
    assert cli("search", pattern, "a.txt", "-o", f"out.{suffix}")[0] == 0
    assert ("health" in (tmp_path / f"out.{suffix}").read_text()) == (pattern != "zeppelin")


def test_patterns_of_any_length_reach_the_ranker(speech):
    result = phraseme.discover(
        speech, patterns="ADJ* NOUN+ (ADP DET? NOUN)*", length="1-12", all=True, min_count=1
    )
    lengths = {len(entry["lemmas"].split()) for entry in result}
    assert min(lengths) == 1
    assert max(lengths) > 6
    assert {entry["expression"]: entry["category"] for entry in result}["health care"] == "compound"


@pytest.mark.parametrize(
    "pattern",
    [
        "[] []",
        "ADJ NOUN\n~ADJ []*",
        "[]{repeat=+ ignore=true}",
        '<patterns><pat ignore="true"><w/><w/></pat></patterns>',
    ],
)
def test_a_pattern_of_gaps_only_raises(pattern):
    corpus = build_letter_corpus("an")
    with pytest.raises(phraseme.PhrasemeError, match="only gaps"):
        phraseme.search(pattern, corpus)
    with pytest.raises(phraseme.PhrasemeError, match="only gaps"):
        phraseme.discover(corpus, patterns=pattern)


@pytest.mark.parametrize(
    ("template", "group", "group_count"),
    [
        ("{}", "(NOUN)? ", 50_000),
        ("{}", "(NOUN)? ", 9_000),
        ("{}VERB", "(NOUN)? | ", 50_000),
        ("{}", "(NOUN){repeat=?} ", 50_000),
        ("<patterns><pat>{}</pat></patterns>", '<pat repeat="?"><w/></pat>', 50_000),
    ],
)
def test_thousands_of_optional_groups_raise(template, group, group_count):
    with pytest.raises(phraseme.PhrasemeError, match="too complex"):
        phraseme.search(template.format(group * group_count), build_letter_corpus("nn"))
