"""Score the linking of separated particles against treebanks: python -m benchmarks.particles

A link is right if the treebank has the relation `compound:prt` between the same two words. The
words are the treebank's, and the tags and lemmas are the built-in tagger's.
"""

import argparse

import numpy as np

from phraseme.formats.tagged.sentences import DEPREL, FORM, HEAD, read_sentences
from phraseme.languages import resolve_language
from phraseme.runtime.arrays import compute_offsets, to_arrow_strings
from phraseme.tagging.built_in import TaggedText, load_built_in_tagger
from phraseme.tagging.particles import find_particle_indexes, link_particles
from training.resources import get_treebank_path

TREEBANKS = ("de_gsd", "nl_alpino", "nl_lassysmall")

Link = tuple[int, int]  # the word indexes of a verb and its particle


def find_links(name: str) -> tuple[list[str], set[Link], set[Link]]:
    """Return the forms of the treebank split `name`, its gold links, and the predicted ones."""
    language = resolve_language(name[:2])
    sentences = [sentence.get_words() for sentence in read_sentences(get_treebank_path(name))]
    offsets = compute_offsets(np.array(list(map(len, sentences))))
    gold = {
        (start + int(word[HEAD]) - 1, index)
        for start, words in zip(offsets.tolist(), sentences, strict=False)
        for index, word in enumerate(words, start)
        if word[DEPREL] == "compound:prt"
    }
    forms = [word[FORM] for words in sentences for word in words]
    type_ids, types = load_built_in_tagger(language).tag_words(forms, offsets)
    zeros = np.zeros(len(forms), np.int32)
    text = TaggedText(b"", to_arrow_strings(types), type_ids, zeros, zeros, offsets)
    text = link_particles(text, language)
    particles = find_particle_indexes(text.types.to_pylist(), text.type_ids).tolist()
    return forms, gold, {link for link in enumerate(particles) if link[1] >= 0}


def main() -> None:
    """Print precision and recall for each treebank."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--split", default="dev", choices=["dev", "test"])
    split = parser.parse_args().split
    for treebank in TREEBANKS:
        _, gold, predicted = find_links(f"{treebank}-ud-{split}")
        hit_count = len(gold & predicted)
        precision, recall = hit_count / len(predicted), hit_count / len(gold)
        print(f"{treebank}: precision {precision:.3f}, recall {recall:.3f}, of {len(gold)} links")


if __name__ == "__main__":
    main()
