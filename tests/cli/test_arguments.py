import inspect
import re

import pytest

import phraseme
from phraseme.cli.arguments import build_parser
from phraseme.cli.commands import COMMANDS
from phraseme.cli.messages import MessageTranslator, iter_commands

PARSERS = dict(iter_commands(build_parser()))
# These arguments control how a function returns, which the command decides.
PYTHON_ONLY_ARGUMENTS = {"progress", "wait"}


def test_every_command_has_an_implementation():
    assert PARSERS.keys() == COMMANDS.keys()


@pytest.mark.parametrize("function_name", PARSERS)
def test_options_and_python_arguments_correspond(function_name):
    parameters = set(inspect.signature(getattr(phraseme, function_name)).parameters)
    # --demo is a value of the corpus argument, `phraseme.DEMO`.
    options = {action.dest for action in PARSERS[function_name]._actions} - {"help", "demo"}
    if function_name in ("annotate", "tag"):
        options = options - {"corpus"} | {"text"}
    assert options == parameters - PYTHON_ONLY_ARGUMENTS


@pytest.mark.parametrize("function_name", PARSERS)
def test_every_option_has_translated_help(function_name):
    parser = PARSERS[function_name]
    assert all(action.help for action in parser._actions)
    assert not re.search(r"`|\bmark", parser.format_help())


@pytest.mark.parametrize(
    ("function_name", "message", "expected"),
    [
        ("discover", "Lower `min_count`.", "Lower --min-count."),
        ("discover", "Pass `all=True` or `language='fr'`.", "Pass --all or --language fr."),
        ("discover", "`containing='red tape'`", "--containing 'red tape'"),
        ("discover", "`overlap=False`", "--no-overlap"),
        ("discover", "`lines=False`", "no --lines"),
        ("annotate", "`unlisted=False`, `unlisted=True`", "--no-unlisted, --unlisted"),
        ("discover", "`corpus`, `lexicon`", "CORPUS, --lexicon"),
        ("review", "`corpus`, `lexicon`, `edits`", "--corpus, LEXICON, --import"),
        ("tag", "`phraseme.train_tagger()`", "phraseme train tagger"),
        ("report_study", "`phraseme.draw_study()`", "phraseme judge draw"),
        ("discover", "the column `expressions`", "the column `expressions`"),
    ],
)
def test_message_translation(function_name, message, expected):
    translator = MessageTranslator.from_parser(build_parser(), function_name)
    assert translator.translate(message) == expected
