"""A trie that matches the entry patterns of a lexicon of any size in one pass over the tokens."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from phraseme.matching.matches import Matches
from phraseme.matching.start_filter import (
    COLUMN_COUNT,
    FIELD_MASK,
    INDEX_SHIFT,
    MAX_READING_COUNT,
    READING_SHIFT,
    add_pattern_start,
    allocate_start_filter,
    get_reading_column,
    is_verb_type,
    select_starts,
)
from phraseme.matching.token_features import (
    BARRIER,
    CLASS,
    FORM,
    LEMMA,
    PART_FORMS,
    PART_LEMMAS,
    PART_MULTIPLIER,
    ROLE,
    EncodedTokens,
    hash_string,
)
from phraseme.runtime.arrays import (
    HASH_MULTIPLIER,
    Array,
    compile_kernel,
    intern_integers,
    intern_values,
    to_numpy,
)
from phraseme.runtime.intrinsics import prefetch
from phraseme.runtime.key_set import KeySet, seek_key

# A mask must fit the low 32 bits of an int64.
MAX_ENTRY_SPAN, MAX_ENTRY_GAP = 31, 10
# The values of the column "verb": which token must be tagged as a verb. With NO_INFLECTED_VERB,
# no verb may match by its lemma: "training station" does not match "train station".
ANY_TAGS, VERB_FIRST, VERB_LAST, NO_INFLECTED_VERB = range(4)
INFLECTED_VERB_FLAG = 1 << 32  # a bit above a mask
# The columns of a node. The row of the pattern that ends there, without and with a gap allowance;
# then the largest gap of any longer pattern, if the first token is not a verb and if it is one.
# Each is -1 where there is none.
CONTIGUOUS_ROW, GAPPED_ROW, MAX_GAP = range(3)
FILTER_SHIFT = 20  # The low bits of a polynomial hash are its weakest.
# A lookup is a chain of cache misses. The walk extends this many prefixes at a time, one link of
# the chain after another, so that their misses overlap.
BATCH_SIZE = 64
MAX_PROBES_PER_PREFIX = 3 * (MAX_ENTRY_GAP + 1)
# The columns of a prefix: its node's key, its tokens and its gap; then the range of tokens that may
# extend it, and the end of its sentence or of MAX_ENTRY_SPAN.
KEY, START, MASK, GAP, NEXT_INDEX, STOP_INDEX, END_INDEX = range(7)
# The columns of a probe after KEY: a prefix, a token and its reading, and the key's bucket start.
PREFIX, INDEX, READING, BUCKET_START = range(1, 5)

# One row per entry pattern. Of two with the same words, the earlier wins. Models store this table.
ENTRY_PATTERN_SCHEMA = pa.schema(
    {
        "words": pa.string(),  # normalized forms, lemmas or classes, joined by tabs
        "gap": pa.int8(),  # the maximum number of other tokens among them
        "verb": pa.int8(),
        "expression": pa.string(),
        "category": pa.string(),
        "score": pa.float32(),
        "grade": pa.int32(),  # the reliability of a contiguous match, as a classifier feature
        "gapped_grade": pa.int32(),
    }
)
NO_MATCHES = Matches(*np.empty((3, 0), np.int64))


class LexiconTrie:
    """A trie over `patterns`, stored as a hash table: a node's key is the hash of its path.

    A token matches by its lemma, or by its form (with `by_class`, its class). With `any_gap`, a
    gap may contain any tokens, barriers included. With `by_parts`, a hyphenated token matches as
    its sequence of parts, and a pattern word in capitals matches only capitals.
    """

    def __init__(
        self,
        patterns: pa.Table,
        by_class: bool = False,
        any_gap: bool = False,
        by_parts: bool = False,
    ) -> None:
        self._by_class, self._any_gap, self._by_parts = by_class, any_gap, by_parts
        self._gaps, self._verbs, scores, *grades = (
            to_numpy(patterns[name]) for name in ("gap", "verb", "score", "grade", "gapped_grade")
        )
        self._expressions = patterns["expression"].combine_chunks()
        self._categories = patterns["category"].combine_chunks()
        # An extra last row serves row index -1, which means no match.
        self.grades = np.pad(np.column_stack(grades), ((0, 1), (0, 0)))
        self.scores = np.append(scores, 0)
        lengths = map(pc.binary_length, (self._expressions, self._categories))
        self.has_full_name = np.append(to_numpy(pc.min_element_wise(*lengths)) > 0, False)
        words = pc.split_pattern(patterns["words"].combine_chunks(), "\t")
        word_ids, distinct_words = intern_values(words.values)
        codes = np.array(list(map(hash_string, distinct_words.to_pylist())), np.int64)
        prefix_keys, offsets = codes.take(word_ids), to_numpy(words.offsets)
        self._max_length = int(np.diff(offsets).max(initial=0).clip(max=MAX_ENTRY_SPAN))
        self._start_filter = allocate_start_filter(len(codes))
        _index_patterns(prefix_keys, offsets, self._gaps, self._verbs, self._start_filter)
        node_ids, keys = intern_integers(prefix_keys)
        self._keys, self._nodes = KeySet(keys), np.full((len(keys), 4), -1, np.int32)
        _fill_nodes(node_ids, offsets, self._gaps, self._verbs, self._nodes)
        # Most lookups fail. A one-hash Bloom filter rejects them from the CPU cache.
        bits = np.zeros(16 << len(keys).bit_length(), bool)
        bits[keys >> FILTER_SHIFT & len(bits) - 1] = True
        self._bloom_filter = np.packbits(bits, bitorder="little")

    def get_entry_name(self, row: int) -> tuple[str, str]:
        """Return the expression and category of a pattern, or empty strings for row -1."""
        if row < 0:
            return "", ""
        return self._expressions[row].as_py(), self._categories[row].as_py()

    def find(self, tokens: EncodedTokens) -> Matches:
        """Return matches in no order, with pattern rows as `ids`. Their token sets may repeat."""
        if not len(self._gaps):
            return NO_MATCHES
        capacity = 3 * len(tokens.type_ids) + 100
        probes = np.empty((BATCH_SIZE * MAX_PROBES_PER_PREFIX, BUCKET_START + 1), np.int64)
        stack = np.empty((BATCH_SIZE + self._max_length * len(probes), END_INDEX + 1), np.int64)
        type_rows = np.zeros((len(tokens.attributes), MAX_READING_COUNT, COLUMN_COUNT), np.int64)
        starts = np.empty(MAX_READING_COUNT * len(tokens.type_ids), np.int64)
        while True:
            output = np.empty((3, capacity), np.int64)
            match_count = _walk_trie(
                *(self._keys.keys, self._keys.bucket_starts, self._keys.shift),
                *(self._bloom_filter, self._nodes, self._gaps, self._verbs),
                self._start_filter,
                *(self._by_class, self._any_gap, self._by_parts),
                *(tokens.attributes, tokens.type_ids, tokens.sentence_offsets),
                *(type_rows, starts, stack, probes, output),
            )
            if match_count <= capacity:
                output = output[:, :match_count]
                return Matches(output[0], output[1], output[2])
            capacity = match_count


@compile_kernel
def _index_patterns(
    codes: Array,  # (word_count,) int64; replaced by the key of each word's prefix
    offsets: Array,  # (pattern_count + 1,) int32
    gaps: Array,  # (pattern_count,) int8
    verbs: Array,  # (pattern_count,) int8
    start_filter: Array,  # from `allocate_start_filter`, output
) -> None:
    for row in range(len(offsets) - 1):
        start, end = offsets[row], offsets[row + 1]
        add_pattern_start(start_filter, codes, start, end, gaps[row], verbs[row] == VERB_FIRST)
        for index in range(start + 1, end):
            codes[index] += codes[index - 1] * HASH_MULTIPLIER


@compile_kernel
def _fill_nodes(
    node_ids: Array,  # (word_count,) int64: the node that each word of each pattern leads to
    offsets: Array,  # (pattern_count + 1,) int32
    gaps: Array,  # (pattern_count,) int8
    verbs: Array,  # (pattern_count,) int8
    nodes: Array,  # (node_count, 4) int32, output
) -> None:
    # In reverse, so that an earlier pattern overwrites a later one.
    for row in range(len(offsets) - 2, -1, -1):
        last, gap = offsets[row + 1] - 1, gaps[row]
        nodes[node_ids[last], GAPPED_ROW if gap else CONTIGUOUS_ROW] = row
        for index in range(offsets[row], last):
            node = node_ids[index]
            nodes[node, MAX_GAP] = max(nodes[node, MAX_GAP], 0 if verbs[row] == VERB_FIRST else gap)
            nodes[node, MAX_GAP + 1] = max(nodes[node, MAX_GAP + 1], gap)


@compile_kernel
def _walk_trie(
    keys: Array,  # (node_count,) int64
    bucket_starts: Array,  # (bucket_count + 1,) int32
    shift: int,
    bloom_filter: Array,  # (a power of two,) uint8
    nodes: Array,  # (node_count, 4) int32
    gaps: Array,  # (pattern_count,) int8
    verbs: Array,  # (pattern_count,) int8
    start_filter: Array,  # from `allocate_start_filter`
    by_class: bool,
    any_gap: bool,
    by_parts: bool,
    attributes: Array,  # (type_count + 1, attribute_count) int64
    type_ids: Array,  # (token_count,) int32
    sentence_offsets: Array,  # (sentence_count + 1,) int32
    type_rows: Array,  # a work array of `select_starts`
    starts: Array,  # likewise
    stack: Array,  # (stack_capacity, 7) int64, work array: the batch, then the pending prefixes
    probes: Array,  # (BATCH_SIZE * MAX_PROBES_PER_PREFIX, 5) int64, work array
    output: Array,  # (3, capacity) int64: starts, masks and pattern rows
) -> int:
    """Search depth-first from each start. Return the match count, which may exceed `capacity`."""
    surface_column = PART_FORMS if by_parts else CLASS if by_class else FORM
    lemma_column = PART_LEMMAS if by_parts else LEMMA
    start_count = select_starts(
        start_filter, surface_column, lemma_column, by_parts,
        attributes, type_ids, type_rows, starts,
    )  # fmt: skip
    match_count, sentence, started_count, top = 0, 0, 0, BATCH_SIZE
    while top > BATCH_SIZE or started_count < start_count:
        # Take the deepest pending prefixes, or else those of the next starts.
        batch_size = min(top - BATCH_SIZE, BATCH_SIZE)
        top -= batch_size
        for prefix in range(batch_size):
            for column in range(END_INDEX + 1):
                stack[prefix, column] = stack[np.uint64(top + prefix), column]
        while batch_size < BATCH_SIZE and started_count < start_count:
            start = starts[np.uint64(started_count)] >> INDEX_SHIFT
            reading = starts[np.uint64(started_count)] >> READING_SHIFT & FIELD_MASK
            distance = starts[np.uint64(started_count)] & FIELD_MASK
            while sentence_offsets[np.uint64(sentence + 1)] <= start:
                sentence += 1
            row, type_id = np.uint64(batch_size), np.uint32(type_ids[np.uint64(start)])
            column = get_reading_column(reading, surface_column, lemma_column)
            has_first_word = distance > 0  # Otherwise the prefix is empty.
            is_inflected = (reading == 1) & is_verb_type(attributes, type_id)
            end = min(sentence_offsets[np.uint64(sentence + 1)], start + MAX_ENTRY_SPAN)
            stack[row, KEY] = attributes[type_id, np.uint64(column)] * has_first_word
            stack[row, START], stack[row, GAP] = start, 0
            stack[row, MASK] = has_first_word | INFLECTED_VERB_FLAG * is_inflected
            stack[row, NEXT_INDEX] = start + has_first_word
            stack[row, STOP_INDEX], stack[row, END_INDEX] = min(start + distance + 1, end), end
            batch_size, started_count = batch_size + 1, started_count + 1

        # List the key of each extension.
        probe_count = 0
        for prefix in range(batch_size):
            for index in range(stack[prefix, NEXT_INDEX], stack[prefix, STOP_INDEX]):
                type_id = np.uint32(type_ids[np.uint64(index)])
                multiplier = attributes[type_id, PART_MULTIPLIER] if by_parts else HASH_MULTIPLIER
                surface_code = previous_code = attributes[type_id, np.uint64(surface_column)]
                for reading in range(2 + by_parts):
                    column = get_reading_column(reading, surface_column, lemma_column)
                    code, row = attributes[type_id, np.uint64(column)], np.uint64(probe_count)
                    probes[row, KEY] = key = stack[prefix, KEY] * multiplier + code
                    probes[row, PREFIX], probes[row, INDEX] = prefix, index
                    probes[row, READING] = reading
                    prefetch(bloom_filter, key >> FILTER_SHIFT + 3 & len(bloom_filter) - 1)
                    probe_count += (reading == 0) | (code != surface_code) & (code != previous_code)
                    previous_code = code
                if attributes[type_id, ROLE] == BARRIER and not any_gap:
                    break

        passed_count = 0
        for probe in range(probe_count):
            key, row = probes[probe, KEY], np.uint64(passed_count)
            for column in range(BUCKET_START):
                probes[row, column] = probes[probe, column]
            filter_byte = bloom_filter[np.uint64(key >> FILTER_SHIFT + 3 & len(bloom_filter) - 1)]
            passed_count += np.int64(filter_byte) >> (key >> FILTER_SHIFT & 7) & 1
        for probe in range(passed_count):
            bucket = (probes[probe, KEY] >> shift) + len(bucket_starts) // 2
            probes[probe, BUCKET_START] = bucket_start = bucket_starts[np.uint64(bucket)]
            prefetch(keys, bucket_start)
            prefetch(nodes, 4 * np.int64(bucket_start))

        for probe in range(passed_count):
            key, prefix_row = probes[probe, KEY], np.uint64(probes[probe, PREFIX])
            index, reading = probes[probe, INDEX], probes[probe, READING]
            node = np.uint64(seek_key(keys, probes[probe, BUCKET_START], key))
            start, next_index = stack[prefix_row, START], stack[prefix_row, NEXT_INDEX]
            type_id, is_found = np.uint32(type_ids[np.uint64(index)]), keys[node] == key
            # Only the nearest token with a given form or lemma can extend a match.
            column = get_reading_column(reading, surface_column, lemma_column)
            for gap_index in range(next_index, next_index if by_class or any_gap else index):
                is_found &= attributes[type_ids[gap_index], column] != attributes[type_id, column]
            if not is_found:
                continue
            is_verb = is_verb_type(attributes, type_id)
            starts_with_verb = is_verb_type(attributes, np.uint32(type_ids[np.uint64(start)]))
            gap = stack[prefix_row, GAP] + index - next_index
            mask = stack[prefix_row, MASK] | 1 << index - start
            mask |= INFLECTED_VERB_FLAG * ((reading == 1) & is_verb)
            pattern = nodes[node, GAPPED_ROW]
            is_valid = pattern >= 0 and gap <= gaps[pattern]
            if is_valid and verbs[pattern] != ANY_TAGS:
                is_valid = starts_with_verb if verbs[pattern] == VERB_FIRST else is_verb
            if not is_valid:
                pattern = -1 if gap else nodes[node, CONTIGUOUS_ROW]
            is_inflected = mask >= INFLECTED_VERB_FLAG
            if pattern >= 0 and not (is_inflected and verbs[pattern] == NO_INFLECTED_VERB):
                if match_count < output.shape[1]:
                    output[0, match_count], output[2, match_count] = start, pattern
                    output[1, match_count] = mask & INFLECTED_VERB_FLAG - 1
                match_count += 1
            row, end = np.uint64(top), stack[prefix_row, END_INDEX]
            stop = min(end, index + 2 + nodes[node, MAX_GAP + starts_with_verb] - gap)
            stack[row, KEY], stack[row, START], stack[row, MASK] = key, start, mask
            stack[row, GAP], stack[row, NEXT_INDEX] = gap, index + 1
            stack[row, STOP_INDEX], stack[row, END_INDEX] = stop, end
            top += stop > index + 1
    return match_count
