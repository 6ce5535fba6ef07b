"""Building, updating and validating an index."""

import errno
import json
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

import phraseme
from phraseme import PhrasemeError
from phraseme.corpus import store
from support.files import get_skip_reasons, write_files
from support.samples import STORED

TEXTS = {"texts/a.txt": "It is red tape.\n", "texts/b.csv": "id,text\n1,It is cold water.\n"}
NEW_TEXT = "They gave up.\n"


@pytest.fixture(autouse=True)
def _change_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def small_index():
    write_files(TEXTS)
    return phraseme.index("texts", "index", "en")


def discover_table(corpus):
    return phraseme.discover(corpus, all=True, evidence=True).table


def get_texts(corpus):
    return [annotation["text"] for annotation in phraseme.annotate(corpus)]


def test_index_gives_the_same_lexicon(speech):
    for _ in range(2):
        phraseme.index(speech, "index", shard_size=30_000)
    assert phraseme.discover("index").table == phraseme.discover(speech).table


def test_index_never_replaces_other_files(small_index):
    with pytest.raises(PhrasemeError, match="not just an index"):
        phraseme.index("It is red tape.", "texts", "en")
    with pytest.raises(PhrasemeError, match="also an input"):
        phraseme.index("index", "index")
    assert Path("texts/a.txt").read_text() == TEXTS["texts/a.txt"]


@pytest.mark.parametrize(("old", "new"), [("red", "big"), ("It", "So it"), ("water.\n", "")])
def test_edited_shard_text_raises_until_it_is_indexed_again(small_index, old, new):
    [path] = Path("index").glob("shard-*/text.txt")
    original = path.read_text()
    path.write_text(original.replace(old, new))
    with pytest.raises(PhrasemeError, match=rf"damaged.*{path.parent.name}/text\.txt"):
        phraseme.search("tape", "index")
    phraseme.index("texts", "index", "en")
    assert path.read_text() == original


def test_reindexing_tags_only_what_changed(text_directory, tagged_names):
    phraseme.index(text_directory, "index", shard_size=10_000)
    added, changed = text_directory / "05b.txt", text_directory / "30.txt"
    added.write_text("A new document about red tape.\n")
    status = changed.stat()
    changed.write_bytes(changed.read_bytes().replace(b"the", b"her"))
    os.utime(changed, ns=(status.st_atime_ns, status.st_mtime_ns))
    tagged_names.clear()
    phraseme.index(text_directory, "index", shard_size=10_000)
    assert {str(changed), str(added)} <= set(tagged_names)
    assert len(tagged_names) < 20
    assert discover_table("index").equals(discover_table(text_directory))
    shard_names = json.loads(Path("index/phraseme-index.json").read_text())["shards"]
    assert {path.name for path in Path("index").glob("shard-*")} == set(shard_names)

    write_files({"fixes.tsv": "nation\tland\tNOUN\n"})
    tagged_names.clear()
    phraseme.index(text_directory, "index", corrections="fixes.tsv", shard_size=10_000)
    assert len(set(tagged_names)) == 41


def test_add_tags_only_the_new_files(text_directory, tagged_names):
    files = sorted(text_directory.iterdir())
    phraseme.index(files[:30], "index")
    tagged_names.clear()
    corpus = phraseme.index(text_directory, "index", add=True)
    assert tagged_names == list(map(str, files[30:]))
    assert corpus.report.files == list(map(str, files))
    assert corpus.checksum == phraseme.index(text_directory).checksum
    assert discover_table("index").equals(discover_table(text_directory))
    assert len(get_texts("index")) == 40
    with pytest.raises(PhrasemeError, match="already has this text"):
        phraseme.index(files[30:], "index", add=True)


@pytest.mark.parametrize("change", ["absolute", "directory", "rename", "move", "copy both"])
def test_add_recognizes_a_file_under_another_path(small_index, monkeypatch, change):
    expected = [*get_texts("index"), NEW_TEXT]
    write_files({"texts/c.txt": NEW_TEXT})
    corpus, index = Path("texts"), Path("index")
    if change == "absolute":
        corpus = corpus.absolute()
    elif change == "directory":
        monkeypatch.chdir("texts")
        corpus, index = Path(), Path("../index")
    elif change == "rename":
        Path("texts/a.txt").rename("texts/renamed.txt")
    elif change == "move":
        corpus = corpus.rename("moved")
    else:
        corpus, index = shutil.copytree(corpus, "new/texts"), shutil.copytree(index, "new/index")
    result = phraseme.index(corpus, index, add=True)
    assert get_texts(index) == expected
    assert list(get_skip_reasons(result.report).values()) == ["already indexed"] * 2


