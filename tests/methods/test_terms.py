import lzma
import math
from pathlib import Path

import numpy as np
import pytest

import phraseme
from phraseme.methods.terms.cutoff import find_best_f1_logit
from support.corpora import discover_all_candidates

WIND_TEXTS = [
    "The tip speed ratio (TSR) of a wind turbine sets the power coefficient.",
    "A rotor blade stalls when the wind speed is high, of course.",
    "Each wind turbine has a rotor blade that we saw last year.",
    "The BEM (blade element momentum) method needs a good idea (GPS) of the wind speed.",
    "Last year the rotor of the wind turbine took place of pride.",
]


def test_terms_outrank_general_phrases_and_may_occur_once():
    general_text = lzma.decompress(Path(phraseme.DEMO).read_bytes()).decode()[:30_000]
    entries = discover_all_candidates([general_text, *WIND_TEXTS], terms=True)
    assert entries["power coefficient"]["count"] == 1
    assert entries["power coefficient"]["score"] > entries["last year"]["score"]
    assert entries["rotor blade"]["keyness"] > entries["last year"]["keyness"] + 3
    assert {entry["category"] for entry in entries.values()} <= {"word", "compound", "name"}


def test_acronym_must_match_the_initials():
    entries = discover_all_candidates(WIND_TEXTS, terms=True).values()
    expansions = {entry["acronym"]: entry["expression"] for entry in entries if entry["acronym"]}
    assert expansions == {"TSR": "tip speed ratio", "BEM": "blade element momentum"}


def test_keyness_against_a_reference_corpus():
    reference = ["We bought a wind turbine and some wind turbines today"]
    entries = discover_all_candidates(WIND_TEXTS, reference=iter(reference))
    word_count = phraseme.index(iter(WIND_TEXTS), language="en").word_count
    assert entries["wind turbine"]["keyness"] == round(math.log2(3 / word_count / (2 / 10)), 2)
    assert entries["rotor blade"]["keyness"] == round(math.log2(2 / word_count / (0.5 / 10)), 2)


def test_reference_is_tagged_with_the_corrections_of_the_corpus(tmp_path):
    (tmp_path / "fixes.csv").write_text("form,lemma,tag\nturbinez,turbine,NOUN\n")
    corpus = phraseme.index(iter(WIND_TEXTS), language="en", corrections=tmp_path / "fixes.csv")
    corrected, expected = (
        phraseme.discover(corpus, all=True, reference=f"We bought a wind {noun} today.").table
        for noun in ("turbinez", "turbine")
    )
    assert corrected == expected


def test_reference_in_another_language_raises():
    reference = phraseme.index("Une éolienne tourne.", language="fr")
    with pytest.raises(phraseme.PhrasemeError, match="`reference` is in French"):
        discover_all_candidates(WIND_TEXTS, reference=reference)


def test_single_words_are_listed_and_a_rare_word_counts_for_a_term():
    texts = [
        "The nacelle holds the gearbox, and the thing holds the box.",
        "A WAL segment is full, and a big segment is full.",
    ]
    entries = discover_all_candidates(texts + WIND_TEXTS, terms=True)
    assert entries["nacelle"]["category"] == "word"
    assert entries["nacelle"]["score"] > entries["thing"]["score"]
    assert entries["WAL segment"]["score"] > entries["big segment"]["score"]


def test_terms_have_up_to_six_words():
    texts = ["They sell a doubly fed induction generator and a small wind turbine rotor blade tip."]
    entries = discover_all_candidates(texts, terms=True)
    assert {"doubly fed induction generator", "wind turbine rotor blade tip"} <= entries.keys()


@pytest.mark.parametrize(("length", "word_counts"), [("2-6", range(2, 7)), (1, [1])])
def test_length_selects_entries_and_changes_no_score(length, word_counts):
    entries = discover_all_candidates(WIND_TEXTS, terms=True)
    expected = {key: entry for key, entry in entries.items() if len(key.split()) in word_counts}
    assert expected
    assert discover_all_candidates(WIND_TEXTS, terms=True, length=length) == expected


