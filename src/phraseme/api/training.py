"""Training the models that `discover` accepts."""

from collections.abc import Iterable
from pathlib import Path

from phraseme.api.options import collect_paths, document_options, log_warnings
from phraseme.corpus.corpus import Corpus
from phraseme.formats.guard import check_outputs
from phraseme.formats.sources import Sources
from phraseme.languages.selection import accepts_language_pack
from phraseme.methods.ranker.linear_reranker import Ranker
from phraseme.methods.tsvetkov_wintner.classifier import Network
from phraseme.methods.tsvetkov_wintner.labels import LABEL_THRESHOLD
from phraseme.methods.tsvetkov_wintner.structure import read_structure
from phraseme.methods.zilio.rules import Rules
from phraseme.methods.zilio.scorer import ZILIO_MIN_COUNT
from phraseme.options.values import File, Files, normalize_paths
from phraseme.parallel.alignment import Alignment
from phraseme.pipeline import training
from phraseme.pipeline.config import DiscoveryConfig
from phraseme.pipeline.network_outputs import NetworkOutputs, validate_network_training
from phraseme.runtime.progress import show_progress


@document_options
@accepts_language_pack
def train_ranker(
    corpus: Sources | Corpus,
    output: File | None = None,
    language: str | None = None,
    *,
    gold: Files,
    term_column: str | None = None,
    terms: bool = False,
    reference: Sources | Corpus | None = None,
    min_count: int | None = None,
    language_pack: File | None = None,
    encoding: str | None = None,
    text_column: str | None = None,
    lines: bool = False,
    format: str | None = None,
    skip_bad: bool = False,
    keep_code: bool = False,
    tagger: File | None = None,
    corrections: File | None = None,
    jobs: int | None = None,
    memory: str | int | None = None,
    shard_size: int = 0,
    progress: bool = True,
) -> Ranker:
    """Fit the ranking to your own labels.

    Args:
        corpus: As for `discover`.
        output: The file to save the model to.
        gold: Glossaries, or tables with a column of decisions.

    Returns:
        A model for `discover(model=...)`, with its held-out average precision in `about`.

    Raises:
        PhrasemeError: The input is invalid, or under 10 accepted expressions are candidates.

    Examples:
        >>> _ = phraseme.discover(phraseme.DEMO, category="adverbial", top=30, output="gold.csv")
        >>> phraseme.train_ranker(phraseme.DEMO, gold="gold.csv").about["language"]
        'en'
    """
    config, gold = DiscoveryConfig.from_arguments(locals()), normalize_paths(gold)
    corpus = collect_paths(corpus)
    check_outputs({"output": output}, corpus=corpus, gold=gold, **config.get_inputs())
    with show_progress(progress):
        ranker, warnings = training.train_ranker_model(corpus, config, gold)
    log_warnings(warnings)
    if output:
        ranker.save(Path(output))
    return ranker


@document_options
@accepts_language_pack
def train_rules(
    corpus: Sources | Corpus,
    output: File | None = None,
    language: str | None = None,
    *,
    gold: Files = (),
    term_column: str | None = None,
    patterns: File = "zilio-bigrams",
    min_count: int = ZILIO_MIN_COUNT,
    measures: str | Iterable[str] = (),
    folds: int = 10,
    smote: bool = True,
    length: int | str | tuple[int, int] | None = None,
    window: int | None = None,
    match: str = "all",
    overlap: bool = True,
    order: str | None = None,
    group_by: str | None = None,
    language_pack: File | None = None,
    encoding: str | None = None,
    text_column: str | None = None,
    lines: bool = False,
    format: str | None = None,
    skip_bad: bool = False,
    keep_code: bool = False,
    tagger: File | None = None,
    corrections: File | None = None,
    jobs: int | None = None,
    memory: str | int | None = None,
    shard_size: int = 0,
    progress: bool = True,
) -> Rules:
    """Learn readable rules over association measures, with RIPPER.

    Args:
        corpus: A corpus; or a lexicon, ARFF or XML file of candidates with their measures.
        output: The file to save the rules to.
        gold: Lists of the true expressions. A file of candidates may have a class instead.
        measures: The measures that the rules may test. Default: pmi, t, dice and ll, or a file's.
        folds: The number of cross-validation folds; 0 skips it.
        smote: Balance the two classes by oversampling, in the training rows only.

    Returns:
        A model for `discover(model=...)`, with its cross-validation scores in `about`.

    Raises:
        PhrasemeError: The input or an option is invalid, or there are no labels.

    Examples:
        >>> _ = phraseme.discover(phraseme.DEMO, output="gold.csv")
        >>> phraseme.train_rules(phraseme.DEMO, gold="gold.csv", measures="t", folds=0).measures
        ['t']
    """
    config, gold = DiscoveryConfig.from_arguments(locals()), normalize_paths(gold)
    corpus = collect_paths(corpus)
    check_outputs({"output": output}, corpus=corpus, gold=gold, **config.get_inputs())
    with show_progress(progress):
        rules, warnings = training.train_rule_model(corpus, config, gold, folds, smote)
    log_warnings(warnings)
    if output:
        rules.save(Path(output))
    return rules