def test_add_counts_a_copy_as_a_fresh_index_would(small_index):
    shutil.copy("texts/a.txt", "texts/copy.txt")
    assert (
        phraseme.index("texts", "index", add=True).checksum
        == phraseme.index("texts", None, "en").checksum
    )


def test_add_raises_for_a_changed_file(small_index):
    write_files({"texts/a.txt": TEXTS["texts/a.txt"] + NEW_TEXT, "texts/c.txt": NEW_TEXT})
    with pytest.raises(PhrasemeError, match=r"texts/a\.txt has changed since it was indexed"):
        phraseme.index("texts", "index", add=True)
    assert phraseme.index("index").checksum == small_index.checksum


def test_add_reads_a_file_that_was_skipped_and_then_repaired():
    write_files(TEXTS | {"texts/c.txt": b"caf\xc3"})
    phraseme.index("texts", "index", "en")
    write_files({"texts/c.txt": NEW_TEXT})
    phraseme.index("texts", "index", add=True)
    report = phraseme.index("index").report
    assert (report.files, report.skipped) == ([*TEXTS, "texts/c.txt"], [])


def test_add_recognizes_an_archive():
    write_files(TEXTS | {"c.txt": NEW_TEXT})
    shutil.make_archive("texts", "zip", "texts")
    phraseme.index("texts.zip", "index", "en")
    assert len(get_texts(phraseme.index(["texts.zip", "c.txt"], "index", add=True))) == 3


def test_index_can_be_added_to_another_once(small_index):
    phraseme.index(NEW_TEXT, "other", "en")
    assert len(get_texts(phraseme.index("index", "other", add=True))) == 3
    with pytest.raises(PhrasemeError, match=r"already has texts/a\.txt"):
        phraseme.index("index", "other", add=True)


def test_corpus_object_can_be_stored_and_added_to():
    write_files(TEXTS)
    phraseme.index(phraseme.index("texts", language="en"), "index")
    write_files({"texts/c.txt": NEW_TEXT})
    assert phraseme.index("texts", "index", add=True).report.files == [*TEXTS, "texts/c.txt"]


def test_add_upgrades_a_format_1_index():
    shutil.copytree(STORED / "index", "index")
    [old_text] = get_texts("index")
    write_files({"harbour.txt": old_text, "new.txt": NEW_TEXT})
    phraseme.index(["harbour.txt", "new.txt"], "index", add=True)
    assert get_texts("index") == [old_text, NEW_TEXT]
    assert phraseme.index("index").describe()["reading"]["tagger"] == "unrecorded"


def test_corpus_whose_index_was_replaced_raises(small_index):
    phraseme.index(NEW_TEXT, "index", "en")
    with pytest.raises(PhrasemeError, match="changed while it was in use"):
        discover_table(small_index)


def test_full_disk_keeps_the_old_index(small_index, monkeypatch):
    def raise_disk_full(shard, directory):
        directory.mkdir()
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    expected = phraseme.tag("index")
    monkeypatch.setattr(store, "_save_shard", raise_disk_full)
    with pytest.raises(PhrasemeError, match=r"No space left on device.*Free some disk space"):
        phraseme.index(NEW_TEXT, "index", "en")
    assert phraseme.tag("index") == expected


@pytest.mark.slow
@pytest.mark.skipif(os.name == "nt", reason="needs POSIX signals")
@pytest.mark.parametrize(("signal_name", "exit_status"), [("SIGINT", 130), ("SIGKILL", -9)])
def test_killed_indexing_resumes(text_directory, tagged_names, signal_name, exit_status):
    for path in text_directory.iterdir():
        path.write_text(path.read_text("utf-8") * 8, "utf-8")
    # A child of a background job inherits an ignored SIGINT, so it restores the handler.
    program = (
        "import runpy, signal; signal.signal(signal.SIGINT, signal.default_int_handler); "
        "runpy.run_module('phraseme', run_name='__main__')"
    )
    arguments = ["index", text_directory, "-o", "index", "--shard-size", "9000"]
    with subprocess.Popen([sys.executable, "-c", program, *arguments]) as process:
        while len(list(Path("index").glob("shard-?????*"))) < 8 and process.poll() is None:
            time.sleep(0.005)
        process.send_signal(getattr(signal, signal_name))
    assert process.returncode == exit_status
    with pytest.raises(PhrasemeError, match="unfinished"):
        phraseme.discover("index")
    resumed = phraseme.index(text_directory, "index", shard_size=9000)
    assert len(tagged_names) < len(resumed.shards)
    assert discover_table(resumed).equals(discover_table(text_directory))
