"""Present scores as a text table or as a plot."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pyarrow as pa

from phraseme.errors import require_extra
from phraseme.formats.atomic import write_atomically
from phraseme.formats.tables import check_suffix

PLOT_SUFFIXES = (".png", ".svg", ".pdf")


def format_text_table(table: pa.Table) -> str:
    """Return the table in aligned columns, with three decimals and "-" for a null."""

    def format_cell(value: object) -> str:
        return f"{value:.3f}" if isinstance(value, float) else "-" if value is None else str(value)

    rows = [
        table.column_names,
        *(list(map(format_cell, row.values())) for row in table.to_pylist()),
    ]
    columns = []
    for cells, data_type in zip(zip(*rows, strict=True), table.schema.types, strict=True):
        width, pad = max(map(len, cells)), str.ljust if data_type == pa.string() else str.rjust
        columns.append([pad(cell, width) for cell in cells])
    return "\n".join(map("  ".join, zip(*columns, strict=True)))


@contextmanager
def open_plot(path: Path, height: float = 4.5) -> Iterator[Any]:
    """Yield Matplotlib axes to draw on, and then save the figure to `path`."""
    check_suffix(path, PLOT_SUFFIXES)
    figure = require_extra("matplotlib.figure", "plot").Figure((7, height), layout="constrained")
    axes = figure.subplots()
    axes.grid(alpha=0.3)
    yield axes
    with write_atomically(path) as temporary_path:
        figure.savefig(temporary_path, dpi=150)


def escape_plot_label(text: str) -> str:
    """Escape dollar signs, between which Matplotlib renders mathematics."""
    return text.replace("$", r"\$")
