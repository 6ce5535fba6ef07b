"""`train_language`."""

from pathlib import Path

from phraseme.api.options import log_warnings
from phraseme.formats.guard import OutputGuard
from phraseme.formats.input_report import InputReport
from phraseme.options.values import File, Files, normalize_paths
from phraseme.pack_training.builder import build_language_pack, check_pack_directory
from phraseme.pack_training.files import read_pack_sources, select_language_code
from phraseme.runtime.progress import show_progress
from phraseme.tagging.training.files import find_treebank_files


def train_language(
    treebanks: Files,
    output: File,
    language: str | None = None,
    *,
    text: Files = (),
    dictionary: Files = (),
    word_list: File | None = None,
    frequencies: File | None = None,
    vectors: File | None = None,
    progress: bool = True,
) -> None:
    r"""Build a language pack from Universal Dependencies treebanks.

    Args:
        treebanks: CoNLL-U files, or directories of them, whose `-test` files are skipped.
        output: The pack's directory. Other functions take it as `language_pack`. If it is a pack
            already, its `language.toml` and pattern files are kept and used.
        language: The language code. By default `sv` for `sv_talbanken-ud-train.conllu`.
        text: General raw text, for word frequencies and the expressions that `annotate` finds.
        dictionary: Lists of multiword expressions, in any format for lists.
        word_list: A table of form, lemma and UPOS tag. It may list only lemmas, as their own forms.
        frequencies: A table of word and count, in place of the counts in `text`.
        vectors: Word vectors in word2vec's text format, such as fastText's `.vec` files.
        progress: Show a progress bar in a terminal or a notebook.

    Returns:
        None. The pack is written to `output`.

    Raises:
        PhrasemeError: A file is malformed, or `output` has other files than those of a pack.

    Examples:
        >>> phraseme.tag(["The cats sleep."] * 50, "en", output="toy.conllu")
        >>> phraseme.train_language("toy.conllu", "toy-pack", "tlh")
        >>> "cats\tcat\tNOUN" in phraseme.tag("The cats sleep.", language_pack="toy-pack")
        True
    """
    directory, report = Path(output), InputReport()
    check_pack_directory(directory)
    OutputGuard().check(directory)
    treebank_files = find_treebank_files(map(Path, normalize_paths(treebanks)))
    code = select_language_code(language, treebank_files[0], directory)
    with show_progress(progress):
        sources = read_pack_sources(
            treebank_files,
            code,
            report,
            corpus=list(map(Path, normalize_paths(text))),
            dictionaries=list(map(Path, normalize_paths(dictionary))),
            word_list=Path(word_list) if word_list else None,
            frequencies=Path(frequencies) if frequencies else None,
            vectors=Path(vectors) if vectors else None,
        )
        build_language_pack(directory, code, sources)
    log_warnings(report.warnings)
