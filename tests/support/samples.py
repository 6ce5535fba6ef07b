"""For each sample in stored/, a function that loads it, or a mutated copy, and uses its data."""

from contextlib import closing
from pathlib import Path

import numpy as np

import phraseme
from phraseme.annotation.model import AnnotatorModel
from phraseme.corpus.index import load_index
from phraseme.human_evaluation.database import StudyDatabase
from phraseme.lexicon.review.store import DecisionStore
from phraseme.methods.tsvetkov_wintner.nodes import NODES
from phraseme.tagging.model import TaggerModel

STORED = Path(__file__).parent.parent / "stored"


def open_index(path):
    return [bytes(shard.text).decode(errors="replace") for shard in load_index(path).shards]


def open_lexicon(path):
    lexicon = phraseme.load(path)
    repr(lexicon)  # It must not raise.
    return list(lexicon), lexicon.about


def open_ranker(path):
    model = phraseme.Ranker.load(path)
    features = {name.partition("=")[0]: np.arange(3.0) for name in model.weights}
    return repr(model), model.predict_logits(features, np.zeros(3))


def open_rules(path):
    model = phraseme.Rules.load(path)
    measures = dict.fromkeys(model.measures, np.array([-99, 99]))
    return repr(model), model.find_first_matching_rule(measures, 2)


def open_network(path):
    network = phraseme.Network.load(path)
    return repr(network), network.model.predict_logits(dict.fromkeys(NODES, np.array([0, -1])))


def open_phrases(path):
    model = phraseme.Phrases.load(path)
    return model[["no", "red", "tape"]], model.export_phrases()


def open_decisions(path):
    with closing(DecisionStore(path, writable=False)) as store:
        reviews, _ = store.read_reviews_since(-1)
        return reviews, store.read_snapshots(reviews).to_pylist()


def open_study(path):
    database = StudyDatabase(path)
    return database.items, database.read_keys(), database.read_judgements(), database.guidelines


OPENERS = {
    **{f"lexicon.{suffix}": open_lexicon for suffix in ("tsv", "jsonl", "parquet", "xlsx")},
    "index": open_index,
    "index-2": open_index,
    "tagger.npz": TaggerModel.load,
    "annotator.npz": AnnotatorModel.load,
    "ranker.json": open_ranker,
    "rules.json": open_rules,
    "network.json": open_network,
    "svm.json": open_network,
    "phrases.jsonl": open_phrases,
    "frozen.jsonl": open_phrases,
    "decisions.sqlite": open_decisions,
    "study.sqlite": open_study,
}
