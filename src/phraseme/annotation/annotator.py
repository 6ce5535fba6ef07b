"""The annotator: a tagger, a model and a lexicon, loaded once for any number of texts."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import accumulate, pairwise
from pathlib import Path

import numpy as np

from phraseme.annotation.annotation import Annotation
from phraseme.annotation.arguments import AnnotatorArguments
from phraseme.annotation.built_in_lexicon import BUILT_IN_LEXICON_FILE
from phraseme.annotation.columns import SCORE_SCALE, AnnotationColumns
from phraseme.annotation.detector import DetectorOptions, ExpressionDetector, ScoredMatches
from phraseme.annotation.model import MODEL_FILE, AnnotatorModel, load_built_in_annotator_model
from phraseme.annotation.spans import (
    TokenRuns,
    compute_run_spans,
    convert_to_character_spans,
    find_token_runs,
)
from phraseme.annotation.user_lexicon import compile_lexicon, load_user_lexicon
from phraseme.corpus.reading import check_language
from phraseme.corpus.shard import apply_corrections
from phraseme.errors import PhrasemeError
from phraseme.formats.documents.line_wrapping import mask_line_wraps
from phraseme.languages import UNDETERMINED, LanguagePack, format_language_choices, resolve_language
from phraseme.languages.detection import describe_detection_failure
from phraseme.languages.foreign_text import SpansByText
from phraseme.languages.selection import accepts_language_pack
from phraseme.lexicon.loading import LexiconSource
from phraseme.matching.token_features import EncodedTokens, get_token_encoder
from phraseme.matching.trie import MAX_ENTRY_GAP
from phraseme.options.values import File
from phraseme.runtime.arrays import Array
from phraseme.tagging.built_in import BuiltInTagger, TaggedText
from phraseme.tagging.corrections import Corrections
from phraseme.tagging.loading import is_external_tagger, load_tagger

PIPE_BATCH_CHARACTERS = 500_000


@dataclass(frozen=True)
class AnnotatedBatch:
    """The concatenated texts of a batch, with their matches."""

    text: TaggedText
    tokens: EncodedTokens
    scored_matches: ScoredMatches
    runs: TokenRuns

    def to_columns(
        self, byte_spans: Array, data: bytes, text_starts: Array
    ) -> tuple[AnnotationColumns, list[int]]:
        """Return all matches, with spans in characters of their own text, and each text's offset.

        `byte_spans` has one row per run. It and `text_starts` are int64 byte offsets in `data`.
        """
        result, run_offsets = self.scored_matches, self.runs.offsets
        spans, offsets = convert_to_character_spans(byte_spans, run_offsets, data, text_starts)
        scores = (result.scores * SCORE_SCALE + 0.5).astype(np.int64)
        return AnnotationColumns(result.names.compact(), scores, run_offsets, spans), offsets


class Annotator:
    """Annotates the expressions in texts. Call it on one text, or pass many to `pipe`.

    Args:
        language: A language code. Default: that of `model`, `tagger` or `lexicon`.
        lexicon: A lexicon or word list: a file, a `Lexicon` or a list of expressions. Its
            rejected entries are never annotated.
        term_column: The column of terms in `lexicon`. Default: the one in the text's language.
        model: A model from `train_annotator`, or its file, in place of the built-in one.
        unlisted: Also annotate what the model finds outside `lexicon`. Default: true if there is
            no `lexicon`, or if there is a `model`.
        overlaps: Keep expressions that share a word.
        threshold: The minimum probability of a match. With 0, all matches of `lexicon` are kept.
        gap: Allow this many words of any kind inside any entry of `lexicon`, in its cited order.
        given_tags: For tagged input, use its lemmas and tags in place of the tagger's.
        language_pack: A directory from `train_language`.
        tagger: A model from `train_tagger`, in place of the built-in one.
        corrections: A table of form, lemma and tag that overrides the tagger.
        lines: End a sentence at every line break, even in wrapped text.
        keep_code: Read inline code, format specifiers and variables as text.

    Raises:
        PhrasemeError: If a file cannot be read, or if the arguments conflict.

    Examples:
        >>> annotator = phraseme.Annotator("en", lexicon=["red tape", "give up"])
        >>> annotator("She gave it up.").expressions[0]["spans"]
        [[4, 8], [12, 14]]
        >>> [annotation.joined() for annotation in annotator.pipe(["No red tape.", "No tape."])]
        ['No red_tape.', 'No tape.']
    """

    @accepts_language_pack
    def __init__(
        self,
        language: str | None = None,
        *,
        lexicon: LexiconSource | None = None,
        term_column: str | None = None,
        model: File | AnnotatorModel | None = None,
        unlisted: bool | None = None,
        overlaps: bool = False,
        threshold: float | None = None,
        gap: int | None = None,
        given_tags: bool = False,
        language_pack: File | None = None,
        tagger: File | None = None,
        corrections: File | None = None,
        lines: bool = False,
        keep_code: bool = False,
    ) -> None:
        _validate_options(lexicon is not None, unlisted, threshold, gap)
        if not isinstance(model, AnnotatorModel | None):
            model = AnnotatorModel.load(model)
        self.corrections = Corrections.read(Path(corrections)) if corrections else None
        custom_tagger = load_offset_tagger(tagger, None, self.corrections, keep_code)
        code = resolve_language(language).code if language and language != UNDETERMINED else None
        if custom_tagger:
            check_language(code, custom_tagger.language, f"the tagger {tagger}")
        if not code and (resource := model or custom_tagger):
            code = resource.language.code
        self.lexicon = None if lexicon is None else load_user_lexicon(lexicon, code, term_column)
        if not code and self.lexicon is not None:
            code = self.lexicon.about.get("language")
        if not (code := code or language):
            raise PhrasemeError(f"The language is not known. Set {format_language_choices()}.")
        pack = resolve_language(code)
        self.language, self.lines = pack, lines
        self.model = _select_model(model, pack, lexicon is not None)
        self.given_tags = given_tags or self.model.given_tags
        self.tagger = custom_tagger or load_offset_tagger(None, pack, self.corrections, keep_code)
        if unlisted is None:
            unlisted = model is not None or lexicon is None
        self._encoder, compiled = get_token_encoder(pack), None
        if self.lexicon is not None:
            compiled = compile_lexicon(self.lexicon.table, pack, self.tagger, gap, unlisted)
        self.segmentation = compiled.segmentation if compiled else None
        self._inner_sentence_ends = compiled.inner_sentence_ends if compiled else None
        options = DetectorOptions(unlisted, overlaps, threshold)
        self.detector = ExpressionDetector(self.model, self._encoder, compiled, options)
        # Paths are absolute, because a Spark executor has another working directory.
        self._arguments = AnnotatorArguments(
            lexicon=self.lexicon,
            model=model,
            unlisted=unlisted,
            overlaps=overlaps,
            threshold=threshold,
            gap=gap,
            given_tags=given_tags,
            language_pack=pack.path if pack.is_user_pack else None,
            tagger=Path(tagger).absolute() if tagger else None,
            corrections=Path(corrections).absolute() if corrections else None,
            lines=lines,
            keep_code=keep_code,
        )

    def __reduce__(self) -> tuple[object, ...]:
        """Pickle the arguments, from which another process builds its own annotator."""
        return partial(Annotator, self.language.code, **self._arguments), ()

    def __call__(self, text: str) -> Annotation:
        """Annotate one text.

        Args:
            text: Raw text.

        Returns:
            The text with its expressions.

        Raises:
            PhrasemeError: If the language has no tagger.
        """
        return self.annotate_batch([text])[0]

    def pipe(self, texts: Iterable[str]) -> Iterator[Annotation]:
        """Annotate texts in batches, which is many times faster than one call per text.

        Args:
            texts: Raw texts. They are consumed lazily.

        Returns:
            An iterator with one annotation per text, in order.

        Raises:
            PhrasemeError: If the language has no tagger.
        """
        batch: list[str] = []
        character_count = 0
        for text in texts:
            batch.append(text)
            character_count += len(text) + 1
            if character_count >= PIPE_BATCH_CHARACTERS:
                yield from self.annotate_batch(batch)
                batch, character_count = [], 0
        if batch:
            yield from self.annotate_batch(batch)

    def annotate_batch(self, texts: list[str]) -> list[Annotation]:
        columns, offsets = self.annotate_to_columns(list(map(self.mask_wraps, texts)))
        matches = columns.to_dicts()
        return [
            Annotation(text=text, expressions=matches[start:end])
            for text, (start, end) in zip(texts, pairwise(offsets), strict=True)
        ]

    def mask_wraps(self, text: str) -> str:
        """Return a text of the same length in which every line break ends a sentence."""
        if self._inner_sentence_ends:
            text = self._inner_sentence_ends.mask(text)
        return text if self.lines else mask_line_wraps(text)

    def annotate_to_columns(
        self, texts: list[str], foreign_spans: SpansByText | None = None
    ) -> tuple[AnnotationColumns, list[int]]:
        """Return the matches of all `texts`, and the offsets that group them by text."""
        batch, text_starts = self.annotate_texts(texts, foreign_spans)
        return batch.to_columns(self.compute_byte_spans(batch), batch.text.text, text_starts)

    def annotate_texts(
        self, texts: list[str], foreign_spans: SpansByText | None = None
    ) -> tuple[AnnotatedBatch, Array]:
        """Tag and annotate the concatenation of `texts`. Also return each text's byte offset.

        `texts` are results of `mask_wraps`. Nothing matches inside `foreign_spans`.
        """
        if not self.tagger:
            raise PhrasemeError(describe_detection_failure())
        encoded = [(text + "\n").encode(errors="replace") for text in texts]
        text_starts = np.array([0, *accumulate(map(len, encoded))][:-1], np.int64)
        excluded_offsets = [
            int(text_starts[index]) + offset
            for index, spans in sorted((foreign_spans or {}).items())
            for span in spans
            for offset in (span.start, span.end)
        ]
        return self.annotate_tagged(
            self.tagger(b"".join(encoded), self.segmentation), excluded_offsets
        ), text_starts

    def annotate_tagged(
        self, text: TaggedText, excluded_offsets: Sequence[int] = ()
    ) -> AnnotatedBatch:
        """Annotate `text`, except between each pair of the sorted byte `excluded_offsets`."""
        if self.corrections:
            text = apply_corrections(text, self.corrections)
        tokens = self._encoder.encode(text)
        result = self.detector.detect(tokens)
        runs = find_token_runs(result.matches, tokens, text)
        if excluded_offsets:
            starts = text.starts[runs.ranges[runs.offsets[:-1], 0]]
            is_kept = np.searchsorted(excluded_offsets, starts, "right") % 2 == 0
            names = result.names.take(is_kept.nonzero()[0])
            result = ScoredMatches(result.matches.take(is_kept), result.scores[is_kept], names)
            runs = find_token_runs(result.matches, tokens, text)
        return AnnotatedBatch(text, tokens, result, runs)

    def compute_byte_spans(self, batch: AnnotatedBatch) -> Array:
        has_prefixes = bool(self.language.prefix_slots)
        return compute_run_spans(batch.runs, batch.tokens, batch.text, has_prefixes)


def load_offset_tagger(
    spec: File | None,
    language: LanguagePack | None,
    corrections: Corrections | None = None,
    keep_code: bool = False,
) -> BuiltInTagger | None:
    """Call `load_tagger`, but raise for an external tagger, which reports no byte offsets."""
    if is_external_tagger(spec):
        raise PhrasemeError(
            f"`tagger` cannot be {spec} here. Tag the text with `phraseme.tag()` first, and pass "
            "`given_tags=True`."
        )
    tagger = load_tagger(spec, language, corrections, keep_code)
    assert isinstance(tagger, BuiltInTagger | None)
    return tagger


def validate_gap(gap: int) -> None:
    if not 0 <= gap <= MAX_ENTRY_GAP:
        raise PhrasemeError(f"`gap` must be between 0 and {MAX_ENTRY_GAP}, not {gap}.")


def _validate_options(
    has_lexicon: bool, unlisted: bool | None, threshold: float | None, gap: int | None
) -> None:
    if threshold is not None and not 0 <= threshold <= 1:
        raise PhrasemeError(f"`threshold` must be between 0 and 1, not {threshold}.")
    validate_gap(gap or 0)
    if not has_lexicon and (gap is not None or unlisted is False):
        raise PhrasemeError("`gap` and `unlisted=False` apply to a lexicon. Pass `lexicon`.")


def _select_model(
    model: AnnotatorModel | None, language: LanguagePack, has_lexicon: bool
) -> AnnotatorModel:
    if model:
        if model.language.code != language.code:
            raise PhrasemeError(
                f"`model` was trained for {model.language.name}, but the text's language is "
                f"{language.name}. Omit `language`, or pass another `model`."
            )
        return model
    if not has_lexicon and language.code == UNDETERMINED:
        raise PhrasemeError(describe_detection_failure())
    if not (has_lexicon or any(map(language.has_resource, (MODEL_FILE, BUILT_IN_LEXICON_FILE)))):
        raise PhrasemeError(f"No expressions ship for {language.name}. Pass `lexicon` or `model`.")
    return load_built_in_annotator_model(language)
