"""Reading TMX, XLIFF, gettext catalogs and directories of them, as translators' tools save them."""

import polib
import pytest
from hypothesis import given
from hypothesis import strategies as st

import phraseme
from phraseme.formats.bitext import read_bitext
from phraseme.formats.segments.registry import is_bitext, read_units
from support.bitexts import PAIRS, write_catalog

XLIFF = (
    '<xliff xmlns:sdl="s"><file source-language="en-US" target-language="fr-FR">{}</file></xliff>'
)
XLIFF_2 = '<xliff version="2.0" srcLang="en" trgLang="fr"><file>{}</file></xliff>'


def write_tmx(path, *units, source_language="en"):
    variants = (
        "".join(f'<tuv xml:lang="{tag}"><seg>{text}</seg></tuv>' for tag, text in unit.items())
        for unit in units
    )
    body = "".join(f"<tu>{unit}</tu>" for unit in variants)
    path.write_text(f'<tmx><header srclang="{source_language}"/><body>{body}</body></tmx>', "utf-8")
    return path


def read_pairs(path, languages=(None, None)):
    return [(pair.source, pair.target) for pair in read_bitext([path], [], languages, 99).pairs]


def format_trados_unit(sources, targets, definitions=""):
    def format_segments(texts):
        return " ".join(f'<mrk mtype="seg" mid="{i}">{text}</mrk>' for i, text in enumerate(texts))

    return (
        f"<trans-unit><source>{' '.join(sources)}</source>"
        f"<seg-source><g>{format_segments(sources)}</g></seg-source>"
        f"<target><g>{format_segments(targets)}</g></target>{definitions}</trans-unit>"
    )


def test_trados_file_gives_a_pair_for_each_translated_segment(tmp_path):
    tracked = '<mrk mtype="x-sdl-deleted">charge</mrk><mrk mtype="x-sdl-added">compte</mrk>'
    unit = format_trados_unit(
        ["Cut red tape.", "Not yet.", "Take it into account.", "Wrong."],
        ["Moins de paperasse.", "", f"Prenez-le en {tracked}.", "Faux."],
        '<sdl:seg-defs><sdl:seg id="3" conf="RejectedTranslation"/></sdl:seg-defs>',
    )
    (tmp_path / "a.sdlxliff").write_text(XLIFF.format(unit))
    assert read_pairs(tmp_path / "a.sdlxliff") == [
        ("Cut red tape.", "Moins de paperasse."),
        ("Take it into account.", "Prenez-le en compte."),
    ]


@pytest.mark.parametrize(
    "document",
    [
        XLIFF.format(
            '<trans-unit><source>A</source><target state="needs-translation">A</target>'
            "</trans-unit>"
            '<trans-unit translate="no"><source>B</source><target>B</target></trans-unit>'
            '<group translate="no"><trans-unit><source>C</source><target>D</target></trans-unit>'
            '</group><trans-unit><source>Yes</source><target state="x">Oui</target></trans-unit>'
        ),
        XLIFF_2.format(
            '<unit><segment state="initial"><source>A</source><target>A</target></segment></unit>'
            '<unit translate="no"><segment><source>B</source><target>B</target></segment></unit>'
            "<unit><segment><source>Yes</source><target>Oui</target></segment></unit>"
        ),
    ],
    ids=["1.2", "2.0"],
)
def test_untranslated_unit_gives_no_pair(tmp_path, document):
    (tmp_path / "a.xlf").write_text(document)
    assert read_pairs(tmp_path / "a.xlf") == [("Yes", "Oui")]


@pytest.mark.parametrize(
    ("segment", "expected"),
    [
        ('red<ph type="lb">&lt;br/></ph>tape', "red tape"),
        ('red<x id="1" ctype="lb" equiv-text=" "/>tape', "red tape"),
        ('red <x ctype="lb"/> tape', "red tape"),
        ("red<ph/>tape", "red tape"),
        ("red<it>&lt;br></it>tape", "red tape"),
        ("<bpt>&lt;b></bpt>r<ept>&lt;/b></ept>ed <hi>tape</hi><ph/>", "red tape"),
        ("red <ph>{0}<sub>alt text</sub></ph> tape", "red […] tape"),
    ],
)
def test_inline_codes_neither_join_nor_split_words(tmp_path, segment, expected):
    path = write_tmx(tmp_path / "a.tmx", {"en": segment, "fr": "paperasse"})
    assert read_pairs(path) == [(expected, "paperasse")]


def test_regional_varieties_are_distinct(tmp_path):
    path = write_tmx(tmp_path / "a.tmx", {"en": "email", "fr-FR": "mail", "fr-CA": "courriel"})
    assert read_pairs(path, (None, "fr-FR")) == [("email", "mail")]
    assert read_pairs(path, (None, "fr_CA")) == [("email", "courriel")]
    for target in (None, "fr"):
        with pytest.raises(phraseme.PhrasemeError, match=r"fr-fr, fr-ca.*`target_language`"):
            read_pairs(path, (None, target))
    with pytest.raises(phraseme.PhrasemeError, match="no translation into fr-BE"):
        read_pairs(path, (None, "fr-BE"))


