"""Message catalogs of gettext: PO, POT and MO."""

import re
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from phraseme.errors import PhrasemeError
from phraseme.formats.segments.units import Unit, normalize_tag
from phraseme.formats.text import get_display_name

# The characters that put a keyboard mnemonic in a label: `_File` in GTK, `&File` in Qt, and
# `~File` in LibreOffice.
MNEMONIC_MARKERS = "_&~"
MAX_LABEL_LENGTH = 80


def read_catalog_units(path: Path, encoding: str | None) -> Iterator[Unit]:
    """Yield a unit for each message and plural. A fuzzy message has an empty target."""
    catalog = _parse_catalog(path, encoding)
    source_label = normalize_tag(catalog.metadata.get("X-Source-Language") or "source")
    target_label = normalize_tag(catalog.metadata.get("Language") or "target")
    if target_label == source_label:
        target_label = "target"
    pairs = [pair for entry in catalog if not entry.obsolete for pair in _list_pairs(entry)]
    marker = catalog.metadata.get("X-Accelerator-Marker") or _infer_mnemonic_marker(pairs)
    for pair in pairs:
        source, target = _remove_mnemonics(pair, marker[0]) if marker else pair
        yield {source_label: " ".join(source.split()), target_label: " ".join(target.split())}


def _parse_catalog(path: Path, encoding: str | None) -> Any:
    import polib

    name = get_display_name(path)
    # polib would parse the name of a missing file as a catalog.
    if not path.is_file():
        raise PhrasemeError(f"{name} does not exist. Check the path.")
    parse = polib.mofile if path.suffix.lower() == ".mo" else polib.pofile
    try:
        return parse(str(path), encoding=encoding)
    except UnicodeError as error:
        raise PhrasemeError(
            f"{name} is not in the charset that its header declares. Correct the header, or pass "
            "`encoding`."
        ) from error
    except (OSError, ValueError, IndexError, struct.error) as error:
        reason = str(error).replace(str(path), name)
        raise PhrasemeError(f"{name} is not a valid gettext catalog: {reason}.") from error


def _list_pairs(entry: Any) -> list[tuple[str, str]]:
    # An MO file has no flags, and no fuzzy messages.
    is_fuzzy = "fuzzy" in getattr(entry, "flags", ())
    translations = {} if is_fuzzy else entry.msgstr_plural or {0: entry.msgstr}
    pairs = [(entry.msgid, translations.get(0, ""))]
    if entry.msgid_plural:  # A language without plurals has only one form.
        pairs.append((entry.msgid_plural, translations.get(1, translations.get(0, ""))))
    return pairs


def _infer_mnemonic_marker(pairs: list[tuple[str, str]]) -> str:
    """Return the marker that most often starts a capitalized label, or "" if none does."""
    initials = [source[0] for source, _ in pairs if re.match(r"[\W_][A-Z][a-z]", source)]
    marker = max(MNEMONIC_MARKERS, key=initials.count)
    return marker if marker in initials else ""


def _remove_mnemonics(pair: tuple[str, str], marker: str) -> tuple[str, str]:
    """Remove `marker` from a label, but not from an identifier such as `pg_dump`."""
    source, target = pair
    if len(source) > MAX_LABEL_LENGTH or source.count(marker) != 1:
        return pair
    escaped = re.escape(marker)
    identifier = re.search(rf"(?<!\w)[a-z]+{escaped}\w+|{escaped}\w+;", source)
    if identifier and identifier[0] in target:
        return pair
    # East Asian labels append the mnemonic: `ファイル(_F)`.
    mnemonic = rf"\({escaped}\w\)|{escaped}(?=\w)"
    return re.sub(mnemonic, "", source), re.sub(mnemonic, "", target, count=1)
