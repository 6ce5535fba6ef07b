"""Valid inputs for the fuzzer to mutate. Each uses as much of its format's syntax as it can."""

PATTERNS = {
    "native.txt": "N = (NOUN|PROPN)+\nverbal idiom: "
    '<s> v:[lemma=take & !pos="N.*"] ~[]{0,3} N </s>\n'
    "a:[Number=Plur] !of? \"x|y\"%c [lemma=a.lemma | head=a] [form=='it']*\n",
    "textual.txt": "[pos~/N.*/i]{id=a repeat={1,2}} either([lemma=back:a.lemma] of) "
    '([syndep="obj:a"] | N){ignore=true repeat=*} [surface≈≈"a*"]\n',
    "elements.xml": '<patterns><pat anchor_start="true"><w pos="N*" id="a"><neg lemma="x"/></w>'
    '<either repeat="{1,2}" ignore="true"><w syndep="obj:a"/><backpat id="a"/></either></pat>'
    "</patterns>",
}
# Spaces in the token rows represent tabs.
CUPT = """\
# global.columns = ID FORM LEMMA UPOS XPOS FEATS HEAD DEPREL DEPS MISC PARSEME:MWE
# newdoc id = a
# text = Il parle du port.
1 Il il PRON _ _ 2 nsubj _ _ *
2 parle parler VERB V Mood=Ind 0 root _ _ 1:VID
3-4 du _ _ _ _ _ _ _ _ *
3 de de ADP _ _ 5 case _ _ 1
4 le le DET _ _ 5 det _ _ *
5 port port NOUN N _ 2 obl _ SpaceAfter=No 1;2:X
6 . . PUNCT _ _ 2 punct _ _ *

"""

