"""Opening a lexicon's review by path, and importing or exporting it without the page."""

from collections.abc import Callable
from contextlib import closing
from pathlib import Path

import numpy as np

from phraseme.errors import PhrasemeError
from phraseme.formats.guard import OutputGuard
from phraseme.lexicon.lexicon import Lexicon
from phraseme.lexicon.review.exporting import export_review
from phraseme.lexicon.review.importing import ImportResult, import_file, open_review
from phraseme.lexicon.review.state import ACCEPT
from phraseme.lexicon.review.store import get_decisions_path
from phraseme.options.values import File
from phraseme.plurals import format_count


def resolve_decisions_path(source: File | Lexicon, decisions: File | None) -> Path:
    """Return `decisions`, or the default store of the lexicon file `source`."""
    if decisions:
        return Path(decisions)
    if isinstance(source, Lexicon):
        raise PhrasemeError("A Lexicon object needs `decisions`, such as 'review.sqlite'.")
    return get_decisions_path(Path(source))


def run_transfer(
    lexicon: Lexicon,
    source: File | Lexicon,
    decisions: File | None,
    edits: File | None,
    output: File | None,
    accepted_only: bool,
    report: Callable[[str], None],
) -> ImportResult:
    """Import `edits`, then export to `output`. Either may be None.

    `lexicon` was loaded from `source`. `report` gets a line for each step and each conflict.
    """
    decisions_path = resolve_decisions_path(source, decisions)
    if output:
        lexicon_path = None if isinstance(source, Lexicon) else source
        guard = OutputGuard.from_arguments(
            lexicon=lexicon_path, decisions=decisions_path, edits=edits
        )
        guard.check(output)
    if decisions and not edits and not decisions_path.exists():
        raise PhrasemeError(f"{decisions} does not exist. Check `decisions`.")
    changed_count = 0
    with closing(open_review(lexicon, decisions_path, writable=bool(edits))) as review:
        if edits:
            changed_count = import_file(review, Path(edits)).changed_count
            report(f"Changed {format_count(changed_count, 'entry', 'entries')} from {edits}.")
        for conflict in review.conflicts:
            report(str(conflict))
        if output:
            rows = np.flatnonzero(review.status == ACCEPT) if accepted_only else None
            for warning in export_review(review, Path(output), rows):
                report(warning)
            report(f"Wrote the reviewed lexicon to {output}.")
        return ImportResult(changed_count, review.conflicts)
