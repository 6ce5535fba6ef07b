"""The explicit signatures of the public functions agree with the option declarations."""

import doctest
import inspect
import re
from typing import Any

import pytest

import phraseme
from phraseme.pipeline.config import DiscoveryConfig

OPTIONS = DiscoveryConfig.get_options()
FUNCTIONS = {
    name: value for name in phraseme.__all__ if inspect.isfunction(value := getattr(phraseme, name))
}
# Zilio and others trained on bigrams that occur 10 times or more.
OVERRIDDEN_DEFAULTS = {"train_rules": {"patterns": "zilio-bigrams", "min_count": 10}}


@pytest.mark.parametrize("name", ["discover", "explain"])
def test_every_declared_option_is_an_argument(name):
    assert OPTIONS.keys() <= inspect.signature(FUNCTIONS[name]).parameters.keys()


@pytest.mark.parametrize("name", FUNCTIONS)
def test_defaults_equal_the_declarations(name):
    parameters = inspect.signature(FUNCTIONS[name]).parameters
    actual = {option: parameters[option].default for option in parameters if option in OPTIONS}
    expected = {option: OPTIONS[option].default for option in actual}
    assert actual == expected | OVERRIDDEN_DEFAULTS.get(name, {})


@pytest.mark.parametrize("name", FUNCTIONS)
def test_arguments_are_explicit_and_the_result_is_typed(name):
    signature = inspect.signature(FUNCTIONS[name])
    kinds = {parameter.kind for parameter in signature.parameters.values()}
    assert inspect.Parameter.VAR_KEYWORD not in kinds
    assert signature.return_annotation not in (Any, inspect.Signature.empty)


@pytest.mark.parametrize("name", FUNCTIONS)
def test_docstring_describes_every_argument(name):
    docstring, signature = inspect.getdoc(FUNCTIONS[name]), inspect.signature(FUNCTIONS[name])
    arguments = docstring.partition("Args:\n")[2].partition("\n\n")[0]
    assert set(re.findall(r"^    (\w+):", arguments, re.MULTILINE)) == set(signature.parameters)
    assert "\nRaises:\n" in docstring
    assert "\nReturns:\n" in docstring or signature.return_annotation is None
    assert re.search(r"\nExamples?:\n", docstring)


def test_every_function_is_called_by_a_doctest():
    parser = doctest.DocTestParser()
    source = "".join(
        example.source
        for function in FUNCTIONS.values()
        for example in parser.get_examples(inspect.getdoc(function))
        if not example.options.get(doctest.SKIP)
    )
    assert [name for name in FUNCTIONS if f"phraseme.{name}(" not in source] == []


def test_public_names_are_listed():
    assert {"DEMO", "PhrasemeError", "__version__", "discover", "Lexicon"} <= set(dir(phraseme))
    assert not hasattr(phraseme, "discovery")
