import re

import conllu
import pytest
from hypothesis import given
from hypothesis import strategies as st

import phraseme
from phraseme.languages import require_language
from phraseme.tagging.chunks import find_chunks
from phraseme.tagging.tokenizer import Tokenizer


def split_sentences(text, language):
    """Return each sentence as its words, joined by spaces."""
    return [
        " ".join(word["form"] for word in sentence if isinstance(word["id"], int))
        for sentence in conllu.parse(phraseme.tag(iter([text]), language))
    ]


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("en", "Mr. Smith didn't go. He's here.", ["Mr. Smith did n't go .", "He 's here ."]),
        ("en", "It cost $3.50 in the U.S. today", ["It cost $ 3.50 in the U.S. today"]),
        ("en", 'He said "no." Then he left.', ['He said " no . "', "Then he left ."]),
        ("en", "A long-term plan (see www.a.org).", ["A long-term plan ( see www.a.org ) ."]),
        ("en", "She lacks vitamin D. Doctors know.", ["She lacks vitamin D .", "Doctors know ."]),
        ("en", "It is in C. The rest is not.", ["It is in C .", "The rest is not ."]),
        ("en", "Ask J. Smith or George W. Bush.", ["Ask J. Smith or George W. Bush ."]),
        ("en", "Read J. R. R. Tolkien and J. A. Doe.", ["Read J. R. R. Tolkien and J. A. Doe ."]),
        ("fr", "Selon M. Le Pen et J. Le Goff.", ["Selon M. Le Pen et J. Le Goff ."]),
        ("fr", "Voir l'annexe B. Paul signe.", ["Voir l' annexe B .", "Paul signe ."]),
        ("en", "A cost–benefit study, 3–5 pages", ["A cost–benefit study , 3 – 5 pages"]),
        (
            "en",
            "Cut _red_ **tape**.¹² *Then* go.[3] Now.",
            ["Cut red tape .", "Then go .", "Now ."],
        ),
        (
            "en",
            "Use 5 m², 10⁻³ or x² in a_b, __init__",
            ["Use 5 m² , 10⁻³ or x² in a_b , __init__"],
        ),
        ("en", "He said `no' and `yes' to 5%of $10", ["He said ` no ' and ` yes ' to 5 % of $ 10"]),
        ("fr", "L’eau d'ici, aujourd'hui.", ["L’ eau d' ici , aujourd'hui ."]),
        ("fr", "Va-t-il au marché ? Oui.", ["Va -t-il à le marché ?", "Oui ."]),
        ("fr", "« C'est fini. » Il partit.", ["« C' est fini . »", "Il partit ."]),
    ],
)
def test_word_and_sentence_boundaries(language, text, expected):
    assert split_sentences(text, language) == expected


@pytest.mark.parametrize("language", ["en", "fr", "he"])
@pytest.mark.parametrize(
    "placeholder",
    [
        *("%zu", "%(name)s", "%1$s", "%.2f", "{name}", "{}", "{{x}}", "{{ a.b }}", "${x}", "$1"),
        *("https://a.org/b_c?d=e", "`pg_dump`", "`git commit. Now`", "``a b``", "[…]"),
    ],
)
def test_a_placeholder_is_one_token(placeholder, language):
    (sentence,) = conllu.parse(phraseme.tag(iter([f"See ({placeholder}), ok."]), language))
    assert [word["form"] for word in sentence] == ["See", "(", placeholder, ")", ",", "ok", "."]


@given(
    # The digits of a note mark, such as "²" or "[1]", are in no token.
    st.text(st.characters(exclude_categories=["Cs", "No"], exclude_characters="["), min_size=1),
    st.sampled_from(["en", "fr"]),
)
def test_token_spans_are_ordered_and_cover_all_alphanumerics(text, language):
    data = text.encode() + b"\n"
    tokens = Tokenizer(require_language(language))(data)
    forms, end = tokens.forms.to_texts(), 0
    for form_id, start, length in zip(tokens.ids, tokens.starts, tokens.lengths, strict=True):
        assert start >= end
        assert not any(map(str.isalnum, data[end:start].decode()))
        end = int(start) + int(length)
        assert data[start:end].decode() == forms[form_id]
    assert not any(map(str.isalnum, data[end:].decode()))


@given(st.text("aé«… \n\u00a0\u202f"))
def test_chunks_agree_with_a_regular_expression(text):
    chunk_ids, starts, packed_chunks = find_chunks(text.encode())
    distinct_chunks = packed_chunks.to_texts()
    expected = list(re.finditer(r"\S+\s*|\s+", text))
    assert distinct_chunks == list(dict.fromkeys(match[0] for match in expected))
    assert [distinct_chunks[chunk_id] for chunk_id in chunk_ids] == [match[0] for match in expected]
    assert starts.tolist() == [len(text[: match.start()].encode()) for match in expected]
