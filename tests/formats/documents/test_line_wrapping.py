import re
import textwrap

from hypothesis import given
from hypothesis import strategies as st

import phraseme
from phraseme.formats.documents.hyphenation import UNRESOLVED_HYPHEN, _split_at_broken_words
from phraseme.formats.documents.line_wrapping import unwrap_lines


def discover_expressions(text, **options):
    return phraseme.discover(text, "en", all=True, min_count=1, **options).expressions


@given(st.integers(30, 140))
def test_any_wrapping_is_undone(paragraphs, width):
    texts = [paragraph for paragraph in paragraphs[:15] if paragraph[0] != "#"]
    wrapped_text = "\n\n".join(textwrap.fill(text, width, break_on_hyphens=False) for text in texts)
    assert unwrap_lines(wrapped_text).split("\n\n") == texts


def test_headings_items_and_cells_stay_separate_in_wrapped_text(paragraphs):
    body = textwrap.fill(" ".join(paragraphs[1:9]), 70)
    text = f"Why the door is red\nTape was used. {body}\n"
    text += "- the wall is red\n- tape\nred\ttape\nred    tape"
    assert "red tape" not in map(str.lower, discover_expressions(text))


def test_lines_overrides_unwrapping():
    text = "We have all had more than enough of red\ntape, and we will have no more of it."
    assert "red tape" in discover_expressions(text)
    assert "red tape" not in discover_expressions(text, lines=True)


@given(st.lists(st.sampled_from(["a", "é" * 30, " ", "-", UNRESOLVED_HYPHEN]), max_size=12))
def test_broken_words_equal_those_of_a_forward_scan(fragments):
    text = "".join(fragments)
    expected = re.split(rf"(?<!\w)(\w{{1,60}}){UNRESOLVED_HYPHEN}(\w{{1,60}})", text)
    assert _split_at_broken_words(text) == expected
