"""Compare `Phrases` with gensim's class, on the same token lists: python -m benchmarks.phrases"""

import gc
import importlib
import lzma
import math
import re
import sys
import time
from collections import deque
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from types import ModuleType
from typing import Any

from benchmarks.processes import measure_process
from training.resources import list_europarl_files

Sentences = list[list[str]]

MODULES = {"gensim": "gensim.models.phrases", "phraseme": "phraseme.integrations.gensim.phrases"}
# The best time of these runs is reported.
RUN_COUNT_BY_SENTENCE_COUNT = {10: 200, 300: 20, 3_000: 7, 40_000: 2, 300_000: 2}
OTHER_SETTINGS: list[dict[str, Any]] = [
    {"scoring": "npmi", "threshold": 0.5},
    {"min_count": 1, "threshold": 1},
]
MAX_APPLIED_SENTENCES = 40_000
# The sentence count and `max_vocab_size` of each memory measurement.
MEMORY_CASES = [(10, 40_000_000), (1_000_000, 40_000_000), (1_000_000, 500_000)]
TOKEN = re.compile(r"\w+(?:[-'’]\w+)*|\S")


def iter_sentences() -> Iterator[list[str]]:
    """Yield the lowercase token lists of English Europarl, latest year first."""
    for path in reversed(list_europarl_files("en")):
        with lzma.open(path, "rt", encoding="utf-8") as file:
            for line in file:
                yield TOKEN.findall(line.lower())


def time_call(function: Callable[[], Any]) -> tuple[float, Any]:
    """Return the CPU seconds and the result of `function()`."""
    start_time = time.process_time()
    result = function()
    return time.process_time() - start_time, result


def apply_in_loop(model: Any, sentences: Sentences) -> None:
    for tokens in sentences:
        model[tokens]


def apply_to_corpus(model: Any, sentences: Sentences) -> None:
    deque(model[sentences], maxlen=0)


def time_operations(train: Callable[[], Any], sentences: Sentences) -> dict[str, float]:
    """Time each operation once. Each live mode gets a new model, so that lazy set-up is timed."""
    modes = {"loop": apply_in_loop, "corpus": apply_to_corpus}
    seconds = {"learn": math.inf}
    for mode, apply in modes.items():
        training_seconds, live_model = time_call(train)
        seconds["learn"] = min(training_seconds, seconds["learn"])
        seconds[f"live {mode}"], _ = time_call(partial(apply, live_model, sentences))
    seconds["freeze"], frozen_model = time_call(live_model.freeze)
    for mode, apply in modes.items():
        seconds[f"frozen {mode}"], _ = time_call(partial(apply, frozen_model, sentences))
    return seconds


def verify_outputs(model: Any, gensim_model: Any, sentences: Sentences) -> float:
    """Exit unless the models agree. Return the share of sentences that `overlaps` changes."""
    expected, default_output = list(gensim_model[sentences]), list(model[sentences])
    model.overlaps = "first"
    if not expected == list(model[sentences]) == list(model.freeze()[sentences]):
        sys.exit("The joined tokens differ from gensim's.")
    # gensim's `export_phrases` is wrong for tokens that contain `_`, so `find_phrases` is used.
    has_same_scores = model.find_phrases(sentences) == gensim_model.find_phrases(sentences)
    if not has_same_scores or model.vocab != gensim_model.vocab:
        sys.exit("The scores or counts differ from gensim's.")
    pairs = zip(default_output, expected, strict=True)
    return sum(tokens != expected_tokens for tokens, expected_tokens in pairs) / len(sentences)


def print_speedups(
    modules: dict[str, ModuleType], corpus: Sentences, settings: dict[str, Any], run_count: int
) -> None:
    """Print gensim's time divided by phraseme's, for each operation."""
    sentences = corpus[:MAX_APPLIED_SENTENCES]
    trainers = {
        name: partial(module.Phrases, corpus, **settings) for name, module in modules.items()
    }
    min_seconds: dict[str, dict[str, float]] = {name: {} for name in modules}
    for _ in range(run_count):
        for name, train in trainers.items():
            for operation, seconds in time_operations(train, sentences).items():
                min_seconds[name][operation] = min(
                    seconds, min_seconds[name].get(operation, math.inf)
                )
    actual, baseline = min_seconds["phraseme"], min_seconds["gensim"]
    speedups = {operation: baseline[operation] / seconds for operation, seconds in actual.items()}
    speedups["live against gensim's frozen"] = baseline["frozen loop"] / actual["live loop"]
    changed_share = verify_outputs(trainers["phraseme"](), trainers["gensim"](), sentences)
    summary = ", ".join(f"{operation} {speedup:.1f}" for operation, speedup in speedups.items())
    token_count = sum(map(len, corpus))
    print(f"{token_count:11,} tokens: {summary}; overlaps change {changed_share:.1%}", flush=True)


def compare_speed() -> None:
    modules = {name: importlib.import_module(module) for name, module in MODULES.items()}
    corpus = list(islice(iter_sentences(), max(RUN_COUNT_BY_SENTENCE_COUNT)))
    # Otherwise the operation that triggers a full collection is charged for traversing the corpus.
    gc.freeze()
    connector_settings = {"connector_words": modules["phraseme"].ENGLISH_CONNECTOR_WORDS}
    print("Times gensim's speed, in CPU seconds")
    for label, settings in {"Defaults": {}, "Connector words": connector_settings}.items():
        print(label)
        for sentence_count, run_count in RUN_COUNT_BY_SENTENCE_COUNT.items():
            print_speedups(modules, corpus[:sentence_count], settings, run_count)
    for settings in OTHER_SETTINGS:
        print(settings)
        print_speedups(modules, corpus[:10_000], settings, run_count=3)


def train_from_stream(library: str, sentence_count: int, max_vocab_size: int) -> None:
    """The child process of `compare_memory`."""
    module = importlib.import_module(MODULES[library])
    module.Phrases(islice(iter_sentences(), sentence_count), max_vocab_size=max_vocab_size).freeze()


def compare_memory() -> None:
    print("Whole processes: import, read, tokenize, learn and freeze")
    for sentence_count, max_vocab_size in MEMORY_CASES:
        for library in MODULES:
            arguments = (library, str(sentence_count), str(max_vocab_size))
            cost = measure_process(sys.executable, "-m", "benchmarks.phrases", *arguments)
            label = f"{sentence_count:9,} sentences, max_vocab_size {max_vocab_size:10,}"
            print(f"{label} {library:8}", cost, flush=True)


if __name__ == "__main__":
    if sys.argv[1:]:
        train_from_stream(sys.argv[1], *map(int, sys.argv[2:]))
    else:
        # Memory is measured first, since a child's peak RSS includes its parent's RSS at the fork.
        compare_memory()
        compare_speed()
