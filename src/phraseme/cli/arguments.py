"""The commands and their options. Nothing heavy is imported here, so that `--help` is fast."""

from argparse import SUPPRESS, BooleanOptionalAction, RawDescriptionHelpFormatter
from pathlib import Path

from phraseme.cli.parser import CORPUS_HELP, CommandParser, Commands, add_command
from phraseme.options.shared import TAGGED_FORMAT_NAMES, EngineOptions, MatchingOptions
from phraseme.parallel.options import AlignmentOptions, BilingualOptions
from phraseme.pipeline.config import DiscoveryConfig
from phraseme.version import __version__

EXAMPLES = """examples:
  phraseme discover --demo
  phraseme discover texts/ -o lexicon.csv
  phraseme review lexicon.csv
  phraseme annotate texts/ --lexicon lexicon.csv -o annotated.html
  phraseme explain "take place" texts/
  phraseme search "[lemma=take] []{0,3} into account" texts/"""
MODEL_OUTPUT_HELP = "The model file to write."
GIVEN_TAGS_HELP = "Use a tagged file's own lemmas and tags."
EXACT_LIST_HELP = "Match word lists exactly, without normalizing case, hyphens and apostrophes."
EXAMPLES_HELP = "Write the training set that is derived from the alignments."
FOLDS_HELP = "The number of cross-validation folds; 0 skips it. Default: 10."


def build_parser() -> CommandParser:
    """Return the parser of `phraseme`. Its result names a public function in `command`."""
    parser = CommandParser(
        prog="phraseme",
        description="Find multiword expressions and terms in text.",
        epilog=EXAMPLES,
        formatter_class=RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"phraseme {__version__}")
    commands = parser.add_subparsers(dest=SUPPRESS, metavar="COMMAND", required=True)
    _add_discover(commands)
    _add_review(commands)
    _add_annotate(commands)
    _add_explain(commands)
    _add_search(commands)
    _add_sketch(commands)
    _add_align(commands)
    _add_index(commands)
    _add_tag(commands)
    _add_evaluate(commands)
    _add_convert(commands)
    _add_check(commands)
    _add_judge(commands)
    train = commands.add_parser("train", help="train a model on your own data")
    models = train.add_subparsers(dest=SUPPRESS, metavar="MODEL", required=True)
    _add_train_ranker(models)
    _add_train_rules(models)
    _add_train_network(models)
    _add_train_annotator(models)
    _add_train_tagger(models)
    _add_train_language(models)
    return parser


def _add_discover(commands: Commands) -> None:
    command = add_command(commands, "discover", "turn a corpus into a ranked lexicon", "discover")
    command.add_corpus()
    command.add_output(
        "Write .tsv, .csv, .xlsx, .tbx, .tei, .html, .jsonl, .parquet, .xml, .arff or .ucs."
    )
    command.add_option_sets(DiscoveryConfig)


def _add_explain(commands: Commands) -> None:
    summary = "show why an expression is listed, or why not"
    command = add_command(commands, "explain", summary, "explain")
    add = command.add_argument
    add("expression", metavar="EXPRESSION", help="Quoted, in any of its forms.")
    command.add_corpus()
    add(
        "--lexicon",
        type=Path,
        metavar="FILE",
        help="Use the corpus and the settings that made this lexicon. Other options override them.",
    )
    command.add_option_sets(DiscoveryConfig)


def _add_review(commands: Commands) -> None:
    summary = "accept, reject and edit entries in the browser"
    command = add_command(commands, "review", summary, "review")
    add = command.add_argument
    add(
        "lexicon",
        type=Path,
        nargs="?",
        default=None,
        metavar="LEXICON",
        help="Without one, the page accepts files and finds their expressions.",
    )
    add("--corpus", type=Path, nargs="+", help="The corpus's new location, or an index of it.")
    add("--decisions", type=Path, metavar="FILE", help="Default: LEXICON.review.sqlite.")
    add(
        "--import",
        dest="edits",
        type=Path,
        metavar="FILE",
        help="Import decisions from an edited .xlsx or .csv, or from another review's .sqlite.",
    )
    command.add_output("Export with decisions applied: .xlsx, .csv, .tbx, .tei, .html and more.")
    add("--accepted", action="store_true", help="Export only the accepted entries.")
    add(
        "--folder",
        type=Path,
        metavar="DIR",
        help="The directory for uploaded files. Default: ~/phraseme.",
    )
    command.add_option("term_column")
    _add_server_options(command)
    command.add_reading_options()


