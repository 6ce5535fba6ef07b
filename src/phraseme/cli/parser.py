"""An argument parser that generates flags from option declarations."""

from argparse import SUPPRESS, ArgumentParser, _ArgumentGroup, _SubParsersAction
from pathlib import Path
from typing import Any, NoReturn, TypeAlias

from phraseme.cli.messages import MessageTranslator
from phraseme.options.declaration import Option, OptionSet
from phraseme.options.shared import LanguageOptions, ReadingOptions
from phraseme.pipeline.config import DiscoveryConfig

DECLARED_OPTIONS = DiscoveryConfig.get_options()
HELP_TRANSLATOR = MessageTranslator(
    {name: ["--" + name.replace("_", "-")] for name in DECLARED_OPTIONS}
)
CORPUS_HELP = (
    "Text, documents, tables, tagged files, directories, archives, an index, or - for standard "
    "input."
)

Commands: TypeAlias = "_SubParsersAction[CommandParser]"


class CommandParser(ArgumentParser):
    """The parser of one command. A usage error takes one line."""

    def __init__(self, *arguments: Any, **settings: Any) -> None:
        super().__init__(*arguments, **settings)
        self._sections: dict[str, _ArgumentGroup] = {}

    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message}. See: {self.prog} --help\n")

    def add_option_sets(self, *option_sets: type[OptionSet]) -> None:
        """Add every option of `option_sets`, each under its section's heading."""
        for option_set in option_sets:
            for name, option in option_set.get_options().items():
                _add_flag(self._get_section(option.section), name, option, option.help)

    def add_option(self, name: str, help: str | None = None) -> None:
        """Add one declared option, with a `help` of its own if its meaning differs here."""
        option = DECLARED_OPTIONS[name]
        _add_flag(self, name, option, help or option.help)

    def add_output(self, help: str, metavar: str = "FILE", required: bool = False) -> None:
        """Add -o."""
        self.add_argument(
            "-o", "--output", type=Path, metavar=metavar, required=required, help=help
        )

    def add_corpus(self, help: str = CORPUS_HELP) -> None:
        """Add the positional corpus, and --demo, which stands for `phraseme.DEMO`."""
        self.add_argument(
            "corpus", nargs="*", type=_parse_source, default=[], metavar="CORPUS", help=help
        )
        self.add_argument("--demo", action="store_true", help="Use the embedded corpus.")

    def add_reading_options(self) -> None:
        """Add the language, and the options for reading and tagging a corpus."""
        self.add_option_sets(LanguageOptions, ReadingOptions)

    def _get_section(self, title: str) -> "_ArgumentGroup | CommandParser":
        if title and title not in self._sections:
            self._sections[title] = self.add_argument_group(title)
        return self._sections.get(title, self)


def add_command(commands: Commands, name: str, summary: str, function_name: str) -> CommandParser:
    """Add the command that calls the public function `function_name`.

    Options that are not passed stay absent from the result, so the function's defaults apply.
    """
    description = summary[0].upper() + summary[1:] + "."
    command = commands.add_parser(
        name, help=summary, description=description, argument_default=SUPPRESS
    )
    command.set_defaults(command=function_name)
    return command


def _add_flag(group: _ArgumentGroup | ArgumentParser, name: str, option: Option, help: str) -> None:
    flag, help = "--" + name.replace("_", "-"), HELP_TRANSLATOR.translate(help)
    settings: dict[str, Any]
    if option.default is True:
        flag, help = "--no-" + flag[2:], f"Do not {help[0].lower()}{help[1:]}"
        settings = {"action": "store_false"}
    elif option.default is False:
        settings = {"action": "store_true"}
    else:
        action = "append" if option.to_list else "store"
        settings = {"action": action, "type": option.parse, "metavar": option.metavar}
        settings["nargs"] = option.nargs
    # Short aliases come first, as in `-l, --language`.
    flags = sorted([flag, *option.aliases], key=lambda alias: alias.startswith("--"))
    group.add_argument(*flags, dest=name, help=help, **settings)


def _parse_source(name: str) -> Path | str:
    """Keep a URL as a string, because a `Path` would collapse its double slash."""
    return name if "://" in name else Path(name)
