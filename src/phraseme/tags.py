"""The universal part-of-speech (UPOS) tags with their ids, and the categories of expressions."""

# Models store tag ids, so the order is fixed.
TAGS = (
    *("ADJ", "ADP", "ADV", "AUX", "CCONJ", "DET", "INTJ", "NOUN", "NUM"),
    *("PART", "PRON", "PROPN", "PUNCT", "SCONJ", "SYM", "VERB", "X"),
)
TAG_IDS = {tag: tag_id for tag_id, tag in enumerate(TAGS)}
CONTENT_TAGS = ("ADJ", "NOUN", "PROPN", "VERB", "X")

NON_VERBAL_CATEGORIES = ("compound", "name", "adverbial", "connective")
VERBAL_CATEGORIES = ("verb-particle", "verb-preposition", "light-verb", "idiom")
# Models store category ids too. "word" is a single word of any tag, which only `terms` lists.
CATEGORIES = (*NON_VERBAL_CATEGORIES, "other", *VERBAL_CATEGORIES, "word")
TERM_CATEGORIES = ("word", "compound", "name")


def get_tag_ids(*tags: str) -> list[int]:
    return [TAG_IDS[tag] for tag in tags]
