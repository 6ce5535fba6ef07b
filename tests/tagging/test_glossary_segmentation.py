"""The glossary's kernel agrees with a search that tries every entry at every token."""

from hypothesis import example, given
from hypothesis import strategies as st

from phraseme.languages import resolve_language
from phraseme.tagging.built_in import load_built_in_tagger
from phraseme.tagging.glossary_segmentation import MIN_SINGLE_WORD_LENGTH, GlossarySegmentation

# No prefix joins one of these words into another, and none has an affix of its own.
WORDS = ["ספר", "טלפון", "דג", "זהב"]
ENTRIES = st.lists(st.sampled_from(WORDS), min_size=1, max_size=3)
SENTENCES = st.lists(st.tuples(st.sampled_from(["", "ב"]), st.sampled_from(WORDS)), min_size=1)


def find_expected_prefixes(entries, sentences):
    """Map the index of each token inside an entry to its prefix."""
    prefixes, offset = {}, 0
    for tokens in sentences:
        for start, (prefix, word) in enumerate(tokens):
            words = [word, *map("".join, tokens[start + 1 :])]
            length = max((len(e) for e in entries if words[: len(e)] == e), default=0)
            for index in range(length):
                prefixes.setdefault(offset + start + index, "" if index else prefix)
        offset += len(tokens)
    return prefixes


@given(st.lists(ENTRIES, min_size=1, max_size=6), st.lists(SENTENCES, max_size=3))
@example([["דג"]], [[("", "דג"), ("", "זהב")]])  # The trie is empty.
def test_each_token_of_the_longest_entry_gets_its_prefix(entries, sentences):
    language = resolve_language("he")
    tagger = load_built_in_tagger(language)
    citations, affixes = list(map(" ".join, entries)), tagger.segmenter.affixes
    segmentation = GlossarySegmentation(citations, tagger.tokenizer, tagger.segmenter, language)
    text = "".join(" ".join(map("".join, tokens)) + "\n" for tokens in sentences)
    indexes, codes = segmentation(tagger.tokenizer(text.encode()))
    prefixes = [affixes.prefixes[code // len(affixes.suffixes)] for code in codes]
    long_entries = [e for e in entries if len(e) > 1 or len(e[0]) >= MIN_SINGLE_WORD_LENGTH]
    expected = find_expected_prefixes(long_entries, sentences)
    assert dict(zip(indexes.tolist(), prefixes, strict=True)) == expected
