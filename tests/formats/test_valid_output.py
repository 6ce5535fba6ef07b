"""CoNLL-U and CUPT output, against UD's validator and PARSEME's categories."""

import re
import unicodedata

import conllu
import pytest
from udtools import Validator

import phraseme
from phraseme.annotation.categories import get_cupt_label
from phraseme.tags import CATEGORIES

ODD_SPACES = "\t\x0b\x0c\x1c\x1f\x85\xa0\u1680\u2003\u200b\u2028\u2029\u202f\u3000\ufeff"
TEXTS = {
    "fr": unicodedata.normalize("NFD", "Il a été au fond du café, à côté des élèves.\r\n")
    + "".join(f"Au{space}fond, 10{space}000 {space} fois.{space}\n" for space in ODD_SPACES),
    "en": "# The cafe\u0301 can't cut red tape _ \u212b \u0301 x.\n`a\xa0b` \xa0\n",
    # The points of the first letter are not in canonical order, and U+FB2A is decomposed by NFC.
    "he": "ב\u05bc\u05b5ית ספר \ufb2aל הילדים ובבית\u200f הספר שלהם.\n",
}
ENTRIES = {"fr": "au fond", "en": "red tape", "he": "בית ספר"}


def is_valid(path):
    """Run UD's validator at level 1 on the first ten columns."""
    lines = path.read_bytes().split(b"\n")
    copy = path.with_name("columns.conllu")
    copy.write_bytes(b"\n".join(b"\t".join(line.split(b"\t")[:10]) for line in lines))
    return Validator(level=1).validate_files([str(copy)]).passed()


@pytest.mark.parametrize("language", TEXTS)
def test_every_command_writes_valid_conllu(tmp_path, language):
    (source := tmp_path / "in.txt").write_bytes(TEXTS[language].encode())
    names = ["tag.conllu", "convert.conllu", "search.conllu", "search.cupt", "annotate.cupt"]
    paths = [tmp_path / name for name in names]
    phraseme.tag(source, language, output=paths[0])
    phraseme.convert(source, paths[1], language=language)
    for path in paths[2:4]:
        phraseme.search("[form=.+]", source, language=language, output=path)
    phraseme.annotate(source, language, lexicon=[ENTRIES[language]], output=paths[4])
    assert [path.name for path in paths if not is_valid(path)] == []
    if language != "en":
        assert re.search(r"(?m)^\d+-\d+\t", paths[0].read_text("utf-8"))


def test_invalid_cells_of_tagged_input_are_repaired(tmp_path):
    rows = [
        "1-2\ta u" + "\t_" * 8,
        "1\ta\u0300\t\tADP\tP REP\t_\t_\t_\t_\t_",
        "2\t le \tle  la\tDET\t_\t_\t_\t_\t_\tNote=a b",
        "3\t10\xa0000\t10 000\tNUM\t_\t_\t_\t_\t_\t_",
    ]
    (source := tmp_path / "in.conllu").write_text("\n".join(rows) + "\n\n", "utf-8")
    assert not is_valid(source)
    phraseme.convert(source, output := tmp_path / "out.conllu", language="fr")
    assert is_valid(output)
    assert output.read_text("utf-8").splitlines()[:4] == [
        "1-2\tau" + "\t_" * 8,
        "1\tà\t_\tADP\tP_REP\t_\t_\t_\t_\t_",
        "2\tle\tle la\tDET\t_\t_\t_\t_\t_\tNote=a b",
        rows[3],
    ]


def test_every_category_has_a_parseme_label():
    assert {category: get_cupt_label(category) for category in CATEGORIES} == {
        "compound": "NID",
        "name": "NID",
        "adverbial": "AdvID",
        "connective": "ConjID",
        "other": "NID",
        "verb-particle": "IVPC.full",
        "verb-preposition": "IAV",
        "light-verb": "LVC.full",
        "idiom": "VID",
        "word": "NID",
    }
    assert get_cupt_label("NV.LVC.full") == "NV.LVC.full"
    assert get_cupt_label("my category", ("VERB", "DET", "NOUN")) == "VID"


def test_cupt_labels_follow_the_tags():
    text = "Hello.\nThey met in spite of the red tape, even though it rained."
    lexicon = ["in spite of", "red tape", "even though"]
    output = phraseme.annotate(text, "en", lexicon=lexicon, threshold=0, to="cupt")
    words = conllu.parse(output)[1]
    labels = [word["parseme:mwe"] for word in words if ":" in word["parseme:mwe"]]
    assert labels == ["1:AdpID", "2:NID", "3:ConjID"]
