"""Spark gives the same results as the local engine."""

import importlib.util
import lzma
import os
import shutil

import pytest

import phraseme
from phraseme.languages import resolve_language
from support.files import write_files

pytestmark = [pytest.mark.spark, pytest.mark.filterwarnings("ignore:PySpark does not yet")]


@pytest.fixture(scope="module")
def spark():
    if not (importlib.util.find_spec("pyspark") and shutil.which("java")):
        stop = pytest.fail if os.environ.get("NEED_SPARK") else pytest.skip
        stop("The Spark tests need PySpark and Java.")
    from pyspark.sql import SparkSession

    from phraseme.spark.session import CONFIGURATION_VARIABLES, get_spark_context

    with pytest.MonkeyPatch.context() as patch:
        for name in CONFIGURATION_VARIABLES:
            patch.delenv(name, raising=False)
        # A short job ends before the JVM's optimizing compiler and parallel collector pay off.
        patch.setenv("JAVA_TOOL_OPTIONS", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC")
        session = SparkSession(get_spark_context(jobs=1))
        yield session
        session.stop()


@pytest.fixture(scope="module")
def texts():
    with lzma.open(phraseme.DEMO, "rt", encoding="utf-8") as demo:
        lines = [line for line in demo.read(60_000).splitlines() if line]
    return [*lines, "", *lines[:10]]


@pytest.fixture(scope="module")
def frame(spark, texts):
    return spark.createDataFrame([(text,) for text in texts], "text string")


def test_discover_on_a_dataframe(frame, texts):
    actual = phraseme.discover(frame, all=True, shard_size=30_000)
    expected = phraseme.discover(iter(texts), all=True)
    assert len(actual) > 100
    assert actual.table.equals(expected.table)
    assert actual.about["corpus_checksum"] == expected.about["corpus_checksum"]


def test_terms_on_a_dataframe(frame, texts):
    actual = phraseme.discover(frame, terms=True, shard_size=30_000)
    assert len(actual) > 100
    assert actual.table.equals(phraseme.discover(iter(texts), terms=True).table)


def test_annotate_on_a_dataframe(frame, texts):
    rows = phraseme.annotate(frame, "en").collect()
    actual = [row.asDict(recursive=True)["expressions"] for row in rows]
    assert any(actual)
    assert actual == [result["expressions"] for result in phraseme.annotate(iter(texts), "en")]


def test_tasks_use_a_language_pack(spark, tmp_path):
    # No task could tag this language by its code alone.
    (tmp_path / "language.toml").write_text('code = "sco"')
    shutil.copy(resolve_language("en").get_resource("tagger.npz"), tmp_path)
    frame = spark.createDataFrame([("They cut red tapes.",)], "text string")
    lexicon = phraseme.discover(frame, all=True, min_count=1, language_pack=tmp_path)
    assert "red tape" in [entry["lemmas"] for entry in lexicon]
    options = {"lexicon": ["red tape"], "threshold": 0, "language_pack": tmp_path}
    [row] = phraseme.annotate(frame, **options).collect()
    assert [match.expression for match in row.expressions] == ["red tape"]


@pytest.mark.usefixtures("spark")
def test_directory_has_the_same_report(texts, tmp_path, monkeypatch):
    from phraseme.corpus.reading import open_corpus
    from phraseme.spark.reading import SparkReadOptions

    monkeypatch.chdir(tmp_path)
    write_files(
        {"texts/a.txt": texts[0], "texts/b.txt": b"caf\xc3", "texts/c.txt": "", "texts/.d": ""}
    )
    phraseme.annotate("texts/a.txt", output="texts/out.txt")
    expected = phraseme.index(["texts", "texts"])
    assert len(expected.report.skipped) == 5
    actual = open_corpus(["texts", "texts"], None, SparkReadOptions())
    assert actual.describe() == expected.describe()

    url = (tmp_path / "texts").as_uri()
    remote_report = open_corpus([url], None, SparkReadOptions()).report
    assert remote_report.files == [f"{url}/a.txt"]
    assert [file.reason for file in remote_report.skipped] == [
        "hidden",
        "unreadable",
        "empty",
        "own output",
    ]


@pytest.mark.usefixtures("spark")
def test_annotate_on_a_url(texts, tmp_path):
    path = tmp_path / "a.txt"
    path.write_text("\n".join(texts[:20]), "utf-8")
    actual = phraseme.annotate(path.as_uri(), to="cupt", engine="spark")
    assert actual == phraseme.annotate(path, to="cupt")


@pytest.mark.usefixtures("spark")
def test_input_error_in_a_task_is_raised_on_the_driver(tmp_path):
    (tmp_path / "a.txt").write_bytes(b"caf\xc3")
    with pytest.raises(phraseme.PhrasemeError, match="not valid utf-8"):
        phraseme.discover(tmp_path / "a.txt", engine="spark")