def test_category_adds_the_general_patterns():
    entries = discover_all_candidates(WIND_TEXTS, terms=True, category="adverbial")
    assert "of course" in entries


def get_variant_counts(entry):
    return {variant["form"]: variant["count"] for variant in entry["variants"]}


def test_term_and_acronym_are_one_entry_that_each_finds():
    texts = [*WIND_TEXTS, "We raised the TSR.", "A low TSR is bad."]
    entries = discover_all_candidates(texts, terms=True)
    assert "TSR" not in entries
    assert get_variant_counts(entries["tip speed ratio"]) == {"TSR": 3, "tip speed ratio": 1}
    assert entries["tip speed ratio"]["count"] == 4
    explanation = phraseme.explain("TSR", iter(texts), "en", terms=True)
    assert explanation.expression == "tip speed ratio"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Cells hold deoxyribonucleic acid (DNA).", {"deoxyribonucleic acid": "DNA"}),
        ("We read the electrocardiogram (ECG) today.", {"electrocardiogram": "ECG"}),
        ("It has a write-ahead log (WAL) too.", {"write-ahead log": "WAL"}),
        ("We saw the state status system (SSS).", {"state status system": "SSS"}),
        ("We saw the input (IP) today.", {}),
    ],
)
def test_acronym_may_have_inner_letters(text, expected):
    entries = discover_all_candidates([text], terms=True)
    assert {key: entry["acronym"] for key, entry in entries.items() if entry["acronym"]} == expected


@pytest.mark.parametrize(
    ("language", "definition", "mention", "mention_count", "expected"),
    [
        (
            "en",
            "We use the Secure Shell (SSH) here.",
            "We like SSH",
            2,
            ("SSH", "", "Secure Shell"),
        ),
        (
            "en",
            "We use the Secure Shell (SSH) here.",
            "We like SSH",
            0,
            ("Secure Shell", "SSH", ""),
        ),
        ("en", "It has a heat pump (HP).", "We like the HP", 13, ("heat pump", "HP", "")),
        ("en", "It has a heat pump (HP).", "We like the HP", 14, ("HP", "", "heat pump")),
        ("en", "It has two heat pumps (HPs).", "", 0, ("heat pumps", "HP", "")),
        ("fr", "Il lance SSH (Secure SHell).", "Il aime SSH", 3, ("SSH", "", "Secure SHell")),
    ],
)
def test_acronym_is_the_headword_if_it_is_the_usual_spelling(
    language, definition, mention, mention_count, expected
):
    texts = iter([definition, *[f"{mention}."] * mention_count])
    lexicon = phraseme.discover(texts, language, terms=True, all=True, keep_repeats=True)
    [entry] = [entry for entry in lexicon if entry["acronym"] or entry["full_form"]]
    assert (entry["expression"], entry["acronym"], entry["full_form"]) == expected
    assert entry["count"] == mention_count + 2


@pytest.mark.parametrize("suffix", [".csv", ".xlsx", ".tbx"])
def test_full_form_survives_an_export_and_finds_its_entry(tmp_path, suffix):
    texts = ["We use the Secure Shell (SSH) here.", "We like SSH.", "They run SSH daily."]
    phraseme.discover(iter(texts), "en", terms=True, all=True).write(
        path := tmp_path / f"a{suffix}"
    )
    full_forms = {entry["expression"]: entry["full_form"] for entry in phraseme.load(path)}
    assert full_forms["SSH"] == "Secure Shell"
    [match] = phraseme.annotate("It is a secure shell.", "en", lexicon=path).expressions
    assert match["expression"] == "SSH"
    assert phraseme.explain("secure shell", iter(texts), "en", terms=True).expression == "SSH"


def test_full_form_is_the_headword_in_a_list_without_single_words():
    texts = ["We use the Secure Shell (SSH) here.", "We like SSH.", "They run SSH daily."]
    entries = discover_all_candidates(texts, terms=True, length="2-6")
    assert entries["Secure Shell"]["acronym"] == "SSH"


