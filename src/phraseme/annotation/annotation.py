"""The result of annotating one document."""

import html
from collections.abc import Iterator
from typing import Any

import numpy as np

from phraseme.annotation.columns import AnnotatedExpression, join_spans


def describe_match(match: AnnotatedExpression) -> str:
    """Return "expression · category · score", then any status and definition on further lines."""
    heading = f"{match['expression']} · {match['category']} · {match['score']:.2f}"
    return "\n".join(filter(None, (heading, match.get("status"), match.get("definition"))))


class Annotation(dict[str, Any]):
    """A document's text and expressions: a dict with the keys of one line of JSON Lines output.

    A document from a file also has `document`, its name, and a table row has `metadata`.
    A notebook displays it as highlighted text.

    Examples:
        >>> annotation = phraseme.annotate("We hate red tape.", "en", lexicon=["red tape"])
        >>> annotation.expressions
        [{'expression': 'red tape', 'category': 'compound', 'score': 1.0, 'spans': [[8, 16]]}]
        >>> annotation.joined()
        'We hate red_tape.'
    """

    @property
    def text(self) -> str:
        """The document's text, to which the spans refer."""
        return str(self["text"])

    @property
    def expressions(self) -> list[AnnotatedExpression]:
        """The matches in text order, each with `expression`, `category`, `score` and `spans`."""
        return list(self["expressions"])

    def joined(self) -> str:
        """Join the words of each contiguous expression with underscores.

        Returns:
            The text, with `red_tape` for `red tape`.
        """
        spans = sorted(match["spans"][0] for match in self.expressions if len(match["spans"]) == 1)
        return join_spans(self["text"], np.array(spans, np.int64).reshape(-1, 2))

    def iter_segments(self) -> Iterator[tuple[str, AnnotatedExpression | None]]:
        """Yield consecutive segments of the text, each with the match that covers it, or None."""
        text, position = self["text"], 0
        spans = [(span, match) for match in self["expressions"] for span in match["spans"]]
        # Spans can overlap where two matches each have a word of one token, such as French "au".
        for (start, end), match in sorted(spans, key=lambda pair: (pair[0][0], -pair[0][1])):
            if end > position:
                yield text[position:start], None
                yield text[max(start, position) : end], match
                position = end
        yield text[position:], None

    def to_html(self) -> str:
        """Return the escaped text, with a `<mark>` element around each span."""
        fragments = []
        for text, match in self.iter_segments():
            if match:
                title = describe_match(match)
                css_class = ' class="gapped"' if len(match["spans"]) > 1 else ""
                fragments.append(
                    f'<mark{css_class} title="{html.escape(title)}">{html.escape(text)}</mark>'
                )
            else:
                fragments.append(html.escape(text))
        return "".join(fragments)

    def _repr_html_(self) -> str:
        style = "white-space:pre-wrap;unicode-bidi:plaintext"
        return f'<div class="tex2jax_ignore mathjax_ignore" style="{style}">{self.to_html()}</div>'
