"""Builders of small corpora and lexicons."""

import tempfile
from pathlib import Path

import phraseme


def format_conllu(sentences):
    """Return CoNLL-U text for sentences that are lists of (form, lemma, UPOS)."""
    lines = []
    for sentence in sentences:
        for token_id, (form, lemma, upos) in enumerate(sentence, 1):
            lines.append(f"{token_id}\t{form}\t{lemma}\t{upos}" + "\t_" * 6 + "\n")
        lines.append("\n")
    return "".join(lines)


def build_tagged_corpus(sentences, language="en", **read_options):
    """Index sentences that are lists of (form, lemma, UPOS), without running a tagger."""
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory, "corpus.conllu")
        path.write_text(format_conllu(sentences), "utf-8")
        return phraseme.index(path, language=language, **read_options)


def discover_all_candidates(texts, language="en", **options):
    """Map each expression in `texts` to its highest-ranked entry, with no count or score limit."""
    lexicon = phraseme.discover(iter(texts), language, all=True, min_count=1, **options)
    return {entry["expression"]: entry for entry in reversed(list(lexicon))}
