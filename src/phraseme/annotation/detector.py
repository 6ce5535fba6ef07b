"""Scoring the candidate matches in encoded tokens, and selecting and naming the accepted ones."""

from dataclasses import dataclass

import numpy as np

from phraseme.annotation.candidates import (
    BUILT_IN,
    TRAINED,
    USER,
    CandidateFinder,
    pack_matches,
    resolve_overlaps,
)
from phraseme.annotation.columns import decode_names
from phraseme.annotation.feature_extraction import COUNT_BITS
from phraseme.annotation.model import MODEL_FILE, AnnotatorModel
from phraseme.annotation.naming import MatchNamer
from phraseme.annotation.user_lexicon import CompiledLexicon
from phraseme.annotation.verifier import verify_matches
from phraseme.annotation.word_orders import (
    add_separated_particles,
    close_inner_gaps,
    is_within_clause,
)
from phraseme.matching.matches import Matches
from phraseme.matching.token_features import EncodedTokens, TokenFeatureEncoder
from phraseme.matching.trie import ENTRY_PATTERN_SCHEMA, LexiconTrie
from phraseme.ml.logistic import sigmoid
from phraseme.runtime.arrays import Array, compile_kernel
from phraseme.runtime.packed_strings import NO_STRINGS, PackedStrings

DEFAULT_VERIFIER_THRESHOLD = 0.4
# The least score of a match within one clause, where no verifier knows the word order.
CLAUSE_MATCH_SCORE = 0.5


@dataclass(frozen=True)
class ScoredMatches:
    """The accepted matches of a batch, in text order."""

    matches: Matches
    scores: Array  # (n,) float64
    names: PackedStrings  # see `encode_name`


@dataclass(frozen=True)
class DetectorOptions:
    """The arguments of `Annotator` with the same names."""

    unlisted: bool = True
    overlaps: bool = False
    threshold: float | None = None


class ExpressionDetector:
    """Verifies the matches of a user's lexicon and, with `options.unlisted`, finds others."""

    def __init__(
        self,
        model: AnnotatorModel,
        encoder: TokenFeatureEncoder,
        lexicon: CompiledLexicon | None,
        options: DetectorOptions,
    ) -> None:
        self.options, self._model = options, model
        self._has_separable_verbs = bool(encoder.language.separable_particles)
        # The fallback verifier has seen no verb-final clause, and would reject most.
        is_fallback = not encoder.language.has_resource(MODEL_FILE) and "labels" not in model.about
        self._accepts_clause_matches = encoder.language.verb_final and is_fallback
        empty = LexiconTrie(ENTRY_PATTERN_SCHEMA.empty_table())
        model_sources = model.sources if options.unlisted else [empty] * USER
        self._sources = [*model_sources, lexicon.trie if lexicon else empty]
        self._finder = CandidateFinder(self._sources)
        self._rejected = lexicon.rejected if lexicon else None
        self.term_details = lexicon.details if lexicon else None
        self._trusted_scores = self._sources[BUILT_IN].scores * model.trusts_built_in_lexicon
        labels = model.about.get("labels")
        self._assign_names = MatchNamer(self._sources, encoder, self.term_details, labels)

    def detect(self, tokens: EncodedTokens) -> ScoredMatches:
        matches, scores = self._select_accepted(tokens, *self._finder.find(tokens))
        if not len(matches):
            return ScoredMatches(matches, scores, NO_STRINGS)
        # Before overlap resolution, so that a rejected entry does not suppress another match.
        if self._rejected:
            name_ids, names = decode_names(self._assign_names(tokens, matches))
            expressions = [name["expression"] for name in names]
            has_rejected_name = self._rejected.contains(expressions)[name_ids]
            rejected_keys = pack_matches(self._rejected.trie.find(tokens))
            is_rejected = has_rejected_name | np.isin(pack_matches(matches), rejected_keys)
            keep = (matches.ids[:, USER] >= 0) | ~is_rejected
            matches, scores = matches.take(keep), scores[keep]
        if self._has_separable_verbs:
            # A trained entry has the tokens that its training data marks.
            is_listed = (matches.ids[:, USER] >= 0) | (matches.ids[:, BUILT_IN] >= 0)
            matches = add_separated_particles(close_inner_gaps(matches, tokens), is_listed, tokens)
            order = np.argsort(matches.starts, kind="stable")
            matches, scores = matches.take(order), scores[order]
        if len(matches) > 1 and not self.options.overlaps:
            keep = resolve_overlaps(matches, scores, matches.ids[:, USER] >= 0)
            matches, scores = matches.take(keep), scores[keep]
        return ScoredMatches(matches, scores, self._assign_names(tokens, matches))

    def _select_accepted(
        self, tokens: EncodedTokens, candidates: Matches, grades: Array
    ) -> tuple[Matches, Array]:
        """Return the candidates that the finder or the verifier accepts, and their scores."""
        threshold = self.options.threshold
        if self.options.unlisted:
            scores = sigmoid(self._model.finder.predict_logits(tokens, candidates, grades))
            is_accepted = scores >= (self._model.threshold if threshold is None else threshold)
        else:
            scores, is_accepted = np.zeros(len(candidates)), np.zeros(len(candidates), bool)
        rows, entry_scores = self._select_listed(candidates, grades)
        if len(rows):
            listed = Matches(candidates.starts[rows], candidates.masks[rows])
            probabilities = verify_matches(self._model.verifier, tokens, listed, grades[rows])
            if self._accepts_clause_matches:
                in_clause = is_within_clause(listed, tokens)
                probabilities = np.maximum(probabilities, CLAUSE_MATCH_SCORE * in_clause)
            min_probability = DEFAULT_VERIFIER_THRESHOLD if threshold is None else threshold
            is_accepted[rows] |= probabilities >= min_probability
            scores[rows] = np.maximum(scores[rows], probabilities * entry_scores)
        rows = is_accepted.nonzero()[0]
        return candidates.take(rows), scores[rows]

    def _select_listed(self, candidates: Matches, grades: Array) -> tuple[Array, Array]:
        """Return the rows of the candidates that only need verification, and their entry scores."""
        rows, entry_scores = np.empty(len(grades), np.int64), np.empty(len(grades))
        count = _fill_listed_rows(
            *(candidates.ids, grades, self._sources[USER].scores, self._trusted_scores),
            *(rows, entry_scores),
        )
        return rows[:count], entry_scores[:count]


@compile_kernel
def _fill_listed_rows(
    pattern_rows: Array,  # (n, USER + 1) int32
    grades: Array,  # (n, USER + 1) int32
    user_scores: Array,  # (pattern_count + 1,) float64
    trusted_scores: Array,  # (pattern_count + 1,) float64; 0 unless the built-in entry is trusted
    rows: Array,  # (n,) int64, output
    entry_scores: Array,  # (n,) float64, output
) -> int:
    """Return the number of rows written."""
    count = 0
    for row in range(len(grades)):
        user_row, score = pattern_rows[row, USER], trusted_scores[pattern_rows[row, BUILT_IN]]
        # For an entry that is frequent in training, the finder overrides the built-in lexicon.
        is_frequent = grades[row, TRAINED] & COUNT_BITS == COUNT_BITS
        if user_row >= 0 or (score > 0 and not is_frequent):
            rows[count], entry_scores[count] = (
                row,
                user_scores[user_row] if user_row >= 0 else score,
            )
            count += 1
    return count
