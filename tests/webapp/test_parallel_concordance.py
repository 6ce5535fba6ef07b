"""The sentence pairs that the page lists beside an entry's translations."""

import pytest

from phraseme.pipeline.config import DiscoveryConfig
from phraseme.webapp.parallel_concordance import SentencePairIndex, highlight_pairs

PAIRS = """en\tfr
Add a layer.\tAjoutez un calque.
Merge the layers.\tFusionnez les calques.
Ask a player.\tDemandez à un joueur.
Hide the layer.\tCachez la couche.
"""


@pytest.mark.parametrize("forms", [["layer", "layers"], ["layer", "layers", "c++ (x"]])
def test_pairs_are_highlighted_and_alternate_between_translations(tmp_path, forms):
    (path := tmp_path / "pairs.tsv").write_text(PAIRS, "utf-8")
    index = SentencePairIndex(DiscoveryConfig(parallel=(str(path),)), {"language": "en"})
    pairs = highlight_pairs(index.find_pairs(forms), forms, ["calque", "couche"], "fr")
    assert [(pair.source[1], pair.target[1]) for pair in pairs] == [
        ("layer", "calque"),
        ("layer", "couche"),
        ("layers", "calques"),
    ]
