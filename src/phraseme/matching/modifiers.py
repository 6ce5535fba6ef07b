"""The lemmas under which a declined modifier may occur in tagged text."""

from phraseme.languages import LanguagePack
from phraseme.languages.normalization import normalize_spelling
from phraseme.tagging.built_in import get_lemmatizer
from phraseme.tagging.declension import load_declension_table


def list_modifier_lemmas(form: str, language: LanguagePack) -> list[str]:
    """Return the lemmas of the other forms of the lowercase `form`, or [] without declension.

    A participle is tagged as a verb or an adjective ("окружающая среда"), and a word list may give
    the forms of one adjective two lemmas ("файловый" and "файловой").
    """
    if not (table := load_declension_table(language)):
        return []
    lemmatize = get_lemmatizer(language)
    forms = [form, *table.list_nominatives(normalize_spelling(form, language), "ADJ")]
    return sorted({lemmatize(form, "VERB"), *(lemmatize(other, "ADJ") for other in forms)})
