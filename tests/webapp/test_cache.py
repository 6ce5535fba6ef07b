"""A reopened review reads its index and evidence from the cache, unless stale or corrupt."""

import os
import shutil
from collections import Counter

import pytest

import phraseme
from phraseme.collocations.counting import CollocationFinder
from phraseme.corpus.reading import PreparedInput
from phraseme.webapp import cached_corpus, corpus_loader, entry_evidence
from support.web_client import serve_review

TEXT = "We cut red tape. They hate the red tape here. Red tape grows. We need health care.\n"
CACHE_NAME = ".phraseme-cache-lexicon.tsv"
ALL_STEPS = {"tag", "score", "count"}


@pytest.fixture
def steps(monkeypatch):
    """Cache any corpus, and count the calls of each slow step."""
    counts = Counter()

    def count_calls(owner, name, step, is_counted=lambda *_: True):
        function = getattr(owner, name)

        def call(*arguments):
            counts[step] += is_counted(*arguments)
            return function(*arguments)

        monkeypatch.setattr(owner, name, call)

    monkeypatch.setattr(cached_corpus, "MIN_CACHED_TOKEN_COUNT", 0)
    monkeypatch.setattr(corpus_loader, "FIRST_PAGE_TIMEOUT_SECONDS", 0)
    count_calls(PreparedInput, "tag_batch", "tag", lambda _, batch: "We cut" in batch[0].text)
    count_calls(entry_evidence, "run_discovery", "score")
    count_calls(CollocationFinder, "count_collocations", "count")
    return counts


@pytest.fixture
def path(tmp_path, monkeypatch):
    """A lexicon that is stored among its texts."""
    (tmp_path / "project").mkdir()
    monkeypatch.chdir(tmp_path / "project")
    (tmp_path / "project" / "text.txt").write_text(TEXT)
    phraseme.discover(".", "en", all=True, min_count=1, output="lexicon.tsv")
    monkeypatch.chdir(tmp_path)
    return tmp_path / "project" / "lexicon.tsv"


def open_review(path, steps, **options):
    """Return what the page shows, and the slow steps that ran."""
    steps.clear()
    with serve_review(path, **options) as client:
        assert client.wait_for_corpus()["error"] == ""
        entry = client.post("entry", key="other:red tape")
        shown = {name: entry[name] for name in ("contributions", "legend")} | {
            "lines": [line["segments"] for line in entry["concordance"]["lines"]],
            "sketch": client.post("sketch", word="tape")["relations"],
            "notices": [
                n["text"] for n in client.post("notices") if "Input files" not in n["text"]
            ],
        }
        client.post("edit", key="other:health care", note="A change to the decisions file.")
    return shown, set(+steps)


def test_reopened_review_repeats_no_work_even_after_a_move(path, steps):
    first, first_steps = open_review(path, steps)
    assert first_steps == ALL_STEPS and first["contributions"] and len(first["lines"]) == 3
    assert open_review(path, steps) == (first, set())
    path = path.parent.rename(path.parent.with_name("moved")) / path.name
    assert open_review(path, steps) == (first, set())
    assert CACHE_NAME not in str(phraseme.index(path.parent).report.to_dict())


def test_changed_text_is_read_again(path, steps):
    open_review(path, steps)
    text_path = path.with_name("text.txt")
    status = text_path.stat()
    text_path.write_text(TEXT.replace("the red tape", "the big tape"))
    os.utime(text_path, ns=(status.st_atime_ns, status.st_mtime_ns))
    shown, run_steps = open_review(path, steps)
    assert run_steps == ALL_STEPS and len(shown["lines"]) == 2
    assert shown["notices"][0].startswith("The corpus has changed")
    path.with_name("more.txt").write_text("We like red tape.")
    assert len(open_review(path, steps)[0]["lines"]) == 3


def test_other_settings_tags_or_installation_invalidate_the_cache(
    path, steps, monkeypatch, tmp_path
):
    open_review(path, steps)
    phraseme.discover(path.parent, "en", all=True, min_count=2, output=path, rank_by="pmi")
    assert "score" in open_review(path, steps)[1]
    corrections = tmp_path / "corrections.csv"
    for lemma in ("dislike", "loathe"):
        corrections.write_text(f"form,lemma,tag\nhate,{lemma},VERB\n")
        assert open_review(path, steps, corrections=corrections)[1] == ALL_STEPS
    assert open_review(path, steps, corrections=corrections)[1] == set()
    monkeypatch.setattr(cached_corpus, "describe_installation", lambda _: "another version")
    assert open_review(path, steps, corrections=corrections)[1] == ALL_STEPS


@pytest.mark.parametrize(
    ("pattern", "step"),
    [
        ("index/content/*/words.arrow", "tag"),
        ("evidence/content/explanations.npy", "score"),
        ("evidence/manifest.json", "score"),
        ("collocations/content/counts.npy", "count"),
    ],
)
def test_corrupt_file_is_rebuilt(path, steps, pattern, step):
    expected, _ = open_review(path, steps)
    [file] = path.with_name(CACHE_NAME).glob(pattern)
    content = bytearray(file.read_bytes())
    content[-5] ^= 1
    for corrupt in (lambda: file.write_bytes(content), lambda: file.write_bytes(b""), file.unlink):
        corrupt()
        assert open_review(path, steps) == (expected, {step})
    assert open_review(path, steps) == (expected, set())


def test_index_as_the_corpus_is_not_copied(path, steps, tmp_path):
    phraseme.index(path.with_name("text.txt"), tmp_path / "index")
    assert open_review(path, steps, corpus=tmp_path / "index")[1] == {"score", "count"}
    assert open_review(path, steps, corpus=tmp_path / "index")[1] == set()
    assert not (path.with_name(CACHE_NAME) / "index").exists()


def test_unstored_explanation_is_computed_on_request(path, steps, monkeypatch):
    monkeypatch.setattr(entry_evidence, "MAX_STORED_EXPLANATIONS", 0)
    monkeypatch.setattr(corpus_loader, "MAX_STORED_EXPLANATIONS", 0)
    expected, _ = open_review(path, steps)
    with serve_review(path) as client:
        client.wait_for_corpus()
        assert client.post("entry", key="other:red tape")["concordance"]["total"] == 3
        client.wait_for_corpus()
        actual = client.post("entry", key="other:red tape")["contributions"]
    assert actual == expected["contributions"]


def test_unwritable_cache_gives_a_notice_and_the_same_evidence(path, steps):
    expected, _ = open_review(path, steps)
    shutil.rmtree(path.with_name(CACHE_NAME))
    path.with_name(CACHE_NAME).touch()
    shown, _ = open_review(path, steps)
    assert "could not be saved" in shown["notices"][-1]
    assert shown | {"notices": []} == expected | {"notices": []}


def test_project_reuses_the_corpus_and_the_scores_of_its_run(steps, tmp_path):
    with serve_review(folder=tmp_path, project="p") as client:
        client.post_file("upload", "text.txt", TEXT.encode())
        assert client.run_job(language="en", all=True, min_count=1) == ""
        assert client.wait_for_corpus()["error"] == ""
        entry = client.post("entry", key="other:red tape")
    assert not steps["score"]
    assert entry["contributions"] and len(entry["concordance"]["lines"]) == 3
    (tmp_path / "p").rename(tmp_path / "renamed")
    steps.clear()
    with serve_review(folder=tmp_path, project="renamed") as client:
        assert client.wait_for_corpus()["error"] == ""
        assert client.post("entry", key="other:red tape") == entry
    assert not +steps
