"""Inferring a category from UPOS tags, and translating categories to CUPT labels."""

import re
from collections.abc import Sequence
from functools import lru_cache

from phraseme.tagging.word_types import parse_word_type

# Matched in order against a match's tags, each followed by a space.
TAG_REGEXES = {
    "name": r"(PROPN )+(.* PROPN )?",
    "verb-particle": r"VERB (ADP|ADV) ",
    "verb-preposition": r"(PRON )?VERB (ADP |ADV )?ADP ",
    "idiom": r"(PRON )?(VERB|AUX) .*NOUN .*|.*NOUN VERB ",
    "connective": r"(ADP|ADV|SCONJ) (.* )?(ADP|SCONJ) ",
    "adverbial": r"(ADP|ADV) .*",
    "compound": r"(ADJ|NOUN|PROPN|NUM) (.* )?(NOUN|PROPN) |NOUN (.* )?(ADJ )?",
    "other": ".*",
}
# The labels of PARSEME 2.0, whose validator accepts no other. NV and AV are deverbal nouns and
# modifiers. LS.ICV is specific to Italian.
PARSEME_LABEL = re.compile(
    r"([NA]V\.)?(VID|IRV|IAV|MVC|LVC\.(full|cause)|IVPC\.(full|semi))"
    r"|(N|Pron|Adj|Adv|Adp|Conj|Det|Intj)ID|LS\.ICV"
)
CUPT_LABELS = {
    **dict.fromkeys(["compound", "name"], "NID"),
    **dict.fromkeys(["verb-particle", "VPC.full"], "IVPC.full"),
    "VPC.semi": "IVPC.semi",
    "verb-preposition": "IAV",
    "light-verb": "LVC.full",
    "idiom": "VID",
    "adverbial": "AdvID",
}
# For any other category, matched as TAG_REGEXES are.
CUPT_LABEL_REGEXES = {
    "IntjID": r"INTJ .*",
    "VID": r"(PRON )?(VERB|AUX) .*",
    "ConjID": r".*[CS]CONJ ",
    "AdpID": r"(ADP|ADV|ADJ|SCONJ) (.* )?ADP ",
    "DetID": r"DET (.* )?(ADP|DET|ADJ) ",
    "PronID": r"(DET |PRON )+",
    "AdvID": r"(ADP|ADV|CCONJ|SCONJ|PART) .*",
    "AdjID": r"ADJ (.* )?ADJ ",
    "NID": ".*",
}


def infer_category(types: Sequence[str]) -> str:
    """Return the category for a match with these word types, if no lexicon gives one."""
    return _match_category("".join([parse_word_type(word_type).upos + " " for word_type in types]))


@lru_cache(4096)
def _match_category(tags: str) -> str:
    return next(category for category, regex in TAG_REGEXES.items() if re.fullmatch(regex, tags))


@lru_cache(4096)
def get_cupt_label(category: str, tags: tuple[str, ...] = ()) -> str:
    """Return PARSEME's label for `category`, or if it has none, for a match with UPOS `tags`."""
    if PARSEME_LABEL.fullmatch(category):
        return category
    if category in CUPT_LABELS:
        return CUPT_LABELS[category]
    text = "".join(f"{tag} " for tag in tags)
    label = next(label for label, regex in CUPT_LABEL_REGEXES.items() if re.fullmatch(regex, text))
    return "ConjID" if category == "connective" and label != "AdpID" else label
