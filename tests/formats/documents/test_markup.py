"""HTML, Markdown, reStructuredText and subtitles."""

import docutils.core
import docutils.nodes
import pytest
from hypothesis import given
from hypothesis import strategies as st

import phraseme
from phraseme.formats.documents.registry import MARKUP_READERS

SENTENCE = "Cut red tape."
LONG_SENTENCE = "This letter was typed long ago, and it is all plain prose."


@pytest.mark.parametrize(
    ("page", "expected"),
    [
        ("<!doctype html><title>T</title><article><p>Cut red tape.</article>", SENTENCE),
        ("<table><td>red<td>tape</table><ul><li>red<li>tape</ul>", "red\ntape\nred\ntape"),
        ('<head><title/><script src="a"/></head><p><a id="x"/>Cut red tape.</p>', SENTENCE),
        ('<p>Cut red<sup><a href="#fn1">1</a></sup> tape<sup>2, 3</sup>.', SENTENCE),
        ('<p>Cut red<sup>[note 1]</sup> tape<a href="#_ftn1">[1]</a>.', SENTENCE),
        ('<p>Cut red <span role="doc-pagebreak">12</span> tape<sup>a</sup>.', SENTENCE),
        (
            "<p>In 1990<sup>4</sup> the 1<sup>st</sup> had 3 m<sup>2</sup>.",
            "In 1990 the 1st had 3 m².",
        ),
        ('<p>Cut red <del>old </del><b hidden>a</b><i style="display: none">b</i>tape.', SENTENCE),
        ("<nav>Next page</nav><p>Cut red tape.<pre>DROP TABLE old items;</pre>", SENTENCE),
        ('<div class="navheader">Up</div><div role="navigation">Top</div>Cut red tape.', SENTENCE),
        ('<header><a href="/">Home</a> | <a href="a">About</a></header>Cut red tape.', SENTENCE),
        ('<div id="sidebar"><li><a href="a">Intro</a></div><header>Cut red tape.', SENTENCE),
        ('<footer>Cut <a href="a">red</a> tape.</footer><video>No video.</video>', SENTENCE),
        ("<p>Cut red <s>old</s> tape.<select><option>Old page</select>", SENTENCE),
        ('<script src="MathJax.js"></script>A \\(x y\\) or $$z$$ term.', "A […] or […] term."),
        ('<section id="navigation"><p>Cut red tape.</section>', SENTENCE),
        ("<p>The red <math><mi>x</mi></math> tape.", "The red […] tape."),
        ("<p>The <code>a = b</code> and <code>c_d</code> tests.", "The […] and `c_d` tests."),
        (f"<pre>{LONG_SENTENCE}</pre>", LONG_SENTENCE),
        (f"<p>Cut red tape.<pre><code>{LONG_SENTENCE}</code></pre>", SENTENCE),
    ],
)
def test_html_prose(read_text, page, expected):
    assert read_text("a.html", page) == expected


@pytest.mark.parametrize(
    ("declaration", "encoding", "text"),
    [
        ('<meta charset="iso-8859-15">', "iso-8859-15", "La mise en œuvre."),
        ('<meta charset="windows-1255">', "cp1255", "בית ספר"),
        ('<meta http-equiv="Content-Type" content="text/html; charset=koi8-r">', "koi8-r", "Да."),
        ('<?xml version="1.0" encoding="ISO-8859-2"?>', "iso-8859-2", "To jest kłopot."),
        # Browsers read a declared Latin-1 as Windows-1252.
        ('<meta charset="iso-8859-1">', "cp1252", "La mise en œuvre de l’accord."),
        # An editor may save a page as UTF-8 and leave its declaration unchanged.
        ('<meta charset="iso-8859-1">', "utf-8", "Le café est prêt à être servi."),
        ('<meta charset="utf-8">', "utf-16", "Le café est prêt."),
        ("", "cp1252", "Le café est prêt à être servi."),
    ],
)
def test_html_encoding(read_text, declaration, encoding, text):
    assert read_text("a.html", f"{declaration}<p>{text}".encode(encoding)) == text


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("<style>p{}</style>\n\n<details>\n\nCut red tape.\n\n</details>", SENTENCE),
        ("Set the <title> or <name> tag.\n\nOK.", "Set the `<title>` or `<name>` tag.\nOK."),
        ("Cut red[^1] tape[^lost].\n\n[^1]: A note.", "Cut red tape.\nA note."),
        ("---\nnav-order: 1\nlayout: default\n---\n\nCut red tape.", SENTENCE),
        ('+++\ntitle = "Home page"\n+++\nCut red tape.', SENTENCE),
        ("---\n\nCut red tape.\n\n---\n\nMore.", "Cut red tape.\nMore."),
        ("Cut red ~~old~~ tape.\n\n```sh\nmake clean\n```\n\n    make all", SENTENCE),
        (
            '!!! note "Take care"\n    Cut it.\n\n    Cut red tape.',
            "Take care\nCut it.\nCut red tape.",
        ),
        ("!!! tip\r\n\r\n    Cut red tape.\r\n\r\n        make all\r\n", SENTENCE),
        ('import Tabs from "tabs";\n\n[[toc]]\n\n::: warning\nCut red tape.\n:::', SENTENCE),
        ("The $x^2$ term costs $5 or $6.", "The […] term costs $5 or $6."),
        ("| red | tape |\n|---|---|\n\n- red\n- tape", "red\ntape\nred\ntape"),
    ],
)
def test_markdown_prose(read_text, source, expected):
    assert read_text("a.md", source) == expected


