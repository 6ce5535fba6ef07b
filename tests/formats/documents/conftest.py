import pytest

import phraseme


@pytest.fixture(scope="session")
def paragraphs(speech):
    """Two headings and about 90 paragraphs of English."""
    lines = [line for line in speech.splitlines() if line[:1].isupper() and line[-1] == "."][:90]
    lines = [line.replace("--", ", ") for line in lines if line.isascii() and "[" not in line]
    return ["# Red tape", *lines[:40], "# Health care for all", *lines[40:]]


@pytest.fixture
def read_text(tmp_path):
    """Save any `content` as the file `name`, and return the text that phraseme reads from it."""

    def read(name, content=None, **options):
        if content is not None:
            (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        [annotation] = phraseme.annotate(tmp_path / name, "en", **options)
        return annotation["text"].strip()

    return read
