"""Resolves the `tagger` argument of every command to a `Tagger`."""

import os
from pathlib import Path
from typing import TypeAlias

from phraseme.languages import LanguagePack
from phraseme.tagging.built_in import BuiltInTagger, load_built_in_tagger
from phraseme.tagging.corrections import Corrections
from phraseme.tagging.external import EXTERNAL_TAGGERS
from phraseme.tagging.model import TaggerModel
from phraseme.tagging.protocol import Tagger

# The path of a file from `train_tagger`, "spacy:MODEL" or "stanza:LANGUAGE".
TaggerSpec: TypeAlias = str | os.PathLike[str]


def is_external_tagger(spec: TaggerSpec | None) -> bool:
    """Return whether `spec` names a spaCy or Stanza model, without loading it."""
    return str(spec).partition(":")[0].lower() in EXTERNAL_TAGGERS


def load_tagger(
    spec: TaggerSpec | None,
    language: LanguagePack | None = None,
    corrections: Corrections | None = None,
    keep_code: bool = False,
) -> Tagger | None:
    """Load the tagger that `spec` names, or else the one in the pack of `language`.

    Returns None if there is neither. A tagger from `spec` has the language of its model.

    The segmenter keeps the forms of `corrections` unsplit. Their lemmas and tags are applied by
    the caller, because they also override those of pre-tagged input.
    """
    protected_forms = corrections.forms.to_pylist() if corrections else []
    if spec and is_external_tagger(spec):
        library, _, model_name = str(spec).partition(":")
        return EXTERNAL_TAGGERS[library.lower()](model_name)
    if spec:
        return BuiltInTagger(TaggerModel.load(Path(spec)), protected_forms, keep_code=keep_code)
    if not (language and language.has_tagger):
        return None
    tagger = load_built_in_tagger(language)
    if protected_forms or keep_code:
        return BuiltInTagger(tagger.model, protected_forms, language, keep_code)
    return tagger
