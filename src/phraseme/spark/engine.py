"""Selecting the engine. This module does not import PySpark unless Spark is selected."""

from dataclasses import fields

from phraseme.corpus.options import CorpusReadOptions
from phraseme.errors import require_choice, require_extra
from phraseme.formats.sources import is_spark_dataframe


def select_engine(
    options: CorpusReadOptions, source: object, engine: str | None
) -> CorpusReadOptions:
    """Return `options` for `engine`, "local" or "spark". A DataFrame `source` implies Spark."""
    require_choice("engine", engine or "local", ("local", "spark"))
    if engine != "spark" and not is_spark_dataframe(source):
        return options
    for module in ("pyspark", "fsspec"):
        require_extra(module, "spark")
    from phraseme.spark.reading import SparkReadOptions

    return SparkReadOptions(
        **{field.name: getattr(options, field.name) for field in fields(options)}
    )
