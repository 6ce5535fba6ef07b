"""The document readers, by file suffix."""

from collections.abc import Callable

from phraseme.formats.lazy import import_on_call

# A reader takes the file's path or its decoded text, its display name, and `keep_code`.
BINARY_READERS: dict[str, Callable[..., str]] = {
    suffix: import_on_call(f"documents.{name}")
    for name, suffixes in {
        "docx:extract_docx_text": (".docx", ".docm"),
        "odt:extract_odt_text": (".odt", ".odp"),
        "pptx:extract_pptx_text": (".pptx", ".pptm", ".ppsx"),
        "epub:extract_epub_text": (".epub",),
        "pdf.reader:extract_pdf_text": (".pdf",),
        "rtf:extract_rtf_text": (".rtf",),
    }.items()
    for suffix in suffixes
}
MARKUP_READERS: dict[str, Callable[[str, str, bool], str]] = {
    suffix: import_on_call(f"documents.{name}")
    for name, suffixes in {
        "html:extract_html_text": (".html", ".htm", ".xhtml"),
        "markdown:extract_markdown_text": (".md", ".markdown", ".mdx", ".qmd", ".rmd"),
        "rst:extract_rst_text": (".rst", ".rest"),
        "subtitles:extract_subtitle_text": (".srt", ".vtt"),
        "tei:extract_tei_text": (".xml", ".tei"),
    }.items()
    for suffix in suffixes
}
