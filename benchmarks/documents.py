"""Compare the lexicons of one long document, as LibreOffice saves it, with its plain text's.

Usage: python -m benchmarks.documents. Needs `soffice` with LibreOffice Writer.
"""

import html
import lzma
import subprocess
import tempfile
from pathlib import Path

import phraseme

PARAGRAPH_COUNT, FOOTNOTE_INTERVAL = 900, 6
FORMATS = ("docx", "odt", "rtf", "html", "pdf")
NAMESPACE = "urn:oasis:names:tc:opendocument:xmlns"
TEMPLATE = f"""<?xml version="1.0" encoding="UTF-8"?>
<office:document xmlns:office="{NAMESPACE}:office:1.0" xmlns:text="{NAMESPACE}:text:1.0"
 xmlns:style="{NAMESPACE}:style:1.0" xmlns:fo="{NAMESPACE}:xsl-fo-compatible:1.0"
 office:version="1.2" office:mimetype="application/vnd.oasis.opendocument.text">
<office:styles>
<style:style style:name="Body" style:family="paragraph">
<style:paragraph-properties fo:text-align="{{alignment}}" fo:margin-bottom="0.2cm"/></style:style>
<style:style style:name="Footnote" style:family="paragraph">
<style:text-properties fo:font-size="10pt"/></style:style>
</office:styles>
<office:automatic-styles><style:page-layout style:name="Layout">
<style:page-layout-properties fo:page-width="21cm" fo:page-height="29.7cm" fo:margin="2cm">
<style:columns fo:column-count="2" fo:column-gap="0.6cm"/></style:page-layout-properties>
</style:page-layout></office:automatic-styles>
<office:master-styles><style:master-page style:name="Standard" style:page-layout-name="Layout">
<style:footer><text:p>Annual address, page <text:page-number/></text:p></style:footer>
</style:master-page></office:master-styles>
<office:body><office:text>{{body}}</office:text></office:body></office:document>"""


def build_document(paragraphs: list[str]) -> tuple[str, str]:
    """Return the ODF body and the plain text. Some paragraphs become footnotes of the next."""
    elements, body, notes = [], [], []
    for index, paragraph in enumerate(paragraphs):
        words = html.escape(paragraph).split(" ")
        if index % FOOTNOTE_INTERVAL == 0:
            notes.append(paragraph)
            continue
        if index % FOOTNOTE_INTERVAL == 1:
            words[len(words) // 2] += (
                f'<text:note text:note-class="footnote"><text:note-citation>{len(notes)}'
                '</text:note-citation><text:note-body><text:p text:style-name="Footnote">'
                f"{html.escape(notes[-1])}</text:p></text:note-body></text:note>"
            )
        body.append(paragraph)
        elements.append(f'<text:p text:style-name="Body">{" ".join(words)}</text:p>')
    return "".join(elements), "\n".join(body + notes)


def count_entries(path: Path) -> set[tuple[str, int]]:
    lexicon = phraseme.discover(path, "en", progress=False)
    return {(entry["expression"], entry["count"]) for entry in lexicon}


def main() -> None:
    lines = lzma.decompress(phraseme.DEMO.read_bytes()).decode().splitlines()
    paragraphs = [line for line in lines if len(line) > 150][:PARAGRAPH_COUNT]
    body, text = build_document(paragraphs)
    with tempfile.TemporaryDirectory() as directory:
        (text_path := Path(directory, "plain.txt")).write_text(text, "utf-8")
        expected = count_entries(text_path)
        print(f"{len(text.split()):,} words, {len(expected):,} entries")
        for alignment, suffixes in ("justify", FORMATS), ("start", ["pdf"]):
            source = Path(directory, f"{alignment}.fodt")
            source.write_text(TEMPLATE.format(body=body, alignment=alignment), "utf-8")
            for suffix in suffixes:
                profile = f"-env:UserInstallation={Path(directory, 'profile').as_uri()}"
                command = ["soffice", profile, "--headless", "--convert-to", suffix, source]
                subprocess.run(command, cwd=directory, check=True, capture_output=True)
                actual = count_entries(source.with_suffix(f".{suffix}"))
                share = len(actual & expected) / len(expected)
                print(f"{suffix}, aligned {alignment}: {share:.1%} of entries with the same count")


if __name__ == "__main__":
    main()
