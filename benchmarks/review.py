"""The review page on 500,000 candidates of English Europarl: python -m benchmarks.review

Times are taken in Chromium, from the key or the typed letter to the frame that shows the result.
Pass a lexicon file to time that one instead.
"""

import shutil
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from playwright.sync_api import Page, sync_playwright

from benchmarks.processes import PHRASEME_EXECUTABLE, decompress_files, measure_process
from tests.support.browsers import launch_chromium, start_review_process
from tests.support.web_client import WebClient
from training.resources import list_europarl_files

SEARCHES = ["take into account", "human rights", "of the", "member state", "zzz"]
FIRST_PAINT_SCRIPT = """new MutationObserver((_, observer) => {
  if (!document.querySelector("#list li")) return;
  observer.disconnect();
  requestAnimationFrame(() => setTimeout(() => (window.painted = performance.now())));
}).observe(document, {childList: true, subtree: true})"""
# Runs an action; returns the milliseconds to the first frame in which an element has `expected`.
TIME_ACTION_SCRIPT = """([key, typed, id, expected]) => new Promise((resolve) => {
  const [node, start] = [document.getElementById(id), performance.now()];
  const observer = new MutationObserver(() => {
    if (!node.textContent.includes(expected)) return;
    observer.disconnect();
    requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - start)));
  });
  observer.observe(node, {childList: true});
  const search = document.getElementById("search");
  if (key) document.body.dispatchEvent(new KeyboardEvent("keydown", {key, bubbles: true}));
  else (search.value = typed), search.dispatchEvent(new Event("input", {bubbles: true}));
})"""

REQUEST_DURATIONS_SCRIPT = """(route) => performance.getEntriesByType("resource")
  .filter((entry) => entry.name.includes(`/${route}?`)).map((entry) => entry.duration)"""


def time_action(page: Page, key: str, typed: str, element: str, expected: str = "") -> float:
    """Press `key` or search for `typed`. Return the milliseconds until `element` is updated."""
    page.wait_for_timeout(250)  # a quick reviewer's pace
    return float(page.evaluate(TIME_ACTION_SCRIPT, [key, typed, element, expected]))


def print_percentiles(name: str, times: list[float]) -> None:
    median, high = np.percentile(times, [50, 95])
    print(
        f"{name:44} median {median:5.0f} ms, 95% {high:5.0f}, worst {max(times):5.0f}", flush=True
    )


def time_search_and_decisions(page: Page, suffix: str) -> None:
    typed = [text[:end] for text in SEARCHES for end in range(1, len(text) + 1)]
    print_percentiles(
        f"Search, at each letter{suffix}",
        [time_action(page, "", query, "total") for query in [*typed, ""]],
    )
    print_percentiles(
        f"Decision, until saved{suffix}",
        [time_action(page, key, "", "saved", "Saved") for key in "aar" * 14],
    )


def time_concordances(page: Page, name: str) -> None:
    """Time both directions, because the page prefetches the next entry but not the previous one."""
    for key, direction in (("j", "next"), ("k", "previous")):
        times = [time_action(page, key, "", "details", "Concordance") for _ in range(30)]
        print_percentiles(f"Concordance, {name}, {direction}", times)


def time_page(lexicon: Path) -> None:
    """Serve `lexicon`, and time each action during and after the loading of its corpus."""
    with sync_playwright() as playwright:
        page = launch_chromium(playwright).new_page(viewport={"width": 1440, "height": 900})
        page.add_init_script(FIRST_PAINT_SCRIPT)
        start = time.perf_counter()
        with start_review_process(lexicon) as (process, url):
            print(f"Command to address: {time.perf_counter() - start:.2f} s")
            page.goto(url)
            while not (painted := page.evaluate("window.painted")):
                page.wait_for_timeout(20)
            print(f"Address to first paint of the list: {painted / 1000:.2f} s")
            print(page.inner_text("#total"))
            time_search_and_decisions(page, ", corpus loading")
            while (corpus := WebClient(url).post("state")["corpus"])["stage"]:
                time.sleep(0.5)
            assert not corpus["error"], corpus["error"]
            print(
                f"Command to evidence and exact concordances: {time.perf_counter() - start:.0f} s"
            )
            page.evaluate("performance.clearResourceTimings()")
            page.evaluate("performance.setResourceTimingBufferSize(10000)")
            time_search_and_decisions(page, "")
            time_concordances(page, "best entries")
            page.select_option("[name=sort]", "count")
            page.wait_for_timeout(500)
            time_concordances(page, "most frequent entries")
            for name, route in {
                "search": "entries",
                "decision": "decide",
                "concordance": "entry",
            }.items():
                print_percentiles(
                    f"Request alone, {name}", page.evaluate(REQUEST_DURATIONS_SCRIPT, route)
                )
            if (status := Path(f"/proc/{process.pid}/status")).exists():
                print(
                    *(line for line in status.read_text().splitlines() if line.startswith("VmHWM"))
                )


def main() -> None:
    with tempfile.TemporaryDirectory() as directory:
        if len(sys.argv) > 1:
            source_path = Path(sys.argv[1])
            for path in source_path.parent.glob(f"{source_path.name}.about.json"):
                shutil.copy(path, directory)
            lexicon = Path(shutil.copy(source_path, directory))
        else:
            files, lexicon = (
                decompress_files(list_europarl_files("en"), Path(directory)),
                Path(directory, "all.parquet"),
            )
            measure_process(
                PHRASEME_EXECUTABLE, "discover", *files, "--all", "--min-count", "6", "-o", lexicon
            )
        time_page(lexicon)


if __name__ == "__main__":
    main()
