"""A dictionary that counts its mutations, so that values derived from it can be invalidated."""

from collections.abc import Callable
from typing import Any

from phraseme.integrations.pickle_migration import PickleMigrationMixin


def _wrap_mutator(method: Callable[..., Any]) -> Any:
    def mutate(self: "VersionedDict", /, *args: Any, **kwargs: Any) -> Any:
        self.version += 1
        return method(self, *args, **kwargs)

    return mutate


class VersionedDict(PickleMigrationMixin, dict[str, Any]):
    """A dict whose `version` increases with every call of a mutating method."""

    version = 0

    __setitem__ = _wrap_mutator(dict.__setitem__)
    __delitem__ = _wrap_mutator(dict.__delitem__)
    __ior__ = _wrap_mutator(dict.__ior__)
    clear = _wrap_mutator(dict.clear)
    pop = _wrap_mutator(dict.pop)
    popitem = _wrap_mutator(dict.popitem)
    setdefault = _wrap_mutator(dict.setdefault)
    update = _wrap_mutator(dict.update)

    def __reduce__(self) -> tuple[Any, ...]:
        # The default protocol sets the items one by one, which would increase `version`.
        return VersionedDict, (dict(self),), vars(self)
