"""Recognize a language from the name or code that labels a column, a sheet or an XML element."""

import re
import unicodedata
from functools import cache, lru_cache
from importlib.resources import files

# "fr-CA", "pt_BR", "zh-Hans-CN", "es-419". Only the first subtag identifies the language.
LOCALE_CODE = re.compile(r"([a-z]{2,3})(?:[-_](?:hans|hant|latn|cyrl))?[-_ ](?:[a-z]{2}|\d{3})")
# In a header these mean "identifier" and "number", not Indonesian and Norwegian.
AMBIGUOUS_CODES = ("id", "no")


def normalize_label(text: str) -> str:
    """Case-fold `text`, and remove its diacritics and invisible format characters."""
    characters = unicodedata.normalize("NFKD", text.casefold())
    return "".join(c for c in characters if unicodedata.category(c) not in ("Mn", "Cf")).strip()


@cache
def _load_rows() -> list[list[str]]:
    """Return each language's ISO 639-1 code, its other codes, and its names, English first."""
    lines = files(__package__).joinpath("language_names.tsv").read_text("utf-8").splitlines()
    return [line.split("\t") for line in lines[1:]]


def get_language_name(code: str) -> str:
    """Return the English name for an ISO 639-1 code, or else a phrase with the code."""
    names = (names.partition(";")[0].title() for other, _, names in _load_rows() if other == code)
    return next(names, f"the language {code!r}")


@cache
def _load_language_codes() -> dict[str, str]:
    """Map every normalized name and code to an ISO 639-1 code."""
    codes: dict[str, str] = {}
    for code, other_codes, names in _load_rows():
        labels = [code, *other_codes.split(), *names.split("; ")]
        codes |= dict.fromkeys(map(normalize_label, labels), code)
    return codes


def parse_language_name(name: str) -> str | None:
    """Return the ISO 639-1 code for a name such as "Anglais", "fr-CA", "iw" or "fra", or None."""
    label = normalize_label(name)
    if locale := LOCALE_CODE.fullmatch(label):
        label = locale[1]
    return None if label in AMBIGUOUS_CODES else _load_language_codes().get(label)


@lru_cache(256)
def get_primary_language(name: str) -> str:
    """Return the code of a known language, or else the lower-case first subtag of `name`."""
    primary_subtag = re.split("[-_]", name)[0].lower()
    return parse_language_name(name) or parse_language_name(primary_subtag) or primary_subtag
