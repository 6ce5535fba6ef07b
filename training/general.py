"""Rebuild the reference statistics: python -m training.general [LANGUAGE ...]

Frequencies come from the `wordfreq` package, and vectors from a small pretrained encoder that is
run on one word at a time. No corpus and no list of expressions is read. The default languages are
those that `training.packs` does not build.
"""

import sys
from functools import partial

import numpy as np
import onnxruntime
import wordfreq
from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

from phraseme.languages import PACKS_DIRECTORY, resolve_language
from phraseme.languages.reference_statistics import REFERENCE_STATISTICS_FILE
from phraseme.pack_training.statistics import write_reference_statistics
from phraseme.runtime.arrays import Array

MULTILINGUAL_ENCODER = "paraphrase-multilingual-MiniLM-L12-v2"
ENCODERS = {"en": "all-MiniLM-L6-v2", "fr": MULTILINGUAL_ENCODER, "he": MULTILINGUAL_ENCODER}
ENCODER_DIMENSIONS = 384
BATCH_SIZE = 128


def encode_words(
    words: list[str], encoder: str = MULTILINGUAL_ENCODER, model_name: str = "model"
) -> Array:
    """Return mean-pooled vectors, with shape (len(words), ENCODER_DIMENSIONS)."""
    tokenizer = Tokenizer.from_file(
        hf_hub_download(f"sentence-transformers/{encoder}", "tokenizer.json")
    )
    model_path = hf_hub_download(f"Xenova/{encoder}", f"onnx/{model_name}.onnx")
    session = onnxruntime.InferenceSession(model_path)
    encodings = map(tokenizer.encode, words)
    subword_ids = [encoding.ids[: sum(encoding.attention_mask)] for encoding in encodings]
    lengths = np.array(list(map(len, subword_ids)))
    vectors = np.zeros((len(words), ENCODER_DIMENSIONS), np.float32)
    # A batch has words of one length, so it needs no padding.
    for length in np.unique(lengths):
        rows = np.flatnonzero(lengths == length)
        for batch_rows in np.array_split(rows, len(rows) // BATCH_SIZE + 1):
            input_ids = np.array([subword_ids[row] for row in batch_rows])
            inputs = {
                "input_ids": input_ids,
                "attention_mask": np.ones_like(input_ids),
                "token_type_ids": np.zeros_like(input_ids),
            }
            vectors[batch_rows] = session.run(None, inputs)[0].mean(axis=1)
    return vectors


def main() -> None:
    """Write the statistics of the languages on the command line."""
    for code in sys.argv[1:] or ENCODERS:
        write_reference_statistics(
            PACKS_DIRECTORY / code / REFERENCE_STATISTICS_FILE,
            resolve_language(code),
            wordfreq.get_frequency_dict(code),
            partial(encode_words, encoder=ENCODERS.get(code, MULTILINGUAL_ENCODER)),
        )


if __name__ == "__main__":
    main()
