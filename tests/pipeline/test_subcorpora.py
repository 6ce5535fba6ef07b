import csv
import json
import math

import pytest

import phraseme

DOCUMENTS = [
    (2001, "We cut red tape."),
    (2002, "More red tape came, and red-tape rules."),
    (2001, "We cut red tape."),
    (2003, "Nothing at all happened."),
]


def write_corpus(corpus_format, directory):
    """Write DOCUMENTS. Return the corpus's path, and the value of `by` that selects the year."""
    if corpus_format == "directories":
        for index, (year, text) in enumerate(DOCUMENTS):
            (directory / str(year)).mkdir(exist_ok=True)
            (directory / str(year) / f"{index}.txt").write_text(text)
        return directory, "folder"
    path = directory / f"corpus.{corpus_format}"
    with path.open("w", newline="") as file:
        if corpus_format == "csv":
            rows = [("Year", "text"), ("2001.0", DOCUMENTS[0][1]), *DOCUMENTS[1:]]
            csv.writer(file, delimiter=";").writerows(rows)
        else:
            file.writelines(format_document(corpus_format, *document) for document in DOCUMENTS)
    return path, "year"


def format_document(corpus_format, year, text):
    if corpus_format == "jsonl":
        return json.dumps({"year": year, "text": text}) + "\n"
    conllu = phraseme.tag(text, "en")
    if corpus_format == "conllu":
        return f"# newdoc\n# meta::year = {year}\n{conllu}"
    rows = (line.split("\t") for line in conllu.splitlines() if line[:1].isdigit())
    tokens = "".join(f"{form}\t{upos}\t{lemma}\n" for _, form, lemma, upos, *_ in rows)
    return f'<doc year="{year}">\n<s>\n{tokens}</s>\n</doc>\n'


@pytest.mark.parametrize("shard_size", [10, 10_000])
@pytest.mark.parametrize("corpus_format", ["directories", "csv", "jsonl", "conllu", "vrt"])
def test_counts_and_keyness_by_year(corpus_format, shard_size, tmp_path, tmp_path_factory):
    path, field = write_corpus(corpus_format, tmp_path)
    index = tmp_path_factory.mktemp("index")
    phraseme.index(path, index, language="en", shard_size=shard_size)
    lexicon = phraseme.discover(index, all=True, min_count=1, by=field, containing="tape")
    entry = lexicon[lexicon.expressions.index("red tape")]
    assert [entry[f"count{suffix}"] for suffix in ("", "_2001", "_2002", "_2003")] == [4, 2, 2, 0]
    assert entry["keyness_2001"] == round(math.log2(2 / 8 / (2 / 11)), 2)


def test_unknown_field_error_lists_the_fields(tmp_path):
    path, _ = write_corpus("csv", tmp_path)
    with pytest.raises(phraseme.PhrasemeError, match="file, folder, year"):
        phraseme.discover(path, "en", all=True, by="author")
