"""The columnar XML reader agrees with ElementTree, and rejects what Expat rejects."""

from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import phraseme
from phraseme import PhrasemeError
from phraseme.formats.element_table import iter_element_tables

PROLOG = """<?xml version="1.0"?><!-- <w> --><!DOCTYPE r [
<!ENTITY e "été"> <!-- ' <s> --> <!ATTLIST s a CDATA "default">]>"""
ATTRIBUTES = st.sampled_from(
    ["", ' a="x"', " a = '>/>'", ' a="&e;&lt;&#10;\n"', " b=\" a='no'\"", ' a=""\n']
)
NON_ELEMENTS = ["text />", "&e;]]", "<!-- <s> ?> -->>", "<![CDATA[</s><!--]]>", "<?pi <w/> -->?>"]


def format_element(name, attributes, children):
    return f"<{name}{attributes}" + (f">{''.join(children)}</{name}>" if children else "/>")


NODES = st.recursive(
    st.sampled_from(NON_ELEMENTS),
    lambda nodes: st.builds(
        format_element, st.sampled_from("sw"), ATTRIBUTES, st.lists(nodes, max_size=4)
    ),
    max_leaves=12,
)
DOCUMENTS = st.lists(NODES, max_size=4).map(lambda nodes: f"{PROLOG}<r>{''.join(nodes)}</r>")


def read_tables(document, chunk_size, record_name=""):
    starts = range(0, len(document), chunk_size)
    chunks = (document[start : start + chunk_size] for start in starts)
    return list(iter_element_tables(chunks, "a.xml", ["a"], record_name))


def list_elements(tables):
    return [
        (table.names[tag_id].as_py(), table.attributes[tag_id]["a"].as_py())
        for table in tables
        for tag_id in table.tag_ids
    ]


@given(DOCUMENTS, st.sampled_from([3, 17, 1000]))
def test_elements_equal_those_of_element_tree(document, chunk_size):
    elements = list(ElementTree.fromstring(document).iter())
    expected = [(element.tag, element.get("a")) for element in elements]
    assert list_elements(read_tables(document, chunk_size, "s")) == expected
    [table] = read_tables(document, chunk_size)
    assert list_elements([table]) == expected

    rows = {element: row for row, element in enumerate(elements)}
    children = table.find_children(table.find("s"), "w")
    assert [part.tolist() for part in np.split(children.rows, children.offsets[1:])[:-1]] == [
        [rows[child] for child in sentence.findall("w")] for sentence in elements[0].iter("s")
    ]
    owners = dict.fromkeys(elements[0].iter("w"), -1)
    for index, sentence in enumerate(elements[0].iter("s")):
        owners |= dict.fromkeys(sentence.iter("w"), index)
    assert table.find_owners(table.find("w"), table.find("s")).tolist() == list(owners.values())


@given(DOCUMENTS, st.integers(0, 300), st.sampled_from(["", "<", '"', "<!--", "</s>", "&", "\0"]))
def test_damaged_document_is_read_correctly_or_raises(document, offset, replacement):
    offset %= len(document)
    document = document[:offset] + replacement + document[offset + 1 :]
    try:
        actual = list_elements(read_tables(document, 50, "s"))
    except PhrasemeError as error:
        assert str(error).startswith("a.xml")
    else:
        elements = ElementTree.fromstring(document).iter()
        assert actual == [(element.tag, element.get("a")) for element in elements]


@pytest.mark.parametrize(
    ("document", "message"),
    [
        ('<!DOCTYPE r [<!ENTITY e "&#60;w/>">]><r>&e;</r>', "has tags in its entities"),
        ('<!DOCTYPE r SYSTEM "a<b"><r/>', "a < inside its DOCTYPE"),
        ("<r>" * 401 + "</r>" * 401, "over 400 deep"),
        ("<r>\n<w></r>", r"a\.xml:2:6: bad XML: mismatched tag"),
        ("<r><w/>", "bad XML: no element found"),
    ],
    ids=["entity", "doctype", "deep", "mismatched", "truncated"],
)
def test_unreadable_document_raises(document, message):
    with pytest.raises(PhrasemeError, match=message):
        read_tables(document, 1000)


def test_words_outside_a_sentence_are_kept(tmp_path):
    (tmp_path / "a.xml").write_text('<corpus><s><w surface="a"/></s><w surface="b"/></corpus>')
    phraseme.convert(tmp_path / "a.xml", tmp_path / "a.plaincorpus", "en")
    assert (tmp_path / "a.plaincorpus").read_text().splitlines()[1:] == ["a", "b"]
