"""Opening a text file, with any supported compression and encoding."""

import codecs
import io
import lzma
import os
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import TextIO, cast

from chardet._request import DetectionRequest
from chardet.pipeline.orchestrator import _run_pipeline_core
from xopen import xopen

from phraseme.errors import PhrasemeError

STANDARD_INPUT = Path("-")
DEMO_DIRECTORY = Path(__file__).parent.parent / "demo"
DEMO_PREFIX = "phraseme:demo/"
COMPRESSION_SUFFIXES = (".gz", ".bz2", ".xz", ".zst")
DETECTED_ENCODINGS = frozenset(["ascii", "utf-8", "utf-8-sig", "utf-16", "cp1252"])
# A code page of another script is considered only for a sample that could have a word in it.
# Otherwise the "à" of a short French list would pass for a Hebrew or Russian letter.
WORD_PATTERNS_BY_CODE_PAGE = {
    "cp1255": rb"[\xc0-\xfa]{2}",
    # Three letters, of which the first or the last is no letter in cp1255.
    **dict.fromkeys(
        ["cp1251", "koi8-r"],
        rb"[\xc0-\xdf\xfb-\xff][\xc0-\xff]{2}|[\xc0-\xff]{2}[\xc0-\xdf\xfb-\xff]",
    ),
}
# HTML and XML may declare any encoding. Other short files are too ambiguous for the full list.
ENCODING_DECLARATION = re.compile(rb"(?is)\s*<.{0,4000}?(?:charset|encoding)\s*=")
LISTED_ENCODING_REQUEST = DetectionRequest(compat_names=False)
ANY_ENCODING_REQUEST = DetectionRequest(compat_names=False, prefer_superset=True)
SAMPLE_BYTE_COUNT = 1 << 20
NON_ASCII_BYTES = bytes(range(0x80, 0x100))
# Whole or truncated UTF-8 accents, quotation marks, Hebrew and Cyrillic. Under a code page they
# would decode without an error, to text such as "cafÃ©".
MOJIBAKE_PATTERN = re.compile(
    rb"\xc3[\x80-\xbf]|\xe2\x80|(?:\xd7[\x90-\xaa]){2}|(?:[\xd0\xd1][\x80-\xbf]){3}|\xc3\Z"
)


class NotTextError(PhrasemeError):
    """A file's content cannot be read as text."""


def get_format_suffix(path: Path) -> str:
    """Return the lower-case extension before any compression: `.conllu` for `a.CONLLU.gz`."""
    suffix = path.suffix.lower()
    return path.with_suffix("").suffix.lower() if suffix in COMPRESSION_SUFFIXES else suffix


def get_display_name(path: Path) -> str:
    """Return the name of a path in results and messages.

    Bytes that are not UTF-8 become escapes such as `\\xe9`. The demo corpus is named without the
    installation directory, which the user did not type.
    """
    name = str(path)
    if name == str(STANDARD_INPUT):
        return "standard input"
    if name.startswith(str(DEMO_DIRECTORY)) and path.parent == DEMO_DIRECTORY:
        return f"{DEMO_PREFIX}{path.name}"
    return escape_file_name(name)


def escape_file_name(name: str) -> str:
    """Replace the bytes of a file name that are not UTF-8 by escapes."""
    return os.fsencode(name).decode(errors="backslashreplace")


def check_encoding(encoding: str | None) -> None:
    """Raise `PhrasemeError` unless `encoding` is None or the name of a text encoding."""
    try:
        b"a".decode(encoding or "ascii", "ignore")
    except LookupError as error:
        raise PhrasemeError(
            f"`encoding` must name a text encoding, such as utf-8 or cp1252, not {encoding!r}."
        ) from error


@contextmanager
def open_text(path: Path, encoding: str | None = None) -> Iterator[TextIO]:
    """Open a file, or standard input for `-`. Line endings are not translated."""
    name = get_display_name(path)
    check_encoding(encoding)
    try:
        # Given a path, xopen would open the file twice: first to detect its compression.
        with (
            nullcontext("-") if path == STANDARD_INPUT else path.open("rb") as file,
            xopen(file, "rb", threads=0) as raw,
        ):
            stream = io.BufferedReader(cast(io.RawIOBase, raw), SAMPLE_BYTE_COUNT)
            encoding = codecs.lookup(encoding or detect_encoding(stream.peek(), name)).name
            codec = "utf-8-sig" if encoding == "utf-8" else encoding
            yield io.TextIOWrapper(stream, codec, newline="")
    except UnicodeError as error:
        raise PhrasemeError(
            f"{name} is not valid {encoding or 'utf-8'} throughout. Repair it, or pass its "
            "encoding, as in `encoding='cp1252'`."
        ) from error
    except FileNotFoundError as error:
        raise PhrasemeError(f"{name} does not exist. Check the path.") from error
    except OSError as error:
        raise PhrasemeError(f"{name} cannot be read: {error.strerror or error}.") from error
    except (EOFError, lzma.LZMAError, zlib.error) as error:
        raise PhrasemeError(f"{name} cannot be read: {error}.") from error


def detect_encoding(sample: bytes, name: str) -> str:
    """Return the encoding of the file that starts with `sample`, as declared or as detected."""
    is_declared = bool(ENCODING_DECLARATION.match(sample))
    if len(sample) == SAMPLE_BYTE_COUNT:
        sample = sample.rstrip(NON_ASCII_BYTES)  # It may end in the middle of a character.
    encoding = _select_encoding(sample, None if is_declared else DETECTED_ENCODINGS)
    if encoding in ("cp1252", None) and not is_declared:
        patterns = WORD_PATTERNS_BY_CODE_PAGE.items()
        if code_pages := [name for name, pattern in patterns if re.search(pattern, sample)]:
            encoding = _select_encoding(sample, DETECTED_ENCODINGS.union(code_pages))
    if encoding is None:
        raise NotTextError(f"{name} looks like a binary file. Save it as text, or pass `encoding`.")
    if encoding in ("cp1252", "cp1255") and MOJIBAKE_PATTERN.search(sample):
        raise UnicodeError
    return encoding.replace("ascii", "utf-8")  # Text after the sample need not be ASCII.


def _select_encoding(sample: bytes, encodings: frozenset[str] | None) -> str | None:
    """Return the most likely of `encodings`, or of all if that is None.

    This is `chardet.detect` without its guess of the language, which takes nine tenths of its time
    on a short file. chardet has no public option for that, so its version has an upper bound.
    """
    request = LISTED_ENCODING_REQUEST if encodings else ANY_ENCODING_REQUEST
    results = _run_pipeline_core(
        sample,
        request.encoding_era,
        SAMPLE_BYTE_COUNT,
        include_encodings=encodings,
        no_match_encoding=None,
    )
    return request.render(results, sample)[0]["encoding"]
