"""A first `language.toml` for a new language, inferred from its treebank."""

import json
from collections import Counter

from phraseme.formats.language_names import get_language_name, parse_language_name
from phraseme.formats.tagged.sentences import FORM, LEMMA, UPOS, TreebankSentence
from phraseme.languages import NEVER_MATCH, LanguagePack, load_language_packs
from phraseme.languages.detection import count_languages, take_excerpts
from phraseme.tagging.training.tagger import infer_token_rules

FUNCTION_TAGS = frozenset(("ADP", "AUX", "CCONJ", "DET", "PART", "PRON", "SCONJ"))
FUNCTION_WORD_COUNT = 50
MARKER_COUNT = 100
# Most languages have the same short words, with other meanings.
MIN_MARKER_LENGTH = 3
# Markers make the language detector drop paragraphs, so it must recognize the language reliably.
MIN_DETECTED_SHARE = 0.9
DETECTION_SENTENCE_COUNT = 2000
HEADER = "# Inferred from a treebank. The keys are documented in docs/reference/language-toml.md."


def format_manifest(sentences: list[TreebankSentence], code: str) -> str:
    """Return the text of `language.toml` for the language `code` of `sentences`."""
    words = [word for sentence in sentences for word in sentence.get_words()]
    function_words = [word for word in words if word[UPOS] in FUNCTION_TAGS]
    lemma_counts = Counter(word[LEMMA].lower() for word in function_words if word[LEMMA].isalpha())
    settings = {
        "code": code,
        "name": get_language_name(code) if parse_language_name(code) == code else code,
        "markers": _select_markers([word[FORM] for word in function_words], code)
        if _is_detectable(sentences, code)
        else [],
        **infer_token_rules(sentences, LanguagePack(code)),
        "function_words": [lemma for lemma, _ in lemma_counts.most_common(FUNCTION_WORD_COUNT)],
    }
    # JSON's strings and lists of strings are valid TOML.
    lines = (
        f"{key} = {json.dumps(value, ensure_ascii=False)}"
        for key, value in settings.items()
        if value not in ([], NEVER_MATCH)
    )
    return "\n".join([HEADER, *lines, ""])


def _is_detectable(sentences: list[TreebankSentence], code: str) -> bool:
    sample = sentences[:: len(sentences) // DETECTION_SENTENCE_COUNT + 1]
    text = " ".join(token[FORM] for sentence in sample for token, _ in sentence.iter_tokens())
    excerpts = take_excerpts(text)
    return count_languages(excerpts)[code] >= MIN_DETECTED_SHARE * sum(map(len, excerpts))


def _select_markers(forms: list[str], code: str) -> list[str]:
    """Return the most frequent of `forms` that no other installed pack lists."""
    excluded = {
        word
        for pack in load_language_packs().values()
        if pack.code != code
        for word in (*pack.markers, *pack.function_words)
    }
    counts = Counter(form.lower() for form in forms if form.isalpha())
    markers = (form for form, _ in counts.most_common() if len(form) >= MIN_MARKER_LENGTH)
    return [form for form in markers if form not in excluded][:MARKER_COUNT]
