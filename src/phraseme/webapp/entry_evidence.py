"""The evidence for a lexicon's entries: computing it again, and converting it for the cache."""

import json
from collections.abc import Callable, Iterator
from copy import copy
from dataclasses import astuple, dataclass, fields
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from phraseme.corpus.corpus import Corpus
from phraseme.evidence.evidence import Evidence
from phraseme.features.explanation import Reason
from phraseme.formats.lexicons.columns import get_string_column
from phraseme.lexicon.entries import Headwords, format_tag_patterns
from phraseme.lexicon.lexicon import Lexicon
from phraseme.lexicon.review.identity import compute_word_classes, get_entry_lemmas
from phraseme.options.shared import LanguageOptions, ReadingOptions
from phraseme.pipeline.config import DiscoveryConfig
from phraseme.pipeline.discovery import run_discovery
from phraseme.pipeline.scoring import DiscoveryResult
from phraseme.runtime.arrays import (
    Array,
    compute_offsets,
    find_indices,
    join_columns,
    join_to_bytes,
    to_arrow_strings,
)
from phraseme.runtime.progress import report_progress
from phraseme.runtime.workers import Workers
from phraseme.tags import CATEGORIES
from phraseme.webapp.cache_store import compute_key
from phraseme.webapp.cached_corpus import describe_input_files
from phraseme.webapp.entry_matches import CandidateMatchIndex, build_match_index

# An explanation takes milliseconds, so only those of the first rows of a lexicon are stored.
MAX_STORED_EXPLANATIONS = 20_000
IDENTIFYING_COLUMNS = ("expression", "lemmas", "pattern", "category")


@dataclass(frozen=True)
class LoadedEvidence:
    """Available once the candidates are scored again, or read from the cache."""

    candidate_ids: Array  # For each row of the lexicon, its candidate or -1.
    match_index: CandidateMatchIndex
    explain_candidate: Callable[[int], list[Reason]]
    legend: str  # What the weights of the reasons mean.


def rescore_corpus(corpus: Corpus, lexicon: Lexicon, lexicon_path: Path | None) -> DiscoveryResult:
    """Score the candidates again, with the configuration that made `lexicon`."""
    # The user is already working in the page, so leave one core for its requests.
    corpus = copy(corpus)
    corpus.workers = Workers(max(1, corpus.workers.jobs - 1))
    return run_discovery(corpus, _restore_config(lexicon, lexicon_path))


def build_evidence(result: DiscoveryResult, lexicon: Lexicon) -> LoadedEvidence:
    """Link each row of `lexicon` to its candidate in `result`, and index their matches."""
    candidate_ids = _find_candidates(lexicon.table, result.evidence, result.headwords)
    entry_ids = result.headwords.entries
    listed_entry_ids = np.where(np.isin(entry_ids, candidate_ids), entry_ids, -1)
    match_index = build_match_index(result.evidence, listed_entry_ids)
    return LoadedEvidence(candidate_ids, match_index, result.explain, result.plan.scorer.legend)


def compute_evidence_key(corpus_key: str, lexicon: Lexicon, lexicon_path: Path) -> str:
    """Return a digest of all that `rescore_corpus` and `build_evidence` read."""
    columns = [get_string_column(lexicon.table, name) for name in IDENTIFYING_COLUMNS]
    rows = join_to_bytes(join_columns(*columns, "", separator="\0")).decode()
    inputs = _restore_config(lexicon, lexicon_path).get_inputs().values()
    files = describe_input_files(inputs, lexicon_path.parent)
    return compute_key(corpus_key, rows, lexicon.about.get("settings"), files)


def serialize_evidence(evidence: LoadedEvidence) -> dict[str, Array]:
    """Explain the first entries, and return the arrays that `deserialize_evidence` takes."""
    explained_ids = np.unique(evidence.candidate_ids[:MAX_STORED_EXPLANATIONS])
    explained_ids, records = explained_ids[explained_ids >= 0], []
    for index, candidate_id in enumerate(explained_ids.tolist()):
        report_progress("Saving the evidence", index / len(explained_ids))
        reasons = evidence.explain_candidate(candidate_id)
        records.append(json.dumps(list(map(astuple, reasons)), default=float).encode())
    return vars(evidence.match_index) | {
        "candidate_ids": evidence.candidate_ids,
        "explained_ids": explained_ids,
        "explanation_offsets": compute_offsets(np.array(list(map(len, records)), np.int64)),
        "explanations": np.frombuffer(b"".join(records), np.uint8),
        "legend": np.array([evidence.legend]),
    }


def deserialize_evidence(
    arrays: dict[str, Array], explain_other: Callable[[int], list[Reason]]
) -> LoadedEvidence:
    """`explain_other` is called for a candidate whose explanation is not stored."""

    def explain_candidate(candidate_id: int) -> list[Reason]:
        rows = np.flatnonzero(arrays["explained_ids"] == candidate_id)
        if not len(rows):
            return explain_other(candidate_id)
        start, end = arrays["explanation_offsets"][rows[0] :][:2]
        records = json.loads(arrays["explanations"][start:end].tobytes())
        return [Reason(*record) for record in records]

    match_index = CandidateMatchIndex(
        *(arrays[field.name] for field in fields(CandidateMatchIndex))
    )
    legend = str(arrays["legend"][0])
    return LoadedEvidence(arrays["candidate_ids"], match_index, explain_candidate, legend)


def _restore_config(lexicon: Lexicon, lexicon_path: Path | None) -> DiscoveryConfig:
    # The corpus is already read, possibly from an index whose reading options take precedence.
    config = DiscoveryConfig.from_metadata(lexicon.about, lexicon_path)
    return config.reset(LanguageOptions).reset(ReadingOptions)


def _find_candidates(table: pa.Table, evidence: Evidence, headwords: Headwords) -> Array:
    """Return the candidate id of each row of a lexicon's `table`, or -1."""
    ids = headwords.entry_candidates
    candidate_table = pa.table(
        {
            "expression": headwords.expressions.take(ids),
            "lemmas": headwords.lemmas.take(ids),
            "pattern": format_tag_patterns(
                evidence.corpus, evidence.modal_variants.words[ids], None
            ),
            "category": to_arrow_strings(CATEGORIES).take(headwords.categories[ids]),
        }
    )
    indexes = np.full(len(table), -1)
    for row_keys, candidate_keys in zip(
        _iter_match_keys(table), _iter_match_keys(candidate_table), strict=True
    ):
        indexes = np.where(indexes < 0, find_indices(row_keys, candidate_keys), indexes)
        if (indexes >= 0).all():
            break
    return np.asarray(np.append(ids, -1)[indexes])


def _iter_match_keys(table: pa.Table) -> Iterator[pa.Array]:
    """Yield keys that identify each row, from the most specific to the least."""
    expressions = pc.utf8_lower(get_string_column(table, "expression"))
    lemma_keys = join_columns(compute_word_classes(table), ":", get_entry_lemmas(table))
    yield join_columns(lemma_keys, ":", expressions)
    yield lemma_keys
    yield expressions
