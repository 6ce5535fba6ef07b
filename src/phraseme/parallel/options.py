"""The options for resources in a second language. Like all declarations, these import quickly."""

from collections.abc import Iterable
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from phraseme.options.declaration import OptionSet, declare_option
from phraseme.options.values import normalize_paths

if TYPE_CHECKING:
    from phraseme.corpus.corpus import Corpus
    from phraseme.formats.sources import Sources
    from phraseme.parallel.alignment import Alignment

DEFAULT_SAMPLE_SIZE = 30_000


@dataclass(frozen=True, kw_only=True)
class AlignmentOptions(OptionSet):
    """How to align the words of parallel text."""

    section = "a second language"

    sample: int | None = declare_option(
        None,
        f"The maximum number of sentence pairs to align. Default: {DEFAULT_SAMPLE_SIZE}.",
        "N",
        parse=int,
        is_positive=True,
    )
    aligner: str = declare_option(
        "hmm", "The word aligner: hmm (the default), eflomal or ibm4.", "NAME", parse=str.lower
    )
    alignments: tuple[str, ...] = declare_option(
        (),
        "Pharaoh files to use in place of an aligner: one, or one for each direction.",
        "FILE",
        to_list=normalize_paths,
        is_input=True,
    )
    target_language: str | None = declare_option(
        None, "The language of the translations, such as fr or fr-CA. Default: detected.", "LANG"
    )


@dataclass(frozen=True, kw_only=True)
class BilingualOptions(AlignmentOptions):
    """Parallel text, bilingual dictionaries and a corpus of the second language."""

    parallel: "tuple[str, ...] | Alignment" = declare_option(
        (),
        "Parallel text, which adds translations: TMX, XLIFF, PO or tables of pairs; or a source "
        "and its translation, as files or directories.",
        "FILE",
        nargs="+",
        is_input=True,
    )
    bilingual: tuple[str, ...] = declare_option(
        (), "Bilingual dictionaries.", "FILE", to_list=normalize_paths, is_input=True
    )
    other_corpus: "Sources | Corpus | None" = declare_option(
        None,
        "A corpus of the second language, in which to count literal translations.",
        "CORPUS",
        parse=Path,
        is_input=True,
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        parallel: object = self.parallel or ()
        if isinstance(parallel, PathLike | Iterable):
            object.__setattr__(self, "parallel", tuple(normalize_paths(parallel)))
