"""Build six of the shipped packs: python -m training.packs [--steps STEP ...] [LANGUAGE ...]

The steps are those of `phraseme train language`. With --test, nothing is built, and the shipped
taggers are scored on the test files.
"""

import argparse
from functools import partial

import numpy as np

from phraseme.formats.tagged.sentences import FORM, LEMMA, UPOS
from phraseme.languages import PACKS_DIRECTORY, LanguagePack, resolve_language
from phraseme.pack_training.builder import STEPS, PackSources, build_language_pack
from phraseme.runtime.arrays import compute_offsets
from phraseme.tagging.built_in import load_built_in_tagger
from phraseme.tagging.lemmatizer import WordListEntry
from training.dictionaries import iter_dictionary_rows, read_dictionary_entries
from training.headwords import classify_headwords
from training.resources import DATA_DIRECTORY, list_corpus_files
from training.treebank_conventions import read_converted_sentences

LANGUAGE_CODES = ["de", "es", "it", "pt", "nl", "ru"]
VECTOR_COUNT = 10_000
WIKTIONARY_TAGS = {"noun": "NOUN", "adj": "ADJ", "verb": "VERB", "adv": "ADV"}


def list_treebanks(code: str, split: str) -> list[str]:
    """Return the names of the language's treebank files for `split`: train, dev or test."""
    paths = (DATA_DIRECTORY / "treebanks").glob(f"{code}_*-ud-{split}.conllu.xz")
    return sorted(path.name.partition(".")[0] for path in paths)


def build_word_list(language: LanguagePack) -> list[WordListEntry]:
    """Return the morphological word list, and Wiktionary's lemmas of the tags that it lacks."""
    from training.morphology import read_word_list

    entries = list(read_word_list(language.code))
    listed_tags = {entry.tag for entry in entries}
    # "Darse" is a verb and a clitic to the tagger.
    reflexive_endings = tuple(f"r{word}" for word in language.reflexives if language.verb_clitics)
    for _, lemma, label, *_ in iter_dictionary_rows(f"en-{language.code}.wiktionary.tsv"):
        tag = WIKTIONARY_TAGS.get(label)
        is_reflexive = tag == "VERB" and lemma.endswith(reflexive_endings)
        if (
            tag
            and tag not in listed_tags
            and lemma.isalpha()
            and lemma.islower()
            and not is_reflexive
        ):
            entries.append(WordListEntry(lemma, lemma, tag))
    return list(dict.fromkeys(entries))


def read_sources(language: LanguagePack, steps: list[str]) -> PackSources:
    """Read what `steps` need. The tagger learns from the train and dev files."""
    import wordfreq

    from training.general import encode_words

    code, has_tagger_step = language.code, "tagger" in steps
    names = list_treebanks(code, "train") + list_treebanks(code, "dev") if has_tagger_step else []
    return PackSources(
        sentences=[item for name in names for item in read_converted_sentences(name, language)],
        corpus=list_corpus_files(code),
        frequencies=wordfreq.get_frequency_dict(code),
        word_list=build_word_list(language) if has_tagger_step else [],
        dictionary=read_dictionary_entries(code),
        encode_words=partial(encode_words, model_name="model_quantized"),
        vector_count=VECTOR_COUNT,
        classify_headwords=classify_headwords,
        learns_declension=False,  # `training.declension` has richer sources than the treebanks.
    )


def evaluate_tagger(language: LanguagePack, treebank_name: str) -> tuple[float, float]:
    """Return the UPOS and case-sensitive lemma accuracies on gold words, as percentages."""
    sentences = [
        sentence.get_words() for sentence in read_converted_sentences(treebank_name, language)
    ]
    words = [word for sentence in sentences for word in sentence]
    type_ids, word_types = load_built_in_tagger(language).tag_words(
        [word[FORM] for word in words], compute_offsets(np.array(list(map(len, sentences))))
    )
    predicted = np.array([word_type.split("\t")[1:] for word_type in word_types])[type_ids]
    gold = np.array([(word[LEMMA], word[UPOS]) for word in words])
    lemma_accuracy, tag_accuracy = 100 * (predicted == gold).mean(axis=0)
    return tag_accuracy, lemma_accuracy


def main() -> None:
    """Build or score the languages on the command line."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("languages", nargs="*", default=LANGUAGE_CODES)
    parser.add_argument("--steps", nargs="+", choices=STEPS, default=list(STEPS))
    parser.add_argument("--test", action="store_true")
    arguments = parser.parse_args()
    for language in map(resolve_language, arguments.languages):
        code = language.code
        if not arguments.test:
            sources = read_sources(language, arguments.steps)
            build_language_pack(PACKS_DIRECTORY / code, code, sources, tuple(arguments.steps))
            continue
        for name in list_treebanks(code, "test"):
            tag_accuracy, lemma_accuracy = evaluate_tagger(language, name)
            print(f"{name}: UPOS {tag_accuracy:.1f}, lemmas {lemma_accuracy:.1f}")


if __name__ == "__main__":
    main()
