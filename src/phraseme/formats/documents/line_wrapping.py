"""Undoing hard line wraps, while headings, list items and table rows stay separate."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise

from phraseme.formats.documents.hyphenation import UNRESOLVED_HYPHEN, resolve_hyphens

SAMPLE_LINE_COUNT = 300
MIN_WRAP_WIDTH, MAX_WRAP_WIDTH = 20, 200
# Shares of the wrap width: a wrapped line reaches the first with one more word, and is never
# longer than the second.
FULL_LINE_SHARE, MAX_LINE_SHARE = 0.88, 1.15
LINE_END = re.compile(r"\r\n?|\n")
CLAUSE_END = re.compile(r"""[.!?:;…]["'’”»)\]\s]*$""")
SENTENCE_END = re.compile(r"""[.!?]["'’”»)]?(?:\s|$)""")
LIST_ITEM = re.compile(r"\s*(?:[-*+•·▪◦‣–—\uf0b7]|\(?(?:\d{1,2}|[a-zא-ת])[.)]|\d+(?:\.\d+)+)\s")
MARKDOWN_BLOCK = re.compile(r"\s*(?:\||#+ |[-=_*]{3,}\s*$)")
TRAILING_HYPHEN = re.compile(r"\w[-\u00ad\u2010]")
# White space to the tokenizer. Unlike a run of spaces, it does not separate table cells.
WRAP_FILLER = "\x1f"
SOFT_HYPHEN = "\u00ad"  # A letter to the tokenizer, which normalization removes.
MASKED_WRAP = re.compile(f"{WRAP_FILLER}+")
MASKED_HYPHEN_WRAP = re.compile(rf"[-\u00ad\u2010](?<=\w.){WRAP_FILLER}{{1,20}}(?=[^\W\d_])")
# A part of that, which starts with a literal and so is found several times as fast.
FILLER_AFTER_HYPHEN = re.compile(rf"{WRAP_FILLER}(?<=[-\u00ad\u2010]{WRAP_FILLER})")
# A line that starts in lower case, after one that ends in a word or a comma. The literal comes
# first, so that the scan is fast.
LOWERCASE_LINE_START = re.compile(r"\n(?<![.!?:;\n]\n)[ \t]{0,20}+(?=[a-zà-öø-ÿа-я])")
SENTENCE_START = re.compile(r"[\W\d_]*+(\w)\S* \S")


def has_several_lines(text: str) -> bool:
    """Return whether `text` has a line break before its final one."""
    end = len(text) - (2 if text.endswith("\r\n") else 1)
    return text.find("\n", 0, end) >= 0 or text.find("\r", 0, end) >= 0


def unwrap_lines(text: str) -> str:
    """Return `text` with its wrapped lines joined."""
    if width := _detect_wrap_width(text):
        lines = _split_lines(text)
        text = join_lines(lines, _measure_lines(lines), width)
    return resolve_hyphens(_mask_broken_sentences(text, _replace_masked_wraps))


def mask_line_wraps(text: str) -> str:
    """Replace the white space of each wrap by WRAP_FILLER, so that offsets stay valid.

    Inside a hyphenated word the filler is SOFT_HYPHEN, so that the word is one token.
    """
    if not has_several_lines(text):
        return text
    if width := _detect_wrap_width(text):
        text = _mask_full_line_wraps(text, width)
    text = _mask_broken_sentences(text)
    if not FILLER_AFTER_HYPHEN.search(text) or not (
        wraps := list(MASKED_HYPHEN_WRAP.finditer(text))
    ):
        return text
    # Each wrap is one character here: a hyphen or a soft hyphen.
    resolved = resolve_hyphens(MASKED_HYPHEN_WRAP.sub(UNRESOLVED_HYPHEN, text), SOFT_HYPHEN)
    pieces, start, removed_count = [], 0, 0
    for wrap in wraps:
        hyphen = (
            SOFT_HYPHEN if wrap[0][0] == SOFT_HYPHEN else resolved[wrap.start() - removed_count]
        )
        pieces += [text[start : wrap.start()], hyphen.rjust(len(wrap[0]), SOFT_HYPHEN)]
        start, removed_count = wrap.end(), removed_count + len(wrap[0]) - 1
    return "".join([*pieces, text[start:]])


