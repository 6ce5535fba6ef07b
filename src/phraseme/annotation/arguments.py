"""The keyword arguments of `Annotator` and `annotate`, as types for overloads and forwarding."""

from typing import Protocol, TypedDict

from phraseme.annotation.model import AnnotatorModel
from phraseme.lexicon.loading import LexiconSource
from phraseme.options.values import File


class SparkDataFrame(Protocol):
    """A PySpark DataFrame, for type annotations that must not import PySpark."""

    @property
    def sparkSession(self) -> object: ...


class AnnotatorArguments(TypedDict, total=False):
    """The keyword arguments of `Annotator`."""

    lexicon: LexiconSource | None
    term_column: str | None
    model: File | AnnotatorModel | None
    unlisted: bool | None
    overlaps: bool
    threshold: float | None
    gap: int | None
    given_tags: bool
    language_pack: File | None
    tagger: File | None
    corrections: File | None
    lines: bool
    keep_code: bool


class AnnotateArguments(AnnotatorArguments, total=False):
    """The keyword arguments of `annotate` that do not affect its return type."""

    encoding: str | None
    text_column: str | None
    format: str | None
    skip_bad: bool
    jobs: int | None
    memory: str | int | None
    shard_size: int
    engine: str | None
    progress: bool
