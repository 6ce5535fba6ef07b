"""A trained tagger, and its `.npz` file."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import pyarrow.compute as pc

from phraseme.ml.model_files import read_model, write_model
from phraseme.runtime.arrays import Array, to_arrow_strings
from phraseme.tagging.lemmatizer import Lemmatizer
from phraseme.tagging.network import WindowMLP
from phraseme.tagging.segmenter import SegmenterModel
from phraseme.tagging.spans import StringFeatureTable
from phraseme.tagging.word_list import WordList

TAGGER_FORMAT_VERSION = 1

# Each of these maps a Python field to its name in the file. The stored names must not change.
# Keys of the JSON record:
MODEL_KEYS = {
    "language": "language",
    "feature_ids": "clues",
    "allowed_labels": "closed",
    "multiword_tokens": "fused",
    "token_rules": "token_rules",
}
# Keys of the record's "lemmatizer" object:
LEMMATIZER_KEYS = {
    "treebank_lemmas": "attested",
    "paradigms": "paradigms",
    "word_list": "listed",  # null: it is stored as the two word list arrays
    "suffix_edits": "endings",
    "inflects_proper_nouns": "names_inflect",
    "is_word_list_exhaustive": "exhaustive",
    "capitalizes_nouns": "capitalizes_nouns",
    "declines_proper_nouns": "declines_proper_nouns",
    "inflects_last_part": "inflects_last_part",
}
# Arrays:
WORD_LIST_FORMS_ARRAY = "listed_forms"
WORD_LIST_PARADIGM_IDS_ARRAY = "listed_paradigms"
NETWORK_ARRAYS = {
    "embeddings": "embeddings",
    "window_weights": "projection",
    "history_weights": "history",
    "output_weights": "output",
    "output_bias": "bias",
}
SEGMENTER_FOREST_ARRAYS = {"segmentation_forest": "cut_trees", "context_forest": "context_trees"}
# A table is two arrays: NAME_keys and NAME_columns.
SEGMENTER_TABLE_ARRAYS = {"profiles": "profile", "treebank_counts": "seen"}


@dataclass(frozen=True)
class TaggerModel:
    language: str  # a language code
    network: WindowMLP
    feature_ids: dict[str, int]  # feature name to its row in `network.embeddings`
    allowed_labels: dict[str, int]  # frequent form to the bit mask of its possible labels
    multiword_tokens: dict[str, list[list[str]]]  # "du" to [["de", "ADP"], ["le", "DET"]]
    lemmatizer: Lemmatizer
    segmenter: SegmenterModel | None = None
    # Tokenization keys of `language.toml`, inferred from the treebank if the pack has no tagger.
    token_rules: dict[str, Any] = field(default_factory=dict)

    def save(self, path: Path) -> None:
        record = _to_stored(self, MODEL_KEYS)
        record["lemmatizer"] = _to_stored(self.lemmatizer, LEMMATIZER_KEYS)
        record["lemmatizer"][LEMMATIZER_KEYS["word_list"]] = None
        word_list = self.lemmatizer.word_list
        arrays = {
            WORD_LIST_FORMS_ARRAY: np.frombuffer(word_list.text, np.uint8),
            WORD_LIST_PARADIGM_IDS_ARRAY: word_list.paradigm_ids,
            **_to_stored(self.network, NETWORK_ARRAYS),
            **(_serialize_segmenter(self.segmenter) if self.segmenter else {}),
        }
        write_model(path, "tagger", TAGGER_FORMAT_VERSION, record, arrays)

    @classmethod
    def load(cls, path: Path) -> "TaggerModel":
        # The record has megabytes, which msgspec parses in under half the time of `json`.
        model_file = read_model(path, "tagger", TAGGER_FORMAT_VERSION, msgspec.json.decode)
        with model_file as (record, arrays):
            lemmatizer_fields = _from_stored(record["lemmatizer"], LEMMATIZER_KEYS)
            lemmatizer_fields["word_list"] = WordList(
                arrays[WORD_LIST_FORMS_ARRAY].tobytes(), arrays[WORD_LIST_PARADIGM_IDS_ARRAY]
            )
            has_segmenter = SEGMENTER_FOREST_ARRAYS["segmentation_forest"] in arrays
            return cls(
                network=WindowMLP(**_from_stored(arrays, NETWORK_ARRAYS)),
                lemmatizer=Lemmatizer(**lemmatizer_fields),
                segmenter=_deserialize_segmenter(arrays) if has_segmenter else None,
                **_from_stored(record, MODEL_KEYS),
            )


def _to_stored(instance: object, stored_names: dict[str, str]) -> dict[str, Any]:
    return {stored: getattr(instance, name) for name, stored in stored_names.items()}


def _from_stored(values: Mapping[str, Any], stored_names: dict[str, str]) -> dict[str, Any]:
    """Return constructor arguments. A field that the file omits keeps its default."""
    return {name: values[stored] for name, stored in stored_names.items() if stored in values}


def _serialize_segmenter(segmenter: SegmenterModel) -> dict[str, Array]:
    forests = _to_stored(segmenter, SEGMENTER_FOREST_ARRAYS)
    arrays = {name: _encode_text(forest) for name, forest in forests.items()}
    for name, table in _to_stored(segmenter, SEGMENTER_TABLE_ARRAYS).items():
        arrays[f"{name}_keys"] = _encode_text("\n".join(table.keys.to_pylist()))
        # Column-major data compresses better.
        arrays[f"{name}_columns"] = np.ascontiguousarray(table.rows.T)
    return arrays


def _deserialize_segmenter(arrays: Mapping[str, Array]) -> SegmenterModel:
    fields: dict[str, Any] = {
        name: _decode_text(arrays[stored]) for name, stored in SEGMENTER_FOREST_ARRAYS.items()
    }
    for name, stored in SEGMENTER_TABLE_ARRAYS.items():
        keys = pc.split_pattern(to_arrow_strings([_decode_text(arrays[f"{stored}_keys"])]), "\n")
        rows = np.ascontiguousarray(arrays[f"{stored}_columns"].T)
        fields[name] = StringFeatureTable(keys.values, rows)
    return SegmenterModel(**fields)


def _encode_text(text: str) -> Array:
    return np.frombuffer(text.encode(), np.uint8)


def _decode_text(array: Array) -> str:
    return array.tobytes().decode()
