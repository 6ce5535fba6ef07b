"""Tagged corpora as other tools write them, through the public functions."""

from pathlib import Path

import pytest

import phraseme
from support.corpora import format_conllu

CUPT_WITH_SPACES = """\
# global.columns = ID FORM LEMMA UPOS XPOS FEATS HEAD DEPREL DEPS MISC PARSEME:MWE
# newdoc id = a
# text = au fond, oui
1-2 au _ _ _ _ _ _ _ _ *
1 à à ADP P _ 3 case 3:case _ 1:AdvID
2 le le DET D Gender=Masc 3 det _ _ 1
3 fond fond NOUN N _ 0 root _ SpaceAfter=No 1;2:X
3.1 est être AUX _ _ _ _ 3:cop _ *
4 , , PUNCT _ _ 3 punct _ _ *
5 oui oui INTJ _ _ 3 discourse _ _ 2

"""
CUPT = "".join(
    line if line.startswith("#") else line.replace(" ", "\t")
    for line in CUPT_WITH_SPACES.splitlines(keepends=True)
)
PENN_SENTENCES = [
    [("The", "the", "DT"), ("red", "red", "JJ"), ("tapes", "tape", "NNS"), (".", ".", ".")],
    [("Cut", "cut", "VB"), ("red", "red", "JJ"), ("tape", "tape", "NN"), ("!", "!", ".")],
]


def format_sample(word_template, separator, sentence_template="{}\n", file_template="{}"):
    """Format PENN_SENTENCES. `word_template` may use {id}, {form}, {lemma} and {tag}."""
    sentences = (
        separator.join(
            word_template.format(id=word_id, form=form, lemma=lemma, tag=tag)
            for word_id, (form, lemma, tag) in enumerate(sentence, 1)
        )
        for sentence in PENN_SENTENCES
    )
    return file_template.format("".join(map(sentence_template.format, sentences)))


S_ELEMENT = "<s>\n{}\n</s>\n"
SAMPLES = {
    "conllx": format_sample("{id}\t{form}\t{lemma}\t{tag}\t{tag}\t_\t0\tdep\t_\t_", "\n", "{}\n\n"),
    "treetagger": format_sample("{form}\t{tag}\t{lemma}", "\n").replace("\t.\t", "\tSENT\t"),
    "cwb": format_sample("{form}\t{lemma}\t{tag}", "\n", S_ELEMENT, '<text id="a">\n{}</text>\n'),
    "sketch": format_sample("{form}\t{tag}\t{lemma}-x", "\n<g/>\n", S_ELEMENT, "<doc>\n{}</doc>\n"),
    "pwac": format_sample("{form}\t{lemma}\t{tag}\t{id}\t0\tdep", "\n", S_ELEMENT),
    "moses": format_sample("{form}|{lemma}|{tag}|", " "),
    "wordtag": format_sample("{form}/{tag}", " "),
    "underscore": format_sample("{form}_{tag}", " "),
    "xml": format_sample(
        '<w surface="{form}" lemma="{lemma}" pos="{tag}"/>', "", "<s>{}</s>", "<corpus>{}</corpus>"
    ),
}


def list_words(corpus):
    """Return the sentence number and the form of each word."""
    return [(line["sentence"], line["match"]) for line in phraseme.search("[form=.+]", corpus)]


@pytest.mark.parametrize("line_break", ["\n", "\r\n"])
@pytest.mark.parametrize("name", SAMPLES)
def test_format_is_detected_from_content_and_tags_are_mapped(tmp_path, name, line_break):
    (tmp_path / "a.txt").write_bytes(SAMPLES[name].replace("\n", line_break).encode())
    corpus = phraseme.index(tmp_path / "a.txt", language="en")
    assert list_words(corpus) == [
        (number, form) for number, words in enumerate(PENN_SENTENCES, 1) for form, _, _ in words
    ]
    for pattern in ("ADJ NOUN", "JJ [tag=NN.*]"):
        counts = phraseme.search(pattern, corpus).counts()
        assert [(entry["lemmas"], entry["count"]) for entry in counts] == [("red tape", 2)]


