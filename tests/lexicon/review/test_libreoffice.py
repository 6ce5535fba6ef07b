"""An export that LibreOffice has opened and saved again imports with no change."""

import os
import shutil
import subprocess
from contextlib import closing

import pytest

from phraseme.lexicon.review.actions import merge_entry, set_decision, update_entry
from phraseme.lexicon.review.exporting import export_review
from phraseme.lexicon.review.importing import ImportResult, import_file
from phraseme.lexicon.review.sheet import read_edited_rows
from support.reviews import make_entry, open_review_file, write_entries

pytestmark = pytest.mark.slow

AWKWARD_TEXTS = [
    *("007", "3.50", "1e5", "1/2", "2024-01-05", "TRUE", "=1+1", "+SUM(A1)", "-2 + 3", "@user"),
    *("'=quoted", "'tis true", 'a "b", c; d', "_x0041_", "בית ספר", 'עו"ד 😀', "à\u00a0côté"),
]
AWKWARD_NOTES = [
    "two\nlines",
    "blank\n\n  line\r\nend",
    "a\ttab and  spaces",
    "bell\x07!",
    "שורה\nשנייה",
]
# Comma-separated, with double quotes, in UTF-8.
CSV_OPTIONS = "44,34,76"
FILTERS = {"xlsx": "xlsx", "ods": "ods", "csv": f"csv:Text - txt - csv (StarCalc):{CSV_OPTIONS}"}


@pytest.fixture(scope="module")
def directory(tmp_path_factory):
    if not shutil.which("soffice"):
        stop = pytest.fail if os.environ.get("NEED_LIBREOFFICE") else pytest.skip
        stop("LibreOffice (soffice) is not installed.")
    return tmp_path_factory.mktemp("libreoffice")


@pytest.fixture(scope="module")
def exported_review(directory):
    entries = [make_entry(text, count=1200, example=text, owner=text) for text in AWKWARD_TEXTS]
    entries += [make_entry(f"entry {index}") for index in range(len(AWKWARD_NOTES))]
    with closing(open_review_file(write_entries(directory / "terms.parquet", entries))) as review:
        for row, note in enumerate(AWKWARD_TEXTS + AWKWARD_NOTES):
            update_entry(review, row, {"note": note})
        merge_entry(review, len(entries) - 1, len(entries) - 2)
        set_decision(review, [0, 2, 14], "accept")
        set_decision(review, [1, 6], "reject")
        for suffix in "xlsx", "csv":
            export_review(review, directory / f"export.{suffix}")
        # The import must also recognize stale rows.
        set_decision(review, [0], "reject")
        yield review


@pytest.mark.parametrize(
    ("source", "target"), [("xlsx", "xlsx"), ("xlsx", "ods"), ("xlsx", "csv"), ("csv", "csv")]
)
def test_resaved_export_imports_with_no_change(directory, exported_review, source, target):
    output_directory = directory / f"{source}-to-{target}"
    command = ["soffice", f"-env:UserInstallation={(directory / 'profile').as_uri()}", "--headless"]
    command += [f"--infilter=CSV:{CSV_OPTIONS}"] if source == "csv" else []
    command += ["--convert-to", FILTERS[target], "--outdir", output_directory]
    subprocess.run([*command, directory / f"export.{source}"], check=True, timeout=300)
    resaved_path = output_directory / f"export.{target}"
    rows = read_edited_rows(resaved_path)
    assert len(rows) == len(exported_review) - 1 and all(row.baseline for row in rows)
    assert import_file(exported_review, resaved_path) == ImportResult(0, [])
