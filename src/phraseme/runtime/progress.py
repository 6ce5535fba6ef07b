"""Progress reporting for long-running stages. A no-op unless the caller installs a listener."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

# Called with the stage's name and its completed fraction, or None if that is unknown.
ProgressListener = Callable[[str, float | None], None]

current_listener: ContextVar[ProgressListener | None] = ContextVar("listener", default=None)


def report_progress(stage: str, fraction: float | None = None) -> None:
    """Report that `fraction` (0 to 1, or None if unknown) of `stage` is complete."""
    if listener := current_listener.get():
        listener(stage, fraction)


@contextmanager
def show_progress(enabled: bool) -> Iterator[None]:
    """Draw a progress bar on standard error, if `enabled` and in a terminal or a notebook."""
    # Rich is imported only to draw, since that takes 30 ms. A notebook's kernel is `ipykernel`.
    if not (enabled and ((sys.stderr and sys.stderr.isatty()) or "ipykernel" in sys.modules)):
        yield
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        current_stage: str | None = None

        def update_bar(stage: str, fraction: float | None) -> None:
            nonlocal current_stage
            if stage != current_stage:
                current_stage = stage
                for task_id in bar.task_ids:
                    bar.remove_task(task_id)
                bar.add_task(stage, total=None if fraction is None else 1)
            bar.update(bar.task_ids[0], completed=fraction)

        token = current_listener.set(update_bar)
        try:
            yield
        finally:
            current_listener.reset(token)
