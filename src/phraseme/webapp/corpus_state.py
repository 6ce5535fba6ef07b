"""The data that a review session derives from its corpus, filled in by a background task."""

from dataclasses import dataclass, field
from typing import Literal

from phraseme.webapp.entry_evidence import LoadedEvidence
from phraseme.webapp.explorer import CorpusExplorer
from phraseme.webapp.parallel_concordance import SentencePairIndex
from phraseme.webapp.tasks import TaskStatus


@dataclass
class CorpusLoadState:
    status: TaskStatus = field(default_factory=TaskStatus)
    corpus: CorpusExplorer | None = None
    evidence: LoadedEvidence | None = None
    pair_index: SentencePairIndex | None = None  # For a lexicon that was made from parallel text.

    @property
    def phase(self) -> Literal["pending", "concordance", "evidence", "finished"]:
        """The page fetches the entry and the notices again whenever this changes."""
        if not self.status.stage:
            return "finished"
        return "evidence" if self.evidence else "concordance" if self.corpus else "pending"
