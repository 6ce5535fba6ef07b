"""Word sketches: the relations of each language, the counts, and the command."""

import csv
import io
import math
from collections import Counter

import pytest

import phraseme
from phraseme.collocations.counting import CollocationFinder
from phraseme.collocations.pattern_relations import load_relation_patterns
from phraseme.collocations.relations import DIRECTED_RELATIONS, RELATIONS
from phraseme.collocations.sketching import select_collocates
from phraseme.languages import LanguagePack, load_language_packs

# Each word is form/tag, or form/lemma/tag. An expected relation is "relation head dependent".
SENTENCES = {
    "en": (
        "The/DET committee/NOUN takes/take/VERB a/DET bold/ADJ policy/NOUN decision/NOUN "
        "on/ADP trade/NOUN and/CCONJ aid/NOUN",
        "subject take committee; object take decision; modifier decision policy; "
        "conjunct aid trade",
    ),
    "fr": (
        "La/le/DET commission/NOUN prend/prendre/VERB une/un/DET décision/NOUN rapide/ADJ "
        "sur/ADP le/DET commerce/NOUN et/CCONJ l'/le/DET aide/NOUN",
        "subject prendre commission; object prendre décision; modifier décision rapide; "
        "conjunct aide commerce",
    ),
    "es": (
        "El/DET comité/NOUN toma/tomar/VERB una/uno/DET decisión/NOUN rápida/rápido/ADJ",
        "subject tomar comité; object tomar decisión; modifier decisión rápido",
    ),
    "it": (
        "Il/DET comitato/NOUN prende/prendere/VERB una/uno/DET decisione/NOUN rapida/rapido/ADJ",
        "subject prendere comitato; object prendere decisione; modifier decisione rapido",
    ),
    "pt": (
        "O/DET governo/NOUN toma/tomar/VERB uma/um/DET decisão/NOUN rápida/rápido/ADJ",
        "subject tomar governo; object tomar decisão; modifier decisão rápido",
    ),
    "de": (
        "Der/DET Rat/NOUN nimmt/nehmen/VERB einen/ein/DET neuen/neu/ADJ Plan/NOUN an/ADP",
        "subject nehmen rat; object nehmen plan; modifier plan neu; particle nehmen an",
    ),
    "nl": (
        "De/DET raad/NOUN neemt/nemen/VERB een/DET nieuw/ADJ plan/NOUN aan/ADP",
        "subject nemen raad; object nemen plan; modifier plan nieuw; particle nemen aan",
    ),
    "ru": (
        "Совет/NOUN принял/принять/VERB новый/ADJ закон/NOUN о/ADP торговле/торговля/NOUN",
        "subject принять совет; object принять закон; modifier закон новый; preposition закон о",
    ),
    "he": (
        "ילד/NOUN קיבל/VERB את/ADP מכתב/NOUN ארוך/ADJ",
        "subject קיבל ילד; object קיבל מכתב; modifier מכתב ארוך",
    ),
    "sv": (
        "Rådet/råd/NOUN fattar/fatta/VERB ett/DET viktigt/viktig/ADJ beslut/NOUN om/ADP det/PRON",
        "subject fatta råd; object fatta beslut; modifier beslut viktig; preposition beslut om",
    ),
}
PARSED = """1 Decisions decision NOUN _ _ 6 nsubj:pass _ _
2 on on ADP _ _ 3 case _ _
3 trade trade NOUN _ _ 1 nmod _ _
4 were be AUX _ _ 6 aux:pass _ _
5 quickly quickly ADV _ _ 6 advmod _ _
6 taken take VERB _ _ 0 root _ _

1 Ministers minister NOUN _ _ 5 nsubj _ _
2 , , PUNCT _ _ 3 punct _ _
3 however however INTJ _ _ 5 discourse _ _
4 , , PUNCT _ _ 3 punct _ _
5 take take VERB _ _ 0 root _ _
6 it it PRON _ _ 5 obj _ _
7 up up ADP _ _ 5 compound:prt _ _

1 We we PRON _ _ _ _ _ _
2 take take VERB _ _ _ _ _ _
3 steps step NOUN _ _ _ _ _ _

"""
TEXT = "We cut the red tape. They cut red tape and costs. We need blue tape. They tape the box."


def list_relations(corpus):
    finder = CollocationFinder(corpus)
    counts, lemmas = finder.count_collocations(), finder.words.lemmas
    rows = zip(counts.relations, counts.heads.tolist(), counts.dependents.tolist(), strict=True)
    return {f"{RELATIONS[name]} {lemmas[head]} {lemmas[other]}" for name, head, other in rows}


def index_sentence(sentence, language, directory):
    lines = []
    for number, word in enumerate(sentence.split(), 1):
        form, *lemma, tag = word.split("/")
        lines.append("\t".join([str(number), form, *(lemma or [form]), tag, *"______"]))
    (directory / "text.conllu").write_text("\n".join(lines) + "\n\n", "utf-8")
    return phraseme.index(directory / "text.conllu", language=language)


@pytest.mark.parametrize("language", SENTENCES)
def test_relations_of_each_language(language, tmp_path):
    sentence, expected = SENTENCES[language]
    assert list_relations(index_sentence(sentence, language, tmp_path)) == {*expected.split("; ")}


def test_every_pack_has_its_own_relations():
    packs = load_language_packs()
    assert [code for code, pack in packs.items() if not pack.has_resource("relations.txt")] == []


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("Decisions/decision/NOUN were/be/AUX taken/take/VERB", {"object take decision"}),
        ("The/DET steps/step/NOUN taken/take/VERB", set()),
        ("in/ADP developing/develop/VERB countries/country/NOUN", set()),
    ],
)
def test_participles_have_no_subject_and_no_object_after_them(sentence, expected, tmp_path):
    assert list_relations(index_sentence(sentence, "en", tmp_path)) == expected


