"""The requests of the word sketch and the concordancer. They block no other request."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from phraseme.collocations.relations import OBJECT
from phraseme.collocations.sketching import list_expression_forms, resolve_word
from phraseme.errors import PhrasemeError
from phraseme.formats.lexicons.columns import get_string_column
from phraseme.languages.normalization import normalize_for_lookup
from phraseme.lexicon.dictionary import Dictionary
from phraseme.lexicon.review.identity import get_entry_lemmas
from phraseme.lexicon.review.state import ACCEPT, REJECT
from phraseme.runtime.arrays import to_numpy
from phraseme.tags import TAGS
from phraseme.webapp.entry_list import EntrySummary
from phraseme.webapp.explorer import CorpusExplorer, is_pattern, validate_query
from phraseme.webapp.request_bodies import EntryFilters, SearchBody, SketchBody
from phraseme.webapp.server import Request, Route
from phraseme.webapp.session import ReviewSession

COLLOCATES_PER_RELATION = 30
LINES_PER_PAGE = 50
# Entries that have the whole word come first, so this drops only those that have it as a substring.
MAX_SEARCHED_ENTRIES = 20_000


def build_explorer_routes(get_session: Callable[[Request], ReviewSession]) -> dict[str, Route]:
    def handle_sketch(request: Request) -> object:
        return describe_sketch(get_session(request), request.read_json(SketchBody))

    def handle_search(request: Request) -> object:
        return search_corpus(get_session(request), request.read_json(SearchBody))

    return {"POST sketch": handle_sketch, "POST search": handle_search}


def describe_sketch(session: ReviewSession, body: SketchBody) -> dict[str, Any]:
    """Return the JSON object of a word's sketch. A collocate's `entry` is the one that it forms."""
    explorer = _require_explorer(session)
    words = explorer.finder.words
    word_id, alternatives = resolve_word(words, validate_query(body.word), body.tag or None)

    def describe_word(word_id: int) -> dict[str, Any]:
        tag, count = TAGS[words.tags[word_id]], int(words.counts[word_id])
        return {"id": word_id, "word": words.format_word(word_id), "tag": tag, "count": count}

    collocates = explorer.select_collocates(word_id, COLLOCATES_PER_RELATION)
    forms = list_expression_forms(explorer.finder, collocates)
    entries = _find_entries(session, str(words.lemmas[word_id]), forms)
    examples = explorer.get_concordancer(explorer.finder.corpus).build_lines(collocates.examples)
    relations: dict[str, dict[str, Any]] = {
        name: {"name": name, "count": count, "collocates": []}
        for name, count in collocates.relation_totals.items()
    }
    for row, name in enumerate(collocates.relation_names):
        # The example of an object may be a passive, so it would make a poor headword.
        is_object = collocates.counts.relations[row] == OBJECT
        written = "".join(examples[row].segments[1:-1])
        relations[name]["collocates"].append(
            describe_word(int(collocates.word_ids[row]))
            | {
                "count": int(collocates.counts.counts[row]),
                "logdice": float(collocates.logdice[row]),
                "example": examples[row].text,
                "expression": str(forms[0][row]) if is_object else written,
                "entry": entries[row],
            }
        )
    return describe_word(word_id) | {
        "alternatives": list(map(describe_word, alternatives)),
        "relations": list(relations.values()),
    }


def search_corpus(session: ReviewSession, body: SearchBody) -> dict[str, Any]:
    """Return one page of the concordance of a phrase, a pattern or a collocation."""
    explorer, query = _require_explorer(session), body.collocation or validate_query(body.text)
    result = explorer.search(query, body.sort)
    page = result.matches.take(slice(body.offset, body.offset + LINES_PER_PAGE))
    return {
        "total": len(result.matches),
        "per_million": 1e6 * len(result.matches) / max(explorer.corpus.word_count, 1),
        "is_pattern": isinstance(query, str) and is_pattern(query),
        "lines": result.concordancer.build_lines(page),
    }


def _require_explorer(session: ReviewSession) -> CorpusExplorer:
    state = session.load_state
    if state.corpus is None:
        raise PhrasemeError(state.status.error or "The corpus is still being read.")
    return state.corpus


def _find_entries(
    session: ReviewSession, lemma: str, forms: list[pa.Array]
) -> list[EntrySummary | None]:
    """Look up each row of `forms` among the entries that are neither rejected nor doubtful."""
    with session.lock:
        review = session.review
        review.refresh()
        rows = session.entry_list.find_rows(EntryFilters(search=lemma))[:MAX_SEARCHED_ENTRIES]
        table, status = review.take(rows), review.status[rows]
        is_doubtful = to_numpy(pc.equal(get_string_column(table, "accepted"), "false"))
        is_listed = (status != REJECT) & (~is_doubtful | (status == ACCEPT))
        rows, table = rows[is_listed], table.filter(is_listed)
        headwords = review.get_edited_column("expression", "headword").take(rows)
        known_forms = normalize_for_lookup(pa.concat_arrays([headwords, get_entry_lemmas(table)]))
        entry_rows = Dictionary(known_forms, np.tile(rows, 2), exact=False).lookup(*forms)
        summaries = iter(session.entry_list.summarize_rows(entry_rows[entry_rows >= 0]))
        return [next(summaries) if row >= 0 else None for row in entry_rows]
