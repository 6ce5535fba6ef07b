"""The text lines of a PDF page."""

from phraseme.formats.documents.pdf.runs import MIN_GUTTER_WIDTH, Run, measure_gap
from phraseme.formats.documents.prose import Span, Style

# Shares of the line height.
MAX_SUPERSCRIPT_HEIGHT, MIN_SUPERSCRIPT_RISE, MIN_CELL_GAP = 0.85, 0.15, 1.0
# A gap after at most this many characters is the indent of a bullet or a number.
MAX_LABEL_LENGTH = 3
JUSTIFIED_SHARE = 0.96


class Line:
    """Runs that share a baseline, in logical order.

    Attributes:
        main_run: The run that gives the line its baseline and height: the longest outside code.
    """

    __slots__ = ("left", "main_run", "right", "runs", "text")

    def __init__(self, runs: list[Run]) -> None:
        self.runs, self.main_run = runs, runs[0]
        text, self.left, self.right = runs[0][:3]
        if len(runs) > 1:
            texts, lefts, rights, *_ = zip(*runs, strict=True)
            text, self.left, self.right = "".join(texts), min(lefts), max(rights)
            self.main_run = max(runs, key=lambda run: len(run.text) / (1 + 99 * run.is_monospace))
        self.text = text.strip()

    @property
    def is_bold(self) -> bool:
        return self.runs[0].is_bold and self.runs[-1].is_bold and self.main_run.is_bold

    def split_at_gaps(self) -> list["Line"]:
        """Split the line wherever a gap is wide enough to be a gutter."""
        if len(self.runs) == 1:
            return [self]
        groups = [[self.runs[0]]]
        for run in self.runs[1:]:
            if measure_gap(groups[-1][-1], run) > MIN_GUTTER_WIDTH * self.main_run.height:
                groups.append([])
            groups[-1].append(run)
        return [self] if len(groups) == 1 else list(map(Line, groups))

    def list_spans(self, column_width: float | None) -> list[Span]:
        """Return the styled text, with a tab between table cells."""
        # The spaces of a justified line in a narrow column may be as wide as a cell gap.
        is_justified = column_width and self.right - self.left > JUSTIFIED_SHARE * column_width
        main_run, previous_run, length = self.main_run, self.runs[0], 0
        spans = []
        for run in self.runs:
            may_start_cell = length > MAX_LABEL_LENGTH and not is_justified
            if may_start_cell and measure_gap(previous_run, run) > MIN_CELL_GAP * main_run.height:
                spans.append(("\t", Style.PROSE))
            previous_run, length = run, length + len(run.text.strip())
            is_small = run.height < MAX_SUPERSCRIPT_HEIGHT * main_run.height
            if is_small and run.bottom > main_run.bottom + MIN_SUPERSCRIPT_RISE * main_run.height:
                spans.append((run.text, Style.SUPERSCRIPT))
            else:
                spans.append((run.text, Style.MONOSPACE if run.is_monospace else Style.PROSE))
        return spans
