"""Read the tokens and expressions of an annotated corpus, for scoring."""

import re
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from phraseme.errors import PhrasemeError
from phraseme.formats.datasets import DATASET_SUFFIXES
from phraseme.formats.tagged.blocks import ABSENT, Block
from phraseme.formats.tagged.expressions import ExpressionTable
from phraseme.formats.tagged.registry import HEAD_SIZE, detect_format
from phraseme.formats.tagged.sentences import read_treebank_blocks
from phraseme.formats.text import get_display_name, get_format_suffix, open_text
from phraseme.formats.workbooks import WORKBOOK_SUFFIXES
from phraseme.runtime.arrays import (
    Array,
    compute_offsets,
    map_distinct,
    match_regex,
    to_arrow_strings,
    to_numpy,
)

# In these formats an annotated file without expressions looks like one that was never annotated.
MWETOOLKIT_FORMATS = ("xml", "plaincorpus", "taggedplaincorpus")
MWE_CODES = re.compile(r"[*_]|\d+(?::[^;]*)?(?:;\d+(?::[^;]*)?)*")
FIRST_TOKEN_ROW = re.compile(r"(?:#.*\n|\s)*+1(?:-\d+)?\t")
SKIP_BAD_ADVICE = re.compile(r",? or [^,.]*skip.bad[^.]*")
MAX_QUOTED_TOKENS = 12


@dataclass(frozen=True)
class AnnotatedCorpus:
    """The tokens of a file, and its expressions. A label is a category, or empty."""

    name: str
    forms: pa.Array
    lemmas: pa.Array
    sentence_offsets: Array  # each sentence's first token, then the token count
    expressions: ExpressionTable

    @property
    def sentence_lengths(self) -> Array:
        return np.diff(self.sentence_offsets)

    @property
    def has_lemmas(self) -> bool:
        return bool(pc.any(pc.not_equal(self.lemmas, ABSENT)).as_py())

    def describe_sentence(self, index: int) -> str:
        """Quote the start of a sentence, for an error message."""
        start, end = self.sentence_offsets[index : index + 2]
        forms = self.forms[start:end].to_pylist()
        text = " ".join(forms[:MAX_QUOTED_TOKENS]) + " …" * (len(forms) > MAX_QUOTED_TOKENS)
        return f'{self.name} has "{text}" ({len(forms):,} words)'


def _detect_annotation_format(path: Path) -> str | None:
    """Return the file's format if it is one that can hold annotations."""
    # A pipe can be read only once, so it is not inspected.
    if not path.is_file() or get_format_suffix(path) in (*DATASET_SUFFIXES, *WORKBOOK_SUFFIXES):
        return None
    with open_text(path) as stream:
        head = stream.read(HEAD_SIZE)
    name = "cupt" if head.startswith("# global.columns") else detect_format(path, head)
    # A lexicon with numbered rows looks like CoNLL-U, except for its header.
    if name == "conllu" and not FIRST_TOKEN_ROW.match(head):
        return None
    return name if name in ("cupt", "conllu", *MWETOOLKIT_FORMATS) else None


def is_annotation(path: Path) -> bool:
    return _detect_annotation_format(path) is not None


def read_annotated_corpus(path: Path) -> AnnotatedCorpus:
    """Read a file in CUPT or a format of mwetoolkit. Raise if it is not annotated."""
    name, format_name = get_display_name(path), _detect_annotation_format(path)
    if path.is_file() and not format_name:
        raise PhrasemeError(
            f"{name} is not an annotated corpus, but another of the files is. Score a lexicon "
            "against a list, or an annotation against a gold one in CUPT."
        )
    blocks = []
    try:
        for block in read_treebank_blocks(path):
            columns = {column: block[column] for column in ("id", "form", "lemma", "mwe")}
            block = Block(columns, block.sentence_offsets, pa.repeat("", len(block.comments)))
            blocks.append(_normalize_codes(block, name).words)
    except PhrasemeError as error:
        # Skipping a sentence would misalign the files, so `evaluate` has no `skip_bad`.
        raise PhrasemeError(SKIP_BAD_ADVICE.sub("", str(error))) from error
    if not any(map(len, blocks)):
        raise PhrasemeError(f"{name} has no sentences.")
    words = Block.concatenate(blocks)
    if format_name not in MWETOOLKIT_FORMATS and pc.all(pc.equal(words["mwe"], ABSENT)).as_py():
        raise PhrasemeError(
            f"{name} is not annotated: its PARSEME:MWE column is missing or holds only _. "
            "Pass a CUPT file with annotated expressions."
        )
    expressions = words.get_expressions().drop_repeated_words()
    # A numeric label is the id of an mwetoolkit candidate, not a category.
    categories = map_distinct(lambda label: "" if label.isdigit() else label, expressions.labels)
    expressions = replace(expressions, labels=categories)
    return AnnotatedCorpus(name, words["form"], words["lemma"], words.sentence_offsets, expressions)


def _normalize_codes(block: Block, name: str) -> Block:
    """Validate the MWE codes, and copy a multiword token's to its words, as PARSEME does."""

    def validate_cell(cell: str) -> str:
        if not MWE_CODES.fullmatch(code := cell.strip() or "*"):
            raise PhrasemeError(
                f"{name} has {cell!r} in its PARSEME:MWE column. Write * for no expression, "
                "or codes such as 1:VID, 1 and 1;2."
            )
        return code

    codes = map_distinct(validate_cell, block["mwe"])
    rows = np.flatnonzero(~block.is_word)
    is_range = match_regex(block["id"].take(rows), "-")
    range_rows = rows[is_range & match_regex(codes.take(rows), r"^\d")]
    if len(range_rows):
        cells = codes.to_pylist()
        for range_row in range_rows.tolist():
            first_id, last_id = map(int, block["id"][range_row].as_py().split("-"))
            for row in range(range_row + 1, min(range_row + 2 + last_id - first_id, len(cells))):
                # Codes with a category come first.
                merged = sorted(f"{cells[range_row]};{cells[row]}".split(";"), key=str.isdigit)
                cells[row] = ";".join(code for code in merged if code[0].isdigit())
        codes = to_arrow_strings(cells)
    return block.with_columns(mwe=codes)


def require_same_sentences(predicted: AnnotatedCorpus, gold: AnnotatedCorpus) -> None:
    """Raise unless the sentences correspond. Up to half of their forms may differ, like -LRB-."""
    predicted_count, gold_count = len(predicted.sentence_lengths), len(gold.sentence_lengths)
    common_count = min(predicted_count, gold_count)
    is_resized = predicted.sentence_lengths[:common_count] != gold.sentence_lengths[:common_count]
    offsets = gold.sentence_offsets[: _find_first(is_resized) + 1]
    differs = to_numpy(pc.not_equal(predicted.forms[: offsets[-1]], gold.forms[: offsets[-1]]))
    difference_counts = np.diff(compute_offsets(differs)[offsets])
    index = _find_first(difference_counts > np.maximum(np.diff(offsets) / 2, 1))
    if index < common_count:
        raise PhrasemeError(
            f"The files differ at sentence {index + 1:,}: {predicted.describe_sentence(index)}, "
            f"and {gold.describe_sentence(index)}. Annotate the gold file itself, so that its "
            "sentences and words are kept."
        )
    if predicted_count != gold_count:
        raise PhrasemeError(
            f"{predicted.name} ends after sentence {predicted_count:,}, and {gold.name} after "
            f"sentence {gold_count:,}. Pass two files with the same sentences."
        )


def _find_first(mask: Array) -> int:
    """Return the index of the first true value, or the length of `mask`."""
    return int(np.append(mask, True).argmax())
