"""A vocabulary that cannot fit the user's memory limit is refused."""

import pytest

import phraseme
from phraseme.corpus import vocabulary

TEXTS = ["We cut red tape."]


def test_refusal_names_a_memory_limit_that_fits(monkeypatch):
    monkeypatch.setattr(vocabulary, "BYTES_PER_TYPE", 10**9)
    with pytest.raises(phraseme.PhrasemeError, match=r"5 distinct words.*`memory='6GB'`"):
        phraseme.index(TEXTS, language="en", memory="1GB")
    assert phraseme.index(TEXTS, language="en", memory="6GB").word_count == 4


def test_default_memory_limit_refuses_nothing(monkeypatch):
    monkeypatch.setattr(vocabulary, "BYTES_PER_TYPE", 10**9)
    assert phraseme.index(TEXTS, language="en").word_count == 4
