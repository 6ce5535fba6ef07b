from pathlib import Path

import pytest

import phraseme

STORED = Path(__file__).parent.parent / "stored"


@pytest.fixture(scope="module")
def corpus(speech):
    return phraseme.index(speech, language="en")


def test_accepted_expression_is_found_by_any_form(demo, lexicon):
    explanation = phraseme.explain("Gave up", demo)
    index = lexicon.expressions.index("give up")
    assert explanation.accepted
    assert explanation.entry == lexicon[index]
    assert explanation.summary.startswith(f"Listed at rank {index + 1}.")
    assert any(reason.weight > 0 for reason in explanation.reasons)
    assert "For\n" in str(explanation)
    assert "logit (log odds)" in str(explanation)


@pytest.mark.parametrize(
    ("expression", "cause"),
    [
        ("on behalf", "fragment of “on behalf of”"),
        ("purple zeppelin", "never occurs"),
        ("care health", "never together"),
        ("health", "2 to 10 words"),
        ("", "this has 0"),
        ("we will", "no pattern"),
    ],
)
def test_unlisted_expression_has_a_cause(demo, expression, cause):
    explanation = phraseme.explain(expression, demo)
    assert not explanation.accepted
    assert cause in explanation.summary


def test_rare_expression_names_the_option_that_would_list_it(demo):
    summary = phraseme.explain("give up", demo, min_count=500).summary
    assert "below the minimum count of 500. Try `min_count=8`" in summary


@pytest.mark.parametrize("expression", ["tape", "the cat sat on the old mat"])
def test_count_is_reported_for_any_requested_length(expression):
    text = "We use tape, and the cat sat on the old mat."
    options = {"patterns": "ngrams", "length": "1-8", "min_count": 2, "rank_by": "count"}
    assert "it occurs once, below" in phraseme.explain(expression, text, "en", **options).summary


def test_option_that_drops_an_entry_is_named(corpus, tmp_path):
    (tmp_path / "words.txt").write_text("united\nUnited States\n")
    options = {
        "top": 1,
        "containing": "tax",
        "category": "idiom",
        "exclude": tmp_path / "words.txt",
        "stop_words": tmp_path / "words.txt",
    }
    for name, value in options.items():
        summary = phraseme.explain("United States", corpus, **{name: value}).summary
        assert summary.startswith("Not listed.")
        assert f"`{name}" in summary


def test_bigram_method_extends_to_a_longer_expression(corpus):
    explanation = phraseme.explain("the United States", corpus, method="tsvetkov-wintner")
    assert explanation.entry["lemmas"].count(" ") == 2


def test_lexicon_supplies_corpus_and_settings_from_any_directory(speech, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("a.txt").write_text(speech, "utf-8")
    Path("model.json").write_bytes((STORED / "ranker.json").read_bytes())
    Path("other").mkdir()
    lexicon = phraseme.discover("a.txt", model="model.json", all=True, output="lexicon.tsv")
    monkeypatch.chdir("other")
    explanation = phraseme.explain(lexicon[0]["expression"], lexicon="../lexicon.tsv")
    assert explanation.entry["score"] == lexicon[0]["score"]
    assert "your model" in [reason.family for reason in explanation.reasons]
    assert explanation.warnings == ()

    overridden = phraseme.explain(explanation.expression, lexicon="../lexicon.tsv", min_count=900)
    assert "minimum count of 900" in overridden.summary

    Path("../a.txt").write_text(speech[:50_000], "utf-8")
    [warning] = phraseme.explain("United States", lexicon="../lexicon.tsv").warnings
    assert "corpus differs" in warning


def test_model_without_a_file_must_be_passed_again(corpus):
    model = phraseme.Rules.load(STORED / "rules.json")
    lexicon = phraseme.discover(corpus, model=model)
    with pytest.raises(phraseme.PhrasemeError, match="Pass `model`"):
        phraseme.explain(lexicon[0]["expression"], corpus, lexicon=lexicon)
    explanation = phraseme.explain(lexicon[0]["expression"], corpus, lexicon=lexicon, model=model)
    assert explanation.entry == lexicon[0]


def test_expression_is_tagged_as_the_corpus_was(tmp_path):
    (tmp_path / "fixes.csv").write_text("form,lemma,tag\ntapez,tape,NOUN\n")
    corpus = phraseme.index("We cut red tape.", language="en", corrections=tmp_path / "fixes.csv")
    assert phraseme.explain("red tapez", corpus, min_count=1).expression == "red tape"


def test_missing_corpus_or_settings_raise(tmp_path):
    with pytest.raises(phraseme.PhrasemeError, match="Pass a `corpus`"):
        phraseme.explain("red tape")
    (tmp_path / "list.txt").write_text("red tape\n")
    with pytest.raises(phraseme.PhrasemeError, match="no stored settings"):
        phraseme.explain("red tape", lexicon=tmp_path / "list.txt")
