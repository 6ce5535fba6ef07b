"""A user's table of forms, lemmas and tags, which overrides any tagger."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from phraseme.errors import PhrasemeError
from phraseme.formats.sheets import build_table_below_header, find_header, read_rows
from phraseme.formats.tagged.blocks import Block
from phraseme.languages.normalization import normalize_token_array
from phraseme.runtime.arrays import find_indices, to_arrow_strings
from phraseme.tagging.word_types import CORRECTED
from phraseme.tags import TAG_IDS, TAGS

CORRECTION_COLUMNS = ["form", "lemma", "tag"]
COLUMN_ALIASES = {"word": "form", "pos": "tag", "upos": "tag"}


@dataclass(frozen=True)
class Corrections:
    """Three string columns. An empty lemma or tag keeps the tagger's."""

    forms: pa.Array
    lemmas: pa.Array
    tags: pa.Array

    @classmethod
    def read(cls, path: Path) -> "Corrections":
        """Read a table. Without a header, its columns are CORRECTION_COLUMNS in that order."""
        rows = read_rows(path)
        header_index = find_header(rows, CORRECTION_COLUMNS)
        if header_index is None:
            rows, header_index = [CORRECTION_COLUMNS, *rows], 0
        table = build_table_below_header(rows, header_index)
        columns = {
            COLUMN_ALIASES.get(name, name): table[name].combine_chunks()
            for name in table.column_names
        }
        empty_column = pa.repeat("", len(table))
        forms, lemmas, tags = (columns.get(name, empty_column) for name in CORRECTION_COLUMNS)
        tags = pc.utf8_upper(tags)
        for row in zip(forms.to_pylist(), lemmas.to_pylist(), tags.to_pylist(), strict=True):
            _validate_row(path, *row)
        return cls(normalize_token_array(forms), normalize_token_array(lemmas), tags)

    def apply(self, block: Block) -> Block:
        """Correct the lemmas and UPOS tags of `block`."""
        corrected = self({name: block.words[name] for name in ("form", "lemma", "upos", "note")})
        return block.with_word_columns(lemma=corrected["lemma"], upos=corrected["upos"])

    def __call__(self, words: dict[str, pa.Array]) -> dict[str, pa.Array]:
        """Return the corrected `lemma`, `upos` and `note` columns of `words`.

        A case-sensitive match of `form` takes precedence over a case-insensitive one.
        """
        forms = normalize_token_array(words["form"])
        exact_rows = find_indices(forms, self.forms)
        caseless_rows = find_indices(pc.utf8_lower(forms), pc.utf8_lower(self.forms))
        rows = np.where(exact_rows >= 0, exact_rows, caseless_rows)

        def take_or_empty(column: pa.Array) -> pa.Array:
            return pa.concat_arrays([to_arrow_strings([""]), column]).take(rows + 1)

        tags, lemmas = take_or_empty(self.tags), take_or_empty(self.lemmas)
        tags = pc.if_else(pc.equal(tags, ""), words["upos"], tags)
        # The tagger's lemma is valid only for the tagger's tag.
        default_lemmas = pc.if_else(pc.equal(tags, words["upos"]), words["lemma"], forms)
        return {
            "lemma": pc.if_else(pc.equal(lemmas, ""), default_lemmas, lemmas),
            "upos": tags,
            "note": pc.if_else(rows >= 0, CORRECTED, words["note"]),
        }


def _validate_row(path: Path, form: str, lemma: str, tag: str) -> None:
    if not form or " " in form or not (lemma or tag):
        raise PhrasemeError(
            f"{path}: the row for {form!r} needs a one-word form, and a lemma or a tag."
        )
    if tag and tag not in TAG_IDS:
        raise PhrasemeError(
            f"{path}: the tag of {form!r} should be one of {' '.join(TAGS)}, not {tag!r}."
        )
