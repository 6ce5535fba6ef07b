"""Reading a translation and a glossary, and checking one against the other."""

import sys
from collections.abc import Sequence
from pathlib import Path

from phraseme.checking.findings import collect_findings
from phraseme.checking.glossary import GlossaryIndex
from phraseme.checking.report import CheckReport
from phraseme.errors import PhrasemeError
from phraseme.formats.bitext import Bitext
from phraseme.formats.files import FileReadOptions
from phraseme.languages import UNDETERMINED
from phraseme.languages.detection import identify_language
from phraseme.lexicon.loading import LexiconSource, load_lexicon
from phraseme.parallel.reading import read_parallel_text

LANGUAGE_SAMPLE_SIZE = 500


def run_check(
    paths: Sequence[Path],
    glossary: LexiconSource,
    languages: tuple[str | None, str | None],
    term_column: str | None,
    options: FileReadOptions,
) -> CheckReport:
    """Check every segment of `paths`. `languages` are those that the user named, if any."""
    bitext = read_parallel_text(paths, [], languages, sys.maxsize, options)
    source, target = (languages[side] or _detect_side_language(bitext, side) for side in (0, 1))
    lexicon = load_lexicon(glossary, language=source, term_column=term_column, all_languages=True)
    # A few short segments do not show their language.
    if source == UNDETERMINED:
        source = lexicon.about.get("language") or source
    if target == UNDETERMINED:
        target = lexicon.about.get("target_language") or target
    index = GlossaryIndex(lexicon.table, lexicon.about, source, target)
    if not index.rule_count:
        raise PhrasemeError(
            "`glossary` has no approved or forbidden translations, and proposals are not checked. "
            "Fill in its column 'target', or approve translations with `phraseme.review()`."
        )
    findings = collect_findings(bitext.pairs, index)
    return CheckReport(findings, len(bitext.pairs), bitext.warnings + lexicon.warnings)


def _detect_side_language(bitext: Bitext, side: int) -> str:
    """Return the language that the files declare for the source (0) or target (1), or detect it."""
    pairs = bitext.pairs[:: len(bitext.pairs) // LANGUAGE_SAMPLE_SIZE + 1]
    texts = ((pair.source, pair.target)[side] for pair in pairs)
    return bitext.languages[side] or identify_language("\n".join(texts))
