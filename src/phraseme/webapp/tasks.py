"""Runs slow work on a background thread, with a status that the page polls."""

import logging
import threading
from collections.abc import Callable
from contextvars import copy_context
from dataclasses import dataclass, field

from phraseme.errors import PhrasemeError
from phraseme.runtime.progress import current_listener
from phraseme.webapp.messages import Notice, format_error

logger = logging.getLogger("phraseme")


class TaskCancelled(BaseException):
    """Unwinds a cancelled task, from its next progress report. `except Exception` misses it."""


@dataclass
class TaskStatus:
    """Written by a task's thread, and read by request threads."""

    stage: str = ""  # Empty unless the task is running.
    progress: float | None = None  # The completed fraction of `stage`, if it is known.
    error: str = ""
    notices: list[Notice] = field(default_factory=list)
    is_cancelled: bool = False
    thread: threading.Thread | None = None

    def set_stage(self, stage: str, progress: float | None = None) -> None:
        """Record the task's progress. Raise `TaskCancelled` if it should stop."""
        if self.is_cancelled:
            raise TaskCancelled
        self.stage, self.progress = stage, progress

    def cancel(self, wait: bool = True) -> None:
        """Stop the task at its next progress report. With `wait`, return once it has ended."""
        self.is_cancelled = True
        if wait and self.thread:
            self.thread.join()


def run_in_background(status: TaskStatus, task: Callable[[], None]) -> None:
    """Start `task` on a daemon thread, and report its progress and any error in `status`."""

    def run_task() -> None:
        current_listener.set(status.set_stage)
        try:
            task()
        except TaskCancelled:
            pass
        except Exception as error:
            status.error = format_error(error)
            # At exit, the thread pools shut down under a running task, which is not a bug.
            if not isinstance(error, PhrasemeError) and threading.main_thread().is_alive():
                logger.exception("A background task failed.")
        finally:
            status.stage, status.progress = "", None

    status.set_stage("Starting")
    # The task inherits the request's context, which has the labels for its messages.
    thread = threading.Thread(target=copy_context().run, args=[run_task], daemon=True)
    thread.start()
    status.thread = thread
