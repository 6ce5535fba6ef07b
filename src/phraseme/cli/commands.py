"""What each command does around its public function: select the input, and print the result."""

import gc
import sys
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import lazy_loader
import pyarrow as pa

import phraseme
from phraseme.cli.messages import MessageTranslator
from phraseme.errors import PhrasemeError, require_positive
from phraseme.formats.tables import serialize_delimited
from phraseme.formats.text import STANDARD_INPUT
from phraseme.plurals import format_count

if TYPE_CHECKING:
    from phraseme.cli import display
else:
    # A run that writes a file does not need Rich, whose import takes 30 ms.
    display = lazy_loader.load("phraseme.cli.display", suppress_warning=True)

# The commands that run for hours, and so need the garbage collector.
SERVER_COMMANDS = ("review", "serve_study")
# 1 is an error, and 2 a usage error.
FINDINGS_EXIT_STATUS = 3


def run_command(function_name: str, options: dict[str, Any], translator: MessageTranslator) -> int:
    """Run the command of the public function `function_name`, and return its exit status."""
    if function_name in SERVER_COMMANDS:
        gc.enable()
    elif "corpus" in options:
        options["corpus"] = _select_corpus(options, function_name)
    if function_name == "explain":
        options["translator"] = translator
    return COMMANDS[function_name](**options) or 0


def _select_corpus(options: dict[str, Any], function_name: str) -> list[Any] | None:
    """Return the paths that were passed, the demo, or standard input."""
    paths: list[Path | str] = options["corpus"]
    if options.get("engine") != "spark" and any(isinstance(path, str) for path in paths):
        raise PhrasemeError("Only `engine='spark'` reads a URL. Pass a file or a directory.")
    if options.pop("demo", False):
        if paths:
            raise PhrasemeError("Pass either `demo` or a corpus, not both.")
        return [phraseme.DEMO]
    if paths:
        return paths
    if function_name == "explain" and "lexicon" in options:
        return None  # The lexicon names its corpus.
    if function_name in ("discover", "explain") and "parallel" in options:
        return None  # The source side is the corpus.
    if sys.stdin is None or sys.stdin.isatty():
        raise PhrasemeError("No corpus was passed. Name a file or a directory, or try `demo`.")
    return [STANDARD_INPUT]


def _run_discover(**options: Any) -> None:
    lexicon = phraseme.discover(**options)
    if "output" in options:
        _print_status(f"Wrote {format_count(len(lexicon), 'expression')} to {options['output']}.")
    elif sys.stdout.isatty():
        display.show_lexicon(lexicon, options.get("top"))
    else:
        _print_tsv(lexicon.table)


def _run_explain(translator: MessageTranslator, **options: Any) -> None:
    explanation = phraseme.explain(**options)
    display.show_explanation(
        replace(explanation, summary=translator.translate(explanation.summary))
    )


def _run_review(**options: Any) -> None:
    phraseme.review(**options)


def _run_annotate(corpus: list[Path], **options: Any) -> None:
    is_terminal = sys.stdout.isatty()
    if "output" in options:
        phraseme.annotate(corpus, **options)
        _print_status(f"Wrote {options['output']}.")
    elif is_terminal and not options.keys() & {"to", "exact", "recorded"}:
        display.show_annotations(phraseme.annotate(corpus, **options).chunks)
    else:
        phraseme.annotate(corpus, output=sys.stdout.buffer, progress=not is_terminal, **options)


def _run_search(show: str | None = None, top: int | None = None, **options: Any) -> None:
    output = options.pop("output", None)
    if not output and sys.stdout.isatty() and show != "sentences":
        require_positive(top=top)
        concordance = phraseme.search(**options)
        display.show_concordance(concordance, show, top)
    else:
        target = output or sys.stdout.buffer
        concordance = phraseme.search(output=target, show=show, top=top, **options)
    if output:
        _print_status(
            f"Found {format_count(len(concordance), 'match', 'matches')}. Wrote {output}."
        )
    elif not len(concordance):
        _print_status("Found 0 matches.")


def _run_sketch(**options: Any) -> None:
    sketch = phraseme.sketch(**options)
    if "output" in options:
        _print_status(f"Wrote {format_count(len(sketch), 'collocation')} to {options['output']}.")
    elif sys.stdout.isatty():
        display.show_sketch(sketch)
    else:
        _print_tsv(sketch.table)
    if sketch.other_tags and "tag" not in options:
        flags = " or ".join(f"--tag {tag}" for tag in sketch.other_tags)
        _print_status(f"This is the sketch of the {sketch.tag}. For another, pass {flags}.")


