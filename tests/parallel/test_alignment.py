"""Word alignment, and the translations that `discover` takes from it."""

import sys

import pytest

import phraseme
from support.bitexts import PAIRS, write_lines
from support.corpora import format_conllu

SKIP_WARNING = "Skipped 1 of the pairs, with one side empty: 2."


@pytest.fixture(scope="module")
def paths(tmp_path_factory):
    return write_lines(tmp_path_factory.mktemp("pairs"), PAIRS)


@pytest.fixture(scope="module")
def alignment(paths):
    return phraseme.align(*paths)


@pytest.fixture
def incomplete_paths(tmp_path):
    return write_lines(tmp_path, [PAIRS[0], ("", "bonjour"), *PAIRS[1:200]])


def test_skipped_pair_keeps_the_line_numbers(incomplete_paths):
    alignment = phraseme.align(*incomplete_paths)
    assert alignment.to_arrow()["line"].to_pylist()[:2] == [1, 3]
    assert alignment.to_pharaoh().splitlines()[1] == b""


def test_warning_is_a_value_and_is_logged_once(incomplete_paths, tmp_path, caplog):
    alignment = phraseme.align(*incomplete_paths, "en", translations=tmp_path / "a.tsv")
    assert alignment.warnings == (SKIP_WARNING,)
    assert caplog.messages.count(SKIP_WARNING) == 1
    caplog.clear()
    lexicon = phraseme.discover(incomplete_paths[0], "en", parallel=incomplete_paths)
    assert SKIP_WARNING in lexicon.warnings
    assert caplog.messages.count(SKIP_WARNING) == 1


def test_long_pair_is_left_unaligned_with_a_warning(tmp_path):
    paths = write_lines(tmp_path, [*PAIRS[:5], ("the house " * 80, "la maison")])
    alignment = phraseme.align(*paths, "en", target_language="fr")
    assert alignment.warnings == ("Left 1 of the pairs unaligned, at over 150 words.",)
    assert alignment.to_arrow()["links"][-1].as_py() == ""


def test_edited_pair_loses_its_links_with_a_warning(alignment, tmp_path):
    path = tmp_path / "a.tsv"
    alignment.write(path)
    path.write_text(path.read_text("utf-8").replace("We want", "We all want", 1), "utf-8")
    edited = phraseme.align(path)
    assert edited.warnings[0].startswith("1 of the pairs have changed")
    original_links = alignment.to_arrow()["links"].to_pylist()
    assert edited.to_arrow()["links"].to_pylist() == ["", *original_links[1:]]


@pytest.mark.parametrize("aligner", ["hmm", "eflomal", "ibm4"])
def test_reordered_words_are_aligned(paths, aligner):
    table = phraseme.align(*paths, aligner=aligner).to_arrow()
    row = next(row for row in table.to_pylist() if row["source"] == "We want the green house.")
    assert row["target_words"] == "Nous voulons la maison verte ."
    assert row["links"] == "0-0 1-1 2-2 3-4 4-3 5-5"


def test_links_do_not_depend_on_the_job_count(paths, alignment):
    assert phraseme.align(*paths, jobs=1).to_arrow() == alignment.to_arrow()


@pytest.mark.parametrize("suffix", [".tsv", ".csv", ".parquet", ".jsonl"])
def test_saved_table_is_not_aligned_again(alignment, tmp_path, suffix, monkeypatch):
    path = tmp_path / f"a{suffix}"
    alignment.write(str(path))
    monkeypatch.setitem(sys.modules, "thot", None)
    assert phraseme.align(path).to_arrow() == alignment.to_arrow()
    assert phraseme.align(path, language="fr").to_arrow() == alignment.swap_languages().to_arrow()


def test_missing_aligner_names_the_extra(paths, monkeypatch):
    monkeypatch.setitem(sys.modules, "thot", None)
    with pytest.raises(phraseme.PhrasemeError, match=r"\[align\]"):
        phraseme.align(*paths, aligner="eflomal")


def test_pharaoh_indexes_whitespace_separated_tokens(tmp_path):
    paths = write_lines(tmp_path, [("Yes, the school .", "Oui, l'école ."), ("No", "Non")])
    link_path = tmp_path / "a.align"
    link_path.write_text("0-0 1-1 2-1 3-2\n\n")
    alignment = phraseme.align(*paths, language="en", target_language="fr", alignments=link_path)
    assert alignment.to_arrow()["links"].to_pylist() == ["0-0 2-2 2-3 3-2 3-3 4-4", ""]
    assert alignment.to_pharaoh() == link_path.read_bytes()


@pytest.mark.parametrize(
    ("links", "message"), [("1-1 4-3", "go past its last word"), ("0 0", "are not in Pharaoh")]
)
def test_invalid_links_raise(tmp_path, links, message):
    paths = write_lines(tmp_path, [("No", "Non"), ("Yes, the school .", "Oui, l'école .")])
    (tmp_path / "a.align").write_text(f"\n{links}\n")
    with pytest.raises(phraseme.PhrasemeError, match=f"pair 2 {message}"):
        phraseme.align(*paths, alignments=tmp_path / "a.align")


