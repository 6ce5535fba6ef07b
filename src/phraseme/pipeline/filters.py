"""The options that drop entries by their forms."""

from dataclasses import dataclass
from typing import Self

import pyarrow as pa

from phraseme.formats.word_lists import WordList
from phraseme.lexicon.filters import EntryForms
from phraseme.lexicon.loading import load_word_list
from phraseme.pipeline.config import DiscoveryConfig
from phraseme.runtime.arrays import Array


@dataclass(frozen=True)
class EntryFilter:
    """The loaded values of `containing`, `exclude` and `stop_words`. False if all are empty."""

    containing: list[str]
    excluded_forms: list[str]
    stop_words: list[str]
    warnings: tuple[str, ...]

    @classmethod
    def load(cls, config: DiscoveryConfig, language: str) -> Self:
        """Read the word lists of `config`, choosing their columns by the corpus's `language`."""

        def load_lists(paths: tuple[str, ...], term_column: str | None) -> list[WordList]:
            # An entry that a glossary rejects has been reviewed too, so it is also dropped.
            return [
                load_word_list(
                    path, language=language, term_column=term_column, include_rejected=True
                )
                for path in paths
            ]

        glossaries = load_lists(config.exclude, config.term_column)
        stop_lists = load_lists(config.stop_words, None)
        return cls(
            list(config.containing),
            [form for word_list in glossaries for form in word_list.forms],
            [form for word_list in stop_lists for form in word_list.forms],
            tuple(text for word_list in glossaries + stop_lists for text in word_list.warnings),
        )

    def __bool__(self) -> bool:
        return bool(self.containing or self.excluded_forms or self.stop_words)

    def find_dropped(self, entries: pa.Table) -> dict[str, Array]:
        """Return, for each option in use, the mask of the `entries` that it drops."""
        forms, masks = EntryForms(entries), {}
        if self.containing:
            masks["containing"] = ~forms.match_substring(self.containing)
        if self.excluded_forms:
            masks["exclude"] = forms.match_exactly(self.excluded_forms)
        if self.stop_words:
            masks["stop_words"] = forms.match_any_word(self.stop_words)
        return masks
