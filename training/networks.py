"""Train the shipped Tsvetkov-Wintner networks: python -m training.networks [LANGUAGE ...]"""

import sys

import phraseme
from phraseme.languages import require_language
from phraseme.methods.tsvetkov_wintner.classifier import NETWORK_FILE
from training.parallel import build_bilingual_arguments, index_monolingual_corpus

# Each language's number of sentence pairs.
PAIR_COUNTS = {"en": 300_000, "fr": 30_000, "he": 30_000}
# In bits. From 11 up, the English network is more precise, but accepts little besides names.
LABEL_THRESHOLDS = {"en": 9.0, "fr": 7.0, "he": 7.0}


def main(language_codes: list[str]) -> None:
    for code in language_codes:
        output_path = require_language(code).get_resource(NETWORK_FILE)
        corpus = index_monolingual_corpus(code)
        arguments = build_bilingual_arguments(code, size=PAIR_COUNTS[code])
        network = phraseme.train_network(
            corpus, output_path, label_threshold=LABEL_THRESHOLDS[code], **arguments
        )
        print(code, network, sep="\n")


if __name__ == "__main__":
    main(sys.argv[1:] or list(PAIR_COUNTS))
