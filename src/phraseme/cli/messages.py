"""Translation of the Python names in a message to their command-line equivalents."""

import re
import shlex
from argparse import Action, ArgumentParser, _SubParsersAction
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Self

ARGUMENT = re.compile(r"`(?P<name>\w+)(?:=(?P<value>[^`]+))?`")
FUNCTION = re.compile(r"`phraseme\.(?P<name>\w+)\(\)`")
# Every other command has its function's name, with a space for the underscore.
STUDY_COMMANDS = {
    "draw_study": "judge draw",
    "serve_study": "judge page",
    "write_study_sheet": "judge sheet",
    "read_study_sheet": "judge read",
    "report_study": "judge report",
}


@dataclass(frozen=True)
class MessageTranslator:
    """Rewrites `min_count=2` as --min-count 2, and `phraseme.index()` as phraseme index.

    Attributes:
        spellings: For each Python argument, its flags, or the placeholder of a positional one.
    """

    spellings: Mapping[str, list[str]]

    @classmethod
    def from_parser(cls, parser: ArgumentParser, function_name: str) -> Self:
        """Use the spellings of the command of `function_name`, or else another's flags."""
        commands = dict(iter_commands(parser))
        actions = [
            action
            for command in commands.values()
            for action in command._actions
            if action.option_strings
        ]
        actions += commands[function_name]._actions
        return cls({action.dest: _get_spellings(action) for action in actions})

    def translate(self, message: str) -> str:
        """Return `message` in the terms of the command line. Unknown names stay as they are."""
        return ARGUMENT.sub(self._format_argument, FUNCTION.sub(_format_command, message))

    def _format_argument(self, match: re.Match[str]) -> str:
        if not (spellings := self.spellings.get(match["name"])):
            return match[0]
        flag, value = spellings[0], match["value"]
        if value is None:
            return flag
        if value in ("True", "False"):
            flags = (f for f in spellings if f.startswith("--no-") == (value == "False"))
            return next(flags, f"no {flag}")
        return flag + " " + shlex.quote(value.strip("'\""))


def iter_commands(parser: ArgumentParser) -> Iterator[tuple[str, ArgumentParser]]:
    """Yield the name of each command's Python function, with the command's parser."""
    if function_name := parser.get_default("command"):
        yield function_name, parser
    for action in parser._actions:
        if isinstance(action, _SubParsersAction):
            for subparser in action.choices.values():
                yield from iter_commands(subparser)


def _get_spellings(action: Action) -> list[str]:
    long_flags = [flag for flag in action.option_strings if flag.startswith("--")]
    return long_flags or [str(action.metavar or action.dest)]


def _format_command(match: re.Match[str]) -> str:
    return "phraseme " + STUDY_COMMANDS.get(match["name"], match["name"].replace("_", " "))
