import pytest

from phraseme.corpus.reading import PreparedInput


@pytest.fixture
def text_directory(tmp_path, speech):
    """A directory of 40 files, which share one duplicated line."""
    directory = tmp_path / "texts"
    directory.mkdir()
    lines = [line + "\n" for line in speech.splitlines() if line]
    for number in range(40):
        (directory / f"{number:02}.txt").write_text("".join(lines[number::40] + lines[:1]), "utf-8")
    return directory


@pytest.fixture
def tagged_names(monkeypatch):
    """The document name of every passage that is tagged from now on."""
    names = []
    tag_batch = PreparedInput.tag_batch

    def record_names(self, batch):
        names.extend(passage.name for passage in batch)
        return tag_batch(self, batch)

    monkeypatch.setattr(PreparedInput, "tag_batch", record_names)
    return names
