"""A small English-French bitext, translated literally except for `red tape` and `take place`."""

from itertools import product

import polib

CLAUSES = [("We want", "Nous voulons"), ("We see", "Nous voyons"), ("They like", "Ils aiment")]
NOUNS = [
    ("house", "maison"),
    ("car", "voiture"),
    ("door", "porte"),
    ("table", "table"),
    ("town", "ville"),
]
EVENTS = [("meeting", "réunion"), ("party", "fête")]
ADJECTIVES = [("green", "verte"), ("red", "rouge"), ("black", "noire"), ("white", "blanche")]
ENDINGS = [
    ("", ""),
    (" today", " aujourd'hui"),
    (" here", " ici"),
    (" and a dog", " et un chien"),
    (" for you", " pour vous"),
    (" with a cat", " avec un chat"),
    (" in the sun", " dans le soleil"),
]


def fill_templates(source_template, target_template, *slots):
    """Return a sentence pair for every combination of the (English, French) fillers of `slots`."""
    filler_pairs = (zip(*fillers, strict=True) for fillers in product(*slots))
    return [
        (source_template.format(*english), target_template.format(*french))
        for english, french in filler_pairs
    ]


PAIRS = [
    *fill_templates(
        "{0} the {1} {2}{3}.", "{0} la {2} {1}{3}.", CLAUSES, ADJECTIVES, NOUNS, ENDINGS
    ),
    *fill_templates(
        "{} the {}{}.", "{} la {}{}.", CLAUSES, [*NOUNS, ("red tape", "paperasse")], ENDINGS
    ),
    *fill_templates("The {} takes place{}.", "La {} a lieu{}.", EVENTS + NOUNS, ENDINGS),
]


def write_lines(directory, pairs):
    """Write `pairs` as two line-aligned files, and return their paths."""
    paths = [directory / "source.txt", directory / "target.txt"]
    for path, lines in zip(paths, zip(*pairs, strict=True), strict=True):
        path.write_text("".join(f"{line}\n" for line in lines), "utf-8")
    return paths


def write_catalog(path, pairs, language="fr"):
    """Write `pairs` as a PO file, and return `path`."""
    catalog = polib.POFile()
    catalog.metadata = {"Language": language, "Content-Type": "text/plain; charset=utf-8"}
    catalog.extend(polib.POEntry(msgid=source, msgstr=target) for source, target in pairs)
    catalog.save(str(path))
    return path
