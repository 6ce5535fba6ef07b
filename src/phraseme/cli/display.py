"""Results for a terminal. Corpus text is passed to Rich as `Text`, never as markup."""

import re
import shutil
import textwrap
from collections.abc import Iterable
from itertools import cycle, groupby
from operator import itemgetter
from typing import TYPE_CHECKING, Any

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from phraseme.formats.lexicons.highlighting import highlight_forms
from phraseme.plurals import format_count

if TYPE_CHECKING:
    from phraseme import Concordance, Explanation, Lexicon, WordSketch
    from phraseme.annotation.chunks import DocumentChunk

DEFAULT_ROW_COUNT = 40
COUNT_ROWS_BELOW_CONCORDANCE = 10
MAX_LEFT_CONTEXT_LENGTH = 14
MAX_TEXT_WIDTH = 100
# A terminal would execute these. Line feeds are kept.
CONTROL_CHARACTERS = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")
# The indentation and the weight that start a line of an explanation.
HANGING_PREFIX = re.compile(r" *(?:[+-]\d+\.\d  )?")


def show_lexicon(lexicon: "Lexicon", top: int | None) -> None:
    """Print the `top` best entries as a table, or else the highlights of each category."""
    from phraseme.lexicon.highlights import select_highlights

    console = Console()
    entries = lexicon[:top] if top else lexicon.table.take(select_highlights(lexicon)).to_pylist()
    has_translations = "translations" in lexicon.table.column_names
    table = Table(
        box=box.SIMPLE_HEAD, expand=True, show_edge=False, pad_edge=False, padding=(0, 0, 0, 1)
    )
    table.add_column("expression", style="bold")
    table.add_column("category", no_wrap=True)
    table.add_column("count", justify="right", no_wrap=True)
    table.add_column("score", justify="right", no_wrap=True)
    last_heading = "translations" if has_translations else "example"
    table.add_column(last_heading, no_wrap=True, overflow="ellipsis", ratio=1)
    for entry in entries:
        table.add_row(
            Text(_sanitize(entry["expression"])),
            entry["category"],
            f"{entry['count']:,}",
            f"{entry['score']:,.2f}",
            _format_translations(entry) if has_translations else _format_example(entry),
        )
    console.print(table)
    if omitted_count := len(lexicon) - len(entries):
        console.print(Text(f"… and {omitted_count:,} more. See --top N and -o FILE.", "dim"))


def _format_translations(entry: dict[str, Any]) -> Text:
    return Text(_sanitize("; ".join(translation["form"] for translation in entry["translations"])))


def _format_example(entry: dict[str, Any]) -> Text:
    """Start the example just before the expression, which a narrow column would otherwise crop."""
    sentence = _sanitize(entry["example"])
    segments = highlight_forms(sentence, (variant["form"] for variant in entry["variants"]))
    if len(segments) > 1 and len(left := segments[0]) > MAX_LEFT_CONTEXT_LENGTH:
        segments[0] = "…" + left[-MAX_LEFT_CONTEXT_LENGTH:].partition(" ")[2]
    return Text.assemble(*zip(segments, cycle(("", "cyan"))))


def show_concordance(concordance: "Concordance", show: str | None, top: int | None) -> None:
    """Print the lines or the counts, as `show` says. By default, print lines and a few counts."""
    if not len(concordance):
        return
    console, row_count, counts = Console(), top or DEFAULT_ROW_COUNT, concordance.counts()
    if show != "counts":
        _show_lines(console, concordance.lines(row_count).to_pylist())
    if show != "lines":
        for entry in counts[: row_count if show else COUNT_ROWS_BELOW_CONCORDANCE]:
            forms = "; ".join(f"{v['form']} ({v['count']:,})" for v in entry["variants"])
            lemmas = (_sanitize(entry["lemmas"]), "bold")
            text = Text.assemble(f"{entry['count']:8,}  ", lemmas, "  ", (_sanitize(forms), "dim"))
            console.print(text, no_wrap=not show, overflow="ellipsis")
    matches = format_count(len(concordance), "match", "matches")
    summary = f"{matches} of {format_count(len(counts), 'expression')}."
    console.print(Text(f"{summary} See --top, --show and -o.", "dim"))


def _show_lines(console: Console, lines: list[dict[str, Any]]) -> None:
    """Print keyword-in-context lines, with the matches aligned."""
    match_width = min(max(len(line["match"]) for line in lines), console.width // 3)
    context_width = (console.width - match_width - 4) // 2
    for line in lines:
        left, match, right = (_sanitize(line[column]) for column in ("left", "match", "right"))
        left = left[-context_width:].rjust(context_width)
        text = Text.assemble(left, "  ", (match, "bold cyan"), "  ", right)
        console.print(text, no_wrap=True, overflow="crop")
    console.print()


def show_sketch(sketch: "WordSketch") -> None:
    """Print a section for each relation. A collocation that is an expression is starred."""
    console = Console()
    heading = f"  {sketch.tag}, {format_count(sketch.count, 'occurrence')}"
    console.print(Text.assemble((_sanitize(sketch.word), "bold"), heading))
    table = Table(box=box.SIMPLE_HEAD, expand=True, show_edge=False, pad_edge=False)
    table.add_column("relation", style="bold", no_wrap=True)
    table.add_column("collocate", no_wrap=True)
    table.add_column("count", justify="right", no_wrap=True)
    table.add_column("logdice", justify="right", no_wrap=True)
    table.add_column("example", no_wrap=True, overflow="ellipsis", ratio=1)
    for relation, rows in groupby(sketch, itemgetter("relation")):
        for index, row in enumerate(rows):
            collocate = Text(_sanitize(row["collocate"]))
            table.add_row(
                "" if index else relation,
                Text.assemble(collocate, "*", style="cyan") if row["expression"] else collocate,
                f"{row['count']:,}",
                f"{row['logdice']:.2f}",
                Text(_sanitize(row["example"])),
            )
        table.add_section()
    console.print(table)
    console.print(Text("* forms an expression. See --lexicon, --top and -o.", "dim"))


def show_annotations(chunks: Iterable["DocumentChunk"]) -> None:
    """Print the text with its expressions highlighted. Discontinuous ones are underlined."""
    console = Console()
    for chunk in chunks:
        text = Text()
        for segment, expression in chunk.annotation.iter_segments():
            style = ""
            if expression:
                style = "bold cyan underline" if len(expression["spans"]) > 1 else "bold cyan"
            text.append(_sanitize(segment), style)
        console.print(text, soft_wrap=True, end="" if text.plain.endswith("\n") else "\n")


def show_text(text: str) -> None:
    """Print `text`, which may quote the corpus."""
    print(_sanitize(text))


def show_explanation(explanation: "Explanation") -> None:
    """Print an explanation, wrapped to the terminal with hanging indentation."""
    width = min(shutil.get_terminal_size((MAX_TEXT_WIDTH, 0)).columns, MAX_TEXT_WIDTH)
    for line in _sanitize(str(explanation)).split("\n"):
        prefix = HANGING_PREFIX.match(line)
        indent = " " * (prefix.end() if prefix else 0)
        print(textwrap.fill(line, width, subsequent_indent=indent, break_on_hyphens=False))


def _sanitize(text: str) -> str:
    return CONTROL_CHARACTERS.sub(" ", text)
