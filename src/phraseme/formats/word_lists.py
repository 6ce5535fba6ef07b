"""Word lists, and the dictionary formats that list inflected forms: DELA, WordNet, Wiktextract."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyarrow as pa

from phraseme.errors import PhrasemeError
from phraseme.formats.sheets import iter_lines
from phraseme.formats.text import get_display_name

MAX_LIST_LINE_LENGTH = 10_000_000
# The type of the column `variants` in a dictionary, whose forms have no counts.
INFLECTED_FORMS_TYPE = pa.list_(pa.string())
WORDNET_LINE = re.compile(r"(?m)^\S+ [nvar] \d+ \d+ .* \d{8}\s*$")
# form,lemma.CATEGORY+features:inflection, where a backslash escapes and the lemma may be empty.
DELA_LINE = re.compile(r"(?m)^((?:\\.|[^,\\\n\t])+),((?:\\.|[^.\\\n\t])*)\.[A-Z]+[^\s,]*\r?$")


@dataclass(frozen=True)
class WordList:
    """Parallel lists: `headwords[i]` is the entry of which `forms[i]` is a form."""

    forms: list[str]
    headwords: list[str]
    warnings: tuple[str, ...] = ()


def group_forms(pairs: Iterable[tuple[str, str]]) -> pa.Table:
    """Build a row for each headword from (form, headword) pairs. An empty headword is the form."""
    forms_by_headword: dict[str, list[str]] = {}
    for form, headword in pairs:
        forms = forms_by_headword.setdefault(headword or form, [])
        if form and headword and form != headword:
            forms.append(form)
    expressions = pa.array(list(forms_by_headword), pa.string())
    variants = pa.array(list(forms_by_headword.values()), INFLECTED_FORMS_TYPE)
    return pa.table({"expression": expressions, "variants": variants})


def is_dela(sample: str) -> bool:
    return len(DELA_LINE.findall(sample)) > sample.count("\n") / 2


def read_dela(path: Path) -> pa.Table:
    matches = (DELA_LINE.match(line) for _, line in iter_lines(path, None, MAX_LIST_LINE_LENGTH))
    return group_forms(
        (match[1].replace("\\", ""), match[2].replace("\\", "")) for match in matches if match
    )


def read_wordnet(path: Path) -> pa.Table:
    """Read an index file such as index.noun, or all those under a directory."""
    index_paths = sorted(path.rglob("index.[nva][oed]*")) if path.is_dir() else [path]
    if not index_paths:
        raise PhrasemeError(
            f"{get_display_name(path)} is a directory without WordNet's index.noun. Name a file."
        )
    # The lines of the licence start with a space.
    lemmas = [
        line.partition(" ")[0].replace("_", " ")
        for index_path in index_paths
        for _, line in iter_lines(index_path, None, MAX_LIST_LINE_LENGTH)
        if not line[0].isspace()
    ]
    return pa.table({"expression": pa.array(lemmas, pa.string())})


def iter_json_objects(path: Path) -> Iterator[tuple[int, dict[str, Any]]]:
    """Yield the line number and object of each line of a JSON Lines file."""
    for number, line in iter_lines(path, None, MAX_LIST_LINE_LENGTH):
        if line.isspace():
            continue
        try:
            record = json.loads(line)
        except (ValueError, RecursionError):
            record = None
        if not isinstance(record, dict):
            raise build_json_error(path, number)
        yield number, record


def build_json_error(path: Path, line_number: int) -> PhrasemeError:
    return PhrasemeError(
        f"{get_display_name(path)}:{line_number} is not a JSON object for an entry, such as "
        '{"expression": "red tape"}.'
    )


def read_wiktextract(path: Path) -> pa.Table:
    """Read an extract of Wiktionary, in which each object has a `word` and its `forms`."""
    pairs = []
    for number, record in iter_json_objects(path):
        if not (word := record.get("word")):
            continue
        try:
            space_count = str.count(word, " ")
            forms = [item.get("form", "") for item in record.get("forms") or []]
            # The list also holds auxiliaries and the names of inflection tables.
            forms = [form for form in forms if str.count(form, " ") == space_count]
        except (AttributeError, TypeError) as error:
            raise build_json_error(path, number) from error
        pairs += [(form, word) for form in (word, *forms)]
    return group_forms(pairs)