def test_parsed_sentences_use_dependencies_and_the_others_patterns(tmp_path):
    (tmp_path / "parsed.conllu").write_text(PARSED.replace(" ", "\t"))
    assert list_relations(phraseme.index(tmp_path / "parsed.conllu", language="en")) == {
        *("object take decision", "preposition decision on", "modifier take quickly"),
        *("subject take minister", "particle take up", "object take step"),
    }


def test_counts_logdice_and_examples():
    sketch = phraseme.sketch("Tape", TEXT, "en")
    rows = {(row["relation"], row["collocate"]): row for row in sketch}
    assert (sketch.word, sketch.tag, sketch.count, sketch.other_tags) == (
        "tape",
        "NOUN",
        3,
        ["VERB"],
    )
    assert [key for key in rows if key[0] == "modifiers"] == [
        ("modifiers", "red"),
        ("modifiers", "blue"),
    ]
    red, blue = rows["modifiers", "red"], rows["modifiers", "blue"]
    assert (red["count"], red["logdice"]) == (2, round(14 + math.log2(2 * 2 / (3 + 2)), 2))
    assert (red["expression"], blue["expression"]) == ("red tape", "")
    assert blue["example"] == "We need blue tape."
    assert rows["and/or", "cost"]["count"] == 1
    verb_rows = phraseme.sketch("tape", TEXT, "en", tag="verb")
    assert [(row["relation"], row["collocate"]) for row in verb_rows] == [("objects", "box")]
    assert [row["collocate"] for row in phraseme.sketch("tape", TEXT, "en", min_count=2)] == ["red"]


def test_lexicon_replaces_the_dictionary(tmp_path):
    (tmp_path / "list.csv").write_text("expression,decision\nCut the tape,\nblue tape,reject\n")
    sketch = phraseme.sketch("tape", TEXT, "en", lexicon=tmp_path / "list.csv")
    assert {row["collocate"]: row["expression"] for row in sketch if row["expression"]} == {
        "cut": "Cut the tape"
    }


def test_conjuncts_and_subjects_are_not_taken_for_compounds(tmp_path):
    (tmp_path / "list.txt").write_text("tape cost\ntape grow\nrules and tape\n")
    text = "We hate tape and costs. We hate tape and rules. The tape will grow."
    sketch = phraseme.sketch("tape", text, "en", lexicon=tmp_path / "list.txt")
    assert [row["expression"] for row in sketch if row["expression"]] == ["rules and tape"]


def test_sketch_is_independent_of_sharding(speech):
    tables = [phraseme.sketch("make", speech, "en", shard_size=size).table for size in (0, 9000)]
    assert len(tables[0]) > 15 and tables[0].equals(tables[1])


@pytest.mark.parametrize("word", ["work", "people", "new"])
def test_one_word_agrees_with_all_words_and_with_its_matches(speech, word):
    finder = CollocationFinder(phraseme.index(speech, language="en", shard_size=40_000))
    word_id = finder.words.find_words(word)[0]
    selective, complete = (
        select_collocates(finder.words, finder.count_collocations(query), word_id, 3)
        for query in (word_id, None)
    )
    assert selective.relation_totals == complete.relation_totals
    assert selective.word_ids.tolist() == complete.word_ids.tolist()
    assert max(Counter(complete.relation_names).values()) == 3
    for row, name in enumerate(complete.relation_names):
        matches = finder.find_matches(word_id, DIRECTED_RELATIONS[name], complete.word_ids[row])
        assert len(matches) == complete.counts.counts[row]
        assert complete.examples.starts[row] in matches.starts


@pytest.mark.parametrize(
    ("word", "options", "message"),
    [
        ("zeppelin", {}, "does not have the word “zeppelin”"),
        ("red tape", {}, "A sketch is of one word"),
        ("", {}, "does not have the word"),
        ("red", {"tag": "VERB"}, "only as ADJ"),
        ("red", {"tag": "adjective"}, "`tag` cannot be"),
        ("red", {"top": 0}, "`top`"),
        ("red", {"output": "sketch.doc"}, "does not name a format"),
    ],
)
def test_invalid_arguments(word, options, message):
    with pytest.raises(phraseme.PhrasemeError, match=message):
        phraseme.sketch(word, TEXT, "en", **options)


@pytest.mark.parametrize("pattern", ["head:VERB NOUN", "<s> head:VERB object:NOUN"])
def test_invalid_relation_names_its_line(pattern, tmp_path):
    (tmp_path / "relations.txt").write_text(f"head:VERB object:NOUN\n{pattern}\n")
    with pytest.raises(phraseme.PhrasemeError, match=r"relations.txt:2.*a relation"):
        load_relation_patterns(LanguagePack("xx", tmp_path))


def test_command_prints_and_writes_the_table(cli, tmp_path, monkeypatch):
    (tmp_path / "text.txt").write_text(TEXT)
    status, output, messages = cli("sketch", "tape", "text.txt", "-l", "en")
    rows = list(csv.DictReader(io.StringIO(output), delimiter="\t"))
    assert status == 0 and "--tag VERB" in messages
    assert list(rows[0]) == ["relation", "collocate", "count", "logdice", "example", "expression"]
    assert cli("sketch", "tape", "text.txt", "-l", "en", "-o", "sketch.tsv")[0] == 0
    assert (tmp_path / "sketch.tsv").read_text() == output
    monkeypatch.setattr("sys.stdout.isatty", lambda: True)
    assert "red*" in cli("sketch", "tape", "text.txt", "-l", "en")[1]
