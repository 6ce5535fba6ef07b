"""Word sketches, searches and reopening, on English Europarl: python -m benchmarks.sketches

Pass a lexicon, and optionally its corpus, to skip discovery. The first run fills its cache.
"""

import csv
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

import numpy as np

from benchmarks.processes import PHRASEME_EXECUTABLE, decompress_files, measure_process
from tests.support.browsers import start_review_process
from tests.support.web_client import WebClient
from training.resources import list_europarl_files

# The patterns were tuned on other words.
NOUNS = "issue proposal debate government situation programme service interest rule cost"
VERBS = "set hold keep show consider increase receive change carry call"
PHRASES = ["take into account", "human rights", "of the", "on the other hand", "zeppelin", "be"]
PATTERNS = ["[lemma=take] []{0,3} into account", "ADJ NOUN"]
LABELS_PATH = Path(__file__).with_name("judged") / "sketches.tsv"
JUDGED_COUNT = 10


def time_requests(client: WebClient, route: str, field: str, queries: list[str]) -> None:
    times = []
    for query in queries:
        start = time.perf_counter()
        client.post(route, **{field: query})
        times.append(1000 * (time.perf_counter() - start))
    slowest = queries[int(np.argmax(times))]
    print(f"{route}: median {np.median(times):.0f} ms, worst {max(times):.0f} ({slowest})")


def print_precision(client: WebClient) -> None:
    """Score each relation's best collocates by the stored labels, and list those without one."""
    with LABELS_PATH.open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    labels = {(row["word"], row["relation"], row["collocate"]): row["correct"] for row in rows}
    results = defaultdict(list)
    for tag, words in (("NOUN", NOUNS), ("VERB", VERBS)):
        for word in words.split():
            for relation in client.post("sketch", word=word, tag=tag)["relations"]:
                for collocate in relation["collocates"][:JUDGED_COUNT]:
                    key = (word, relation["name"], collocate["word"])
                    if key not in labels:
                        print("Unlabelled:", *key, collocate["example"], sep="\t")
                    for group in ("all", f"{tag} {relation['name']}"):
                        results[group].append(labels.get(key) == "1")
    for group, values in results.items():
        print(f"{group}: {np.mean(values):.1%} of {len(values)}")


def measure_session(arguments: list[str], title: str, is_timed: bool) -> None:
    start = time.perf_counter()
    with start_review_process(*arguments) as (process, url):
        client = WebClient(url)
        key = client.post("entries")["entries"][0]["key"]
        while client.post("state")["corpus"]["phase"] in ("pending", "concordance"):
            time.sleep(0.05)
        assert client.post("entry", key=key)["contributions"]
        seconds = time.perf_counter() - start
        assert not client.wait_for_corpus()["error"]
        print(f"{title}: evidence in {seconds:.1f} s, idle in {time.perf_counter() - start:.1f} s")
        if is_timed:
            time_requests(client, "sketch", "word", [*NOUNS.split(), *VERBS.split(), "have"])
            time_requests(client, "search", "text", PHRASES)
        if (status := Path(f"/proc/{process.pid}/status")).exists():
            print(*(line for line in status.read_text().splitlines() if line.startswith("VmHWM")))
        if is_timed:
            time_requests(client, "search", "text", PATTERNS)
            print_precision(client)


def main() -> None:
    with tempfile.TemporaryDirectory() as directory:
        lexicon, *corpus = sys.argv[1:] or [str(Path(directory, "lexicon.parquet"))]
        if len(sys.argv) == 1:
            files = decompress_files(list_europarl_files("en"), Path(directory))
            measure_process(PHRASEME_EXECUTABLE, "discover", *files, "-o", lexicon)
        arguments = [lexicon, *(["--corpus", *corpus] if corpus else [])]
        measure_session(arguments, "First opening", is_timed=False)
        measure_session(arguments, "Reopening", is_timed=True)


if __name__ == "__main__":
    main()
