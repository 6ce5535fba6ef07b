"""The spaCy component `phraseme`, which spaCy finds through an entry point.

spaCy imports this module for every pipeline, so the annotator is imported only on first use.
"""

import zipfile
from collections.abc import Iterable, Iterator
from functools import cached_property
from io import BytesIO
from itertools import islice, pairwise
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any, Self

from spacy.language import Language
from spacy.tokens import Doc, Span, SpanGroup

if TYPE_CHECKING:
    from phraseme.annotation.annotator import Annotator

#: The file in a saved pipeline for each argument of `Annotator` that names one.
SAVED_FILE_NAMES = {"lexicon": "lexicon.parquet", "model": "annotator.npz"}
#: A batch ends at this many tokens, which bounds the memory for long documents.
MAX_BATCH_TOKENS = 100_000


class Component:
    """Fills `doc.spans[spans_key]` with a span for each expression, from first to last word.

    A span's label is the category, and its id is the expression. The group's `attrs` hold `scores`
    and `tokens`, with one item for each span. `tokens` omits the tokens of a gap.

    Args:
        language: The language code.
        spans_key: The key of the span group.
        options: Keyword arguments of `Annotator`.

    Examples:
        >>> import spacy
        >>> nlp = spacy.blank("en")
        >>> _ = nlp.add_pipe("phraseme", config={"lexicon": ["red tape"]})
        >>> doc = nlp("Cut the red tape.")
        >>> [span.text for span in doc.spans["phraseme"]]
        ['red tape']
    """

    def __init__(self, language: str, spans_key: str, options: dict[str, Any]) -> None:
        self.language = language
        self.spans_key = spans_key
        self.options = options

    @cached_property
    def annotator(self) -> "Annotator":
        """Built on first use, since `from_disk` replaces the configured files by saved copies."""
        from phraseme.annotation.annotator import Annotator

        return Annotator(self.language, **self.options)

    def __call__(self, doc: Doc) -> Doc:
        return self._annotate_batch([doc])[0]

    def pipe(self, docs: Iterable[Doc], batch_size: int = 1000) -> Iterator[Doc]:
        batch: list[Doc] = []
        token_count = 0
        for doc in docs:
            batch.append(doc)
            token_count += len(doc)
            if len(batch) >= batch_size or token_count >= MAX_BATCH_TOKENS:
                yield from self._annotate_batch(batch)
                batch, token_count = [], 0
        if batch:
            yield from self._annotate_batch(batch)

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        """Save copies of the lexicon and of a custom model in the directory `path`."""
        annotator, directory = self.annotator, Path(path)
        directory.mkdir(exist_ok=True)
        for name in SAVED_FILE_NAMES.values():
            (directory / name).unlink(missing_ok=True)
        if annotator.lexicon is not None:
            annotator.lexicon.write(directory / SAVED_FILE_NAMES["lexicon"])
        if self.options["model"]:
            annotator.model.save(directory / SAVED_FILE_NAMES["model"])

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> Self:
        """Load what `to_disk` saved."""
        paths = {option: Path(path, name) for option, name in SAVED_FILE_NAMES.items()}
        self.options |= {option: file for option, file in paths.items() if file.exists()}
        if paths["lexicon"].exists():  # The saved copy has its terms under `expression`.
            self.options.pop("term_column", None)
        vars(self).pop("annotator", None)
        _ = self.annotator  # Load now: the directory may be deleted before the first text.
        return self

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        """Return the files of `to_disk` as a ZIP archive."""
        buffer = BytesIO()
        with TemporaryDirectory() as directory, zipfile.ZipFile(buffer, "w") as archive:
            self.to_disk(directory)
            for file in Path(directory).iterdir():
                archive.write(file, file.name)
        return buffer.getvalue()

    def from_bytes(self, data: bytes, *, exclude: Iterable[str] = ()) -> Self:
        """Load the result of `to_bytes`."""
        with TemporaryDirectory() as directory, zipfile.ZipFile(BytesIO(data)) as archive:
            archive.extractall(directory)
            return self.from_disk(directory)

    def _annotate_batch(self, docs: list[Doc]) -> list[Doc]:
        from phraseme.annotation.columns import SCORE_SCALE, decode_names
        from phraseme.integrations.spacy_tokens import BatchTokens

        annotator, tokens, key = self.annotator, BatchTokens.from_docs(docs), self.spans_key
        columns, offsets = annotator.annotate_to_columns(
            list(map(annotator.mask_wraps, tokens.texts))
        )
        index_lists = tokens.list_token_indexes(columns, offsets)
        scores = (columns.scores / SCORE_SCALE).tolist()
        name_ids, names = decode_names(columns.names)
        matches = zip(index_lists, map(names.__getitem__, name_ids.tolist()), strict=True)
        for doc, (start, end) in zip(docs, pairwise(offsets), strict=True):
            spans = [
                Span(doc, indexes[0], indexes[-1] + 1, name["category"], span_id=name["expression"])
                for indexes, name in islice(matches, end - start)
            ]
            attrs = {"scores": scores[start:end], "tokens": index_lists[start:end]}
            doc.spans[key] = SpanGroup(doc, name=key, attrs=attrs, spans=spans)
        return docs


@Language.factory(
    "phraseme",
    assigns=["doc.spans"],
    default_config={"spans_key": "phraseme", "overlaps": False}
    | dict.fromkeys(["language", "lexicon", "term_column", "model", "unlisted", "threshold"]),
)
def make_component(
    nlp: Language,
    name: str,
    spans_key: str,
    language: str | None,
    lexicon: str | list[str] | None,
    term_column: str | None,
    model: str | None,
    unlisted: bool | None,
    overlaps: bool,
    threshold: float | None,
) -> Component:
    """Create the component. `language` defaults to that of `nlp`; see `Annotator` for the rest."""
    options: dict[str, Any] = {"lexicon": lexicon, "model": model, "unlisted": unlisted}
    options |= {"overlaps": overlaps, "threshold": threshold}
    if term_column:
        options["term_column"] = term_column
    return Component(language or str(nlp.lang), spans_key, options)