def _replace_masked_wraps(sentence: str) -> str:
    return MASKED_WRAP.sub(" ", MASKED_HYPHEN_WRAP.sub(_replace_hyphen_wrap, sentence))


def _replace_hyphen_wrap(wrap: re.Match[str]) -> str:
    return "" if wrap[0][0] == SOFT_HYPHEN else UNRESOLVED_HYPHEN


def _mask_broken_sentences(text: str, transform: Callable[[str], str] = str) -> str:
    """Mask the line breaks inside sentences, whatever the lengths of the lines.

    Such a sentence starts with a capital, goes on in lower case after each break, and ends in
    punctuation. Headings, word lists and lower-case corpora lack one of the three. `transform`
    is applied to each masked sentence.
    """
    pieces: list[str] = []
    copied_end = run_end = 0
    for match in LOWERCASE_LINE_START.finditer(text):
        if match.start() < run_end:
            continue
        start = text.rfind("\n", 0, match.start()) + 1
        if start < copied_end:
            continue
        lines, run_end = [text[start : match.start()]], match.start()
        first_word = SENTENCE_START.match(lines[0])
        if not (first_word and (first_word[1].isupper() or SENTENCE_END.search(lines[0]))):
            continue
        while LOWERCASE_LINE_START.match(text, run_end) and not _ends_clause(lines[-1]):
            line_end = text.find("\n", run_end + 1)
            line = text[run_end + 1 : line_end if line_end >= 0 else len(text)]
            if LIST_ITEM.match(line) or not lines[-1].strip():
                break
            lines.append(line)
            run_end += len(line) + 1
        if len(lines) > 1 and _is_broken_sentence(lines):
            inner_lines = [line.rstrip().ljust(len(line), WRAP_FILLER) for line in lines[:-1]]
            first_line, *other_lines = [*inner_lines, lines[-1]]
            other_lines = [line.lstrip(" \t").rjust(len(line), WRAP_FILLER) for line in other_lines]
            sentence = transform(WRAP_FILLER.join([first_line, *other_lines]))
            pieces += [text[copied_end:start], sentence]
            copied_end = run_end
    return "".join([*pieces, text[copied_end:]])


def _is_broken_sentence(lines: list[str]) -> bool:
    return bool(SENTENCE_END.search(lines[-1])) and not any(map(_is_standalone, lines))


def _mask_full_line_wraps(text: str, width: float) -> str:
    lines, pieces, follows_wrap = _split_lines(text), [], False
    wraps = _iter_wraps(lines, _measure_lines(lines), width)
    for line, line_end, is_wrapped in zip(lines, [*LINE_END.findall(text), ""], wraps, strict=True):
        if follows_wrap:
            line = line.lstrip().rjust(len(line), WRAP_FILLER)
        if is_wrapped:
            pieces.append(line.rstrip().ljust(len(line + line_end), WRAP_FILLER))
        else:
            pieces.append(line + line_end)
        follows_wrap = is_wrapped
    return "".join(pieces)


def join_lines(lines: Sequence[str], sizes: Sequence[float], width: float) -> str:
    """Join the wrapped `lines`. Their `sizes` and the wrap `width` are in any one unit.

    A hyphen at a wrap becomes UNRESOLVED_HYPHEN.
    """
    pieces: list[str] = []
    wraps = _iter_wraps(lines, sizes, width)
    for line, next_line, is_wrapped in zip(lines, [*lines[1:], ""], wraps, strict=True):
        line = line.strip()
        if is_wrapped and TRAILING_HYPHEN.match(line[-2:]) and next_line.lstrip()[0].isalnum():
            pieces += [line[:-1], "" if line[-1] == "\u00ad" else UNRESOLVED_HYPHEN]
        else:
            pieces += [line, " " if is_wrapped else "\n"]
    return "".join(pieces[:-1])


