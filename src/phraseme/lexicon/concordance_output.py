"""Writing a concordance as lines, counts or annotated sentences."""

from pathlib import Path
from typing import BinaryIO

from phraseme.errors import require_choice
from phraseme.formats.lexicons.registry import CANDIDATE_SUFFIXES, LEXICON_SUFFIXES
from phraseme.formats.tables import (
    TABLE_SUFFIXES,
    check_suffix,
    serialize_delimited,
    write_bytes,
    write_table,
)
from phraseme.formats.tagged.registry import TAGGED_FORMATS, lookup_format
from phraseme.lexicon.concordance import Concordance

VIEWS = ("lines", "counts", "sentences")


def select_view(output: Path | BinaryIO, show: str | None) -> str:
    """Return `show`, or the view that the suffix of `output` implies. Raise if they conflict."""
    require_choice("show", show or "lines", VIEWS)
    if not isinstance(output, Path):
        return show or "lines"
    suffix = output.suffix.lower()
    is_tagged = bool(suffix and lookup_format(suffix))
    default = "counts" if suffix in CANDIDATE_SUFFIXES else "sentences" if is_tagged else "lines"
    sentence_suffixes = (suffix,) if is_tagged else (".cupt", ".xml")
    suffixes = {"lines": TABLE_SUFFIXES, "counts": LEXICON_SUFFIXES, "sentences": sentence_suffixes}
    check_suffix(output, suffixes[show or default])
    return show or default


def write_concordance(
    concordance: Concordance, output: Path | BinaryIO, view: str, top: int | None
) -> None:
    """Write a view, with at most `top` lines or counts. A stream gets TSV or CUPT."""
    if not isinstance(output, Path):
        if view == "sentences":
            output.writelines(TAGGED_FORMATS["cupt"].write(concordance.sentences()))
        else:
            table = concordance.counts()[:top].table if view == "counts" else concordance.lines(top)
            output.writelines(serialize_delimited(table, "\t"))
    elif view == "sentences":
        tagged_format = TAGGED_FORMATS[lookup_format(output.suffix.lower()) or "cupt"]
        write_bytes(output, tagged_format.write(concordance.sentences()))
    elif view == "counts":
        concordance.counts(sources=output.suffix.lower() in CANDIDATE_SUFFIXES)[:top].write(output)
    else:
        write_table(concordance.lines(top), output)
