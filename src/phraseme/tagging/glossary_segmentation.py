"""A glossary as evidence for segmentation: an entry's words after a prefix are that entry.

A segmentation code is `prefix_id * suffix_count + suffix_id`.
"""

from collections.abc import Iterator
from itertools import chain, islice, pairwise, repeat

import numpy as np

from phraseme.languages import LanguagePack
from phraseme.languages.normalization import normalize_tokens
from phraseme.runtime.arrays import HASH_MULTIPLIER, Array, compile_kernel, compute_offsets
from phraseme.runtime.cache import PackedStringCache
from phraseme.runtime.key_set import KeySet, seek_key
from phraseme.runtime.packed_strings import PackedStrings
from phraseme.tagging.affixes import AffixInventory
from phraseme.tagging.segmenter import Segmenter
from phraseme.tagging.tokenizer import Tokenizer
from phraseme.tagging.tokens import TokenizedText

# A shorter one-word entry is often the end of another word: שפחה in משפחה.
MIN_SINGLE_WORD_LENGTH = 5
ROOT_NODE, NO_ID = 0, -1
# An encoded form is a row of int32: its word id, then a prefix id and a trie node for each prefix
# that an entry's first word follows. The rest of the row is NO_ID.
WORD_ID, FIRST_SPLIT = 0, 1


class GlossarySegmentation:
    """A `SegmentationOverride` that segments the written words of an entry as the entry is."""

    def __init__(
        self,
        citations: list[str],
        tokenizer: Tokenizer,
        segmenter: Segmenter,
        language: LanguagePack,
    ) -> None:
        self._segmenter, self._article = segmenter, language.attached_article
        affixes = segmenter.affixes
        self._suffix_count = len(affixes.suffixes)
        self._prefix_ids = {prefix: index for index, prefix in enumerate(affixes.prefixes)}
        self._combined_prefix_ids = _combine_prefixes(affixes)
        self._row_width = FIRST_SPLIT + 2 * (max(map(len, affixes.prefixes)) + 1)
        self._encoded_forms = PackedStringCache(self._encode_forms)

        lines = [f"{' '.join(text.split())}\n".encode(errors="replace") for text in citations]
        tokens = tokenizer(b"".join(lines))
        forms = normalize_tokens(tokens.forms.to_texts())
        words = list(map(forms.__getitem__, tokens.ids.tolist()))
        codes = segmenter.predict_codes(tokens).tolist()
        offsets = tokens.starts.searchsorted(compute_offsets(np.array(list(map(len, lines)), int)))
        self._build_trie(
            path
            for start, end in pairwise(offsets.tolist())
            if end - start > 1 or len("".join(words[start:end])) >= MIN_SINGLE_WORD_LENGTH
            for path in self._iter_paths(words[start:end], codes[start:end])
        )

    def __call__(self, tokens: TokenizedText) -> tuple[Array, Array]:
        """Return the indexes of the tokens that spell an entry, and their codes."""
        rows = self._encoded_forms(tokens.forms).concatenate().view(np.int32)
        codes = np.full(len(tokens.ids), NO_ID, np.int32)
        _match_entries(
            tokens.ids, tokens.sentence_offsets, rows.reshape(-1, self._row_width),
            self._edges.keys, self._edges.bucket_starts, self._edges.shift, self._children,
            self._code_offsets, self._codes, self._combined_prefix_ids, self._suffix_count, codes,
        )  # fmt: skip
        [indexes] = (codes != NO_ID).nonzero()
        return indexes, codes[indexes]

    def _iter_paths(
        self, words: list[str], codes: list[int]
    ) -> Iterator[tuple[list[str], list[int]]]:
        """Yield the entry as cited, with an article on its last word, and without its first one."""
        yield words, codes
        article_code = self._prefix_ids.get(self._article, 0) * self._suffix_count
        if len(words) > 1 and codes[-1] == 0:
            yield [*words[:-1], self._article + words[-1]], [*codes[:-1], article_code]
        if len(words) > 1 and codes[0] == article_code:
            yield [words[0].removeprefix(self._article), *words[1:]], [0, *codes[1:]]

    def _build_trie(self, paths: Iterator[tuple[list[str], list[int]]]) -> None:
        """An edge is `node << 32 | word id`. Of two paths with the same words, the first wins."""
        word_ids: dict[str, int] = {}
        children: dict[int, int] = {}
        codes_by_node: dict[int, list[int]] = {}
        for words, codes in paths:
            node = ROOT_NODE
            for word in words:
                edge = node << 32 | word_ids.setdefault(word, len(word_ids))
                node = children.setdefault(edge, len(children) + 1)
            codes_by_node.setdefault(node, codes)
        self._word_ids = word_ids
        self._first_nodes = {
            word: children[word_id] for word, word_id in word_ids.items() if word_id in children
        }
        # The multiplier is odd, so distinct edges keep distinct keys.
        keys = np.fromiter(children, np.int64) * HASH_MULTIPLIER
        order = keys.argsort()
        self._edges, self._children = KeySet(keys[order]), (order + 1).astype(np.int32)
        node_codes = [codes_by_node.get(node, ()) for node in range(len(children) + 1)]
        self._code_offsets = compute_offsets(np.fromiter(map(len, node_codes), np.int64))
        self._codes = np.fromiter(chain.from_iterable(node_codes), np.int32)

    def _encode_forms(self, forms: PackedStrings) -> PackedStrings:
        is_whole_word = self._segmenter.find_unambiguous_words(forms).tolist()
        rows = (
            islice(chain(self._iter_ids(*arguments), repeat(NO_ID)), self._row_width)
            for arguments in zip(normalize_tokens(forms.to_texts()), is_whole_word, strict=True)
        )
        values = np.fromiter(chain.from_iterable(rows), np.int32)
        return PackedStrings.from_rows(values.reshape(-1, self._row_width))

    def _iter_ids(self, form: str, is_whole_word: bool) -> Iterator[int]:
        """Yield the row of `form` without its padding. The shortest prefix comes first."""
        yield self._word_ids.get(form, NO_ID)
        # מספר טלפון is not the entry ספר טלפון after a preposition.
        for length in range(1 if is_whole_word else len(form)):
            if (prefix_id := self._prefix_ids.get(form[:length])) is None:
                if length > 1:
                    return
            elif node := self._first_nodes.get(form[length:]):
                yield from (prefix_id, node)


