"""Convert treebank conventions that differ from the tokenizer's, or from a dictionary's."""

import re
from collections.abc import Iterator
from dataclasses import replace

from phraseme.formats.tagged.sentences import (
    FORM,
    ID,
    LEMMA,
    UPOS,
    ConlluRow,
    TreebankSentence,
    read_sentences,
)
from phraseme.languages import LanguagePack
from training.resources import get_treebank_path


def read_converted_sentences(name: str, language: LanguagePack) -> Iterator[TreebankSentence]:
    """Read the treebank split `name` in the conventions of the pack `language`."""
    for sentence in read_sentences(get_treebank_path(name)):
        if language.code == "nl":
            yield replace(sentence, rows=list(map(join_compound_lemma, sentence.rows)))
        elif language.code == "it":
            yield replace(sentence, rows=list(map(restore_punctuation_lemma, sentence.rows)))
        elif language.code == "pt":
            yield split_enclitics(sentence, language)
        else:
            yield sentence


def restore_punctuation_lemma(row: ConlluRow) -> ConlluRow:
    """Replace the lemma `[PUNCT]`, which a part of the MarkIT treebank gives every mark."""
    return (*row[:LEMMA], row[FORM], *row[LEMMA + 1 :]) if row[LEMMA] == "[PUNCT]" else row


def join_compound_lemma(row: ConlluRow) -> ConlluRow:
    """Remove the Dutch treebanks' morpheme boundaries: `staat_hervorming`, `toe_slaan`."""
    form = row[FORM].lower()
    *modifiers, head = row[LEMMA].split("_")
    if not (modifiers and head) or "_" in form:
        return row
    if row[UPOS] == "VERB":
        # A separated particle is a word of its own, so it is no part of the verb's lemma.
        prefix = "".join(modifiers) if form.startswith("".join(modifiers)) else ""
    else:
        # The form has the linking element, which the lemma omits.
        starts = (form.rfind(head.lower()[:length]) for length in range(len(head), 0, -1))
        prefix = form[: next((start for start in starts if start > 0), 0)]
        prefix = row[FORM][: len(prefix)] if modifiers[0][:1].isupper() else prefix
    return (*row[:LEMMA], prefix + head, *row[LEMMA + 1 :])


def split_enclitics(sentence: TreebankSentence, language: LanguagePack) -> TreebankSentence:
    """Replace a multiword token such as `fazê-lo` by the tokenizer's tokens, `fazê` and `-lo`."""
    rows: list[ConlluRow] = []
    for token, words in sentence.iter_tokens():
        match = re.fullmatch(f"(.+)({language.enclitics})", token[FORM])
        if match and len(words) == 2:
            pairs = zip(words, match.groups(), strict=True)
            rows += [(word[ID], form, *word[FORM + 1 :]) for word, form in pairs]
        else:
            rows += [token, *words] if len(words) > 1 else words
    return replace(sentence, rows=rows)