def _add_annotate(commands: Commands) -> None:
    summary = "annotate the expressions in running text"
    command = add_command(commands, "annotate", summary, "annotate")
    add = command.add_argument
    command.add_corpus()
    command.add_output(
        "Write .jsonl, .cupt, .html, .bio, .tsv, .csv, .xml, or .txt with red_tape joined."
    )
    formats = "jsonl, cupt, html, bio, tsv, csv, joined, xml, plaincorpus or taggedplaincorpus"
    add("--to", metavar="FORMAT", help=f"The output format: {formats}.")
    add("--lexicon", type=Path, metavar="FILE", help="Annotate the entries of this lexicon.")
    command.add_option("term_column")
    add("--model", type=Path, help="A model from phraseme train annotator.")
    add("--unlisted", action=BooleanOptionalAction, help="Also find what --lexicon does not list.")
    add("--overlaps", action="store_true", help="Keep expressions that share a word.")
    add(
        "--threshold", type=float, metavar="P", help="The minimum probability; 0 keeps all matches."
    )
    add("--gap", type=int, metavar="N", help="Allow N words of any kind inside any entry.")
    add("--exact", action="store_true", help="Annotate every exact match, as mwetoolkit does.")
    add("--recorded", action="store_true", help="Annotate the positions in a file of candidates.")
    add("--given-tags", action="store_true", help=GIVEN_TAGS_HELP)
    command.add_reading_options()
    command.add_option_sets(EngineOptions)


def _add_search(commands: Commands) -> None:
    summary = "show the matches of a pattern, and count them"
    command = add_command(commands, "search", summary, "search")
    add = command.add_argument
    add("pattern", metavar="PATTERN", help='A pattern such as "ADJ* NOUN+", or a file of patterns.')
    command.add_corpus()
    command.add_output("Write lines (a table), counts (.xml, .arff, .ucs) or sentences (.cupt).")
    add("--show", choices=["lines", "counts", "sentences"], help="Default: by the extension of -o.")
    command.add_option("top", "Keep only the first N lines or counts.")
    command.add_option_sets(MatchingOptions)
    command.add_reading_options()


def _add_sketch(commands: Commands) -> None:
    summary = "list a word's collocations by grammatical relation"
    command = add_command(commands, "sketch", summary, "sketch")
    add = command.add_argument
    add("word", metavar="WORD", help="A lemma, or any of its forms.")
    command.add_corpus()
    command.add_output("Write .tsv, .csv, .jsonl or .parquet.")
    add("--tag", help="The part of speech, such as VERB. Default: the word's most frequent one.")
    command.add_option("top", "The number of collocates in each relation. Default: 10.")
    command.add_option("min_count", "The minimum count of a collocation. Default: by the word's.")
    add("--lexicon", type=Path, metavar="FILE", help="Mark its entries, not the dictionary's.")
    command.add_option("term_column")
    command.add_reading_options()


