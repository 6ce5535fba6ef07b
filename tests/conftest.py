"""Fixtures for all tests: the demo corpus, the command line and a browser."""

import lzma
import os

import pytest
from hypothesis import HealthCheck, settings
from hypothesis.internal.conjecture import providers

import phraseme
from phraseme import languages
from phraseme.cli import run
from support.browsers import launch_chromium

NO_BROWSER_MESSAGE = "Chromium was not found. Install it, or set CHROMIUM to its executable."

settings.register_profile(
    "quick", derandomize=True, deadline=None, max_examples=60, suppress_health_check=HealthCheck
)
settings.load_profile("quick")
# Hypothesis also draws the literals of every imported module, so examples would depend on which
# tests ran earlier in the process.
providers._get_local_constants = lambda: providers._local_constants


@pytest.fixture(scope="session", autouse=True)
def _isolated_work_directory(tmp_path_factory):
    """Keep spill files and checkpoints out of the user's work directory."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PHRASEME_WORK", str(tmp_path_factory.mktemp("work")))
        yield


@pytest.fixture(autouse=True)
def _isolated_language_packs(monkeypatch):
    """Uninstall the language packs that a test installs, which would outlive it."""
    monkeypatch.setattr(languages, "_user_packs", dict(languages._user_packs))


@pytest.fixture(scope="session")
def demo():
    """The indexed demo corpus."""
    return phraseme.index(phraseme.DEMO)


@pytest.fixture(scope="session")
def lexicon(demo):
    """The default lexicon of the demo corpus."""
    return phraseme.discover(demo)


@pytest.fixture(scope="session")
def speech():
    """About 20,000 words of English."""
    return lzma.decompress(phraseme.DEMO.read_bytes()).decode()[-120_000:].partition("\n")[2]


@pytest.fixture
def cli(capfd, tmp_path, monkeypatch):
    """A function that runs a command in `tmp_path`, and returns (exit status, stdout, stderr)."""
    monkeypatch.chdir(tmp_path)

    def run_command(*arguments):
        status = run([str(argument) for argument in arguments])
        return status, *capfd.readouterr()

    return run_command


@pytest.fixture(scope="session")
def browser():
    """Chromium. If it is missing, skip the test, or fail it if NEED_BROWSER is set."""
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=15_000)
    with sync_playwright() as playwright:
        chromium = launch_chromium(playwright)
        if chromium is None:
            if os.environ.get("NEED_BROWSER"):
                pytest.fail(NO_BROWSER_MESSAGE)
            pytest.skip(NO_BROWSER_MESSAGE)
        yield chromium
        chromium.close()


@pytest.fixture
def page(browser):
    """A browser tab. An uncaught exception or a content policy violation fails the test."""
    errors = []

    def record_policy_violation(message):
        if "Security Policy" in message.text:
            errors.append(message.text)

    context = browser.new_context(viewport={"width": 1280, "height": 800})
    context.on("weberror", lambda event: errors.append(event.error.message))
    context.on("console", record_policy_violation)
    yield context.new_page()
    context.close()
    # Some tests stop the server on purpose, after which the page reports that it is not running.
    assert [error for error in errors if "not running" not in error] == []


def pytest_terminal_summary(terminalreporter):
    """Report the skipped browser tests, which `-q` would otherwise hide."""
    reports = terminalreporter.stats.get("skipped", [])
    if skipped_count := sum(NO_BROWSER_MESSAGE in str(report.longrepr) for report in reports):
        terminalreporter.write_line(
            f"SKIPPED {skipped_count} browser tests. {NO_BROWSER_MESSAGE}", yellow=True
        )
