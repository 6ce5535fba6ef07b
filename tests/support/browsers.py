"""Launches Chromium and `phraseme review`, and audits a page with axe-core."""

import os
import re
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

from axe_playwright_python.sync_playwright import Axe

from phraseme.cli.first_run import NOTICE

# Chromium would otherwise check for updates, and emulate a GPU on a machine that has none.
CHROMIUM_FLAGS = ["--disable-background-networking", "--disable-component-update", "--disable-gpu"]


def launch_chromium(playwright):
    """Launch the system's Chromium, or else Playwright's. Return None if there is neither."""
    names = [os.environ.get("CHROMIUM", "chromium"), "chromium-browser", "google-chrome"]
    for path in [*map(shutil.which, names), playwright.chromium.executable_path]:
        if path and Path(path).exists():
            return playwright.chromium.launch(executable_path=path, args=CHROMIUM_FLAGS)
    return None


@contextmanager
def start_review_process(*arguments):
    """Yield the process and its URL. On exit the process is killed, as in a crash."""
    command = [sys.executable, "-m", "phraseme", "review", "--no-browser", *map(str, arguments)]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            first_line = process.stderr.readline()
            if first_line.strip() == NOTICE.strip():  # The kernels are not compiled yet.
                first_line = process.stderr.readline()
            match = re.search(r"http://\S+", first_line)
            assert match, first_line + process.stderr.read()
            yield process, match[0]
        finally:
            process.kill()


def click_twice(page, locator):
    """Double-click at a person's speed, so that the page reacts between the two clicks."""
    locator.hover()
    for click_count in (1, 2):
        page.mouse.down(click_count=click_count)
        page.mouse.up(click_count=click_count)
        page.wait_for_timeout(300)


def find_accessibility_faults(page):
    """Return axe-core's serious and critical violations, each as its rule and its elements."""
    # A sandboxed frame does not answer axe-core, which would wait for it.
    options = {"resultTypes": ["violations"], "iframes": False}
    return [
        (violation["id"], [node["target"] for node in violation["nodes"]])
        for violation in Axe().run(page, options=options).response["violations"]
        if violation["impact"] in ("serious", "critical")
    ]
