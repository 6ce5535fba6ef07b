from contextlib import closing

import pytest

from support.reviews import open_review_file, write_entries


@pytest.fixture
def lexicon_path(tmp_path):
    return write_entries(tmp_path / "lexicon.tsv")


@pytest.fixture
def review(lexicon_path):
    with closing(open_review_file(lexicon_path)) as review:
        yield review


@pytest.fixture(params=["xlsx", "csv"])
def sheet(request, tmp_path):
    """A path for an export."""
    return tmp_path / f"sheet.{request.param}"
