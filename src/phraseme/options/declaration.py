"""Dataclass fields that carry an option's help text, parser and constraints."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any, ClassVar, Self, TypeVar

from phraseme.errors import require_choice, require_positive

Value = TypeVar("Value")


@dataclass(frozen=True)
class Option:
    """The declaration of one option.

    Attributes:
        default: The value when the option is omitted. A bool makes the option a switch.
        help: One or two sentences. Other options are named in backticks, as in error messages.
        metavar: The placeholder for the value in `--help`.
        parse: Converts a command-line or form string to the value.
        aliases: Further command-line flags.
        choices: The valid values, if they are a closed set.
        is_positive: Whether a value below 1 is an error.
        to_list: For a list option, converts whatever the caller passed to a list.
        nargs: "+" if one flag takes the whole list. Otherwise the flag is repeated.
        is_input: Whether the value may name files that a run reads.
        is_stored: False if the option changes no result, and so is not part of the provenance.
        section: The heading of the option in `--help`, from the class that declares it.
    """

    default: Any
    help: str
    metavar: str | None = None
    parse: Callable[[str], Any] = str
    aliases: tuple[str, ...] = ()
    choices: tuple[str, ...] = ()
    is_positive: bool = False
    to_list: Callable[[Any], list[Any]] | None = None
    nargs: str | None = None
    is_input: bool = False
    is_stored: bool = True
    section: str = ""

    def is_default(self, value: object) -> bool:
        """Return whether `value`, which may be an array or a corpus, equals the default."""
        return type(value) is type(self.default) and bool(value == self.default)


def declare_option(default: Value, help: str, metavar: str | None = None, **details: Any) -> Value:
    """Return a field of an `OptionSet`. `details` are further attributes of `Option`."""
    option = Option(default, help, metavar, **details)
    return field(default=default, metadata={"option": option})


@dataclass(frozen=True, kw_only=True)
class OptionSet:
    """Base of the frozen dataclasses whose fields come from `declare_option`."""

    section: ClassVar[str] = ""

    def __post_init__(self) -> None:
        """Convert list options to tuples, and check each declared constraint."""
        for name, option in self.get_options().items():
            value = getattr(self, name)
            if option.to_list:
                value = tuple(option.to_list(value or ()))
                object.__setattr__(self, name, value)
            if option.is_positive:
                require_positive(**{name: value})
            if option.choices and value is not None:
                for item in value if option.to_list else [value]:
                    require_choice(name, item, option.choices)

    @classmethod
    def get_options(cls) -> dict[str, Option]:
        """Return the declared options by name, inherited ones included."""
        options = {}
        for declared in fields(cls):
            if option := declared.metadata.get("option"):
                owner = next(base for base in cls.__mro__ if declared.name in vars(base))
                options[declared.name] = replace(option, section=getattr(owner, "section", ""))
        return options

    @classmethod
    def from_arguments(cls, arguments: Mapping[str, Any]) -> Self:
        """Build from the items of `arguments`, such as `locals()`, that name a declared option."""
        return cls(**{name: arguments[name] for name in cls.get_options() if name in arguments})

    def to_arguments(self) -> dict[str, Any]:
        """Return the options that differ from their defaults, as keyword arguments."""
        return {
            name: getattr(self, name)
            for name, option in self.get_options().items()
            if not option.is_default(getattr(self, name))
        }
