"""The declension table, which gives the nominatives of any form of a noun or an adjective.

It is a pack's DECLENSION_FILE: for each tag, a map from suffixes to declensions. The longest suffix
of a form decides, so the table also covers compounds and words that its training data lacked.
"""

import gzip
import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

from phraseme.languages import LanguagePack
from phraseme.tagging.lemmatizer import apply_edit

DECLENSION_FILE = "declension.json.gz"
SINGULAR, PLURAL = "Sing", "Plur"
# Starts a suffix that is a whole word, or the whole last part of a hyphenated one.
WORD_START = "-"


class Declension(NamedTuple):
    """What a form tells about its word.

    Attributes:
        gender: The value of the UD feature Gender, or "" if it is unknown or the form has several.
        numbers: SINGULAR, PLURAL or both: what the form can be.
        edits: The lemmatizer edit that gives each nominative. A noun's keys are SINGULAR and
            PLURAL. An adjective's are the genders and PLURAL.
    """

    gender: str
    numbers: list[str]
    edits: dict[str, str]


UNKNOWN_DECLENSION = Declension("", [SINGULAR, PLURAL], {})


@dataclass(frozen=True)
class DeclensionTable:
    """All forms are lowercase, and normalized by the language's `same_spelling`."""

    declensions: list[Declension]
    suffixes: dict[str, dict[str, int]]  # by UPOS tag, each suffix's index in `declensions`
    spellings: dict[str, str]  # forms that a dictionary spells otherwise: "желтый" as "жёлтый"

    def get_declension(self, form: str, tag: str) -> Declension:
        """Return the declension of the longest listed suffix of `form`."""
        suffixes, key = self.suffixes.get(tag, {}), WORD_START + form.rpartition("-")[2]
        for start in range(len(key)):
            if (index := suffixes.get(key[start:])) is not None:
                return self.declensions[index]
        return UNKNOWN_DECLENSION

    def list_nominatives(self, form: str, tag: str) -> list[str]:
        """Return the nominatives of `form` in each number, and for an adjective each gender."""
        return [apply_edit(form, edit) for edit in self.get_declension(form, tag).edits.values()]

    def save(self, path: Path) -> None:
        """Write the table. Equal tables give equal bytes."""
        text = json.dumps(vars(self), ensure_ascii=False, separators=(",", ":"), sort_keys=True)
        path.write_bytes(gzip.compress(text.encode(), mtime=0))


@cache
def load_declension_table(language: LanguagePack) -> DeclensionTable | None:
    """Return the pack's table, or None if its citation forms are the attested ones."""
    if not (path := language.find_resource(DECLENSION_FILE)):
        return None
    fields = json.loads(gzip.decompress(path.read_bytes()))
    declensions = list(map(Declension._make, fields.pop("declensions")))
    return DeclensionTable(declensions, **fields)
