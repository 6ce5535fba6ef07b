"""Discontinuous, inverted and joined variants in `discover`."""

import pytest

import phraseme
from support.corpora import discover_all_candidates


def get_variant_counts(entry):
    return {variant["form"]: variant["count"] for variant in entry["variants"]}


def test_a_particle_may_follow_the_object_but_not_a_comma():
    candidates = discover_all_candidates(
        ["gave it up", "gave the plan up", "give up", "give, then look up"]
    )
    assert get_variant_counts(candidates["give up"]) == {"gave … up": 2, "give up": 1}


@pytest.mark.parametrize(
    ("language", "expression", "texts", "other_texts"),
    [
        (
            "en",
            "take into account",
            ["We take it into account.", "They took the new facts into account."],
            ["We take notes and they go into account books.", "Take it, into account."],
        ),
        (
            "en",
            "make a decision",
            ["We made a decision.", "A decision has not been made.", "Hard decisions were made."],
            ["It was our decision, and cakes were made."],
        ),
        ("en", "make up one's mind", ["She made up her mind.", "We must make up our minds."], []),
        ("fr", "tenir compte", ["Il ne tient pas compte de nous.", "Elle en tient compte."], []),
        (
            "fr",
            "prendre une décision",
            ["Nous prenons une décision.", "Une décision a été prise."],
            [],
        ),
        ("fr", "faire de son mieux", ["Je fais de mon mieux.", "Il fait de son mieux."], []),
    ],
)
def test_variants_are_one_entry(language, expression, texts, other_texts):
    assert discover_all_candidates(texts + other_texts, language)[expression]["count"] == len(texts)


def test_an_inverted_variant_is_shown_as_written():
    candidates = discover_all_candidates(["We made a decision.", "Then a decision was made."])
    assert get_variant_counts(candidates["make a decision"]) == {
        "made a decision": 1,
        "a decision … made": 1,
    }


def format_parsed_sentence(words):
    rows = (word.split("/") for word in words.split())
    lines = (
        f"{number}\t{form}\t{form}\t{tag}\t_\t_\t{head}\t{relation}\t_\t_\n"
        for number, (form, tag, head, relation) in enumerate(rows, 1)
    )
    return "".join(lines) + "\n"


def test_dependencies_allow_long_gaps_and_reject_unconnected_ones(tmp_path):
    heading = "the/DET/2/det news/NOUN/0/root"
    connected = (
        "give/VERB/0/root what/PRON/4/obj you/PRON/4/nsubj own/VERB/1/ccomp up/ADP/1/compound:prt"
    )
    unconnected = "give/VERB/0/root tours/NOUN/1/obj up/ADP/4/case hills/NOUN/2/nmod"
    # The duplicate sentence is excluded, and the others must keep their own dependencies.
    (tmp_path / "a.conllu").write_text(
        "".join(map(format_parsed_sentence, [heading, heading, unconnected, connected]))
    )
    candidates = phraseme.discover(tmp_path / "a.conllu", "en", all=True, min_count=1)
    (entry,) = (entry for entry in candidates if entry["expression"] == "give up")
    assert (entry["count"], entry["example"]) == (1, "give what you own up")


def test_joined_spellings_are_variants():
    candidates = discover_all_candidates(
        ["The health care bill.", "Our healthcare is dear.", "A health-care plan."]
    )
    assert get_variant_counts(candidates["health care"]) == {
        "health care": 1,
        "healthcare": 1,
        "health-care": 1,
    }
    candidates = discover_all_candidates(
        ["The plane will take off.", "The take-off was late.", "We live apart."]
    )
    assert candidates["take off"]["count"] == 1


def test_the_most_frequent_spelling_is_the_citation_form():
    texts = [f"La main-d'œuvre {verb}." for verb in ("manque", "part", "vient", "dort", "rit")]
    candidates = discover_all_candidates([*texts, "Il faut une main d'œuvre."], "fr")
    assert candidates["main-d'œuvre"]["count"] == 6 and "main d'œuvre" not in candidates


def test_a_sequence_is_scored_without_its_nested_matches(lexicon):
    assert "on behalf of" in lexicon and "on behalf" not in lexicon
    candidates = discover_all_candidates(
        [f"It is a sine qua non for {x}." for x in ("us", "peace", "trade", "them")]
    )
    assert candidates["sine qua non"]["score"] > candidates["qua non"]["score"]