def test_ambiguous_acronym_keeps_its_own_entry():
    texts = [
        "We use a personal computer (PC) and a program counter (PC).",
        "It is in information technology (IT), so it works and it pays, as it should.",
    ]
    entries = discover_all_candidates(texts, terms=True)
    assert entries["PC"]["count"] == 2
    assert entries["personal computer"]["acronym"] == entries["program counter"]["acronym"] == "PC"
    assert "it" not in get_variant_counts(entries["information technology"])


def test_acronym_joins_the_most_frequent_of_related_expansions():
    texts = [
        "It has a write-ahead log (WAL), and the write-ahead log is long.",
        "We like the write-ahead logging (WAL) here.",
    ]
    entries = discover_all_candidates(texts, terms=True)
    assert get_variant_counts(entries["write-ahead log"]) == {"write-ahead log": 2, "WAL": 2}


def test_hyphenated_spelling_with_an_inflected_part_is_the_same_entry():
    texts = ["We saw a human-rights lawyer, a human rights lawyer and a human rights lawyer."]
    entries = discover_all_candidates(texts, terms=True)
    assert entries["human rights lawyer"]["count"] == 3
    assert "human-rights lawyer" not in entries


def test_spellings_are_one_entry_under_the_most_frequent():
    texts = [
        "The datatype is wide, and each datatype has a name.",
        "We chose a data type for the data-type.",
    ]
    entries = discover_all_candidates(texts, terms=True)
    assert get_variant_counts(entries["datatype"]) == {
        "datatype": 2,
        "data type": 1,
        "data-type": 1,
    }
    assert not {"data type", "data-type"} & entries.keys()


def test_headword_has_the_capitals_of_running_text():
    texts = [
        "See the chapter on the Regular Expression today.",
        "We write regular expressions, since regular expressions help, and one expression fails.",
        "We run the Linux kernel here.",
    ]
    entries = discover_all_candidates(texts, terms=True)
    assert {"regular expression", "Linux kernel"} <= entries.keys()


def test_german_noun_keeps_its_capital_beside_a_lowercase_spelling():
    texts = ["Wir nutzen freie Software im Haus.", "Die Datei heißt software und liegt im Ordner."]
    lexicon = phraseme.discover(iter(texts), "de", terms=True, all=True)
    assert "freie Software" in lexicon.expressions


@pytest.mark.parametrize(
    ("language", "term", "mention", "definition"),
    [
        (
            "en",
            "checkpoint",
            "The server will then start a checkpoint and wait for it to end before it can go on.",
            "A checkpoint is a point in the log at which all files have been updated.",
        ),
        (
            "en",
            "dead tuple",
            "The server will then find a dead tuple and wait for it to go before it can go on.",
            "An old row version is called a dead tuple.",
        ),
        (
            "fr",
            "éolienne",
            "Nous avons vu une éolienne dans le champ qui se trouve près de la maison de mon père.",
            "Une éolienne est une machine qui transforme le vent en électricité.",
        ),
        (
            "he",
            "ריבית",
            "הבנק החליט לגבות ריבית על ההלוואה שנתן לנו בשנה שעברה",
            "ריבית היא תשלום על שימוש בכסף של אדם אחר.",
        ),
    ],
)
def test_example_is_the_defining_sentence(language, term, mention, definition):
    lexicon = phraseme.discover(iter([mention, definition]), language, terms=True, all=True)
    assert {entry["expression"]: entry["example"] for entry in lexicon}[term] == definition


def test_explanation_of_a_single_word():
    explanation = phraseme.explain("rotors", iter(WIND_TEXTS), "en", terms=True)
    assert explanation.expression == "rotor"
    weights = {reason.family: reason.weight for reason in explanation.reasons}
    assert weights["keyness"] > 0
    summary = phraseme.explain("rotor", iter(WIND_TEXTS), "en", terms=True, length="2-6").summary
    assert "outside `length='2-6'`" in summary


