"""Exports for tools that match surface forms: spaCy's rulers, and search engines' synonyms."""

import json
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from phraseme.formats.lexicons.columns import GAP

RULER_FORMATS = ("spacy", "solr")
# The maqaf ends a Hebrew prefix whose host word is left open, as in הודיע ל־.
MAQAF = "־"
# Without tags to constrain it, a longer gap mostly joins unrelated words.
GAP_TOKEN = {"IS_ALPHA": True, "OP": "{1,2}"}
DEFAULT_LABEL = "MWE"
SPAN_RULER_FILE = "patterns"
# Where spaCy's tokenizers split l'accent and people's.
APOSTROPHE_BOUNDARY = re.compile(r"(?=['’]s\b)|(?<=['’])(?!s\b)")
# How they split a word with any other punctuation depends on the word.
PREDICTABLE_TOKEN = re.compile(rf"[\w'’\"״׳]+{MAQAF}?|{GAP}")


class SurfaceEntry(NamedTuple):
    """An entry and each form in which it may occur, with single spaces."""

    expression: str
    category: str
    forms: list[str]


def has_open_slot(form: str) -> bool:
    return GAP in form.split() or form.endswith(MAQAF)


def get_spacy_output_path(path: Path) -> Path:
    """EntityRuler loads a .jsonl file, and SpanRuler a directory with the file `patterns`."""
    is_new_directory = not (path.suffix or path.exists() or path.name == SPAN_RULER_FILE)
    return path / SPAN_RULER_FILE if path.is_dir() or is_new_directory else path


def serialize_spacy_patterns(entries: Iterable[SurfaceEntry]) -> Iterator[bytes]:
    """Yield a JSON line for each pattern.

    A phrase pattern is split by the user's own tokenizer and is fast to match. A token pattern is
    tried at every token, so only forms with an open slot get one.
    """
    encode = json.JSONEncoder(ensure_ascii=False).encode
    for expression, category, forms in entries:
        phrases = [form for form in forms if not has_open_slot(form)]
        rules = (
            {"label": category or DEFAULT_LABEL, "pattern": pattern, "id": expression}
            for pattern in (*phrases, *_iter_token_patterns(forms))
        )
        yield "".join(encode(rule) + "\n" for rule in rules).encode()


def _iter_token_patterns(forms: list[str]) -> Iterator[list[dict[str, Any]]]:
    """Yield one pattern for all the open forms that differ only in their first word."""
    first_words_by_tail: dict[tuple[str, ...], list[str]] = {}
    for form in dict.fromkeys(form.lower() for form in forms if has_open_slot(form)):
        words = APOSTROPHE_BOUNDARY.sub(" ", form).split()
        if all(map(PREDICTABLE_TOKEN.fullmatch, words)):
            first_words_by_tail.setdefault(tuple(words[1:]), []).append(words[0])
    for tail, first_words in first_words_by_tail.items():
        if tail and GAP not in first_words:
            first = {"IN": first_words} if len(first_words) > 1 else first_words[0]
            yield [{"LOWER": first}, *map(_build_token_pattern, tail)]


def _build_token_pattern(word: str) -> dict[str, Any]:
    if word.endswith(MAQAF):
        return {"TEXT": {"REGEX": f"^{word[:-1]}"}}
    return GAP_TOKEN if word == GAP else {"LOWER": word}


def serialize_solr_synonyms(entries: Iterable[SurfaceEntry]) -> Iterator[bytes]:
    """Yield a line of equivalent forms for each entry."""
    for entry in entries:
        # Lucene rejects the whole file if its analyzer reduces one term to nothing.
        forms = dict.fromkeys(
            form.lower()
            for form in entry.forms
            if not has_open_slot(form) and any(map(str.isalnum, form))
        )
        if forms:
            terms = (re.sub(r"[\\,=#]", r"\\\g<0>", form) for form in forms)
            yield (", ".join(terms) + "\n").encode()