def estimate_wrap_width(lines: Sequence[str], sizes: Sequence[float]) -> float:
    """Return the 90th percentile of the sizes of the lines that stop inside a clause."""
    open_sizes = sorted(size for _, size, _ in _iter_open_lines(lines, sizes))
    return open_sizes[len(open_sizes) * 9 // 10] if open_sizes else 0


def _split_lines(text: str) -> list[str]:
    return LINE_END.split(text) if "\r" in text else text.split("\n")


def _measure_lines(lines: list[str]) -> list[int]:
    return [len(line.rstrip()) for line in lines]


def _ends_clause(line: str) -> bool:
    return bool(CLAUSE_END.search(line[-12:]))


def _iter_open_lines(
    lines: Sequence[str], sizes: Sequence[float]
) -> Iterator[tuple[str, float, str]]:
    """Yield each line that stops inside a clause, with its size and the next line."""
    for line, size, next_line in zip(lines, sizes, lines[1:], strict=False):
        if size and line.strip() and next_line.strip() and not _ends_clause(line):
            yield line, size, next_line


def _detect_wrap_width(text: str) -> float:
    """Return the wrap width of `text` in characters, or 0 if it is not hard-wrapped.

    With one sentence or title per line, the lengths vary or nothing is punctuated.
    """
    lines = _split_lines(text[: SAMPLE_LINE_COUNT * 100])[:SAMPLE_LINE_COUNT]
    sizes = _measure_lines(lines)
    width = estimate_wrap_width(lines, sizes)
    if not MIN_WRAP_WIDTH <= width <= MAX_WRAP_WIDTH:
        return 0
    open_lines = [
        (line, size, next_line)
        for line, size, next_line in _iter_open_lines(lines, sizes)
        if not (LIST_ITEM.match(next_line) or _is_standalone(line))
    ]
    continuations = [
        next_line for line, size, next_line in open_lines if _is_full(line, size, next_line, width)
    ]
    full_count = len(continuations)
    is_wrapped = (
        full_count > len(open_lines) / 2
        and sum(not line.lstrip()[0].isupper() for line in continuations) > full_count / 3
        and sum(size > MAX_LINE_SHARE * width for size in sizes) <= full_count / 4
        and sum(bool(SENTENCE_END.search(line)) for line in lines) >= full_count / 12
    )
    return width if is_wrapped else 0


def _is_standalone(line: str) -> bool:
    """Return whether `line` is a table row, a rule or a Markdown heading."""
    content = line.strip()
    return "\t" in content or "   " in content or " | " in line or bool(MARKDOWN_BLOCK.match(line))


def _is_full(line: str, size: float, next_line: str, width: float) -> bool:
    """Return whether the first word of `next_line` would hardly have fitted on `line`."""
    next_word = next_line.split(maxsplit=1)[0]
    return size + (1 + len(next_word)) * size / len(line.rstrip()) > FULL_LINE_SHARE * width


def _iter_wraps(lines: Sequence[str], sizes: Sequence[float], width: float) -> Iterator[bool]:
    """Yield, for each line, whether the next line continues it."""
    is_wrapped = in_list = False
    standalone_pairs = pairwise([*map(_is_standalone, lines), False])
    for line, size, next_line, standalone_pair in zip(
        lines, sizes, [*lines[1:], ""], standalone_pairs, strict=True
    ):
        if not is_wrapped:
            in_list = bool(LIST_ITEM.match(line))
        is_wrapped = bool(line.strip() and next_line.strip()) and size <= MAX_LINE_SHARE * width
        is_wrapped = is_wrapped and not any(standalone_pair)
        if is_wrapped and LIST_ITEM.match(next_line):
            # A dash or a number may fall at the start of a line by chance.
            is_wrapped = not (in_list or _ends_clause(line))
        if is_wrapped and not _is_full(line, size, next_line, width):
            is_wrapped = size > 0.6 * width and next_line.lstrip()[0].islower()
        yield is_wrapped
