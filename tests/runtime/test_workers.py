"""`Workers.map` keeps the order of its items, and starts threads only for several."""

from threading import get_ident

import pytest

from phraseme.runtime.workers import Workers


@pytest.mark.parametrize("jobs", [1, 2, 3])
@pytest.mark.parametrize("item_count", [0, 1, 2, 20])
def test_only_several_items_run_on_other_threads(jobs, item_count):
    results = Workers(jobs).map(lambda item: (item, get_ident()), iter(range(item_count)))
    is_threaded = jobs > 1 and item_count > 1
    actual = [(item, thread != get_ident()) for item, thread in results]
    assert actual == [(item, is_threaded) for item in range(item_count)]
