"""Word types. A word type is one string: a form and its annotations, separated by tabs."""

from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from phraseme.formats.tagged.blocks import ABSENT
from phraseme.runtime.arrays import get_list_element, join_columns

# The fields after `upos` may be omitted. Indexes store word types, so the order is fixed.
# `pos` repeats `xpos` where that is the corpus's primary tag, as it is outside CoNLL-U.
# `stem` is the form before its article was merged into it.
WORD_TYPE_FIELDS = ("form", "lemma", "upos", "note", "feats", "xpos", "pos", "stem")

# The values of `note`.
HEADING = "heading"  # the form was recased, because its capitals came from a heading
CORRECTED = "corrected"  # the lemma or tag is from the user's corrections
PLACEHOLDER = "placeholder"  # see `placeholders`
ARTICLE = "article"  # the form includes an attached article
POSSESSED = "possessed"  # the form includes a pronoun suffix
PARTICLE = "particle"  # a separated particle, which the lemma of its verb includes
# The verb of such a particle. The note tells where the particle is.
PARTICLE_BEFORE = "particle-before"  # "op te lossen"
PARTICLE_AFTER = "particle-after"  # "hangt af van"
PARTICLE_LAST = "particle-last"  # at the end of the clause: "hängt von ihm ab"


class WordType(NamedTuple):
    """The fields that every word type has."""

    form: str
    lemma: str
    upos: str


def parse_word_type(word_type: str) -> WordType:
    """Return the required fields of one word type."""
    return WordType._make(word_type.split("\t", 3)[:3])


def split_word_types(types: pa.Array) -> dict[str, pa.Array]:
    """Return a column for each of WORD_TYPE_FIELDS. An omitted field is ABSENT."""
    fields = pc.split_pattern(types, "\t")
    return {
        name: get_list_element(fields, index, ABSENT) for index, name in enumerate(WORD_TYPE_FIELDS)
    }


def join_word_types(fields: dict[str, pa.Array]) -> pa.Array:
    """Invert `split_word_types`. Trailing ABSENT fields are omitted."""
    types = join_columns(*(fields.get(name, ABSENT) for name in WORD_TYPE_FIELDS), separator="\t")
    return omit_absent_fields(types)


def omit_absent_fields(types: pa.Array) -> pa.Array:
    """Remove the ABSENT fields at the end of each word type."""
    return pc.utf8_rtrim(types, "\t" + ABSENT)
