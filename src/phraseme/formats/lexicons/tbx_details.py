"""What a TBX file says about a concept beyond the lexicon's columns. One JSON cell stores it."""

from typing import NamedTuple

import msgspec

from phraseme.errors import PhrasemeError
from phraseme.formats.lexicons.termbase_columns import DETAILS_COLUMN


class TbxField(NamedTuple):
    """An element such as <descrip type="context">. Only an <xref> has a `target`."""

    tag: str
    type: str
    text: str
    target: str = ""


class TermDetails(msgspec.Struct, omit_defaults=True):
    """The details of one term.

    Attributes:
        fields: Its elements, other than its status.
        statuses: The status that the term's position in the columns implies, and the one that it
            has, if they differ. The second applies for as long as the first does, so moving the
            term to another column changes its status.
        language: Its language tag, if that is not the one of its column.
    """

    fields: list[TbxField] = []
    statuses: tuple[str, str] | None = None
    language: str = ""


class ConceptDetails(msgspec.Struct, omit_defaults=True):
    """The concept's id and elements, those of each language, and each language's terms by text."""

    id: str = ""
    fields: list[TbxField] = []
    languages: dict[str, list[TbxField]] = {}
    terms: dict[str, dict[str, TermDetails]] = {}


NO_DETAILS = ConceptDetails()


def serialize_details(details: ConceptDetails) -> str:
    return "" if details == NO_DETAILS else msgspec.json.encode(details).decode()


def parse_details(cell: str, expression: str) -> ConceptDetails:
    """Parse the cell of DETAILS_COLUMN in the row of `expression`."""
    try:
        return msgspec.json.decode(cell, type=ConceptDetails) if cell else NO_DETAILS
    except msgspec.DecodeError as error:
        raise PhrasemeError(
            f"The cell under {DETAILS_COLUMN!r} is corrupt for {expression!r}: {error}. Restore "
            "it, or clear it."
        ) from error