def _combine_prefixes(affixes: AffixInventory) -> Array:
    """Return (prefix_count, prefix_count) int32: the id of two prefixes in a row, or NO_ID.

    Prefixes are compared as clitics, because כ before ש would be read as the single clitic כש.
    """
    ids = {tuple(clitics): index for index, clitics in enumerate(affixes.prefix_clitics)}
    combined_ids = np.full((len(ids), len(ids)), NO_ID, np.int32)
    for clitics, combined_id in ids.items():
        for length in range(len(clitics) + 1):
            if clitics[:length] in ids and clitics[length:] in ids:
                combined_ids[ids[clitics[:length]], ids[clitics[length:]]] = combined_id
    return combined_ids


@compile_kernel
def _match_entries(
    form_ids: Array,  # (token_count,) int32
    sentence_offsets: Array,  # (sentence_count + 1,) int32
    encoded_forms: Array,  # (form_count, row_width) int32
    edge_keys: Array,  # (edge_count,) int64
    bucket_starts: Array,  # (bucket_count + 1,) int32
    shift: int,
    children: Array,  # (edge_count,) int32
    code_offsets: Array,  # (node_count + 1,) int64: each node's range of `entry_codes`
    entry_codes: Array,  # (code_count,) int32: a code for each word of each entry
    combined_prefix_ids: Array,  # (prefix_count, prefix_count) int32
    suffix_count: int,
    codes: Array,  # (token_count,) int32, output, filled with NO_ID
) -> None:
    """Apply the longest entry at each token. Where two overlap, the earlier one has priority."""
    sentence = 0
    for start in range(len(form_ids)):
        while sentence_offsets[sentence + 1] <= start:
            sentence += 1
        best_length = best_offset = best_prefix_id = 0
        for column in range(FIRST_SPLIT, encoded_forms.shape[1], 2):
            prefix_id = encoded_forms[form_ids[start], column]
            if prefix_id == NO_ID:
                break
            node, end = np.int64(encoded_forms[form_ids[start], column + 1]), start + 1
            while True:
                length = code_offsets[node + 1] - code_offsets[node]
                if length > best_length:
                    best_length, best_offset, best_prefix_id = length, code_offsets[node], prefix_id
                if end == sentence_offsets[sentence + 1]:
                    break
                key = (node << 32 | encoded_forms[form_ids[end], WORD_ID]) * HASH_MULTIPLIER
                bucket_start = bucket_starts[(key >> shift) + len(bucket_starts) // 2]
                edge = seek_key(edge_keys, bucket_start, key)
                if edge_keys[edge] != key:
                    break
                node, end = np.int64(children[edge]), end + 1
        for index in range(best_length):
            code = entry_codes[best_offset + index]
            if index == 0:
                combined_id = combined_prefix_ids[best_prefix_id, code // suffix_count]
                code = combined_id * suffix_count + code % suffix_count
                # If the word's own prefix cannot follow, it is a part of the stem: ב|למידת.
                if combined_id == NO_ID:
                    code = best_prefix_id * suffix_count
            if codes[start + index] == NO_ID:
                codes[start + index] = code


def get_unsplit_first_words(tokens: TokenizedText) -> tuple[Array, Array]:
    """A `SegmentationOverride` that does not split the first token of any sentence."""
    indexes = tokens.sentence_offsets[:-1]
    return indexes, np.zeros(len(indexes), int)
