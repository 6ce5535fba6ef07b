"""Time every command, reader and writer: python -m benchmarks.sweep [REGEX [DIRECTORY]]

REGEX selects jobs. The files are kept in DIRECTORY, so that a later run can repeat some jobs.
"""

import re
import shlex
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from contextlib import chdir
from pathlib import Path

from benchmarks.processes import PHRASEME_EXECUTABLE, ProcessCost, measure_process
from benchmarks.sweep_inputs import LARGE_WORD_COUNT, OTHER_LANGUAGES, write_inputs
from tests.support.document_writers import DOCUMENT_WRITERS

WORD_COUNTS = (20_000, LARGE_WORD_COUNT)
TAGGED_FORMATS = (
    "conllu",
    "cupt",
    "conllx",
    "treetagger",
    "vertical",
    "pwac",
    "moses",
    "wordtag",
    "xml",
)
PLAIN_FORMATS = ("plaincorpus", "taggedplaincorpus")
LEXICON_FORMATS = (
    "tsv",
    "csv",
    "jsonl",
    "parquet",
    "xlsx",
    "tbx",
    "xml",
    "arff",
    "plaincandidates",
)
ANNOTATION_FORMATS = ("jsonl", "cupt", "html", "bio", "tsv", "csv", "joined", "xml", *PLAIN_FORMATS)
OTHER_CORPORA = (
    *(f"{code}.txt" for code in OTHER_LANGUAGES),
    *("tiny -l fr", "line.txt -l fr", "vocabulary.txt -l fr"),
)

# A command may read the output of an earlier one.
COMMANDS = [
    "discover a.txt -o lexicon.tsv",
    *(f"discover {corpus} -o out.tsv" for corpus in OTHER_CORPORA),
    "discover a.txt --all --min-count 2 --measures pmi,t -o all.parquet",
    "discover a.txt --all --evidence -o out.parquet",
    "discover a.txt --terms -o out.tsv",
    "discover a.txt pairs.fr --by file -o out.tsv",
    "discover a.txt --method zilio --dictionary glossary.txt -o out.tsv",
    "discover a.txt --method tsvetkov-wintner -o out.tsv",
    "discover a.txt --patterns ngrams --rank-by ll -o out.tsv",
    "discover a.txt --patterns 'NOUN ADJ' --window 5 --measures pmi -o pairs.ucs",
    "index a.txt -o a.index",
    "discover a.index -o out.tsv",
    "explain 'mettre en œuvre' a.index",
    "search 'ADJ* NOUN ADJ+' a.index -o out.tsv",
    "search 'ADJ* NOUN ADJ+' a.index --show counts -o out.tsv",
    "search 'ADJ* NOUN ADJ+' a.index -o out.cupt",
    "sketch rapport a.index -o out.tsv",
    *(f"tag a.txt --to {name} -o tagged.{name}" for name in (*TAGGED_FORMATS, *PLAIN_FORMATS)),
    *(f"discover tagged.{name} -o out.tsv" for name in (*TAGGED_FORMATS, *PLAIN_FORMATS)),
    "tag tagged.conllu -o out.conllu",
    "convert tagged.conllu -o out.vrt",
    *(
        f"discover {name} -o out.tsv"
        for name in (*list(DOCUMENT_WRITERS)[1:], "a.txt.xz", "utf16.txt")
    ),
    *(f"annotate a.txt --to {name} -o annotated.{name}" for name in ANNOTATION_FORMATS),
    *(f"annotate {corpus} -o out.jsonl" for corpus in OTHER_CORPORA),
    "annotate tagged.conllu -o out.cupt",
    "annotate a.txt --lexicon lexicon.tsv -o out.jsonl",
    "annotate a.txt --lexicon glossary.txt -o out.jsonl",
    "annotate tagged.conllu --lexicon lexicon.tsv --exact -o out.cupt",
    *(f"convert all.parquet -o copy.{name}" for name in (*LEXICON_FORMATS, "tei", "html")),
    "convert all.parquet --to solr -o synonyms.txt",
    "convert all.parquet --to spacy -o patterns.jsonl",
    *(f"convert copy.{name} -o out.parquet" for name in LEXICON_FORMATS),
    "convert pairs.ucs -o out.parquet",
    "evaluate all.parquet --gold glossary.txt",
    "evaluate annotated.cupt --gold annotated.cupt",
    "review all.parquet -o reviewed.tsv",
    "judge draw all.parquet --size 20 -o study.sqlite",
    "judge sheet study.sqlite -o sheet.csv",
    "judge read study.sqlite filled.csv --judge A",
    "judge report study.sqlite",
    "align pairs.fr pairs.en -o pairs.parquet",
    "discover a.txt --parallel pairs.parquet -o out.tsv",
    "align pairs.en pairs.fr --sentences -o pairs.tmx",
    "discover pairs.tmx --terms -o bilingual.xlsx",
    "convert bilingual.xlsx -o bilingual.utf8",
    "check pairs.tmx --glossary approved.tsv -o findings.xlsx",
    "train ranker a.txt --gold glossary.txt -o ranker.json",
    "train rules a.txt --gold glossary.txt --min-count 2 -o rules.json",
    "train network pairs.fr --parallel pairs.parquet -o network.json",
    "train annotator train.cupt -o annotator.npz",
    "train tagger fr_train.conllu -o tagger.npz",
    "train language fr_train.conllu -l fr -o pack",
]
# Python calls that have no command. `lines` has the paragraphs of a.txt.
PYTHON_CALLS = [
    "discover(lines)",
    "load('all.parquet').to_pandas()",
    "list(load('all.parquet'))",
    "list(map(Annotator('fr'), lines))",
    "[result.expressions for result in Annotator('fr').pipe(lines)]",
    "PhraseJoiner('fr').fit_transform(lines)",
    "list(Phrases(words := [line.split() for line in lines])[words])",
    "import spacy; nlp = spacy.blank('fr'); nlp.add_pipe('phraseme'); list(nlp.pipe(lines))",
]