def _run_align(**options: Any) -> None:
    alignment = phraseme.align(**options)
    if isinstance(alignment, phraseme.SentenceAlignment):
        if "output" not in options:
            _print_tsv(alignment.table)
        _print_status(f"Found {len(alignment.select_pairs()):,} confident pairs of sentences.")
        return
    if options.keys().isdisjoint({"output", "translations", "examples"}):
        heuristic = [options["symmetrize"]] if "symmetrize" in options else []
        sys.stdout.buffer.write(alignment.to_pharaoh(*heuristic))
    _print_status(f"Aligned {len(alignment):,} of {alignment.bitext.input_pair_count:,} pairs.")


def _run_index(output: Path, **options: Any) -> None:
    corpus = phraseme.index(output=output, **options)
    _print_status(f"Indexed {corpus.word_count:,} words of {corpus.language.name} in {output}.")


def _run_tag(corpus: list[Path], output: Path | None = None, **options: Any) -> None:
    # A progress bar would be interleaved with the tagged text.
    progress = bool(output) or not sys.stdout.isatty()
    phraseme.tag(corpus, output=output or sys.stdout.buffer, progress=progress, **options)


def _run_evaluate(**options: Any) -> None:
    evaluation = phraseme.evaluate(**options)
    if "output" in options:
        return
    if sys.stdout.isatty():
        display.show_text(str(evaluation))
    else:
        _print_tsv(evaluation.table)


def _run_convert(output: Path, **options: Any) -> None:
    phraseme.convert(output=output, **options)
    _print_status(f"Wrote {output}.")


def _run_check(**options: Any) -> int:
    report = phraseme.check(**options)
    if "output" in options:
        _print_status(f"Wrote {options['output']}.")
    elif sys.stdout.isatty():
        for row in report:
            location = f"{row['document']} segment {row['segment']}".strip()
            problem = f"“{row['forbidden']}” is forbidden" if row["forbidden"] else "missing"
            display.show_text(f"{location}: {row['expression']} → {row['approved']}: {problem}")
            display.show_text(f"  {row['source']}\n  {row['target']}")
    else:
        _print_tsv(report.table)
    _print_status(str(report))
    return FINDINGS_EXIT_STATUS if len(report) else 0


def _run_draw_study(output: Path, **options: Any) -> None:
    item_count = phraseme.draw_study(output=output, **options)
    _print_status(
        f"Drew {item_count:,} items into {output}. "
        "Next: phraseme judge page, or phraseme judge sheet"
    )


def _run_serve_study(browser: bool = True, **options: Any) -> None:
    with phraseme.serve_study(browser=browser, **options) as server:
        print(server.url, flush=True)
        _print_status("Each judgement is saved as it is made. Ctrl+C stops the server.")
        server.wait()


def _run_write_study_sheet(**options: Any) -> None:
    paths = " and ".join(map(str, phraseme.write_study_sheet(**options)))
    _print_status(f"Wrote {paths}. Read each judge's copy back with: phraseme judge read")


def _run_read_study_sheet(judge: str, **options: Any) -> None:
    judgement_count = phraseme.read_study_sheet(judge=judge, **options)
    _print_status(f"Stored {format_count(judgement_count, 'judgement')} by {judge}.")


def _run_report_study(**options: Any) -> None:
    display.show_text(str(phraseme.report_study(**options)))


def _create_training_command(function_name: str, usage: str) -> Callable[..., None]:
    """Return a command that prints a trained model, and the `usage` of its file."""

    def run_training(output: Path | None = None, **options: Any) -> None:
        model = getattr(phraseme, function_name)(output=output, **options)
        if model is not None:  # A tagger and a language pack have no summary.
            display.show_text(str(model))
        if output:
            _print_status(f"Wrote the model to {output}. Use it with: {usage} {output}")

    return run_training


def _print_tsv(table: pa.Table) -> None:
    sys.stdout.buffer.writelines(serialize_delimited(table, "\t"))


def _print_status(message: str) -> None:
    print(message, file=sys.stderr)


COMMANDS: dict[str, Callable[..., int | None]] = {
    "discover": _run_discover,
    "explain": _run_explain,
    "review": _run_review,
    "annotate": _run_annotate,
    "search": _run_search,
    "sketch": _run_sketch,
    "align": _run_align,
    "index": _run_index,
    "tag": _run_tag,
    "evaluate": _run_evaluate,
    "convert": _run_convert,
    "check": _run_check,
    "draw_study": _run_draw_study,
    "serve_study": _run_serve_study,
    "write_study_sheet": _run_write_study_sheet,
    "read_study_sheet": _run_read_study_sheet,
    "report_study": _run_report_study,
    **{
        name: _create_training_command(name, usage)
        for name, usage in {
            "train_ranker": "phraseme discover --model",
            "train_rules": "phraseme discover --model",
            "train_network": "phraseme discover --model",
            "train_annotator": "phraseme annotate --model",
            "train_tagger": "--tagger",
            "train_language": "--language-pack",
        }.items()
    },
}
