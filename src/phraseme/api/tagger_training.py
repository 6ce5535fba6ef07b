"""`train_tagger`."""

from pathlib import Path

from phraseme.formats.guard import OutputGuard
from phraseme.options.values import File, Files, normalize_paths
from phraseme.runtime.progress import show_progress
from phraseme.tagging.training.files import train_tagger_from_files


def train_tagger(
    treebanks: Files,
    output: File,
    language: str | None = None,
    *,
    word_list: File | None = None,
    progress: bool = True,
) -> None:
    r"""Train a tagger and lemmatizer on Universal Dependencies treebanks, and save it.

    Args:
        treebanks: CoNLL-U files, or directories of them, whose `-test` files are skipped.
        output: The `.npz` file to write. Other functions take it as `tagger`.
        language: Selects the tokenization rules. By default `fr` for `fr_gsd-ud-train.conllu`.
        word_list: A table of form, lemma, UPOS tag and an optional inflection code.
        progress: Show a progress bar in a terminal or a notebook.

    Returns:
        None. The tagger is written to `output`.

    Raises:
        PhrasemeError: No sentence is fully tagged, a file is malformed, or `output` is an input.

    Examples:
        >>> phraseme.tag(["The cats sleep."] * 50, "en", output="en_toy.conllu")
        >>> phraseme.train_tagger("en_toy.conllu", "toy.npz")
        >>> "cats\tcat\tNOUN" in phraseme.tag("The cats sleep.", tagger="toy.npz")
        True
    """
    paths = list(map(Path, normalize_paths(treebanks)))
    OutputGuard.from_arguments(treebanks=paths, word_list=word_list).check(output)
    with show_progress(progress):
        train_tagger_from_files(paths, language, word_list).save(Path(output))