def test_sample_leaves_the_other_lines_empty(paths, cli):
    status, output, messages = cli("align", *paths, "--sample", 20)
    assert status == 0 and f"Aligned 20 of {len(PAIRS)} pairs" in messages
    lines = output.splitlines()
    assert (len(lines), sum(map(bool, lines))) == (len(PAIRS), 20)


@pytest.mark.parametrize("method", ["ranker", "zilio"])
@pytest.mark.parametrize("uses_reversed_files", [False, True])
def test_translations_are_in_citation_form(paths, alignment, method, uses_reversed_files, tmp_path):
    parallel = paths[::-1] if uses_reversed_files else alignment
    options = {"all": True, "min_count": 2, "method": method, "parallel": parallel}
    lexicon = phraseme.discover(paths[0], "en", **options)
    entries = {entry["expression"]: entry for entry in lexicon}
    assert entries["red tape"]["translations"][0]["form"] == "paperasse"
    assert entries["green house"]["translations"][0]["form"] == "maison verte"
    assert entries["take place"]["translations"][0]["form"] == "avoir lieu"
    assert (entries["red tape"]["aligned_source"], entries["red tape"]["aligned_target"]) in PAIRS
    lexicon.write(tmp_path / "a.csv")
    assert phraseme.load(tmp_path / "a.csv").table["translations"] == lexicon.table["translations"]


def test_small_bitext_translates_the_entries_of_a_larger_corpus(speech, alignment):
    lexicon = phraseme.discover([speech, "It took place. It takes place."], parallel=alignment)
    entries = {entry["expression"]: entry for entry in lexicon}
    assert entries["take place"]["translations"][0]["form"] == "avoir lieu"


def test_literal_translation_lowers_the_score(paths, alignment):
    def compute_scores(**options):
        lexicon = phraseme.discover(paths[0], "en", all=True, min_count=2, **options)
        return {entry["expression"]: entry["score"] for entry in lexicon}

    monolingual, bilingual = compute_scores(), compute_scores(parallel=alignment)
    assert bilingual["green house"] < monolingual["green house"]
    assert bilingual["red tape"] > monolingual["red tape"]


def test_small_sample_covers_the_requested_entries(paths):
    options = {"all": True, "containing": "place", "parallel": paths, "sample": 9}
    assert phraseme.discover(paths[0], "en", **options)[0]["translations"]


def test_bitext_without_the_corpus_language_raises(paths):
    with pytest.raises(phraseme.PhrasemeError, match="One side must be Hebrew"):
        phraseme.discover("בית ספר גדול", "he", all=True, min_count=1, parallel=paths)


@pytest.mark.parametrize(
    "command", ["discover --demo --parallel", "align", "train network --demo --parallel"]
)
def test_output_cannot_replace_the_bitext(alignment, cli, tmp_path, command):
    alignment.write(tmp_path / "a.tsv")
    original = (tmp_path / "a.tsv").read_bytes()
    status, _, messages = cli(*command.split(), "a.tsv", "-o", "a.tsv")
    assert status == 1 and "a.tsv" in messages
    assert (tmp_path / "a.tsv").read_bytes() == original


def test_source_side_gets_the_corrections_of_the_corpus(paths, tmp_path):
    (tmp_path / "corrections.tsv").write_text("form\tlemma\ngreen\tverdant\n")
    options = {"all": True, "corrections": tmp_path / "corrections.tsv", "parallel": paths}
    entries = {entry["lemmas"]: entry for entry in phraseme.discover(paths[0], "en", **options)}
    assert entries["verdant house"]["translations"][0]["form"] == "maison verte"


def test_source_side_gets_the_tagger_of_the_corpus(tmp_path):
    words = [("ka", "DET"), ("mira", "ADJ"), ("tolos", "NOUN"), ("benu", "VERB"), (".", "PUNCT")]
    sentence = [(form, form.removesuffix("s"), tag) for form, tag in words]
    (tmp_path / "train.conllu").write_text(format_conllu([sentence] * 200))
    phraseme.train_tagger(tmp_path / "train.conllu", tmp_path / "tagger.npz", language="xx")
    paths = write_lines(tmp_path, [("ka mira tolos benu.", "The green house fell.")] * 5)
    (tmp_path / "a.align").write_text("0-0 1-1 2-2 3-3\n" * 5)
    corpus = phraseme.index(paths[0], tagger=tmp_path / "tagger.npz")
    options = {"parallel": paths, "alignments": tmp_path / "a.align", "target_language": "en"}
    lexicon = phraseme.discover(corpus, all=True, min_count=1, **options)
    entries = {entry["lemmas"]: entry for entry in lexicon}
    assert entries["mira tolo"]["translations"] == [{"form": "green house", "count": 5}]
