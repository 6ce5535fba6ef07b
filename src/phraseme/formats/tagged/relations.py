"""mwetoolkit's notation for a word's dependencies: `det:4`, or several joined by `;`."""

import pyarrow as pa
import pyarrow.compute as pc

from phraseme.formats.tagged.blocks import ABSENT, Block
from phraseme.runtime.arrays import join_columns, map_distinct


def parse_relations(values: pa.Array) -> dict[str, pa.Array]:
    """Return the `deprel` and `head` columns, or no columns if all `values` are empty."""
    if pc.all(pc.equal(values, "")).as_py():
        return {}

    def parse_column(index: int) -> pa.Array:
        return map_distinct(
            lambda text: ";".join(_split_relation(item)[index] for item in text.split(";")), values
        )

    return {"deprel": parse_column(0), "head": parse_column(1)}


def _split_relation(text: str) -> tuple[str, str]:
    """Split `relation:head`. Either part may be ABSENT."""
    relation, _, head = text.rpartition(":")
    if not head.isdigit():
        # RASP marks a passive verb with a relation that has no head.
        relation, head = ":".join(filter(None, (relation, head))), ""
    return relation or ABSENT, head or ABSENT


def format_relations(block: Block) -> pa.Array:
    """Invert `parse_relations`."""

    def format_word(relations_and_heads: str) -> str:
        relations, heads = (column.split(";") for column in relations_and_heads.split("\t"))
        return ";".join(
            f"{relation}:{head}".removesuffix(f":{ABSENT}")
            for relation, head in zip(relations, heads, strict=False)
            if relation != ABSENT
        )

    return map_distinct(format_word, join_columns(block["deprel"], "\t", block["head"]))
