"""Reading sentence pairs from line-aligned files, tables, TMX and XLIFF."""

from xml.sax.saxutils import escape

import pytest

from phraseme import PhrasemeError
from phraseme.formats.bitext import read_bitext
from support.bitexts import write_lines

TEXTS = [("Red tape, again & again.", "Encore la paperasse à l’école."), ("-Yes.", "=Oui.")]
# Each format's document template, and its template for one translation unit.
TMX = (
    '<tmx version="1.4"><header srclang="EN-US"/><body>{}</body></tmx>',
    '<tu><note>no</note><tuv xml:lang="fr-FR"><seg>{1}</seg></tuv>'
    '<tuv xml:lang="EN-US"><seg><bpt i="1">&lt;b></bpt>{0}<ept i="1">&lt;/b></ept></seg></tuv>'
    "</tu>",
)
XLIFF_1 = (
    '<xliff><file source-language="en" target-language="fr"><body>{}</body></file></xliff>',
    "<trans-unit><source><g>{0}</g></source><seg-source>no</seg-source><target>{1}</target>"
    "<alt-trans><target>non</target></alt-trans></trans-unit>",
)
XLIFF_2 = (
    '<xliff version="2.0" srcLang="en" trgLang="fr"><file>{}</file></xliff>',
    "<unit><segment><source>{0}</source><target><pc>{1}</pc></target></segment>"
    "<ignorable><source> </source></ignorable></unit>",
)


def read_pairs(*paths, languages=(None, None)):
    return [(pair.source, pair.target) for pair in read_bitext(paths, [], languages, 99).pairs]


def test_pair_with_an_empty_side_is_skipped_with_a_warning(tmp_path, caplog):
    paths = write_lines(tmp_path, [TEXTS[0], ("", "bonjour"), TEXTS[1]])
    bitext = read_bitext(paths, [], (None, None), 99)
    assert [pair[:3] for pair in bitext.pairs] == [(1, *TEXTS[0]), (3, *TEXTS[1])]
    assert bitext.warnings == ("Skipped 1 of the pairs, with one side empty: 2.",)
    assert bitext.swap_languages().sample(1).warnings == bitext.warnings
    assert not caplog.records


def test_unequal_line_counts_raise(tmp_path):
    source, target = write_lines(tmp_path, TEXTS)
    target.write_text("un\ndeux\ntrois\n")
    with pytest.raises(PhrasemeError, match=r"has 2 and .* has 3 lines"):
        read_pairs(source, target)


def test_trailing_blank_lines_are_ignored(tmp_path):
    source, target = write_lines(tmp_path, TEXTS)
    target.write_text("un\r\ndeux\r\n\r\n", "utf-16", newline="")
    assert [text for _, text in read_pairs(source, target)] == ["un", "deux"]


@pytest.mark.parametrize(
    ("name", "header", "row_template", "encoding"),
    [
        ("a.tsv", "", "{0}\t{1}\n", "utf-8"),
        ("a.tsv", "My pairs\n\nSource\tTarget\n", "{0}\t{1}\r\n\r\n", "utf-16"),
        ("a.tsv", "", "17\t{0}\t18\t{1}\n", "utf-8"),
        ("a.csv", "id;English;French\n", "1;{0};{1}\n", "cp1252"),
        ("a.csv", "target,source\n", '{1},"{0}"\n', "utf-8-sig"),
    ],
)
def test_tables(tmp_path, name, header, row_template, encoding):
    text = header + "".join(row_template.format(*pair) for pair in TEXTS)
    (tmp_path / name).write_bytes(text.encode(encoding))
    assert read_pairs(tmp_path / name) == TEXTS


def test_table_with_links_needs_no_language_column(tmp_path):
    path = tmp_path / "a.tsv"
    path.write_text("source\ttarget\tforward\tbackward\tlengths\nyes\toui\t0-0\t0-0\t1 1\n")
    bitext = read_bitext([path], [], (None, None), 99)
    assert bitext.pairs == [(1, "yes", "oui", "0-0", "0-0", "1 1", "")]
    assert bitext.languages == (None, None)


@pytest.mark.parametrize(
    ("name", "templates"), [("a.TMX", TMX), ("a.xlf", XLIFF_1), ("a.xliff", XLIFF_2)]
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_exchange_formats(tmp_path, name, templates, encoding):
    path, (document_template, unit_template) = tmp_path / name, templates
    units = "".join(unit_template.format(*map(escape, pair)) for pair in TEXTS)
    path.write_text(document_template.format(units), encoding)
    assert read_pairs(path) == TEXTS
    assert read_pairs(path, languages=("French", None)) == [pair[::-1] for pair in TEXTS]


def test_three_languages_require_a_choice(tmp_path):
    (tmp_path / "a.tsv").write_text("en\tde\tfr\nyes\tja\toui\n")
    with pytest.raises(PhrasemeError, match=r"has en, de, fr.*`target_language`"):
        read_pairs(tmp_path / "a.tsv")
    assert read_pairs(tmp_path / "a.tsv", languages=(None, "fr")) == [("yes", "oui")]
    assert read_pairs(tmp_path / "a.tsv", languages=(None, "German")) == [("yes", "ja")]
