"""Converting between the tokens of spaCy documents and character spans, as arrays."""

from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np
from spacy.tokens import Doc

from phraseme.annotation.columns import AnnotationColumns
from phraseme.runtime.arrays import Array, compute_offsets, expand_ranges, intern_integers


class BatchTokens(NamedTuple):
    """The tokens of consecutive documents. Reading them from `Token` objects is far slower."""

    texts: list[str]  # of each document
    token_offsets: Array  # (document_count + 1,) int64: each document's first token
    character_offsets: Array  # (token_count + 1,) int64: in the concatenated texts
    is_space: Array  # (token_count,) bool

    @classmethod
    def from_docs(cls, docs: list[Doc]) -> Self:
        attributes = np.concatenate([doc.to_array(["ORTH", "SPACY"]) for doc in docs])
        token_offsets = np.cumsum([0, *map(len, docs)])
        form_ids, keys = intern_integers(attributes[:, 0].view(np.int64))
        # Any document that has a form can look up its string.
        doc_indexes = np.empty(len(keys), np.int64)
        doc_indexes[form_ids] = np.arange(len(docs)).repeat(np.diff(token_offsets))
        pairs = zip(doc_indexes.tolist(), keys.view(np.uint64).tolist(), strict=True)
        forms = [docs[index].vocab.strings[key] for index, key in pairs]
        # Each form, and then each with the space that may follow it.
        pieces = [*forms, *[f"{form} " for form in forms]]
        piece_ids = form_ids + len(forms) * attributes[:, 1].astype(bool)
        character_offsets = compute_offsets(np.fromiter(map(len, pieces), np.int64).take(piece_ids))
        text = "".join(np.array(pieces, object).take(piece_ids).tolist())
        texts = [
            text[start:end] for start, end in pairwise(character_offsets[token_offsets].tolist())
        ]
        is_space = np.fromiter(map(str.isspace, forms), bool).take(form_ids)
        return cls(texts, token_offsets, character_offsets, is_space)

    def list_token_indexes(self, columns: AnnotationColumns, offsets: list[int]) -> list[list[int]]:
        """Return the tokens of each match, without white space, as indexes in its document.

        `offsets` group the matches by document.
        """
        span_matches = np.arange(len(columns.scores)).repeat(np.diff(columns.span_offsets))
        first_tokens = self.token_offsets[:-1].repeat(np.diff(offsets))
        spans = columns.spans + self.character_offsets[first_tokens[span_matches], None]
        starts = self.character_offsets.searchsorted(spans[:, 0], "right") - 1
        lengths = self.character_offsets.searchsorted(spans[:, 1]) - starts
        indexes, matches = expand_ranges(starts, lengths)[0], span_matches.repeat(lengths)
        keep = ~self.is_space[indexes]
        # Two spans of a match may lie in one token.
        keep[1:] &= (indexes[1:] != indexes[:-1]) | (matches[1:] != matches[:-1])
        index_list = (indexes - first_tokens[matches])[keep].tolist()
        list_offsets = matches[keep].searchsorted(np.arange(len(first_tokens) + 1))
        return [index_list[start:end] for start, end in pairwise(list_offsets.tolist())]