@document_options
@accepts_language_pack
def train_network(
    corpus: Sources | Corpus,
    output: File | None = None,
    language: str | None = None,
    *,
    classifier: str = "network",
    structure: File = "paper",
    label_threshold: float = LABEL_THRESHOLD,
    folds: int = 10,
    examples: File | None = None,
    export: Files = (),
    parallel: Files | Alignment = (),
    bilingual: Files = (),
    other_corpus: Sources | Corpus | None = None,
    sample: int | None = None,
    aligner: str = "hmm",
    alignments: Files = (),
    target_language: str | None = None,
    language_pack: File | None = None,
    encoding: str | None = None,
    text_column: str | None = None,
    lines: bool = False,
    format: str | None = None,
    skip_bad: bool = False,
    keep_code: bool = False,
    tagger: File | None = None,
    corrections: File | None = None,
    jobs: int | None = None,
    memory: str | int | None = None,
    shard_size: int = 0,
    progress: bool = True,
) -> Network:
    """Train the classifier of Tsvetkov and Wintner, with labels derived from `parallel` text.

    Args:
        corpus: As for `discover`.
        output: The file to save the model to.
        classifier: "network", "k2" for learned arcs, "svm", or "pmi" for the baseline.
        structure: "paper", "extended", or a file of arcs.
        label_threshold: The PMI, in bits, above which a misaligned bigram is a positive example.
        folds: The number of cross-validation folds; 0 skips it.
        examples: A table to write the training set to, with each example's features.
        export: Files to write the network to: XMLBIF (.xml), .png, .svg or .pdf.

    Returns:
        A model for `discover(model=...)`, with its cross-validation scores in `about`.

    Raises:
        PhrasemeError: The input or an option is invalid, or there are too few examples.

    Examples:
        Real parallel text is a translation. This copy of a text leaves capitalized words unlinked.

        >>> import lzma, pathlib
        >>> lines = lzma.decompress(phraseme.DEMO.read_bytes()).decode().splitlines()[-1500:]
        >>> links = (
        ...     " ".join(f"{i}-{i}" for i, word in enumerate(line.split()) if word.islower())
        ...     for line in lines
        ... )
        >>> _ = pathlib.Path("a.txt").write_text("\\n".join(lines), "utf-8")
        >>> _ = pathlib.Path("links").write_text("\\n".join(links))
        >>> network = phraseme.train_network("a.txt", parallel=["a.txt"] * 2, alignments="links")
        >>> network.about["classifier"]
        'network'
    """
    config, export = DiscoveryConfig.from_arguments(locals()), normalize_paths(export)
    outputs = NetworkOutputs(output, examples, export)
    validate_network_training(config, classifier, folds, outputs)
    corpus = collect_paths(corpus)
    check_outputs(outputs._asdict(), corpus=corpus, structure=structure, **config.get_inputs())
    arcs = read_structure(structure)
    with show_progress(progress):
        feature_set, warnings = training.build_feature_set(corpus, config)
        network, example_table = training.train_network_model(
            feature_set, classifier, arcs, label_threshold, folds
        )
    log_warnings(warnings)
    outputs.write(network, example_table)
    return network
