from hypothesis import given
from hypothesis import strategies as st

from phraseme.tagging.word_list import MIN_HASHED_BATCH_SIZE, WordList

WORDS = st.text("ab é-я", max_size=5)


@given(st.sets(WORDS.filter(bool), max_size=200), st.lists(WORDS))
def test_word_list_agrees_with_a_dict(words, queries):
    expected = {word: index for index, word in enumerate(words, 1)}
    word_list = WordList.from_dict(expected)
    restored = WordList(word_list.text, word_list.paradigm_ids)
    for query in [*words, *queries]:
        assert restored.get_paradigm_id(query) == expected.get(query, 0)
    batch = [*words, *queries, *[""] * MIN_HASHED_BATCH_SIZE]
    assert restored.get_paradigm_ids(batch) == [expected.get(query, 0) for query in batch]


def test_every_word_of_several_blocks_is_found():
    for word_count in (31, 32, 33, 64, 100):
        expected = {str(number): number for number in range(1, word_count + 1)}
        word_list = WordList.from_dict(expected)
        assert {word: word_list.get_paradigm_id(word) for word in expected} == expected
        assert word_list.text.decode().split("\n") == sorted(expected)
