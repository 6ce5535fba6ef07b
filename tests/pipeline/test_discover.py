import pytest

import phraseme
from support.corpora import build_tagged_corpus, discover_all_candidates


def test_demo_lexicon_is_sorted_by_score(lexicon):
    assert {"health care", "of course", "give up", "United States"} <= set(lexicon.expressions)
    scores = [entry["score"] for entry in lexicon]
    assert scores == sorted(scores, reverse=True)
    assert 0.5 <= scores[-1] < scores[0] <= 1


@pytest.mark.parametrize("expression", ["on behalf", "behalf of", "unite state", "this year we"])
def test_fragments_and_lemma_strings_are_not_listed(lexicon, expression):
    assert expression not in lexicon


def test_count_is_the_sum_of_variant_counts(lexicon):
    for entry in lexicon:
        assert entry["count"] == sum(variant["count"] for variant in entry["variants"])


def test_inflections_are_one_entry_under_the_citation_form():
    texts = ["It takes place here.", "It took place.", "It has taken place."]
    entries = discover_all_candidates(texts)
    assert entries["take place"]["count"] == 3
    assert "took place" not in entries


def test_citation_form_is_plural_only_if_the_plural_dominates():
    texts = ["We want human rights."] * 3 + ["A red car.", "Two red cars."]
    entries = discover_all_candidates(texts)
    assert entries["human rights"]["lemmas"] == "human right"
    assert entries["red car"]["count"] == 2


def test_no_match_crosses_documents_or_punctuation():
    texts = ["The door was red", "Tape covered it", "It was red, tape and all."]
    expressions = discover_all_candidates(texts)
    assert not any("red tape" in expression.lower() for expression in expressions)
    assert "red tape" in discover_all_candidates(["It was red tape and all."])


def test_french_elision():
    texts = ["l’eau de vie", "d'eau de vie", "une eau de vie aujourd'hui"]
    assert discover_all_candidates(texts, "fr")["eau de vie"]["count"] == 3


def test_contractions_are_detokenized():
    sentence = [("à", "à", "ADP"), ("le", "le", "DET"), ("fond", "fond", "NOUN")]
    corpus = build_tagged_corpus([sentence], "fr")
    assert phraseme.discover(corpus, all=True, min_count=1).expressions == ["au fond"]


@pytest.mark.parametrize(("jobs", "shard_size"), [(1, 3_000), (2, 20_011), (3, 70_000)])
def test_output_is_independent_of_jobs_and_shard_size(speech, tmp_path, jobs, shard_size):
    options = {"all": True, "evidence": True}
    phraseme.discover(speech, output=tmp_path / "a.tsv", **options)
    phraseme.discover(
        speech, output=tmp_path / "b.tsv", jobs=jobs, shard_size=shard_size, **options
    )
    for suffix in ("tsv", "tsv.about.json"):
        assert (tmp_path / f"a.{suffix}").read_bytes() == (tmp_path / f"b.{suffix}").read_bytes()


def test_containing_matches_any_inflection(demo):
    lexicon = phraseme.discover(demo, containing="Taken", top=5)
    assert len(lexicon) == 5
    assert all("take" in entry["lemmas"].split() for entry in lexicon)


def test_category_filters_entries(demo, lexicon):
    expected = [entry for entry in lexicon if entry["category"] in ("idiom", "light-verb")]
    assert list(phraseme.discover(demo, category="Idiom,light-verb")) == expected != []
    with pytest.raises(phraseme.PhrasemeError, match="verb-particle"):
        phraseme.discover(demo, category="noun")


def test_stop_words_drop_every_entry_that_contains_them(demo, lexicon, tmp_path):
    (tmp_path / "stop.txt").write_text("Health\n\n")
    remaining = phraseme.discover(demo, stop_words=tmp_path / "stop.txt").expressions
    dropped = set(lexicon.expressions) - set(remaining)
    assert dropped == {
        entry["expression"] for entry in lexicon if "health" in entry["lemmas"].split()
    }
    assert "health care" in dropped


@pytest.mark.parametrize(
    ("name", "content", "term_column"),
    [
        ("list.txt", "Health\n\nhealth care\n", None),
        ("glossary.csv", "Our glossary\n\nId;TERM\n1;Health Care\n2;health\n", None),
        ("languages.csv", "fr,en\nof course,health care\n", None),
        ("two.csv", "Old,New\nof course,health care\n", "New"),
    ],
)
def test_exclude_drops_only_listed_entries(demo, lexicon, tmp_path, name, content, term_column):
    (tmp_path / name).write_text(content)
    remaining = phraseme.discover(demo, exclude=tmp_path / name, term_column=term_column)
    assert set(lexicon.expressions) - set(remaining.expressions) == {"health care"}


@pytest.mark.parametrize("suffix", [".tsv", ".csv", ".jsonl", ".parquet"])
def test_exclude_accepts_a_saved_lexicon(demo, lexicon, tmp_path, suffix):
    lexicon[:3].write(tmp_path / f"old{suffix}")
    remaining = phraseme.discover(demo, exclude=tmp_path / f"old{suffix}", top=3)
    assert remaining.expressions == lexicon[3:6].expressions


def test_warnings_are_values_and_are_logged_once(tmp_path, caplog):
    (tmp_path / "a.txt").write_text("We cut red tape.")
    (tmp_path / "empty.txt").touch()
    lexicon = phraseme.discover(tmp_path, "en", all=True, min_count=1)
    skipped_file, small_corpus = lexicon.warnings
    assert "empty.txt" in skipped_file
    assert "only 4 words" in small_corpus
    assert caplog.messages == [skipped_file, small_corpus]


def test_idiomaticity_separates_idioms_from_free_phrases(demo):
    lexicon = phraseme.discover(demo, all=True)
    idiomaticity = {entry["expression"]: entry["idiomaticity"] for entry in lexicon}
    assert idiomaticity["red tape"] > 0.5 > idiomaticity["new program"]


def test_conversion_to_data_frames(lexicon):
    assert lexicon.to_pandas()["expression"].tolist() == lexicon.expressions
    assert lexicon.to_polars()["expression"].to_list() == lexicon.expressions


def test_notebook_html_escapes_corpus_text():
    lexicon = phraseme.discover("<script>x</script> red tape", "en", all=True, min_count=1)
    assert "&lt;script&gt;" in lexicon._repr_html_()
    assert "<script>" not in lexicon._repr_html_()
