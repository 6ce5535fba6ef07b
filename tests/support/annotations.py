"""A small lexicon, and readable views of annotations."""

import conllu

GLOSSARY = ["red tape", "give up", "take into account", "make a decision", "make up one's mind"]


def list_matches(annotation):
    """Return (expression, matched text) pairs, with … for a gap."""
    text = annotation["text"]
    return [
        (match["expression"], "…".join(text[start:end] for start, end in match["spans"]))
        for match in annotation["expressions"]
    ]


def parse_cupt_matches(cupt):
    """Return, for each sentence, the sorted tuples of 0-based token indexes of its expressions."""
    sentences = []
    for rows in conllu.parse(cupt):
        indexes_by_id = {}
        for index, row in enumerate(rows):
            for code in filter(None, row["parseme:mwe"].strip("*").split(";")):
                indexes_by_id.setdefault(code.partition(":")[0], []).append(index)
        sentences.append(sorted(map(tuple, indexes_by_id.values())))
    return sentences
