"""Recognizing the fonts in which code is set. It imports nothing heavy: see `pdf.pages`."""

import re

MONOSPACE_FONT = re.compile(
    r"mono(?!type)|courier|consol|menlo|monaco|typewriter|code\b|code ?pro|\b(?:cm|sf|ec|tx)tt",
    re.IGNORECASE,
)
