"""TEI Lex-0, the baseline encoding for dictionaries."""

from collections.abc import Iterator

import pyarrow as pa

from phraseme.formats.lexicons.columns import (
    Metadata,
    get_lexicon_language,
    get_parts_of_speech,
    get_string_column,
)
from phraseme.formats.lexicons.concepts import PROPOSAL_NOTE, PROPOSED, Concept, iter_concepts
from phraseme.formats.lexicons.decisions import select_publishable_entries
from phraseme.formats.lexicons.signatures import TEI_TITLE
from phraseme.formats.lexicons.termbase_columns import find_termbase_columns
from phraseme.formats.lexicons.xml_columns import (
    XML_DECLARATION,
    escape_xml,
    escape_xml_column,
    iter_numbered_batches,
    wrap_column,
    wrap_forms,
    wrap_strings,
)
from phraseme.runtime.arrays import join_columns, join_to_bytes, to_arrow_strings

HEADER = """<TEI xmlns="http://www.tei-c.org/ns/1.0" type="lex-0">
<teiHeader>
  <fileDesc>
    <titleStmt><title>{title}</title></titleStmt>
    <publicationStmt>
      <publisher/>
      <availability status="unknown"><p>No licence has been stated.</p></availability>
    </publicationStmt>
  </fileDesc>
  <profileDesc><langUsage>{languages}</langUsage></profileDesc>
</teiHeader>
<text><body>
"""


def serialize_tei(table: pa.Table, about: Metadata) -> Iterator[bytes]:
    """Yield a dictionary of the entries that are not rejected."""
    table = select_publishable_entries(table)
    source = escape_xml(get_lexicon_language(about))
    columns = find_termbase_columns(table, about)
    languages = f'<language role="objectLanguage" ident="{source}"/>'
    if not {"translations", *columns.target_headers}.isdisjoint(table.column_names):
        for language in columns.targets:
            languages += f'<language role="targetLanguage" ident="{escape_xml(language)}"/>'
    yield (XML_DECLARATION + HEADER.format(title=TEI_TITLE, languages=languages)).encode()
    variant_prefix = '\n  <form type="inflected"><orth>'
    for numbers, batch in iter_numbered_batches(table):
        citation_forms = escape_xml_column(get_string_column(batch, "expression"))
        parts_of_speech = get_parts_of_speech(batch)
        entries = join_columns(
            *('<entry xml:id="e', numbers, f'" xml:lang="{source}" type="mainEntry">'),
            *('\n  <form type="lemma"><orth>', citation_forms, "</orth></form>"),
            wrap_forms(variant_prefix, batch, "variants", "</orth></form>"),
            wrap_strings('\n  <gramGrp><gram type="pos">', parts_of_speech, "</gram></gramGrp>"),
            wrap_column('\n  <usg type="frequency">', batch, "count", "</usg>"),
            wrap_column('\n  <note type="category">', batch, "category", "</note>"),
            wrap_column("\n  <note>", batch, "note", "</note>"),
            *('\n  <sense xml:id="e', numbers, '.1">'),
            to_arrow_strings(map(_format_sense, iter_concepts(batch, about, columns))),
            wrap_column('\n    <cit type="example"><quote>', batch, "example", "</quote></cit>"),
            "\n  </sense>\n</entry>\n",
        )
        yield join_to_bytes(entries)
    yield b"</body></text>\n</TEI>\n"


def _format_sense(concept: Concept) -> str:
    """Return the definition, the other terms and the translations of a concept."""
    elements = [f"<def>{escape_xml(concept.definition)}</def>"] if concept.definition else []
    for term in concept.terms[1:]:
        text = escape_xml(term.text)
        if term.is_forbidden:
            elements.append(f'<note type="deprecated">{text}</note>')
        else:
            elements.append(f'<xr type="synonymy"><ref type="entry">{text}</ref></xr>')
    for language, terms in concept.translations.items():
        attribute = f'xml:lang="{escape_xml(language)}"'
        for term in terms:
            text = escape_xml(term.text)
            if term.is_forbidden:
                elements.append(f'<note type="forbidden" {attribute}>{text}</note>')
                continue
            note = f"<note>{PROPOSAL_NOTE}</note>" if term.status == PROPOSED else ""
            form = f"<form><orth>{text}</orth></form>"
            elements.append(f'<cit type="translationEquivalent" {attribute}>{form}{note}</cit>')
    return "".join(f"\n    {element}" for element in elements)
