"""Find multiword expressions in text: raw corpus in, ranked lexicon out."""

from pathlib import Path

import lazy_loader

#: The embedded corpus: State of the Union addresses, which are in the public domain.
DEMO = Path(__file__).parent / "demo" / "state-of-the-union.txt.xz"

# The names in `__init__.pyi` load on first use, so `phraseme --help` needs no Numba or Arrow.
__getattr__, _, __all__ = lazy_loader.attach_stub(__name__, __file__)
__all__ += ["DEMO"]


def __dir__() -> list[str]:
    return __all__
