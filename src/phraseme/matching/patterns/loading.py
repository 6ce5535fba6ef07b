"""Resolving the `patterns` argument: a file, a preset's name, or pattern text in any notation."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

from phraseme.errors import PhrasemeError
from phraseme.formats.text import open_text
from phraseme.languages import UNDETERMINED, LanguagePack, resolve_language
from phraseme.matching.patterns.mwetoolkit import (
    TEXTUAL_NOTATION_REGEX,
    parse_textual_patterns,
    parse_xml_patterns,
)
from phraseme.matching.patterns.notation import parse_patterns
from phraseme.matching.patterns.tree import Pattern
from phraseme.tags import CATEGORIES

PRESETS = {path.stem: path for path in sorted((Path(__file__).parent / "presets").glob("*.txt"))}
PRESETS["universal"] = resolve_language(UNDETERMINED).get_resource("patterns.txt")
CATEGORY_PRESETS = [category for category in CATEGORIES if category not in ("name", "word")]
# The presets that select from the patterns of the corpus's language.
BUILT_IN_PRESETS = ("default", *CATEGORY_PRESETS)


@dataclass(frozen=True)
class ParsedPatterns:
    patterns: list[Pattern]
    from_mwetoolkit: bool = False


def load_built_in_patterns(language: LanguagePack) -> list[Pattern]:
    return read_patterns(language.get_resource("patterns.txt")).patterns


def load_term_patterns(language: LanguagePack) -> list[Pattern]:
    return read_patterns(language.get_resource("terms.txt")).patterns


def load_dependency_patterns() -> list[Pattern]:
    return read_patterns(Path(__file__).with_name("dependencies.txt")).patterns


def read_patterns(path: Path) -> ParsedPatterns:
    with open_text(path) as file:
        return parse_any_notation(file.read(), str(path))


def parse_any_notation(text: str, source_name: str = "pattern") -> ParsedPatterns:
    """Detect the notation of `text` and parse it. `source_name` appears in errors."""
    if re.match(r"\s*<(?:\?xml|!|patterns)", text):
        return ParsedPatterns(parse_xml_patterns(text, source_name), from_mwetoolkit=True)
    if TEXTUAL_NOTATION_REGEX.search(text):
        return ParsedPatterns(parse_textual_patterns(text, source_name), from_mwetoolkit=True)
    return ParsedPatterns(parse_patterns(text, source_name))


def load_patterns(source: str | os.PathLike[str], allow_presets: bool) -> ParsedPatterns | None:
    """Return the patterns of `source`, or None for one of BUILT_IN_PRESETS.

    With `allow_presets`, a single lower-case word names a preset or a file, and is no pattern.
    """
    if not isinstance(source, str):
        return read_patterns(Path(source))
    if allow_presets and source in BUILT_IN_PRESETS:
        return None
    if allow_presets and source in PRESETS:
        return read_patterns(PRESETS[source])
    has_extension = re.fullmatch(r"[^\[\]\n]+\.[A-Za-z]{2,}", source)
    # A search for the word "data" must not open a file of that name. Unlike Path.is_file,
    # os.path.isfile returns False for a string that is too long to be a path.
    is_file = (allow_presets or "/" in source) and os.path.isfile(source)  # noqa: PTH113
    if has_extension or is_file:
        return read_patterns(Path(source))
    if allow_presets and re.fullmatch(r"[a-z/_-]+", source):
        presets = ", ".join([*PRESETS, *CATEGORY_PRESETS])
        raise PhrasemeError(f"{source} is neither a file of patterns nor one of {presets}.")
    parsed = parse_any_notation(source)
    if not parsed.patterns:
        raise PhrasemeError("The pattern is empty. Try: ADJ NOUN")
    return parsed