def measure_job(job: str) -> ProcessCost:
    """Run an item of COMMANDS or PYTHON_CALLS as a new process, in the current directory."""
    if job in PYTHON_CALLS:
        names = sorted(set(re.findall(r"\b(?:discover|load|[AP]\w+)(?=\()", job))) or ["load"]
        setup = "lines = open('a.txt', encoding='utf-8').readlines()"
        script = f"from phraseme import {', '.join(names)}; {setup}; {job}"
        return measure_process(sys.executable, "-c", script)
    # `judge` never overwrites a file, and `convert` would merge another lexicon's columns into it.
    if job.startswith(("judge", "convert")) and " -o " in job:
        for previous_output in Path().glob(job.split()[-1] + "*"):
            previous_output.unlink()
    if "filled.csv" in job:
        Path("filled.csv").write_bytes(Path("sheet.csv").read_bytes().replace(b",,", b",yes,"))
    if "approved.tsv" in job:  # `check` ignores proposals, so each best one is approved.
        lines = Path("bilingual.utf8").read_text("utf-8").splitlines()
        rows = ["\t".join(line.split("\t")[:2]) for line in lines if "\t" in line]
        Path("approved.tsv").write_text("\n".join(["expression\ttarget", *rows]), "utf-8")
    return measure_process(PHRASEME_EXECUTABLE, *shlex.split(job))


def run_sweep(job_regex: str, root_directory: Path) -> None:
    """Print a Markdown table with a row for each job that matches `job_regex`."""
    directories = [root_directory / str(word_count) for word_count in WORD_COUNTS]
    # The inputs are written in a subprocess, since a child's peak RSS includes its parent's RSS.
    with ProcessPoolExecutor(1) as pool:
        for directory, word_count in zip(directories, WORD_COUNTS, strict=True):
            if not directory.exists():
                directory.mkdir(parents=True)
                pool.submit(write_inputs, directory, word_count).result()
    small_directory, large_directory = directories
    print("| Job | Small, s | Large, s | Large, MiB |\n|---|---|---|---|")
    for job in filter(re.compile(job_regex).search, COMMANDS + PYTHON_CALLS):
        try:
            with chdir(small_directory):
                small = min(measure_job(job), measure_job(job))  # The first run may compile.
            with chdir(large_directory):
                large = measure_job(job)
            cells = f"{small.seconds:.1f} | {large.seconds:.1f} | {large.megabytes:,.0f}"
        except SystemExit:
            cells = "failed | |"
        print(f"| `{job}` | {cells} |", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary_directory:
        run_sweep(
            sys.argv[1] if len(sys.argv) > 1 else "",
            Path(sys.argv[2] if len(sys.argv) > 2 else temporary_directory),
        )