@pytest.mark.parametrize("shard_size", [1, 10_000])
def test_cupt_and_conllu_conversion_is_lossless(tmp_path, shard_size):
    text = CUPT + CUPT.partition("\n")[2] * 200
    (tmp_path / "a.cupt").write_text(text, "utf-8")
    phraseme.convert(tmp_path / "a.cupt", tmp_path / "b.cupt", shard_size=shard_size)
    assert (tmp_path / "b.cupt").read_text("utf-8") == text
    phraseme.convert(tmp_path / "a.cupt", tmp_path / "b.conllu")
    phraseme.convert(tmp_path / "b.conllu", tmp_path / "c.conllu", shard_size=shard_size)
    expected = [line.rsplit("\t", 1)[0] for line in text.splitlines()[1:]]
    assert (tmp_path / "c.conllu").read_text("utf-8").splitlines() == expected


def test_multiword_token_is_matched_as_words_and_displayed_as_a_token(tmp_path):
    (tmp_path / "a.cupt").write_text(CUPT, "utf-8")
    (line,) = phraseme.search("ADP DET NOUN", tmp_path / "a.cupt", "fr")
    assert (line["match"], line["right"], line["words"]) == ("au fond", ", oui", "1,2,3")


@pytest.mark.parametrize("name", ["xml", "taggedplaincorpus"])
def test_overlapping_and_discontinuous_annotations_round_trip(tmp_path, name):
    (tmp_path / "a.cupt").write_text(CUPT, "utf-8")
    phraseme.convert(tmp_path / "a.cupt", tmp_path / f"b.{name}")
    phraseme.convert(tmp_path / f"b.{name}", tmp_path / "c.cupt")
    rows = [line.split("\t") for line in (tmp_path / "c.cupt").read_text("utf-8").splitlines()]
    assert [row[10] for row in rows if len(row) > 1] == ["1:1", "1", "1;2:2", "*", "2"]


@pytest.mark.parametrize(
    ("valid_text", "malformed_text", "message"),
    [
        ("2\tb", "2-1\tb", "a.conllu:5: found the ID '2-1'"),
        ("b\tb\t", "b b ", "a.conllu:5: found 8"),
    ],
)
def test_malformed_row_is_reported_or_skipped(cli, valid_text, malformed_text, message):
    sentences = [[("a", "a", "ADJ"), (noun, noun, "NOUN")] for noun in "xbz"]
    Path("a.conllu").write_text(format_conllu(sentences).replace(valid_text, malformed_text))
    _, _, errors = cli("search", "NOUN", "a.conllu")
    assert message in errors
    assert "--skip-bad" in errors
    _, output, warnings = cli("search", "NOUN", "a.conllu", "--skip-bad")
    assert [line.split("\t")[1] for line in output.splitlines()[1:]] == ["x", "z"]
    assert "Skipped 1 bad sentence" in warnings


def test_unknown_tag_set_needs_patterns_over_native_tags(tmp_path):
    (tmp_path / "a.moses").write_text("de|de|Art rode|rood|Adj draad|draad|Sub\n" * 3)
    with pytest.raises(phraseme.PhrasemeError, match="tag set"):
        phraseme.discover(tmp_path / "a.moses")
    (entry,) = phraseme.discover(tmp_path / "a.moses", patterns="[tag=Adj] [tag=Sub]")
    assert (entry["expression"], entry["pattern"], entry["count"]) == ("rode draad", "Adj Sub", 3)


def test_prose_with_slashes_and_tabs_is_read_as_raw_text(tmp_path):
    (tmp_path / "a.txt").write_text("Q:\tWhat is TCP/IP for?\nA:\tIt is for the net.\n" * 9)
    assert (4, "net") in list_words(tmp_path / "a.txt")


def test_treetagger_cardinals_keep_their_shared_lemma(tmp_path):
    path = tmp_path / "a.moses"
    path.write_text("in|in|IN 1932|@card@|CD\nin|in|IN 200|@card@|CD\n")
    [entry] = phraseme.search("[pos=IN] [pos=CD]", path, language="en", group_by="lemma").counts()
    assert (entry["lemmas"], entry["count"]) == ("in @card@", 2)
