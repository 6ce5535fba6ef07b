import pytest
from hypothesis import given
from hypothesis import strategies as st

from phraseme.runtime import cache
from phraseme.runtime.cache import FunctionCache, PackedStringCache, clear_caches
from phraseme.runtime.packed_strings import PackedStrings


def test_function_cache_is_bounded(monkeypatch):
    monkeypatch.setattr(cache, "MAX_CACHE_ENTRIES", 3)
    doubles = FunctionCache(lambda value: 2 * value)
    assert doubles.get_many(range(10)) == list(range(0, 20, 2))
    assert len(doubles) <= 3


def test_clear_caches_empties_every_live_cache():
    caches = [FunctionCache(str), FunctionCache(str)]
    for function_cache in caches:
        function_cache.get_many(range(3))
    clear_caches()
    assert caches == [{}, {}]


@given(st.lists(st.lists(st.text(max_size=20), max_size=60), max_size=4))
def test_packed_string_cache_computes_each_key_once(batches):
    computed_keys = set()

    def reverse_tails(packed_keys):
        keys = packed_keys.to_texts()
        assert computed_keys.isdisjoint(keys)
        computed_keys.update(keys)
        return PackedStrings.from_texts(key[:0:-1] for key in keys)

    string_cache = PackedStringCache(reverse_tails)
    for batch in batches * 2:
        actual = string_cache(PackedStrings.from_texts(batch)).to_texts()
        assert actual == [key[:0:-1] for key in batch]


def test_packed_string_cache_works_after_an_exception():
    quotients = PackedStringCache(
        lambda keys: PackedStrings.from_texts(str(12 // int(key)) for key in keys.to_texts())
    )
    with pytest.raises(ZeroDivisionError):
        quotients(PackedStrings.from_texts(["3", "0"]))
    assert quotients(PackedStrings.from_texts(["4", "3"])).to_texts() == ["3", "4"]