PARAGRAPHS = ["# Red tape", "We cut the red tape of the café.", "They gave up.", "So did we."]
MARKUP_DOCUMENTS = {
    "syntax.html": '<!doctype html><meta charset="utf-8"><nav>Home</nav><h1>Red&nbsp;tape</h1>'
    '<p>Run <code>make</code><sup><a href="#n">1</a></sup>, then<br>stop.</p><pre>x = 1</pre>'
    '<table><tr><td colspan="2">A cell</td></tr></table><ul><li hidden>An item</li></ul>'
    '<footer><a href="/">Up</a></footer><script src="mathjax.js"></script>\\(x\\) $$y$$',
    "syntax.md": "---\ntitle: A\n---\n# Red tape\n\nRun `make` *now*, [here](a.html)[^1].\n\n"
    "```sh\nmake\n```\n\n| A | B |\n|---|---|\n| <b>c</b> | $x$ |\n\n"
    '!!! note "Care"\n    A body.\n\n::: tip\nimport A from "a"\n:::\n\n'
    "> - An item\n\n[^1]: A note.\n",
    "syntax.rst": "Red tape\n========\n\n.. _label:\n\n.. note:: Run ``make`` as :ref:`here <a>`_ "
    "[1]_::\n\n      make\n\n:field: A |value|\n\n* An **item**\n\n>>> 1\n\n"
    "+---+---+\n| a | b |\n+---+---+\n\n=== ===\nc   d\n=== ===\n\n.. [1] A note.\n",
    "syntax.vtt": "WEBVTT\n\nNOTE a\n\n1\n00:01.000 --> 00:02.000 line:0\n"
    "<v Ann>- Red &amp; tape\nANN: [Music] ♪\n",
    "syntax.rtf": r"{\rtf1\ansi\ansicpg1252\deff0{\fonttbl{\f0\fcharset177 Arial;}}\uc1 "
    r"Caf\'e9 \u233? {\f0\'e0}{\*\shppict\bin2 ab}{\footnote A note}"
    r"\par{\v Hidden}\cell Red\~tape}",
}
WORD_LISTS = {
    "plain.txt": "# A comment\nred tape\ngive sth up\n\nmake up one's mind\n",
    "labels.csv": 'Title\nterm;keep\n"red tape";yes\nold boat;no\n',
    "bilingual.tsv": "English\tFrench\tStatus\nred tape\tpaperasse\taccept\n",
    "dela.dic": "red tapes,red tape.N+z1:p\ngive up,.V:W\na\\,b,.N\n",
    "index.noun": "  1 A licence line\nred_tape n 1 1 @ 1 0 01028082\n",
    "wiktextract.jsonl": '{"word": "give up", "pos": "verb", "forms": [{"form": "gave up"}]}\n',
}
BITEXTS = {
    "memory.tmx": '<tmx version="1.4"><header srclang="en-US"/><body><tu><prop type="x">a</prop>'
    '<tuv xml:lang="en"><seg>Red<ph type="lb">&lt;br/&gt;</ph>tape <bpt i="1">b</bpt><hi>now</hi>'
    '</seg></tuv><tuv xml:lang="fr-FR"><seg>Paperasse<sub>x</sub></seg></tuv></tu></body></tmx>',
    "tracked.sdlxliff": '<xliff version="1.2"><file source-language="en" target-language="fr">'
    '<trans-unit id="1" translate="yes"><source>Red tape</source><seg-source><mrk mtype="seg" '
    'mid="1">Red<x ctype="lb"/>tape</mrk></seg-source><target state="final"><mrk mtype="seg" '
    'mid="1"><mrk mtype="x-sdl-deleted">Ruban</mrk><g id="2">Paperasse</g></mrk></target>'
    '<seg-defs><seg id="1" conf="Translated"/></seg-defs></trans-unit></file></xliff>',
    "version2.xlf": '<xliff version="2.0" srcLang="en" trgLang="fr"><file><unit id="1"><segment '
    'state="initial"><source>Red <pc id="1">tape</pc><cp hex="0009"/></source><target>Paperasse'
    "</target></segment></unit></file></xliff>",
    "catalog.po": 'msgid ""\nmsgstr "Language: fr\\nContent-Type: text/plain; charset=UTF-8\\n"\n'
    '"X-Accelerator-Marker: _\\n"\n\n#: a.c:1\nmsgctxt "a"\nmsgid "_File"\nmsgid_plural "Files"\n'
    'msgstr[0] "_Fichier"\nmsgstr[1] "Fichiers"\n\n#, fuzzy\n#| msgid "A"\nmsgid "B"\n'
    'msgstr "C"\n\n#~ msgid "Old"\n#~ msgstr "Vieux"\n',
    "languages.csv": 'Title\nid;en;fr-CA\n1;"Red tape";Paperasse\n2;Dog;\n',
    "sentences.tsv": "source_indexes\tsource\ttarget\tscore\n0,1\tRed tape\tPaperasse\t0.9\n",
    "links.tsv": "source\ttarget\tforward\tbackward\tlengths\tlanguages\n"
    "red wine\tvin rouge\t0-1 1-0\t0-1\t2 2\ten fr\n",
    "nested.jsonl": '{"translation": {"en": "Red tape", "fr": "Paperasse"}}\n',
}
# Lexicons with features that phraseme's own exports lack.
LEXICONS = {
    "counted.xml": '<!DOCTYPE candidates [<!ENTITY t "tape">]><candidates><meta>'
    '<corpussize name="a" value="99"/><corpussize name="b" value="50"/></meta><!-- <cand> -->'
    '<cand candid="7"><ngram><w lemma="red" pos="A"><freq name="a" value="5"/></w>'
    '<w surface="&t;"><freq name="a" value="4"/></w><freq name="a" value="3"/>'
    '<freq name="b" value="-2"/></ngram><occurs><ngram><w surface="Red hot"/><w lemma="tape"/>'
    '<freq name="b" value="2"/><sources ids="1:0,1"/></ngram></occurs>'
    '<features><feat name="pmi" value="1.5"/><feat name="kind" value="noun"/></features>'
    '<tpclass name="gold" value="True"/></cand>'
    '<cand><ngram><w lemma="give"/><w lemma="up"/></ngram></cand></candidates>',
    "termbase.csv": "Terms\nexpression,decision,note,definition,synonyms,status,fr,forbidden\n"
    "red tape,accept,a,Paperwork,a\\;b; c,preferred,paperasse,ruban\ngive up,no,,,,,céder (3),\n",
    "glossary.utf8": "# A comment\nred tape\tpaperasse\tDo not use: ruban | a\ngive up\tcéder\n",
    "termbase.tbx": '<martif type="TBX-Basic" xml:lang="en"><text><body><termEntry id="1">'
    '<descrip type="subjectField">Law</descrip><langSet xml:lang="en"><descripGrp>'
    '<descrip type="definition">Paperwork</descrip></descripGrp><tig><term>red tape</term>'
    '<termNote type="administrativeStatus">preferredTerm-admn-sts</termNote></tig><ntig><termGrp>'
    '<term>RT</term><termNote type="termType">acronym</termNote></termGrp></ntig></langSet>'
    '<langSet xml:lang="fr-CA"><tig><term>paperasse</term><note>a</note></tig></langSet>'
    "</termEntry></body></text></martif>",
}
