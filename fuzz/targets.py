"""The fuzz targets. Each writes valid seed files to a directory, and returns a reader for each."""

import re
import shutil
import zipfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import polib

import phraseme
from fuzz import seeds
from phraseme.formats.bitext import read_bitext
from phraseme.formats.documents.registry import BINARY_READERS, MARKUP_READERS
from phraseme.formats.files import FileReadOptions
from phraseme.formats.input_files import read_input_file
from phraseme.formats.input_report import InputReport
from phraseme.formats.listing import InputFile
from phraseme.formats.segments.registry import is_bitext
from phraseme.formats.tagged.line_reader import LineReader
from phraseme.formats.tagged.registry import TAGGED_FORMATS, detect_format, read_blocks
from phraseme.formats.text import open_text
from phraseme.lexicon.loading import load_labelled_word_lists, load_word_list
from phraseme.matching.patterns.loading import read_patterns
from phraseme.methods.tsvetkov_wintner.structure import STRUCTURES, read_structure
from tests.support.document_writers import DOCUMENT_WRITERS
from tests.support.samples import OPENERS, STORED, open_lexicon

# Maps each seed file to a function that reads its current content.
Readers = dict[Path, Callable[[], object]]

LEXICON_EXTENSIONS = (
    "tsv",
    "csv",
    "jsonl",
    "xml",
    "dict",
    "arff",
    "ucs",
    "plaincandidates",
    "tbx",
    "utf8",
    "xlsx",
)
# Members of an office document that hold no text, and are not worth mutating.
BOILERPLATE_MEMBER = re.compile("(?i)layout|master|theme|props|settings|styles|font|numbering")


def _write_seeds(directory: Path, texts: dict[str, str], read: Callable[[Path], object]) -> Readers:
    for name, text in texts.items():
        (directory / name).write_text(text, "utf-8")
    return {directory / name: partial(read, directory / name) for name in texts}


def prepare_patterns(directory: Path) -> Readers:
    """Each pattern notation, and the structure file of a Bayesian network."""
    readers = _write_seeds(directory, seeds.PATTERNS, read_patterns)
    structure_path = Path(shutil.copy(STRUCTURES["paper"], directory))
    readers[structure_path] = partial(read_structure, structure_path)
    return readers


def _convert_tagged_file(path: Path, input_format: str, output_format: str) -> bytes:
    with open_text(path) as stream:
        head = stream.read(200)
        detect_format(path.with_suffix(".txt"), head)
        blocks = read_blocks(input_format, LineReader(path.name, head, stream, 100))
        return b"".join(TAGGED_FORMATS[output_format].write(blocks))


def prepare_tagged_corpora(directory: Path) -> Readers:
    """Each tagged format. It is converted, since a reader may accept data that breaks a writer."""
    lines = [
        line if line.startswith("#") else line.replace(" ", "\t") for line in seeds.CUPT.split("\n")
    ]
    source_path = directory / "source"
    source_path.write_text(2 * "\n".join(lines), "utf-8")
    readers: Readers = {}
    for name in TAGGED_FORMATS:
        path = directory / f"corpus.{name}"
        path.write_bytes(_convert_tagged_file(source_path, "cupt", name))
        readers[path] = partial(
            _convert_tagged_file, path, name, "xml" if name == "cupt" else "cupt"
        )
    return readers


def _read_document(path: Path) -> bytes:
    """Return the text as UTF-8, so that a lone surrogate raises here as it would in a shard."""
    parts = read_input_file(InputFile(path.name, path), FileReadOptions(), InputReport())
    return b"".join(part.content.encode() for part in parts if isinstance(part.content, str))


