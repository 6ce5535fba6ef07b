"""The recall of Hebrew glossary entries after each prefix: python -m benchmarks.hebrew_prefixes

The entries are a seeded sample of the dictionary's two-word expressions. Each is put into one
model-written sentence per prefix, and counts if a match covers exactly its letters.
"""

import lzma
import random
import re

import phraseme
from training.resources import DATA_DIRECTORY

ENTRY_COUNT, SEED = 200, 0
TEMPLATES = [
    "הם עוסקים ב{} כבר שנים.",
    "המאמר מתייחס ל{} בהרחבה.",
    "הדבר מוגדר כ{} בחוק החדש.",
    "הבעיה נובעת מ{} בלבד.",
    "אתמול דיברנו על ה{} בישיבה.",
    "הספר מזכיר נושאים רבים ו{} ביניהם.",
    "כולם יודעים ש{} זה עניין חשוב.",
    "הם עוסקים במחקר וב{} כבר שנים.",
    "המאמר מתייחס לכך ול{} בהרחבה.",
    "הבעיה נובעת מכך ומ{} גם יחד.",
    "הישיבה נגמרה וה{} עדיין על הפרק.",
    "נראה שב{} יש בעיה.",
    "נראה של{} יש חשיבות רבה.",
    "ברור שה{} עדיין על הפרק.",
    "הכול השתנה כש{} עלה לדיון.",
    "הכול השתנה וכשב{} התגלתה בעיה עצרנו.",
]


def sample_entries() -> list[str]:
    """Return two-word entries that start with no article, since every prefix must fit them."""
    with lzma.open(DATA_DIRECTORY / "dictionaries/mwe-he.tsv.xz", "rt", encoding="utf-8") as file:
        expressions = sorted({line.rstrip("\n").split("\t")[0] for line in file})
    entries = [text for text in expressions if re.fullmatch("(?!ה)[א-ת]{2,} [א-ת]{2,}", text)]
    return random.Random(SEED).sample(entries, ENTRY_COUNT)


def main() -> None:
    entries = sample_entries()
    annotator = phraseme.Annotator("he", lexicon=entries)
    total_count = 0
    for template in TEMPLATES:
        start = template.index("{")
        prefix = template[:start].rpartition(" ")[2]
        # A match includes its article.
        first_offsets = (start, start - prefix.endswith("ה"))
        annotations = annotator.pipe(map(template.format, entries))
        match_count = sum(
            any(
                match["spans"][0][0] in first_offsets
                and match["spans"][-1][1] == start + len(entry)
                for match in annotation.expressions
            )
            for entry, annotation in zip(entries, annotations, strict=True)
        )
        total_count += match_count
        print(f"{prefix}: {match_count / len(entries):.1%}")
    print(f"All prefixes: {total_count / len(entries) / len(TEMPLATES):.1%}")


if __name__ == "__main__":
    main()