def _add_align(commands: Commands) -> None:
    command = add_command(
        commands, "align", "link the words or sentences of parallel text", "align"
    )
    add = command.add_argument
    add(
        "source",
        type=Path,
        metavar="SOURCE",
        help="Documents or lines; or TMX, XLIFF, PO or a table.",
    )
    add("target", type=Path, nargs="?", default=None, metavar="TARGET", help="Its translation.")
    command.add_output("Write Pharaoh links (.align), or a table that --parallel accepts.")
    add("--sentences", action="store_true", help="Align sentences instead, to .tmx or a table.")
    heuristics = "grow-diag-final-and (the default), union, intersection, forward or backward"
    add("--symmetrize", type=str.lower, metavar="NAME", help=f"The heuristic: {heuristics}.")
    add("--translations", type=Path, metavar="FILE", help="Write a bilingual glossary of SOURCE.")
    add("--examples", type=Path, metavar="FILE", help=EXAMPLES_HELP)
    command.add_option("language", "The language code of SOURCE. Default: detected.")
    command.add_option("language_pack")
    command.add_option("lines", "Take each line for one sentence.")
    command.add_option("encoding")
    command.add_option("jobs")
    command.add_option_sets(AlignmentOptions)


def _add_index(commands: Commands) -> None:
    summary = "read and tag a corpus once, for other commands to reuse"
    command = add_command(commands, "index", summary, "index")
    command.add_corpus()
    command.add_output("The directory to write.", "DIR", required=True)
    command.add_argument("--add", action="store_true", help="Keep the documents that DIR has.")
    command.add_reading_options()


def _add_tag(commands: Commands) -> None:
    summary = "tokenize, tag and lemmatize text, or retag a tagged corpus"
    command = add_command(commands, "tag", summary, "tag")
    command.add_corpus()
    command.add_output("The file to write: CoNLL-U, unless its extension names another format.")
    command.add_argument(
        "--to", metavar="FORMAT", help=f"The output format: {TAGGED_FORMAT_NAMES}."
    )
    command.add_reading_options()


def _add_evaluate(commands: Commands) -> None:
    command = add_command(commands, "evaluate", "score a lexicon or an annotation", "evaluate")
    add = command.add_argument
    add("predicted", type=Path, metavar="PREDICTED", help="A lexicon, best entry first; or CUPT.")
    add("--gold", action="append", required=True, metavar="FILE", help="A gold list, or CUPT.")
    add("--train", action="append", metavar="FILE", help="CUPT that separates seen from unseen.")
    add("--at", type=int, nargs="+", metavar="K", help="Ranks for precision. Default: 10 100 1000.")
    add("--rank-by", metavar="COLUMN", help="Sort by this column first.")
    add(
        "--among-candidates",
        action="store_true",
        help="Measure recall only on the gold entries that PREDICTED has a row for.",
    )
    add("--exact", action="store_true", help=EXACT_LIST_HELP)
    command.add_option("language", "The language code, which selects the column of a gold list.")
    command.add_option("language_pack")
    command.add_option("term_column")
    add("--plot", type=Path, metavar="FILE", help="Plot precision and recall: .png, .svg or .pdf.")
    command.add_output("Write the scores as .tsv, .csv, .jsonl or .parquet.")


def _add_convert(commands: Commands) -> None:
    summary = "write a corpus or a lexicon in another format"
    command = add_command(commands, "convert", summary, "convert")
    add = command.add_argument
    add("source", type=Path, metavar="IN", help="A corpus or a lexicon.")
    command.add_output("The file to write. Its extension names the format.", "OUT", required=True)
    add(
        "--to",
        metavar="FORMAT",
        help=f"The output format: {TAGGED_FORMAT_NAMES}; for a lexicon, xml, dict, arff, ucs, "
        "plaincandidates, omegat, spacy or solr.",
    )
    command.add_option("target_language", "The language of a lexicon's approved translations.")
    command.add_option("min_count", "Drop a lexicon's entries with fewer occurrences.")
    command.add_option("measures", "Association measures to compute from a lexicon's counts.")
    command.add_option("dictionary")
    command.add_option("term_column")
    add("--exact", action="store_true", help=EXACT_LIST_HELP)
    command.add_reading_options()


