"""The registry of tagged formats, and format detection.

To add a format, write a reader and a writer of blocks, and add an entry to TAGGED_FORMATS. The
contract tests in tests/formats/test_tagged_contract.py then cover it.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import filterfalse, islice
from pathlib import Path
from typing import NamedTuple, TypeVar

from phraseme.errors import PhrasemeError
from phraseme.formats.escapes import FILETYPE_HEADER
from phraseme.formats.lazy import import_on_call
from phraseme.formats.tagged import vertical
from phraseme.formats.tagged.blocks import Block
from phraseme.formats.tagged.line_reader import LineReader
from phraseme.formats.tagged.tagsets import with_universal_tags
from phraseme.formats.text import get_format_suffix

Item = TypeVar("Item")

# The number of characters that format detection reads.
HEAD_SIZE = 20_000
# Every format without a signature has one of these between a word and its tag.
TAG_SEPARATORS = "\t|/_<"
# A plausible tag of any tag set: NN, VER:pres, `.`, -LRB-.
ANY_TAG = re.compile(r"(?:[A-Z][\w:$+*|./-]{0,30}|[^\w\s]{1,6}|-[A-Z]{3}-)")
WORD_AND_TAG = re.compile(rf".{{1,100}}[/_]{ANY_TAG.pattern}")
XML_CORPUS_START = re.compile(
    r"<corpus\b[^>]*>(?:\s|<!--(?s:.*?)-->)*(?:<s\b[^>]*>\s*<w\s|</corpus>)"
)
CONLL_FIRST_WORD = re.compile(r"(?m)^1\t(?:[^\t\n]+\t){6}")
# A comment, a multiword token or a UPOS tag, none of which CoNLL-X has.
CONLLU_SIGNATURE = re.compile(
    r"(?m)^# (?:sent_id|text|global)|^\d+-\d+\t|^(?:[^\t\n]*\t){3}(?:NOUN|VERB|PUNCT|PROPN)\t"
)


class TaggedFormat(NamedTuple):
    read: Callable[[LineReader], Iterator[Block]]
    write: Callable[[Iterable[Block]], Iterator[bytes]]
    aliases: tuple[str, ...]  # other names and file extensions, including mwetoolkit's


def _build_format(module: str, reader: str, writer: str, *aliases: str) -> TaggedFormat:
    read, write = (import_on_call(f"tagged.{module}:{name}") for name in (reader, writer))
    return TaggedFormat(read, write, aliases)


TAGGED_FORMATS = {
    "conllu": _build_format("conllu", "read_conllu", "write_conllu", "conllup"),
    "cupt": _build_format("conllu", "read_conllu", "write_cupt"),
    "conllx": _build_format("conllu", "read_conllx", "write_conllx", "conll"),
    "treetagger": _build_format("vertical", "read_vertical", "write_treetagger", "tt"),
    "vertical": _build_format("vertical", "read_vertical", "write_vertical", "vrt", "vert"),
    "pwac": _build_format("vertical", "read_vertical", "write_pwac"),
    "moses": _build_format("inline", "read_moses", "write_moses"),
    "wordtag": _build_format("inline", "read_word_tag", "write_word_tag", "pos"),
    "plaincorpus": _build_format("inline", "read_plain", "write_plain"),
    "taggedplaincorpus": _build_format("inline", "read_tagged_plain", "write_tagged_plain"),
    "xml": _build_format("mwetoolkit", "read_xml", "write_xml"),
}


@lru_cache
def lookup_format(name: str) -> str | None:
    """Return the registry key for a name, alias or extension, ignoring case and punctuation."""
    query = re.sub(r"[^a-z]", "", name.lower())
    for key, tagged_format in TAGGED_FORMATS.items():
        if query == key or query in tagged_format.aliases:
            return key
    return None


def get_format(name: str) -> str:
    """Like `lookup_format`, but raise `PhrasemeError` for an unknown `name`."""
    if key := lookup_format(name):
        return key
    raise PhrasemeError(f"{name!r} is not a format. Choose from text, {', '.join(TAGGED_FORMATS)}.")


def detect_format(path: Path, head: str) -> str | None:
    """Detect the format from mwetoolkit's header, the extension or the content of `head`.

    Returns None for raw text.
    """
    if XML_CORPUS_START.search(head):
        return "xml"
    header = FILETYPE_HEADER.search(head[:500])
    declared_format = lookup_format(header[1] if header else get_format_suffix(path))
    # CoNLL-U is often saved as .conll.
    if declared_format == "conllx" and not header and CONLLU_SIGNATURE.search(head):
        return "conllu"
    if declared_format and declared_format != "xml":
        return declared_format
    if CONLL_FIRST_WORD.search(head):
        return "conllu" if CONLLU_SIGNATURE.search(head) else "conllx"
    if not any(separator in head for separator in TAG_SEPARATORS):
        return None
    rows = vertical.parse_head_rows(head)
    if _is_mostly(_is_tagged_row, rows) and not any(
        " " in cell for row in rows for cell in row[1:3]
    ):
        return "vertical"
    tokens = " ".join(map(" ".join, rows)).split()
    if _is_mostly(lambda token: token.count("|") in (2, 3), tokens):
        return "moses"
    if _is_mostly(WORD_AND_TAG.fullmatch, tokens):
        return "wordtag"
    return "taggedplaincorpus" if '<mwepart id="' in head else None


def read_blocks(format_name: str, reader: LineReader) -> Iterator[Block]:
    """Yield the nonempty blocks of a file, with native tags mapped to UPOS."""
    return with_universal_tags(TAGGED_FORMATS[format_name].read(reader))


def _is_tagged_row(row: list[str]) -> bool:
    return len(row) > 1 and " " not in row[0] and any(map(ANY_TAG.fullmatch, row[1:3]))


def _is_mostly(predicate: Callable[[Item], object], items: Sequence[Item]) -> bool:
    """Return whether 90% of `items` satisfy `predicate`. Raw text fails after a tenth of them."""
    excess_failures = islice(filterfalse(predicate, items), len(items) // 10, None)
    return len(items) > 1 and next(excess_failures, None) is None
