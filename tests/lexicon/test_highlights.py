"""The entries of a first screen."""

import sys
from dataclasses import replace

import phraseme
from phraseme.lexicon.highlights import select_highlights


def list_highlights(lexicon):
    return lexicon.table.take(select_highlights(lexicon)).to_pylist()


def test_highlights_are_characteristic_and_grouped_by_category(lexicon):
    entries = list_highlights(lexicon)
    expressions = {entry["expression"] for entry in entries}
    assert len(expressions) == 40
    assert {"health care", "fiscal year"} <= expressions
    categories = [entry["category"] for entry in entries]
    assert len(set(categories)) >= 7
    assert categories == sorted(categories, key=categories.index)


def test_short_lexicon_keeps_its_order(lexicon):
    short_lexicon = replace(lexicon, table=lexicon.table.slice(0, 5))
    assert select_highlights(short_lexicon).tolist() == [0, 1, 2, 3, 4]


def test_order_of_a_measure_is_kept(demo):
    assert select_highlights(phraseme.discover(demo, rank_by="pmi")).tolist() == list(range(40))


def test_terminal_shows_the_highlights(cli, lexicon, monkeypatch):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    rows = cli("discover", "--demo")[1].splitlines()[2:]
    assert list_highlights(lexicon)[0]["expression"] in rows[0]
