"""The annotated text as one self-contained HTML page, with a legend and a list of expressions."""

import html
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from importlib.resources import files
from string import Template
from tempfile import SpooledTemporaryFile

import regex

from phraseme.annotation.annotation import Annotation, describe_match
from phraseme.annotation.candidates import MIN_CONFIDENT_SCORE
from phraseme.annotation.chunks import DocumentChunk, group_by_document
from phraseme.languages import LanguagePack
from phraseme.tags import CATEGORIES

MAX_BUFFER_BYTES = 1 << 22
# The page's style sheet defines this many colours. Any further categories share them.
COLOR_COUNT = 12
BODY_PLACEHOLDER = "<!-- documents -->"
# Documents are read with a paragraph on each line, and no blank line between them.
PARAGRAPH_END = regex.compile(r"[.!?][”»)]?\r?\n")
LINE = regex.compile(r"[^\n]*\n|[^\n]+")
RIGHT_TO_LEFT_LETTER = regex.compile(r"[\p{Hebrew}\p{Arabic}]")
LEFT_TO_RIGHT_LETTER = regex.compile(r"[^\PL\p{Hebrew}\p{Arabic}]")


@dataclass
class _MatchTally:
    """Counts the matches, and numbers the (expression, category) pairs in order of appearance."""

    # A built-in category has the same colour in every page.
    categories: list[str] = field(default_factory=lambda: list(CATEGORIES))
    entry_ids: dict[tuple[str, str], int] = field(default_factory=dict)
    entry_counts: Counter[tuple[str, str]] = field(default_factory=Counter)
    match_count: int = 0
    weak_count: int = 0
    gapped_count: int = 0

    def get_color_class(self, category: str) -> str:
        if category not in self.categories:
            self.categories.append(category)
        return f"color-{self.categories.index(category) % COLOR_COUNT}"


def write_html_page(chunks: Iterable[DocumentChunk], language: LanguagePack) -> Iterator[bytes]:
    """Yield the page. The text is spooled, since the legend precedes it and counts its matches."""
    tally = _MatchTally()
    direction = "rtl" if language.right_to_left else "ltr"
    attributes = f'lang="{html.escape(language.code)}" dir="{direction}"'
    with SpooledTemporaryFile(MAX_BUFFER_BYTES) as buffer:
        for first, group in group_by_document(chunks):
            heading = f'<h2 dir="auto">{html.escape(first.name)}</h2>'
            buffer.write(_encode(f'{heading}\n<div class="text" {attributes}>'))
            for chunk in group:
                markup = _render_matches(chunk.annotation, tally)
                buffer.write(_encode("".join(_iter_lines(chunk.text, markup, language))))
            buffer.write(b"</div>\n")
        template = Template(files(__package__).joinpath("page.html").read_text("utf-8"))
        page = template.substitute(
            summary=f"{tally.match_count:,} highlighted, {len(tally.entry_ids):,} distinct",
            legend=_render_legend(tally),
            entries=_render_entries(tally, attributes),
        )
        head, _, tail = page.partition(BODY_PLACEHOLDER)
        yield _encode(head)
        buffer.seek(0)
        yield from iter(partial(buffer.read, MAX_BUFFER_BYTES), b"")
        yield _encode(tail)


def _encode(text: str) -> bytes:
    return text.encode(errors="replace")


def _render_matches(annotation: Annotation, tally: _MatchTally) -> str:
    """Return the escaped text, with its line breaks. The parts of a match share `data-match`."""
    fragments, match_ids = [], dict[tuple[int, ...], int]()
    for text, match in annotation.iter_segments():
        if match is None:
            fragments.append(html.escape(text))
            continue
        entry = (match["expression"], match["category"])
        is_weak, is_gapped = match["score"] < MIN_CONFIDENT_SCORE, len(match["spans"]) > 1
        key = tuple(offset for span in match["spans"] for offset in span)
        if is_first_part := key not in match_ids:
            match_ids[key] = tally.match_count
            tally.match_count += 1
            tally.weak_count += is_weak
            tally.gapped_count += is_gapped
            tally.entry_counts[entry] += 1
        classes = tally.get_color_class(entry[1]) + " weak" * is_weak + " gapped" * is_gapped
        entry_id = tally.entry_ids.setdefault(entry, len(tally.entry_ids))
        title = html.escape(describe_match(match)).replace("\n", "&#10;")
        focus_attributes = ' tabindex="0" role="button"' * is_first_part
        fragments.append(
            f'<mark class="{classes}" title="{title}" data-match="{match_ids[key]}" '
            f'data-entry="{entry_id}"{focus_attributes}>{html.escape(text)}</mark>'
        )
    return "".join(fragments)


def _iter_lines(text: str, markup: str, language: LanguagePack) -> Iterator[str]:
    """Yield the lines of `markup`, which renders `text`, with their direction and spacing."""
    own_letter, other_letter = LEFT_TO_RIGHT_LETTER, RIGHT_TO_LEFT_LETTER
    if language.right_to_left:
        own_letter, other_letter = other_letter, own_letter
    is_in_mark = False
    for line, fragment in zip(LINE.findall(text), LINE.findall(markup), strict=True):
        starts_in_mark = is_in_mark
        is_in_mark ^= fragment.count("<mark") != fragment.count("</mark>")
        is_foreign = not own_letter.search(line) and other_letter.search(line)
        if is_foreign and not (starts_in_mark or is_in_mark):
            fragment = f'<span class="foreign" dir="auto">{fragment}</span>'
        is_paragraph_end = not is_in_mark and PARAGRAPH_END.search(line)
        yield fragment + '<span class="break"></span>' * bool(is_paragraph_end)


def _render_legend(tally: _MatchTally) -> str:
    category_counts: Counter[str] = Counter()
    for (_, category), count in tally.entry_counts.items():
        category_counts[category] += count
    items = [
        (tally.get_color_class(category), category or "expression", count)
        for category, count in category_counts.most_common()
    ]
    items.append(("gapped", "with a gap", tally.gapped_count))
    items.append(("weak", f"weak guess: score below {MIN_CONFIDENT_SCORE}", tally.weak_count))
    return "\n".join(
        f'<li><span class="swatch {classes}">{html.escape(label)}</span> {count:,}</li>'
        for classes, label, count in items
        if count
    )


def _render_entries(tally: _MatchTally, language_attributes: str) -> str:
    """Return a list item for each expression, the most frequent first."""
    return "\n".join(
        f'<li><button data-entry="{tally.entry_ids[entry]}" tabindex="{-1 if index else 0}" '
        f'class="{tally.get_color_class(entry[1])}">'
        f"<bdi {language_attributes}>{html.escape(entry[0])}</bdi> <small>{count:,}</small>"
        "</button></li>"
        for index, (entry, count) in enumerate(tally.entry_counts.most_common())
    )
