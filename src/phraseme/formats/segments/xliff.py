"""XLIFF 1.2 and 2, with the extensions of Trados and memoQ."""

from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element

from phraseme.formats.documents.xml_tree import (
    find_child,
    find_descendants,
    get_attribute,
    get_local_name,
)
from phraseme.formats.segments.inline import extract_segment_text, iter_elements
from phraseme.formats.segments.units import Unit, normalize_tag

# In these states of XLIFF 1.2, a target is a copy of the source or an outdated translation.
UNTRANSLATED_STATES = ("new", "needs-translation", "needs-l10n")
# Trados's confirmation levels for a translation that a reviewer refused.
REJECTED_LEVELS = ("RejectedTranslation", "RejectedSignOff")


def read_xliff_units(path: Path, encoding: str | None) -> Iterator[Unit]:
    """Yield a unit for each translatable segment. An untranslated one has an empty target."""
    for element, attributes in iter_elements(path, encoding, ("trans-unit", "segment")):
        if attributes.get("translate") == "no":
            continue
        source_tag = attributes.get("source-language") or attributes.get("srcLang")
        target_tag = attributes.get("target-language") or attributes.get("trgLang")
        target_tag = target_tag or get_attribute(find_child(element, "target"), "lang")
        source_label = normalize_tag(source_tag or "source")
        target_label = normalize_tag(target_tag or "target")
        if target_label == source_label:
            target_label = "target"
        for source, target in _iter_segments(element):
            if source or target:
                yield {source_label: source, target_label: target}


def _iter_segments(unit: Element) -> Iterator[tuple[str, str]]:
    source, target = find_child(unit, "source"), find_child(unit, "target")
    if target is not None and target.get("state") in UNTRANSLATED_STATES:
        target = None
    source_segments = _index_segments(find_child(unit, "seg-source"))
    target_segments = _index_segments(target)
    if source_segments and target_segments:
        rejected_ids = {
            definition.get("id")
            for definition in find_descendants(unit, "seg")
            if definition.get("conf") in REJECTED_LEVELS
        }
        for segment_id, segment in source_segments.items():
            translation = None if segment_id in rejected_ids else target_segments.get(segment_id)
            yield extract_segment_text(segment), extract_segment_text(translation)
        return
    source_text, target_text = extract_segment_text(source), extract_segment_text(target)
    # In XLIFF 2, "initial" is the default state, so it alone does not mean untranslated.
    is_copy = unit.get("state") == "initial" and source_text == target_text
    yield source_text, "" if is_copy else target_text


def _index_segments(parent: Element | None) -> dict[str, Element]:
    """Return the `<mrk mtype="seg">` elements below `parent`, by their `mid`."""
    descendants = () if parent is None else parent.iter()
    return {
        element.get("mid", ""): element
        for element in descendants
        if get_local_name(element) == "mrk" and element.get("mtype") == "seg"
    }