def test_explanation_names_the_tag_that_keeps_a_term_out_and_the_fix_works(tmp_path):
    texts = [*WIND_TEXTS, "We fitted the up converter."]
    summary = phraseme.explain("up converter", iter(texts), "en", terms=True).summary
    assert "no pattern matches" in summary
    assert "“form,tag” and “up,NOUN”" in summary
    (tmp_path / "tags.csv").write_text("form,tag\nup,NOUN\n")
    corpus = phraseme.index(iter(texts), language="en", corrections=tmp_path / "tags.csv")
    assert phraseme.explain("up converter", corpus, terms=True).entry


def test_explanation_suggests_dropping_an_article():
    summary = phraseme.explain("the rotor", iter(WIND_TEXTS), "en", terms=True).summary
    assert "no pattern matches any of" in summary
    assert summary.endswith("try it without “the”.")


def test_language_without_reference_statistics_needs_no_reference(tmp_path):
    words = [("Die", "DET"), ("elektrische", "ADJ"), ("Leistung", "NOUN"), ("steigt", "VERB")]
    rows = (f"{i}\t{form}\t{form}\t{tag}" + "\t_" * 6 for i, (form, tag) in enumerate(words, 1))
    (tmp_path / "de.conllu").write_text("\n".join(rows) + "\n\n")
    lexicon = phraseme.discover(tmp_path / "de.conllu", "lb", terms=True, all=True)
    assert {"Leistung", "elektrische Leistung"} <= set(lexicon.expressions)
    assert "keyness" not in lexicon.table.column_names


def test_corpus_without_a_candidate_gives_an_empty_lexicon():
    assert not len(phraseme.discover(iter(["Oh, it is."]), "en", terms=True, all=True))
    assert not len(phraseme.discover(iter(WIND_TEXTS), "en", terms=True, min_count=99))


def test_trained_ranker_reads_the_term_features(tmp_path):
    corpus = phraseme.index(phraseme.DEMO)
    entries = list(phraseme.discover(corpus, terms=True, all=True, min_count=20))
    adjectives = [entry["expression"] for entry in entries if entry["pattern"] == "ADJ"]
    (tmp_path / "gold.txt").write_text("\n".join(adjectives[::2]))
    ranker = phraseme.train_ranker(corpus, gold=tmp_path / "gold.txt", terms=True, min_count=20)
    top = phraseme.discover(corpus, model=ranker, min_count=20, top=30).expressions
    assert len(set(top) & set(adjectives)) > 20
    assert len({entry["expression"] for entry in entries[:30]} & set(adjectives)) < 10


def test_ranker_of_release_0_1_applies_to_multiword_terms():
    stored = phraseme.Ranker.load(Path(__file__).parents[1] / "stored" / "ranker.json")
    ranker = phraseme.Ranker(stored.weights, stored.about | {"terms": True})
    before = discover_all_candidates(WIND_TEXTS, terms=True)
    after = discover_all_candidates(WIND_TEXTS, model=ranker)
    assert after["rotor"]["score"] == before["rotor"]["score"]
    assert after["rotor blade"]["score"] != before["rotor blade"]["score"]


def test_shipped_dictionary_lifts_a_phrase_but_lists_no_idiom():
    entries = discover_all_candidates(WIND_TEXTS, terms=True)
    corpus_only = discover_all_candidates(WIND_TEXTS, terms=True, corpus_only=True)
    assert entries.keys() == corpus_only.keys()
    assert not {"of course", "take place"} & entries.keys()
    assert entries["wind turbine"]["known"]
    assert entries["wind turbine"]["score"] > corpus_only["wind turbine"]["score"]
    assert entries["rotor"]["score"] == corpus_only["rotor"]["score"]


@pytest.mark.parametrize("mean", [-4, -2, 1])
def test_cutoff_maximizes_the_expected_f1(mean):
    logits = np.random.default_rng(0).normal(mean, 2, 200)
    probabilities = 1 / (1 + np.exp(-logits))

    def compute_expected_f1(cutoff):
        selected = probabilities[logits >= cutoff]
        return 2 * selected.sum() / (len(selected) + probabilities.sum())

    assert find_best_f1_logit(logits) == max(logits, key=compute_expected_f1)
