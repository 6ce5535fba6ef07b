import pytest

import phraseme


@pytest.fixture(scope="module")
def candidates(demo):
    return list(phraseme.discover(demo, all=True, top=3000))


@pytest.mark.parametrize("layout", ["glossary", "decisions", "headerless"])
def test_trained_ranker_generalizes_to_unseen_entries(demo, candidates, layout, tmp_path):
    adverbials = {entry["expression"] for entry in candidates if entry["category"] == "adverbial"}
    decisions = {
        entry["expression"]: "Yes" if entry["expression"] in adverbials else "no"
        for entry in candidates[::2]
    }
    rows = [f"{expression};{decision}" for expression, decision in decisions.items()]
    lines = {
        "glossary": [expression for expression in decisions if expression in adverbials],
        "decisions": ["My review", "", "Term;Decision", *rows],
        "headerless": rows,
    }[layout]
    gold_path, model_path = tmp_path / "gold.csv", tmp_path / "model.json"
    gold_path.write_text("\n".join(lines))

    model = phraseme.train_ranker(demo, model_path, gold=gold_path)
    assert bool(model.about["rejected"]) == (layout != "glossary")
    lexicon = phraseme.discover(demo, model=model_path, all=True, top=100)
    assert lexicon.table == phraseme.discover(demo, model=model, all=True, top=100).table
    unseen = adverbials - decisions.keys()
    baseline_count = len(unseen & {entry["expression"] for entry in candidates[:100]})
    assert len(unseen & set(lexicon.expressions)) > max(25, 2 * baseline_count)
    assert "Your model" in str(phraseme.explain(lexicon.expressions[0], demo, model=model))


@pytest.mark.parametrize(
    ("content", "message"),
    [("red tape\n", "10 are required"), ("term,decision\nred tape,yes\nnew year,hmm\n", "'hmm'")],
)
def test_insufficient_or_invalid_labels_raise(demo, content, message, tmp_path):
    (tmp_path / "gold.csv").write_text(content)
    with pytest.raises(phraseme.PhrasemeError, match=message):
        phraseme.train_ranker(demo, gold=tmp_path / "gold.csv")