def _prepare_zip_members(path: Path, read: Callable[[Path], object]) -> Readers:
    """Make a seed of each member, because a mutated zip file fails its checksum before parsing."""
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}

    def read_with_member(member_name: str, member_path: Path) -> object:
        rebuilt_path = path.with_stem("rebuilt")
        rebuilt_path.unlink(missing_ok=True)
        with zipfile.ZipFile(rebuilt_path, "w") as archive:
            for name, content in (members | {member_name: member_path.read_bytes()}).items():
                archive.writestr(name, content)
        return read(rebuilt_path)

    readers: Readers = {}
    for name, content in members.items():
        if not BOILERPLATE_MEMBER.search(name):
            member_path = path.with_name(f"{path.name}-{name.replace('/', '-')}")
            member_path.write_bytes(content)
            readers[member_path] = partial(read_with_member, name, member_path)
    return readers


def prepare_documents(directory: Path) -> Readers:
    """Each format in the registry of document readers."""
    readers = _write_seeds(directory, seeds.MARKUP_DOCUMENTS, _read_document)
    for name, write_document in DOCUMENT_WRITERS.items():
        path = directory / name
        if path.suffix.lower() in BINARY_READERS | MARKUP_READERS:
            write_document(path, seeds.PARAGRAPHS)
            readers[path] = partial(_read_document, path)
            if zipfile.is_zipfile(path):
                readers |= _prepare_zip_members(path, _read_document)
    return readers


def _convert_lexicon(path: Path) -> object:
    """Export the lexicon too, since a reader may accept data that breaks a writer."""
    lexicon = phraseme.load(path)
    for extension in ("tbx", "xml", "html"):
        (output_path := path.with_name(f"output.{extension}")).unlink(missing_ok=True)
        lexicon.write(output_path)
    return lexicon


def prepare_lexicons(directory: Path) -> Readers:
    """Each format of a lexicon, and a metadata sidecar file."""
    lexicon = phraseme.load(STORED / "lexicon.parquet")[:3]
    readers = _write_seeds(directory, seeds.LEXICONS, _convert_lexicon)
    for extension in LEXICON_EXTENSIONS:
        path = directory / f"lexicon.{extension}"
        lexicon.write(path)
        readers[path] = partial(open_lexicon, path)
    readers[directory / "lexicon.csv.about.json"] = readers[directory / "lexicon.csv"]
    return readers | _prepare_zip_members(directory / "lexicon.xlsx", open_lexicon)


def _read_word_list(path: Path) -> object:
    return load_word_list(path, language="en"), load_labelled_word_lists(path, "en")


def prepare_word_lists(directory: Path) -> Readers:
    """Plain lists, glossary tables, and the DELA, WordNet and Wiktextract dictionaries."""
    return _write_seeds(directory, seeds.WORD_LISTS, _read_word_list)


def _read_bitext(path: Path) -> bytes:
    """Return the pairs as UTF-8, so that a lone surrogate raises here as it would in a shard."""
    is_bitext([path])
    bitext = read_bitext([path], [], (None, None), 100).swap_languages()
    return "".join(pair.source + pair.target for pair in bitext.pairs).encode()


def prepare_bitexts(directory: Path) -> Readers:
    """TMX, XLIFF, gettext catalogs and tables of pairs."""
    readers = _write_seeds(directory, seeds.BITEXTS, _read_bitext)
    binary_path = directory / "catalog.mo"
    polib.pofile(str(directory / "catalog.po")).save_as_mofile(str(binary_path))
    return readers | {binary_path: partial(_read_bitext, binary_path)}


def prepare_stored_files(directory: Path) -> Readers:
    """Each sample in tests/stored/. A sample that is a directory has a seed for each file."""
    shutil.copytree(STORED, directory, dirs_exist_ok=True)
    return {
        path: partial(open_sample, directory / name)
        for name, open_sample in OPENERS.items()
        for path in [directory / name, *sorted((directory / name).rglob("*"))]
        if path.is_file()
    }


TARGETS: dict[str, Callable[[Path], Readers]] = {
    "patterns": prepare_patterns,
    "tagged": prepare_tagged_corpora,
    "documents": prepare_documents,
    "lexicons": prepare_lexicons,
    "word-lists": prepare_word_lists,
    "bitexts": prepare_bitexts,
    "stored": prepare_stored_files,
}
