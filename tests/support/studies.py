"""Small lexicons and studies for the human evaluation tests."""

import pyarrow as pa

import phraseme
from phraseme.human_evaluation.database import StudyDatabase

# Expressions that a spreadsheet, a page or a database could take for code, and non-ASCII ones.
UNUSUAL_EXPRESSIONS = [
    "=1+1 plus",
    "<b>bold</b> move",
    "'); DROP TABLE items; --",
    "בית ספר",
    "mise en œuvre",
]


def make_candidates(accepted_count=30, rejected_count=70, expressions=(), **metadata):
    """Return a lexicon whose `score` decreases and whose `pmi` increases with the row index."""
    row_count = accepted_count + rejected_count
    expressions = [*expressions, *(f"phrase {row}" for row in range(len(expressions), row_count))]
    columns = {
        "expression": expressions,
        "score": [1 - row / row_count for row in range(row_count)],
        "example": [f"{expression} is here." for expression in expressions],
        "accepted": [row < accepted_count for row in range(row_count)],
        "pmi": [row + 0.5 for row in range(row_count)],
    }
    return phraseme.Lexicon(pa.table(columns), metadata)


def create_study(path, lexicon=None, *, size=20, **options):
    phraseme.draw_study(lexicon or make_candidates(), path, size=size, **options)
    return StudyDatabase(path)
