"""Placeholders: format specifiers, template variables, URLs, inline code and omission marks.

Each is one token. It stands for unknown text, so it separates its neighbours and is in no match.
"""

import re

from phraseme.formats.documents.prose import OMISSION

# Every quantifier is bounded, so that no input makes matching quadratic.
URL = r"""(?:https?://|ftps?://|file://|www\.)[^\s<>"]{0,2000}[\w/]"""
# The placeholders that may contain single spaces or line wraps. Valid for bytes too. A backtick
# that opens a `quotation' has no partner, because the next one follows a space.
SPACED_PLACEHOLDER = (
    r"`(?<![\w`]`)`?(?![\s`])(?:[^`\0-\x1e ]| (?!  )){1,200}+(?<![ \x1f])``?"
    r"|\{[{%](?:[^{}\0-\x1e ]| (?!  )){1,200}[}%]\}"
)
# %zu, %1$s, %(name)s and %.2f, or Qt's %1 and Windows's %PATH%, but not the sign in "5%of".
FORMAT_SPECIFIER = (
    r"%(?<!\d%)(?:[A-Z_]{2,40}%|(?:\d\d?\$|\(\w{1,60}\))?[-+#]?[\d*]{0,3}(?:\.[\d*]{1,3})?"
    r"(?:hh?|ll?|[jtzL])?[cdeEfFgGimoprsuxX@]s?(?!\w)|\d(?!\w))"
)
BRACED_VARIABLE = r"[$#%]?\{[^\s{}]{0,60}\}"
# $1 and $HOME, but not the amounts $10 and $1.50.
DOLLAR_VARIABLE = r"\$(?<!\w\$)(?:[1-9](?![.,]?\w)|[A-Za-z_]\w{0,60})"
# The placeholders that remain with `keep_code`.
NON_CODE_PLACEHOLDER = "|".join([URL, *map(re.escape, (OMISSION, "[...]"))])
PLACEHOLDER = "|".join(
    [NON_CODE_PLACEHOLDER, SPACED_PLACEHOLDER, FORMAT_SPECIFIER, BRACED_VARIABLE, DOLLAR_VARIABLE]
)
# The tagger sees this unknown name in place of a placeholder. It knows URLs from the treebanks.
SUBSTITUTE_FORM = "Xyz"

_match_placeholder = re.compile(PLACEHOLDER).fullmatch
_match_url = re.compile(URL).fullmatch


def find_placeholder_rows(forms: list[str]) -> list[int]:
    """Return the index of each form that is a placeholder."""
    return [
        row for row, form in enumerate(forms) if not form.isalpha() and _match_placeholder(form)
    ]


def is_symbolic_placeholder(placeholder: str) -> bool:
    """Return whether `placeholder` is not a URL."""
    return not _match_url(placeholder)
