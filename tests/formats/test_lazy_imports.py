"""Reading plain text and writing a TSV lexicon import no other format."""

import subprocess
import sys

SCRIPT = "import sys, phraseme.formats.sources, phraseme.lexicon.saving; print(*sys.modules)"
OPTIONAL_MODULES = {
    *("pypdfium2", "selectolax", "pyromark", "polib", "python_calamine", "xlsxwriter"),
    "phraseme.formats.documents.docx",
    "phraseme.formats.lexicons.report",
    "phraseme.formats.lexicons.tbx",
    "phraseme.formats.markup",
    "phraseme.formats.segments.tmx",
    "phraseme.formats.tagged.conllu",
}


def test_registries_import_no_optional_module():
    modules = subprocess.check_output([sys.executable, "-c", SCRIPT], text=True).split()
    assert "phraseme.formats.lexicons.registry" in modules
    assert OPTIONAL_MODULES.intersection(modules) == set()
