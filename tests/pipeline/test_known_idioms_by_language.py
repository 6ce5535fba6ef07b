"""The dictionary rescue finds a known idiom in a short text, also with separable verbs."""

import pytest

import phraseme


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("de", "Er kam aus freien Stücken. Es hängt vom Wetter ab.", "aus freien Stücken"),
        ("de", "Man hat ihn an den Pranger gestellt.", "an den Pranger stellen"),
    ],
)
def test_known_idiom_is_listed(language, text, expected):
    assert expected in phraseme.discover([text], language, min_count=1).expressions