def test_source_varieties_and_a_bare_target_code_merge(tmp_path):
    units = [{"en-US": "color", "fr": "couleur"}, {"fr-FR": "gris", "en-GB": "grey"}]
    path = write_tmx(tmp_path / "a.tmx", *units)
    assert read_pairs(path) == [("color", "couleur"), ("grey", "gris")]


@pytest.mark.parametrize(
    ("tags", "expected"), [(("en-US", "iw-IL"), ("en", "he")), (("eng", "fra"), ("en", "fr"))]
)
def test_old_and_three_letter_codes_are_known(tmp_path, tags, expected):
    path = write_tmx(tmp_path / "a.tmx", dict.fromkeys(tags[::-1], "x"), source_language=tags[0])
    assert read_bitext([path], [], (None, None), 9).languages == expected


@pytest.mark.parametrize("encoding", ["utf-8", "iso-8859-1"])
def test_catalog_skips_fuzzy_and_obsolete_messages(tmp_path, encoding):
    text = f"""msgid ""
msgstr "Language: fr\\nContent-Type: text/plain; charset={encoding}\\n"

msgctxt "menu"
msgid "Cut the "
"red\\ntape"
msgstr "Réduire la paperasse"

#, fuzzy
msgid "Guess"
msgstr "Autre chose"

msgid "One file"
msgid_plural "Many files"
msgstr[0] "Un fichier"
msgstr[1] "Des fichiers"

#~ msgid "Old"
#~ msgstr "Vieux"
"""
    (tmp_path / "a.po").write_bytes(text.encode(encoding))
    expected = [
        ("Cut the red tape", "Réduire la paperasse"),
        ("One file", "Un fichier"),
        ("Many files", "Des fichiers"),
    ]
    assert read_pairs(tmp_path / "a.po") == expected
    polib.pofile(str(tmp_path / "a.po")).save_as_mofile(str(tmp_path / "a.mo"))
    assert sorted(read_pairs(tmp_path / "a.mo")) == sorted(expected)


def test_catalog_loses_mnemonics_and_keeps_identifiers(tmp_path):
    identifier = ("Run pg_dump", "Lancer pg_dump")
    pairs = [("_Open", "_Ouvrir"), ("Layer Mas_k", "Mas_que de calque"), identifier]
    path = write_catalog(tmp_path / "a.po", pairs)
    assert read_pairs(path) == [("Open", "Ouvrir"), ("Layer Mask", "Masque de calque"), identifier]


@given(st.binary(max_size=60), st.sampled_from([".po", ".mo", ".tmx", ".xlf"]))
def test_arbitrary_bytes_give_units_or_a_clear_error(tmp_path_factory, data, suffix):
    path = tmp_path_factory.getbasetemp() / f"arbitrary{suffix}"
    path.write_bytes(data)
    try:
        assert all(isinstance(unit, dict) for unit in read_units(path))
    except phraseme.PhrasemeError as error:
        assert path.name in str(error)


def test_directory_is_read_in_one_direction(tmp_path):
    write_tmx(tmp_path / "a.tmx", {"en": "yes", "fr": "oui"})
    write_tmx(tmp_path / "b.tmx", {"fr": "non", "en": "no"}, source_language="fr")
    write_catalog(tmp_path / "c.po", [("door", "porte")])
    (tmp_path / "LINGUAS").write_text("fr\n")
    bitext = read_bitext([tmp_path], [], (None, None), 9)
    assert [pair[1:3] for pair in bitext.pairs] == [
        ("yes", "oui"),
        ("no", "non"),
        ("door", "porte"),
    ]
    assert bitext.pairs[1].document.endswith("b.tmx")
    assert "LINGUAS is not a file of sentence pairs" in bitext.warnings[0]


def test_directory_with_two_target_languages_requires_a_choice(tmp_path):
    write_catalog(tmp_path / "de.po", [("door", "Tür")], "de")
    write_catalog(tmp_path / "fr.po", [("door", "porte")])
    with pytest.raises(phraseme.PhrasemeError, match=r"into de, .* into fr.*`target_language`"):
        read_pairs(tmp_path)
    assert read_pairs(tmp_path, (None, "French")) == [("door", "porte")]


@pytest.mark.parametrize(
    ("header", "row_template", "expected"),
    [
        ("source\ttarget\n", "{0}\t{1}\n", True),
        ("English\tFrançais\n", "{0}\t{1}\n", True),
        ("", "{0}\t{1}\n", True),
        ("source\ttarget\ttext\n", "web\tspam\t{0}\n", False),
        ("cat\tlat\treview\n", "a\tb\t{0}\n", False),
        ("source\ttarget\n", "{0}\t{0} Yes.\n", False),
    ],
)
def test_table_of_pairs_is_told_from_a_corpus_table(tmp_path, header, row_template, expected):
    rows = "".join(row_template.format(*pair) for pair in PAIRS[:60])
    (tmp_path / "a.tsv").write_text(header + rows, "utf-8")
    assert is_bitext([tmp_path / "a.tsv"]) == is_bitext([tmp_path]) == expected
