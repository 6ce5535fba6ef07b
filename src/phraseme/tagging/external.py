"""Adapters for spaCy and Stanza, which are much slower but cover many more languages."""

import re
import threading
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from itertools import chain, pairwise
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa

from phraseme.errors import PhrasemeError, require_extra
from phraseme.formats.tagged.blocks import ABSENT, CONLLU_COLUMNS, Block
from phraseme.languages import LanguagePack, resolve_language
from phraseme.runtime.arrays import compute_offsets, to_arrow_strings

# The libraries' memory use grows with the paragraph, so one of over 20,000 characters is split,
# at a sentence end if possible.
PARAGRAPH = re.compile(r"\S(?:[^\n\r\t]{0,20000}(?=[\n\r\t]|$)|.{0,20000}[.!?](?=\s)|.{0,20000})")

# A CoNLL-U row, by lowercase column name.
RowFields: TypeAlias = dict[str, Any]


class ExternalTagger(ABC):
    """A `Tagger` that wraps a library's pipeline. A lock serializes the calls to it."""

    language: LanguagePack

    def __init__(self) -> None:
        self._lock = threading.Lock()

    @abstractmethod
    def _parse_paragraphs(self, paragraphs: list[str]) -> Iterator[list[list[RowFields]]]:
        """Yield the sentences of each paragraph."""

    @abstractmethod
    def _tag_sentences(self, sentences: list[list[str]]) -> Iterator[RowFields]:
        """Yield one row for each word of the pretokenized `sentences`."""

    def parse(self, texts: list[str]) -> list[Block]:
        documents = [
            [" ".join(paragraph.split()) for paragraph in PARAGRAPH.findall(text)] for text in texts
        ]
        with self._lock:
            results = self._parse_paragraphs(list(chain.from_iterable(documents)))
            return [
                _build_block([sentence for _ in paragraphs for sentence in next(results)])
                for paragraphs in documents
            ]

    def retag(self, block: Block) -> Block:
        forms = block.words["form"].to_pylist()
        sentences = [forms[start:end] for start, end in pairwise(block.words.sentence_offsets)]
        with self._lock:
            rows = list(self._tag_sentences(sentences))
        columns = {name: _build_column(rows, name) for name in ("lemma", "upos")}
        return replace(block.with_word_columns(**columns), has_native_tags=False)

    def fill_missing_columns(self, block: Block) -> Block:
        """Return `block` unchanged: these libraries cannot lemmatize under given tags."""
        return block


def _build_column(rows: list[RowFields], name: str) -> pa.Array:
    values = (row.get(name) for row in rows)
    return to_arrow_strings(ABSENT if value in (None, "") else str(value) for value in values)


def _build_block(sentences: list[list[RowFields]]) -> Block:
    rows = [row for sentence in sentences for row in sentence]
    sentence_offsets = compute_offsets(np.array(list(map(len, sentences)), int))
    columns = {name: _build_column(rows, name) for name in CONLLU_COLUMNS if name != "deps"}
    return Block(columns, sentence_offsets, pa.repeat("", len(sentences)))


class SpacyTagger(ExternalTagger):
    def __init__(self, model_name: str) -> None:
        super().__init__()
        self._spacy = require_extra("spacy", "spacy")
        try:
            self._pipeline = self._spacy.load(model_name, exclude=["ner"])
        except OSError as error:
            raise PhrasemeError(
                f"spaCy has no model {model_name!r}. "
                f"Install it with: python -m spacy download {model_name}"
            ) from error
        self.language = resolve_language(self._pipeline.lang)

    def _parse_paragraphs(self, paragraphs: list[str]) -> Iterator[list[list[RowFields]]]:
        for document in self._pipeline.pipe(paragraphs):
            spans = document.sents if document.has_annotation("SENT_START") else [document[:]]
            yield [[_convert_spacy_token(token, span.start) for token in span] for span in spans]

    def _tag_sentences(self, sentences: list[list[str]]) -> Iterator[RowFields]:
        documents = (self._spacy.tokens.Doc(self._pipeline.vocab, words) for words in sentences)
        for document in self._pipeline.pipe(documents):
            yield from (_convert_spacy_token(token, 0) for token in document)


def _convert_spacy_token(token: Any, sentence_start: int) -> RowFields:
    row = {
        "id": token.i - sentence_start + 1,
        "form": token.text,
        "lemma": token.lemma_,
        "upos": token.pos_,
        "xpos": token.tag_,
        "feats": str(token.morph),
        "deprel": token.dep_,
        "misc": "" if token.whitespace_ else "SpaceAfter=No",
    }
    if token.dep_:
        row["head"] = 0 if token.head.i == token.i else token.head.i - sentence_start + 1
    return row


class StanzaTagger(ExternalTagger):
    def __init__(self, language_code: str) -> None:
        super().__init__()
        self._stanza = require_extra("stanza", "stanza")
        self._language_code = language_code
        self.language = resolve_language(language_code)
        self._pipeline = self._load_pipeline()

    @cached_property
    def _pretokenized_pipeline(self) -> Any:
        return self._load_pipeline(tokenize_pretokenized=True)

    def _load_pipeline(self, **options: bool) -> Any:
        """Stanza adds its multiword token processor where the language has one."""
        code = self._language_code
        try:
            return self._stanza.Pipeline(
                code,
                processors="tokenize,pos,lemma",
                download_method=None,
                verbose=False,
                **options,
            )
        except (OSError, ValueError, KeyError) as error:
            raise PhrasemeError(
                f"Stanza has no model for {code!r}. Install it with: "
                f"python -c \"import stanza; stanza.download('{code}')\""
            ) from error

    def _parse_paragraphs(self, paragraphs: list[str]) -> Iterator[list[list[RowFields]]]:
        for document in self._pipeline.bulk_process(paragraphs) if paragraphs else ():
            yield [list(_convert_stanza_sentence(sentence)) for sentence in document.sentences]

    def _tag_sentences(self, sentences: list[list[str]]) -> Iterator[RowFields]:
        return (word.to_dict() for word in self._pretokenized_pipeline(sentences).iter_words())


def _convert_stanza_sentence(sentence: Any) -> Iterator[RowFields]:
    """Yield a row for each word, and a range row before the words of a multiword token."""
    for token in sentence.tokens:
        misc = "" if token.spaces_after else "SpaceAfter=No"
        is_multiword = len(token.words) > 1
        if is_multiword:
            id_range = f"{token.words[0].id}-{token.words[-1].id}"
            yield {"id": id_range, "form": token.text, "misc": misc}
        for word in token.words:
            yield word.to_dict() | {"form": word.text, "misc": "" if is_multiword else misc}


EXTERNAL_TAGGERS: dict[str, type[SpacyTagger | StanzaTagger]] = {
    "spacy": SpacyTagger,
    "stanza": StanzaTagger,
}
