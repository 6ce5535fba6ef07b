"""Training a pack's tagger, with the morphology that a list of attested forms adds."""

from collections.abc import Collection
from dataclasses import replace

from phraseme.formats.tagged.sentences import TreebankSentence
from phraseme.languages import LanguagePack
from phraseme.pack_training.inflections import induce_word_list
from phraseme.tagging.lemmatizer import WordListEntry
from phraseme.tagging.model import TaggerModel
from phraseme.tagging.training.sgd import EPOCH_COUNT
from phraseme.tagging.training.tagger import iter_lemma_examples, train_tagger_model

# A large treebank needs fewer epochs: training reads about this many words in all.
TRAINING_WORD_COUNT = 2_000_000
MIN_EPOCH_COUNT = 5


def train_pack_tagger(
    sentences: list[TreebankSentence],
    language: LanguagePack,
    word_list: list[WordListEntry],
    forms: Collection[str],
) -> TaggerModel:
    """Train with the tokenization keys of `language`. `forms` are attested lowercase words."""
    tokens = list(iter_lemma_examples(sentences))
    epoch_count = round(TRAINING_WORD_COUNT / max(len(tokens), 1))
    induced_list = induce_word_list(tokens, word_list, forms)
    model = train_tagger_model(
        sentences,
        language,
        induced_list,
        epoch_count=min(max(epoch_count, MIN_EPOCH_COUNT), EPOCH_COUNT),
        may_be_exhaustive=len(induced_list) == len(word_list),
    )
    return replace(model, lemmatizer=replace(model.lemmatizer, inflects_last_part=True))