def _add_check(commands: Commands) -> None:
    command = add_command(commands, "check", "check a translation against a glossary", "check")
    command.epilog = "The exit status is 3 if there are findings, and 0 if there are none."
    add = command.add_argument
    add(
        "translation",
        nargs="+",
        type=Path,
        metavar="TRANSLATION",
        help="TMX, XLIFF, PO, a table of pairs or a directory; or a source and its translation.",
    )
    add("--glossary", required=True, type=Path, metavar="FILE", help="The approved translations.")
    command.add_output("Write .tsv, .csv, .xlsx, .html, .jsonl or .parquet.", "REPORT")
    command.add_option("language", "The source language. Default: declared, or else detected.")
    command.add_option("language_pack")
    command.add_option("target_language", "The target language, with the same default.")
    command.add_option("term_column")
    command.add_option("encoding")


def _add_judge(commands: Commands) -> None:
    judge = commands.add_parser("judge", help="evaluate a lexicon by a blind study")
    steps = judge.add_subparsers(dest=SUPPRESS, metavar="STEP", required=True)

    def add_study_step(name: str, summary: str, function_name: str) -> CommandParser:
        step = add_command(steps, name, summary, function_name)
        step.add_argument("study", type=Path, metavar="STUDY", help="From phraseme judge draw.")
        return step

    summary = "sample accepted and rejected candidates into a new study"
    command = add_command(steps, "draw", summary, "draw_study")
    add = command.add_argument
    add("lexicon", type=Path, metavar="LEXICON", help="From phraseme discover --all.")
    command.add_output("The study file to create.", "STUDY", required=True)
    add("--size", type=int, metavar="N", help="Items, half of them accepted. Default: 200.")
    add("--seed", type=int, metavar="N", help="The random seed of the sample. Default: 0.")
    add(
        "--rank-matched",
        nargs="?",
        const=True,
        metavar="COLUMN",
        help="Sample the same ranks in both halves, by pmi or by this column.",
    )
    add("--guidelines", type=Path, metavar="FILE", help="Your own guidelines, as plain text.")
    command.add_option("term_column")

    command = add_study_step("page", "judge the items in the browser", "serve_study")
    command.add_argument("--judge", required=True, metavar="NAME", help="The judge's name.")
    _add_server_options(command)

    summary = "write a blind spreadsheet to send to the judges"
    command = add_study_step("sheet", summary, "write_study_sheet")
    command.add_output("Write .xlsx, .csv or .tsv.", required=True)

    summary = "store the judgements of a completed spreadsheet"
    add = add_study_step("read", summary, "read_study_sheet").add_argument
    add("sheet", type=Path, metavar="SHEET", help="The completed spreadsheet.")
    add("--judge", required=True, metavar="NAME", help="The judge who completed it.")
    add("--replace", action="store_true", help="Replace this judge's earlier judgements.")

    summary = "show precision, recall, F, accuracy and agreement"
    command = add_study_step("report", summary, "report_study")
    add = command.add_argument
    add("--judge", dest="judges", action="append", metavar="NAME", help="Count only these judges.")
    command.add_output("Write the scores as a table.")
    add("--items", type=Path, metavar="FILE", help="Write the key and the judgements as a table.")


def _add_train_ranker(models: Commands) -> None:
    summary = "fit the ranking to your own glossary or decisions"
    command = add_command(models, "ranker", summary, "train_ranker")
    command.add_corpus()
    command.add_argument(
        "--gold",
        "--glossary",
        action="append",
        required=True,
        metavar="FILE",
        help="A glossary, or a table with a column of decisions.",
    )
    command.add_output(MODEL_OUTPUT_HELP, "MODEL")
    for name in ("term_column", "min_count", "terms", "reference"):
        command.add_option(name)
    command.add_reading_options()


def _add_train_rules(models: Commands) -> None:
    summary = "learn readable rules over association measures"
    command = add_command(models, "rules", summary, "train_rules")
    add = command.add_argument
    command.add_corpus(f"{CORPUS_HELP} Or one file of candidates with their measures.")
    add("--gold", action="append", metavar="FILE", help="A list of true expressions.")
    command.add_output(MODEL_OUTPUT_HELP, "MODEL")
    command.add_option("term_column")
    command.add_option("min_count", "The minimum number of occurrences. Default: 10.")
    command.add_option("patterns", "As for phraseme discover. Default: zilio-bigrams.")
    command.add_option("measures", "The measures that the rules may test. Default: pmi,t,dice,ll.")
    add("--folds", type=int, metavar="N", help=FOLDS_HELP)
    add("--no-smote", dest="smote", action="store_false", help="Do not balance the classes.")
    command.add_option_sets(MatchingOptions)
    command.add_reading_options()


