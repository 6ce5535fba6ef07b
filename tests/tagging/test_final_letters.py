"""A single capital before a full stop ends the sentence in every pack, unless it is an initial."""

import pytest

from phraseme.languages import resolve_language
from phraseme.tagging.tokenizer import Tokenizer


@pytest.mark.parametrize(
    ("code", "text", "expected_count"),
    [
        ("de", "Es fehlt Vitamin D. Ärzte warnen davor.", 2),
        ("de", "Das Buch von J. Müller fehlt.", 1),
        ("nl", "Er is te weinig vitamine D. Artsen waarschuwen.", 2),
        ("es", "Falta vitamina D. Médicos lo advierten.", 2),
        ("it", "Manca la vitamina D. Medici lo dicono.", 2),
        ("pt", "Falta vitamina D. Médicos avisam.", 2),
        ("ru", "Не хватает витамина D. Врачи предупреждают.", 2),
    ],
)
def test_sentence_count(code, text, expected_count):
    tokens = Tokenizer(resolve_language(code))(f"{text}\n".encode())
    assert len(tokens.sentence_offsets) - 1 == expected_count
