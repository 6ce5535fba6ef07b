"""Reading and aligning the second-language resources that the options name."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from phraseme.corpus.corpus import Corpus
from phraseme.errors import PhrasemeError, require_choice
from phraseme.evidence.evidence import Evidence
from phraseme.formats.bitext import Bitext
from phraseme.formats.files import FileReadOptions
from phraseme.formats.language_names import get_primary_language
from phraseme.languages import UNDETERMINED, LanguagePack, resolve_language
from phraseme.languages.detection import detect_language
from phraseme.parallel.aligned_matches import AlignedMatches
from phraseme.parallel.aligners import ALIGNERS, BUILT_IN_ALIGNER, require_aligner
from phraseme.parallel.alignment import Alignment, make_alignment
from phraseme.parallel.dictionary import (
    BilingualDictionary,
    infer_bilingual_dictionary,
    read_bilingual_dictionary,
)
from phraseme.parallel.options import DEFAULT_SAMPLE_SIZE, BilingualOptions
from phraseme.parallel.source_occurrences import find_source_matches, select_covering_sentences
from phraseme.parallel.tagged_lines import tag_lines
from phraseme.runtime.arrays import Array, to_arrow_strings
from phraseme.runtime.progress import report_progress
from phraseme.runtime.workers import Workers

# A sample that covers given candidates is selected from at most this many sentence pairs.
MAX_POOL_SIZE = 1_000_000
LANGUAGE_DETECTION_PAIR_COUNT = 1_000


@dataclass(frozen=True)
class BilingualEvidence:
    """What the second language says about the candidates. Absent resources are None."""

    matches: AlignedMatches | None = None
    dictionary: BilingualDictionary | None = None
    other_corpus: Corpus | None = None


class BilingualResources:
    """The parallel text and dictionaries of `options`, for a corpus in `language`.

    The constructor reads the sentence pairs, so that errors surface before a corpus is tagged.
    """

    def __init__(
        self,
        options: BilingualOptions,
        language: str | None = None,
        read_options: FileReadOptions | None = None,
    ) -> None:
        require_choice("aligner", options.aligner, ALIGNERS)
        has_other_corpus = options.other_corpus is not None
        if not options.parallel and (
            options.alignments or bool(options.bilingual) != has_other_corpus
        ):
            raise PhrasemeError(
                "Without `parallel`, pass both `bilingual` and `other_corpus`, and no `alignments`."
            )
        self.options, self.language = options, language
        # Set by `align`. An `Alignment` that was passed in has already reported its own.
        self.warnings: tuple[str, ...] = ()
        self.bitext = (
            self._read_bitext(read_options or FileReadOptions()) if options.parallel else None
        )

    def align(
        self, corpus: Corpus | None, workers: Workers, focus: tuple[Evidence, Array] | None = None
    ) -> Alignment:
        """Align a sample of the pairs, with the language of `corpus` as the source.

        The sample is random, unless `focus` has candidate indexes, best first, for it to cover.
        """
        bitext = self.bitext
        assert bitext is not None, "Alignment requires parallel text."
        source, target, is_swapped = self._detect_languages(bitext, corpus)
        if isinstance(alignment := self.options.parallel, Alignment):
            alignment = alignment.swap_languages() if is_swapped else alignment
            if alignment.source.corpus.language.code != source.code:
                raise PhrasemeError(f"Align the pairs again, with `language={source.code!r}`.")
            return alignment
        size = self.options.sample or (MAX_POOL_SIZE if bitext.is_linked else DEFAULT_SAMPLE_SIZE)
        bitext = bitext if focus else bitext.sample(size)
        bitext = bitext.swap_languages() if is_swapped else bitext
        if focus and len(bitext.pairs) > size:
            evidence, candidate_indexes = focus
            # Keep the first pair of each distinct source sentence, in input order.
            pairs = sorted({pair.source: pair for pair in reversed(bitext.pairs)}.values())
            lines = tag_lines([pair.source for pair in pairs], source, workers, corpus)
            selected = select_covering_sentences(
                evidence.candidates, lines, candidate_indexes, size
            )
            bitext = replace(bitext, pairs=[pairs[index] for index in selected])
        alignment = make_alignment(bitext, (source, target), self.options.aligner, workers, corpus)
        self.warnings = alignment.warnings
        return alignment

    def get_source_side(self) -> tuple[LanguagePack, bool]:
        """Return the source language, and whether it is the second side of the input."""
        assert self.bitext is not None, "A source side requires parallel text."
        source, _, is_swapped = self._detect_languages(self.bitext, None)
        return source, is_swapped

    def find_matches(self, evidence: Evidence, ranking: Array | None = None) -> AlignedMatches:
        """Align the pairs, covering the candidates in `ranking` if given, and match them."""
        corpus, dictionary = evidence.corpus, self._read_dictionary(evidence)
        focus = None if ranking is None else (evidence, ranking)
        alignment = self.align(corpus, corpus.workers, focus)
        matches = find_source_matches(evidence.candidates, alignment.source)
        dictionary = dictionary or infer_bilingual_dictionary(alignment)
        return AlignedMatches(evidence, alignment, dictionary, matches)

    def gather_evidence(self, evidence: Evidence, other_corpus: Corpus | None) -> BilingualEvidence:
        """Return the evidence of every resource, with a random sample of the parallel text."""
        if not self.options.parallel:
            return BilingualEvidence(None, self._read_dictionary(evidence), other_corpus)
        matches = self.find_matches(evidence)
        return BilingualEvidence(matches, matches.dictionary, other_corpus)

    def _read_bitext(self, read_options: FileReadOptions) -> Bitext:
        # Only a run with parallel text needs the sentence aligner that this imports.
        from phraseme.parallel.reading import read_parallel_text

        options = self.options
        if isinstance(options.parallel, Alignment):
            return options.parallel.bitext
        report_progress("Reading sentence pairs")
        bitext = read_parallel_text(
            [Path(path) for path in options.parallel],
            [Path(path) for path in options.alignments],
            (self.language, options.target_language),
            max(MAX_POOL_SIZE, options.sample or 0),
            read_options,
        )
        if not bitext.is_linked and options.aligner != BUILT_IN_ALIGNER:
            require_aligner()
        return bitext

    def _read_dictionary(self, evidence: Evidence) -> BilingualDictionary | None:
        if not self.options.bilingual:
            return None
        source = (evidence.candidates.lemma_vocabulary, evidence.corpus.language)
        return read_bilingual_dictionary(map(Path, self.options.bilingual), source)

    def _detect_languages(
        self, bitext: Bitext, corpus: Corpus | None
    ) -> tuple[LanguagePack, LanguagePack, bool]:
        """Return the source and target languages, and whether `bitext` has them reversed."""
        pairs = bitext.pairs[:: len(bitext.pairs) // LANGUAGE_DETECTION_PAIR_COUNT + 1]
        texts = [" ".join(pair.source for pair in pairs), " ".join(pair.target for pair in pairs)]
        first, second = (
            resolve_language(code) if code and code != UNDETERMINED else detect_language(text)
            for code, text in zip(bitext.languages, texts, strict=True)
        )
        source = corpus.language if corpus else resolve_language(self.language or first.code)
        is_swapped = first.code != source.code and (second.code == source.code or first.has_tagger)
        if corpus and first.code == second.code:
            # Detection cannot tell the sides apart, so the corpus's vocabulary decides.
            is_swapped = _compute_coverage(texts[1], corpus) > _compute_coverage(texts[0], corpus)
        if is_swapped:
            first, second = second, first
        is_unrelated = (
            corpus
            and first.code != source.code
            and not _compute_coverage(texts[is_swapped], corpus)
        )
        if is_unrelated or first.code not in (source.code, UNDETERMINED):
            raise PhrasemeError(
                f"The pairs are in {second.name} and {first.name}. One side must be {source.name}."
            )
        target_code = self.options.target_language
        target = resolve_language(get_primary_language(target_code)) if target_code else second
        return source, target, is_swapped


def _compute_coverage(text: str, corpus: Corpus) -> float:
    """Return the share of the words of `text` that occur in `corpus`."""
    words = to_arrow_strings(text.lower().split())
    return float(np.mean(corpus.vocabulary.count_lowercase_forms(words) > 0))
