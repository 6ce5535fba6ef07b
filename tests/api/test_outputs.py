"""The arguments that write files, and their guard."""

from pathlib import Path

import pytest

import phraseme

CONTENT = "expression\nred tape\n"
DISCOVER_INPUTS = [
    *("corpus", "exclude", "stop_words", "dictionary", "reference", "patterns", "model"),
    *("tagger", "corrections", "parallel", "alignments", "bilingual", "other_corpus"),
]


@pytest.fixture(autouse=True)
def input_path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("input.csv").write_text(CONTENT)
    return Path("input.csv")


@pytest.mark.parametrize(
    ("function_name", "output_role", "input_role"),
    [
        *(("discover", "output", role) for role in DISCOVER_INPUTS),
        *(("train_ranker", "output", role) for role in ("corpus", "gold", "reference")),
        *(("train_rules", "output", role) for role in ("corpus", "gold", "patterns")),
        *(("train_network", role, "parallel") for role in ("output", "examples")),
        ("train_network", "output", "structure"),
        *(("search", "output", role) for role in ("corpus", "corrections")),
        *(("align", role, "source") for role in ("output", "translations", "examples")),
        *(("align", "output", role) for role in ("target", "alignments")),
    ],
)
def test_output_that_is_an_input_raises(function_name, output_role, input_role, input_path):
    required_arguments = {
        "train_ranker": {"corpus": "Some text.", "gold": "gold.txt"},
        "train_network": {"corpus": "Some text.", "parallel": "pairs.tmx"},
        "search": {"pattern": "ADJ NOUN", "corpus": "Some text."},
        "align": {"source": "pairs.tmx"},
    }.get(function_name, {"corpus": "Some text."})
    arguments = required_arguments | {input_role: input_path, output_role: input_path}
    with pytest.raises(phraseme.PhrasemeError, match=f"`{output_role}` would .* `{input_role}`"):
        getattr(phraseme, function_name)(**arguments)
    assert input_path.read_text() == CONTENT


@pytest.mark.parametrize(
    "open_corpus",
    [Path, lambda: Path().glob("*.csv"), lambda: phraseme.index(Path(), language="en")],
    ids=["directory", "glob", "object"],
)
def test_output_that_is_part_of_the_corpus_raises(open_corpus, input_path):
    with pytest.raises(phraseme.PhrasemeError, match="`output` would replace"):
        phraseme.discover(open_corpus(), "en", all=True, output=input_path)
    assert input_path.read_text() == CONTENT


def test_two_outputs_with_one_path_raise():
    with pytest.raises(phraseme.PhrasemeError, match="`output` and `examples` both name"):
        phraseme.align("pairs.tmx", output="a.tsv", examples="./a.tsv")


def test_foreign_output_raises_before_the_corpus_is_read(input_path):
    with pytest.raises(phraseme.PhrasemeError, match=r"input\.csv"):
        phraseme.discover(Path("missing.txt"), output=input_path)
    assert input_path.read_text() == CONTENT


def test_discover_writes_its_output(speech):
    lexicon = phraseme.discover(speech, top=5, output="lexicon.parquet")
    assert phraseme.load("lexicon.parquet").expressions == lexicon.expressions


@pytest.mark.parametrize(("show", "first_column"), [(None, "left"), ("counts", "expression")])
def test_search_writes_the_requested_view(show, first_column):
    text = "We cut red tape and the old rules."
    assert len(phraseme.search("ADJ NOUN", text, "en", output="a.tsv", show=show, top=1)) == 2
    header, _ = Path("a.tsv").read_text("utf-8-sig").splitlines()
    assert header.startswith(first_column)


def test_candidate_formats_get_default_measures(speech):
    phraseme.discover(speech, top=5, output="candidates.arff")
    assert "dice" in Path("candidates.arff").read_text("utf-8")


@pytest.mark.parametrize(
    ("symmetrize", "expected"), [("union", "0-0 1-0"), ("intersection", "1-0")]
)
def test_align_writes_symmetrized_links(symmetrize, expected):
    files = {"en.txt": "red tape", "fr.txt": "paperasse", "forward": "1-0", "backward": "0-0 1-0"}
    for name, line in files.items():
        Path(name).write_text(line)
    phraseme.align(
        "en.txt",
        "fr.txt",
        "en",
        target_language="fr",
        alignments=["forward", "backward"],
        symmetrize=symmetrize,
        output="links.align",
    )
    assert Path("links.align").read_text() == expected + "\n"
