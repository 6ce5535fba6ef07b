"""Categories against STREUSLE (Schneider and others): python -m benchmarks.categories [SPLIT...]

Only the expressions in the default lexicon of English Europarl are evaluated.
"""

import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence

from sklearn.metrics import classification_report

import phraseme
from phraseme.formats.sheets import read_rows
from training.resources import DATA_DIRECTORY, list_europarl_files, load_scoring_tool

STREUSLE_DIRECTORY = DATA_DIRECTORY / "annotated" / "en-streusle"
MWE_COLUMN = 10
# Keys are the first five characters of a label, so `V.LVC` includes `V.LVC.full`.
CATEGORY_BY_LABEL = {
    "N": "compound",
    "V.VPC": "verb-particle",
    "V.IAV": "verb-preposition",
    "V.LVC": "light-verb",
    "V.VID": "idiom",
    **dict.fromkeys(["PP", "ADV"], "adverbial"),
    **dict.fromkeys(["P", "SCONJ", "CCONJ"], "connective"),
}

normalize = load_scoring_tool().normalize


def iter_gold_expressions(split: str) -> Iterator[tuple[str, str, str]]:
    """Yield the normalized forms, normalized lemmas and category of each occurrence in `split`."""
    # Both are keyed by (sentence number, MWE ID). Only an MWE's first token has its label.
    token_rows: dict[tuple[int, str], list[list[str]]] = defaultdict(list)
    categories: dict[tuple[int, str], str | None] = {}
    sentence_number = 0
    for row in read_rows(STREUSLE_DIRECTORY / f"{split}.cupt.xz"):
        sentence_number += row[0] == "1"
        if len(row) <= MWE_COLUMN or not row[MWE_COLUMN][0].isdigit():
            continue
        for code in row[MWE_COLUMN].split(";"):
            mwe_id, _, label = code.partition(":")
            token_rows[sentence_number, mwe_id].append(row)
            categories.setdefault((sentence_number, mwe_id), CATEGORY_BY_LABEL.get(label[:5]))
    for key, rows in token_rows.items():
        if category := categories[key]:
            forms, lemmas = " ".join(row[1] for row in rows), " ".join(row[2] for row in rows)
            yield normalize(forms), normalize(lemmas), category


def match_categories(
    lexicon: phraseme.Lexicon, splits: Sequence[str]
) -> list[tuple[str, str, str]]:
    """Return the distinct (lemmas, gold category, predicted category) of the shared expressions."""
    # The order is reversed so that the highest-ranked entry wins a duplicate key.
    predictions = {
        normalize(entry[column]): entry["category"].replace("name", "compound")
        for entry in reversed(list(lexicon))
        for column in ("lemmas", "expression")
    }
    matches = {
        (lemmas, gold_category, predicted_category)
        for split in splits
        for forms, lemmas, gold_category in iter_gold_expressions(split)
        if (predicted_category := predictions.get(lemmas) or predictions.get(forms))
    }
    return sorted(matches)


def main(*splits: str) -> None:
    lexicon = phraseme.discover(list_europarl_files("en"), corpus_only=True)
    matches = match_categories(lexicon, splits or ["test"])
    _, gold, predicted = zip(*matches, strict=True)
    labels = sorted(set(CATEGORY_BY_LABEL.values()))
    print(classification_report(gold, predicted, labels=labels, digits=3, zero_division=0))


if __name__ == "__main__":
    main(*sys.argv[1:])