@pytest.mark.parametrize("name", ["a.rst", "a.rst.txt"])
@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (".. code-block:: python\n\n   import sys\n\nSee :func:`len` now.", "See `len` now."),
        (".. function:: cut(tape,\n      colour)\n   :noindex:\n\n   Cut red\n   tape.", SENTENCE),
        (".. versionchanged:: 3.2\n   Cut red tape.", SENTENCE),
        (".. note:: Cut red\n   tape.", SENTENCE),
        (".. A comment\n   on two lines.\n\n.. _label:\n\nCut :term:`red tape`.", SENTENCE),
        ("Cut :ref:`red <target>` tape [#]_.\n\n>>> cut(tape)\nnew value", SENTENCE),
        ("The red :math:`x` tape.", "The red […] tape."),
        (":param colour: Cut red\n   tape.", SENTENCE),
    ],
)
def test_sphinx_prose(read_text, name, source, expected):
    assert read_text(name, source) == expected


RST_BLOCKS = [
    "A *plain* paragraph on\n**two** lines, with `a link <https://example.org>`_.",
    "A title\n=======",
    "- The first item\n  goes on.\n- The second item.",
    "1. One step.\n2. Another step.",
    "red tape\n    Needless rules, on\n    two lines.",
    "Run this::\n\n    make clean\n\n    make all",
    ".. warning::\n\n   Mind the step.\n\n   .. code:: sh\n\n      make all",
    "+------+------+\n| red  | cold |\n| tape | air  |\n+------+------+",
    "====  ====\nred   tape\ncold  air\n====  ====",
    ".. image:: a.png\n   :width: 10",
]


@given(st.lists(st.sampled_from(RST_BLOCKS), min_size=1, max_size=6))
def test_rst_paragraphs_match_docutils(blocks):
    source = "\n\n".join(blocks)
    tree = docutils.core.publish_doctree(source, settings_overrides={"report_level": 5})
    kinds = (docutils.nodes.paragraph, docutils.nodes.Titular, docutils.nodes.term)
    expected = [
        " ".join(node.astext().split())
        for node in tree.findall(lambda node: isinstance(node, kinds))
        if not isinstance(node.parent, docutils.nodes.system_message)
    ]
    assert MARKUP_READERS[".rst"](source, "a.rst", False).splitlines() == expected


@pytest.mark.parametrize(
    "cues",
    [
        "00:01.000\t-->\t00:02.000\ncut the red tape",
        "00:01.000 --> 00:03.000\ncut<00:00:01.500><c> the</c><00:00:02.000><c> red tape</c>",
        "NOTE a comment\n\nintro\n00:01.000 --> 00:02.000 align:start\n<v Ann>cut the red tape",
        "00:01.000 --> 00:02.000\n \ncut the\n\n00:02.000 --> 00:02.010\ncut the\n \n\n"
        "00:02.010 --> 00:03.000\ncut the\nred tape\n\n00:03.000 --> 00:04.000\nred tape",
        "00:01.000 --> 00:02.000\ncut the\n\n00:02.000 --> 00:03.000\ncut the red tape",
    ],
)
def test_caption_text_is_read_once(read_text, cues):
    assert read_text("a.vtt", f"WEBVTT\n\n{cues}\n") == "cut the red tape"


def test_sound_and_speaker_labels_are_not_text(read_text):
    cues = "00:01.000 --> 00:02.000\nANN LEE: Cut red [Music]\n\n00:03.000 --> 00:04.000\ntape. ♪"
    assert read_text("a.vtt", f"WEBVTT\n\n{cues}") == SENTENCE


def test_caption_that_is_spoken_again_is_kept(read_text):
    cues = "1\n00:00:01,000 --> 00:00:02,000\nNo.\n\n2\n00:00:05,000 --> 00:00:06,000\nNo.\n"
    assert read_text("a.srt", cues).split() == ["No.", "No."]


@pytest.mark.parametrize(
    ("name", "source"),
    [
        ("a.html", "<nav>cold water</nav><p>It is red tape."),
        ("a.md", "---\ntitle: cold water\n---\nIt is red tape."),
        ("a.rst", ".. code-block:: text\n\n   cold water\n\nIt is red tape."),
    ],
)
def test_keep_code_reads_what_is_not_prose(tmp_path, name, source):
    (tmp_path / name).write_text(source)
    for keep_code, expected in (False, {"red tape"}), (True, {"red tape", "cold water"}):
        lexicon = phraseme.discover(
            tmp_path / name, "en", all=True, min_count=1, keep_code=keep_code
        )
        assert set(lexicon.expressions) == expected


@given(
    st.sampled_from([".html", ".md", ".rst", ".vtt"]),
    st.lists(st.sampled_from([*"<>/`*|:=+-_ \n\\[]a", ".. ", "::", "\n\n", "1 --> 2", "<pre>"])),
)
def test_malformed_markup_raises_only_phraseme_errors(suffix, pieces):
    try:
        assert isinstance(MARKUP_READERS[suffix]("".join(pieces), "a", False), str)
    except phraseme.PhrasemeError as error:
        assert "subtitles" in str(error)
