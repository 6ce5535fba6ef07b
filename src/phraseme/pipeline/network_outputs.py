"""The files that `train_network` writes, and the checks that precede its slow alignment."""

from pathlib import Path
from typing import NamedTuple

import pyarrow as pa

from phraseme.errors import PhrasemeError, require_choice
from phraseme.formats.tables import check_suffix, write_table
from phraseme.methods.tsvetkov_wintner.classifier import CLASSIFIERS, Network
from phraseme.methods.tsvetkov_wintner.export import IMAGE_SUFFIXES, XMLBIF_SUFFIXES
from phraseme.options.values import File
from phraseme.pipeline.config import DiscoveryConfig


class NetworkOutputs(NamedTuple):
    """The output paths, under the names of their parameters."""

    output: File | None
    examples: File | None
    export: list[str]

    def write(self, network: Network, example_table: pa.Table) -> None:
        if self.examples:
            write_table(example_table, Path(self.examples))
        if self.output:
            network.save(self.output)
        for path in self.export:
            network.export(path)


def validate_network_training(
    config: DiscoveryConfig, classifier: str, folds: int, outputs: NetworkOutputs
) -> None:
    """Raise `PhrasemeError` for an invalid argument, before any text is read."""
    require_choice("classifier", classifier, CLASSIFIERS)
    if folds < 0 or folds == 1:
        raise PhrasemeError(f"`folds` must be at least 2, or 0 to skip validation, not {folds}.")
    if not config.parallel:
        raise PhrasemeError("The labels come from parallel text. Pass `parallel`.")
    if outputs.examples:
        check_suffix(Path(outputs.examples))
    for path in outputs.export:
        check_suffix(Path(path), XMLBIF_SUFFIXES + IMAGE_SUFFIXES)