def _add_train_network(models: Commands) -> None:
    summary = "train Tsvetkov and Wintner's classifier on parallel text"
    command = add_command(models, "network", summary, "train_network")
    add = command.add_argument
    command.add_corpus()
    command.add_output(MODEL_OUTPUT_HELP, "MODEL")
    add(
        "--classifier",
        type=str.lower,
        metavar="NAME",
        help="network (the default), k2, svm or pmi.",
    )
    add("--structure", metavar="FILE|NAME", help="A file of arcs, paper (the default) or extended.")
    add(
        "--label-threshold",
        type=float,
        metavar="BITS",
        help="The PMI above which a misaligned bigram is a positive example.",
    )
    add("--folds", type=int, metavar="N", help=FOLDS_HELP)
    add("--examples", type=Path, metavar="FILE", help=EXAMPLES_HELP)
    add(
        "--export",
        type=Path,
        action="append",
        metavar="FILE",
        help="Write the network as XMLBIF (.xml), .png, .svg or .pdf.",
    )
    command.add_option_sets(BilingualOptions)
    command.add_reading_options()


def _add_train_annotator(models: Commands) -> None:
    summary = "train an annotator on CUPT files"
    command = add_command(models, "annotator", summary, "train_annotator")
    add = command.add_argument
    add("files", nargs="+", type=Path, metavar="FILE", help="Sentences with annotated expressions.")
    command.add_output(MODEL_OUTPUT_HELP, "MODEL", required=True)
    command.add_option("language", "Any language code. Default: detected.")
    command.add_option("language_pack")
    add("--given-tags", action="store_true", help=GIVEN_TAGS_HELP)
    add("--tagger", type=Path, metavar="MODEL", help="A model from phraseme train tagger.")


def _add_train_tagger(models: Commands) -> None:
    summary = "train a tagger on Universal Dependencies treebanks"
    command = add_command(models, "tagger", summary, "train_tagger")
    add = command.add_argument
    add("treebanks", nargs="+", type=Path, metavar="TREEBANK", help="CoNLL-U files or directories.")
    command.add_output(MODEL_OUTPUT_HELP, "MODEL", required=True)
    command.add_option("language", "The language code. Default: from the first file's name.")
    add("--word-list", type=Path, metavar="FILE", help="A table of form, lemma and tag.")


def _add_train_language(models: Commands) -> None:
    summary = "build a language pack from Universal Dependencies treebanks"
    command = add_command(models, "language", summary, "train_language")
    add = command.add_argument
    add("treebanks", nargs="+", type=Path, metavar="TREEBANK", help="CoNLL-U files or directories.")
    command.add_output("The pack's directory, to create or to update.", "DIR", required=True)
    command.add_option("language", "The language code. Default: from the first file's name.")
    add(
        "--text",
        nargs="+",
        action="extend",
        type=Path,
        metavar="CORPUS",
        help="General raw text, for word frequencies and the expressions to annotate.",
    )
    command.add_option("dictionary", "A list of multiword expressions.")
    add("--word-list", type=Path, metavar="FILE", help="A table of form, lemma and tag.")
    add("--frequencies", type=Path, metavar="FILE", help="A table of word and count.")
    add("--vectors", type=Path, metavar="FILE", help="Word vectors in word2vec's text format.")


def _add_server_options(command: CommandParser) -> None:
    add = command.add_argument
    add("--port", type=int, metavar="N", help="The port to listen on. Default: any free one.")
    add("--no-browser", dest="browser", action="store_false", help="Only print the URL.")
