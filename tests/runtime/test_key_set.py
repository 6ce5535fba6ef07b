import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from phraseme.runtime.key_set import KeySet

# Small keys all fall into two buckets, which exercises the linear search.
KEYS = st.integers(-(2**63), 2**63 - 1) | st.integers(-9, 9)


@given(st.sets(KEYS), st.lists(KEYS))
def test_lookup_agrees_with_list_index(key_values, other_values):
    keys = sorted(key_values)
    key_set = KeySet(np.array(keys, np.int64))
    queries = [*other_values, *keys]
    expected = [keys.index(query) if query in key_values else -1 for query in queries]
    assert key_set.find(np.array(queries, np.int64)).tolist() == expected
