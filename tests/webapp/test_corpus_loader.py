"""Concordances, evidence and notices from the corpus of a lexicon under review."""

import io
import zipfile

import pytest

import phraseme
from support.web_client import make_entry, serve_review, write_entries

TEXT = "We cut red tape. They hate the red tape here. Red tape grows.\n"


def get_notice_texts(client):
    client.wait_for_corpus()
    return [notice["text"] for notice in client.post("notices")]


def discover_to_file(source, path, **options):
    lexicon = phraseme.discover(source, "en", all=True, min_count=1, **options)
    lexicon.write(path)
    return lexicon


def test_concordance_has_the_matches_that_were_counted(demo, lexicon, tmp_path):
    with serve_review(lexicon, demo, decisions=tmp_path / "decisions.sqlite") as client:
        assert client.wait_for_corpus()["error"] == ""
        for sort in ("count", "suggested"):
            for entry in client.post("entries", filters={"sort": sort})["entries"]:
                details = client.post("entry", key=entry["key"])
                bin_counts = [item["count"] for item in details["dispersion"]["bins"]]
                assert details["concordance"]["total"] == sum(bin_counts) == entry["count"], entry

        details = client.post("entry", key="verb:carry out")
        lines = client.post("concordance", key="verb:carry out", sort="right")["lines"]
        highlighted = {" … ".join(line["segments"][1::2]).lower() for line in lines}
        variants = {variant["form"].lower() for variant in details["variants"]}
        assert {"carry out", "carried out"} <= highlighted <= variants

        added = client.post("entry", key=client.post("add", expression="of the world")["key"])
        assert added["concordance"]["total"] >= len(phraseme.search("of the world", demo)) > 0


@pytest.mark.parametrize(
    "options",
    [{}, {"terms": True}, {"patterns": "DET ADJ NOUN"}, {"method": "zilio"}, {"min_count": 5}],
    ids=str,
)
def test_evidence_uses_the_stored_configuration(speech, tmp_path, options):
    corpus, path = phraseme.index([speech], language="en"), tmp_path / "lexicon.parquet"
    phraseme.discover(corpus, all=True, **options).write(path)
    with serve_review(path, corpus) as client:
        assert client.wait_for_corpus()["error"] == ""
        details = client.post("entry", key=client.post("entries")["entries"][0]["key"])
    reasons = phraseme.explain(details["expression"], corpus, **options).reasons
    assert details["is_candidate"] and details["concordance"]["total"] == details["count"]
    actual = [(item["description"], item["weight"]) for item in details["contributions"]]
    assert actual == [(reason.text, reason.weight) for reason in reasons]


def test_typed_expression_is_tagged_by_the_tagger_of_the_index(tmp_path):
    rows = ["1\tred\tcrimson\tADJ", "2\ttape\tribbon\tNOUN"]
    sentence = "".join(row + "\t_" * 6 + "\n" for row in rows) + "\n"
    (tmp_path / "treebank.conllu").write_text(sentence * 20)
    tagger_path, index_path = tmp_path / "tagger.npz", tmp_path / "index"
    phraseme.train_tagger(tmp_path / "treebank.conllu", tagger_path, language="en")
    phraseme.index(["red tape"], index_path, tagger=tagger_path)
    with serve_review(write_entries(tmp_path / "l.tsv", [make_entry("a b")]), index_path) as client:
        assert client.wait_for_corpus()["error"] == ""
        assert client.post("add", expression="red tape")["key"] == "other:crimson ribbon"


def test_typed_expression_gets_the_corrections_of_the_index(tmp_path):
    (tmp_path / "text.txt").write_text("We like the zorbies engine. A zorb engine runs.\n")
    (tmp_path / "corrections.csv").write_text("form,lemma,tag\nzorbies,zorb,NOUN\n")
    index_path, path = tmp_path / "index", write_entries(tmp_path / "l.tsv", [make_entry("a b")])
    options = {"language": "en", "corrections": tmp_path / "corrections.csv"}
    phraseme.index(tmp_path / "text.txt", index_path, **options)
    with serve_review(path, index_path) as client:
        assert client.wait_for_corpus()["error"] == ""
        key = client.post("add", expression="zorbies engine")["key"]
        assert (key, client.post("entry", key=key)["count"]) == ("other:zorb engine", 2)


def test_moved_corpus_is_reported_and_the_list_still_works(tmp_path):
    path = write_entries(tmp_path / "l.tsv", [make_entry("red tape")], corpus=["moved"])
    with serve_review(path) as client:
        error = client.wait_for_corpus()["error"]
        assert "no longer at moved" in error and "when you start the review" in error
        assert client.post("entry", key="other:red tape")["count"] == 10


def test_changed_corpus_gets_a_notice(tmp_path):
    text_path, path = tmp_path / "text.txt", tmp_path / "lexicon.tsv"
    text_path.write_text(TEXT)
    discover_to_file(text_path, path)
    with serve_review(path) as client:
        assert get_notice_texts(client) == []
    text_path.write_text(TEXT.replace("hate", "love"))  # The same size and word count.
    with serve_review(path) as client:
        (notice,) = get_notice_texts(client)
    assert notice.startswith("The corpus has changed")


@pytest.mark.parametrize(("word_count", "notice_count"), [(13, 0), (12, 1)])
def test_lexicon_without_a_checksum_compares_word_counts(tmp_path, word_count, notice_count):
    path = write_entries(tmp_path / "l.tsv", [make_entry("red tape")], words=word_count)
    with serve_review(path, [TEXT], "en") as client:
        assert len(get_notice_texts(client)) == notice_count


def test_input_report_is_the_one_that_python_gives(tmp_path):
    directory, path = tmp_path / "texts", tmp_path / "lexicon.tsv"
    directory.mkdir()
    (directory / "text.txt").write_text(TEXT)
    for index in range(7):
        (directory / f"empty{index}.txt").touch()
    lexicon = discover_to_file(directory, path)
    with serve_review(path) as client:
        client.wait_for_corpus()
        (notice,) = client.post("notices")
    assert notice["text"] == "Input files: 1 read, 7 skipped."
    assert notice["details"] == [text for text in lexicon.warnings if text.startswith("Skipped")]
    assert len(notice["details"]) == 7


def test_downloads_hold_no_absolute_path(tmp_path):
    directory, path = tmp_path / "confidential" / "texts", tmp_path / "lexicon.parquet"
    directory.mkdir(parents=True)
    for name, text in [("a.txt", TEXT), ("b.txt", "More red tape.\n"), ("empty.txt", "")]:
        (directory / name).write_text(text)
    discover_to_file(directory, path, by="file")
    with serve_review(path) as client:
        files = {name: client.download(name) for name in ("csv", "tbx", "tei", "html", "xlsx")}
        assert client.post_file("import", "a.xlsx", files["xlsx"])["changed_count"] == 0
    with zipfile.ZipFile(io.BytesIO(files["xlsx"])) as archive:
        files["xlsx"] = b"".join(map(archive.read, archive.namelist()))
    assert b"texts/a.txt" in files["csv"]
    for name, content in files.items():
        assert b"red tape" in content and b"confidential" not in content, name
