"""The input files of tagger training: treebanks and a word list."""

from collections.abc import Iterable
from itertools import chain
from pathlib import Path

from phraseme.errors import PhrasemeError
from phraseme.formats.sheets import read_rows
from phraseme.formats.tagged.sentences import read_sentences
from phraseme.languages import resolve_language
from phraseme.options.values import File
from phraseme.tagging.lemmatizer import WordListEntry
from phraseme.tagging.model import TaggerModel
from phraseme.tagging.training.tagger import train_tagger_model
from phraseme.tags import TAG_IDS


def find_treebank_files(paths: Iterable[Path]) -> list[Path]:
    """Expand each directory to its CoNLL-U files, except the test split, which is held out."""
    files = []
    for path in paths:
        if path.is_dir():
            files += [file for file in sorted(path.glob("*.conllu*")) if "-test." not in file.name]
        else:
            files.append(path)
    if not files:
        raise PhrasemeError("`treebanks` has no file to train on. Pass a .conllu file.")
    return files


def read_word_list(path: Path) -> list[WordListEntry]:
    """Read rows of form, lemma, UPOS tag and an optional inflection code. Others are skipped."""
    rows = [row for row in read_rows(path) if len(row) > 2]
    entries = [WordListEntry(row[0], row[1], row[2].upper(), *row[3:4]) for row in rows]
    entries = [entry for entry in entries if entry.form and entry.lemma and entry.tag in TAG_IDS]
    if len(entries) <= len(rows) // 2:
        raise PhrasemeError(
            f"`word_list` {path} should have three columns: form, lemma and universal tag."
        )
    return entries


def train_tagger_from_files(
    treebanks: list[Path], language: str | None, word_list_path: File | None
) -> TaggerModel:
    """`language` defaults to the start of the first file's name, as in `fr_gsd-ud-train.conllu`."""
    treebank_files = find_treebank_files(treebanks)
    code = language or treebank_files[0].name.partition("_")[0].partition(".")[0]
    word_list = read_word_list(Path(word_list_path)) if word_list_path else []
    sentences = chain.from_iterable(map(read_sentences, treebank_files))
    pack = resolve_language(code)
    return train_tagger_model(sentences, pack, word_list, infers_token_rules=not pack.has_tagger)
