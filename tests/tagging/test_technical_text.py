"""The English tagger on sentences that are not among its model-labelled training sentences."""

import pytest

from phraseme.languages import require_language
from phraseme.tagging.built_in import load_built_in_tagger


def analyze_word(text, form):
    """Return the lemma and the tag of `form` in `text`."""
    tagged = load_built_in_tagger(require_language("en"))(f"{text}\n".encode())
    words = [word.split("\t") for word in tagged.types.take(tagged.type_ids).to_pylist()]
    return next((word[1], word[2]) for word in words if word[0] == form)


@pytest.mark.parametrize(
    ("text", "form", "lemma", "tag"),
    [
        ("It uses a two-phase commit.", "commit", "commit", "NOUN"),
        ("Use a left outer join here.", "join", "join", "NOUN"),
        ("Small commits are easier to review.", "commits", "commit", "NOUN"),
        ("Merge join costs", "join", "join", "NOUN"),
        ("They commit crimes.", "commit", "commit", "VERB"),
        ("Poland will join the union.", "join", "join", "VERB"),
        ("The server logs every request.", "logs", "log", "VERB"),
        ("Insert the key.", "Insert", "insert", "VERB"),
    ],
)
def test_context_resolves_noun_verb_ambiguity(text, form, lemma, tag):
    assert analyze_word(text, form) == (lemma, tag)


def test_name_is_not_the_plural_of_a_rare_noun():
    assert analyze_word("We met Ines Lamas today.", "Lamas") == ("Lamas", "PROPN")
    assert analyze_word("We met Acme Pumps today.", "Pumps") == ("Pump", "PROPN")
