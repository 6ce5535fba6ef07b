"""The parser of phraseme's CQL-style notation, which docs/reference/patterns.md describes."""

import re
import unicodedata
from dataclasses import replace

from phraseme.matching.patterns.scanner import QUOTED, PatternScanner, iter_pattern_lines
from phraseme.matching.patterns.tree import (
    AlternationNode,
    Condition,
    LabelConstraint,
    Pattern,
    PatternNode,
    SequenceNode,
    SourceLocation,
    TokenNode,
    add_label,
    apply_quantifier,
    as_gap,
    check_complexity,
    validate_regex,
)
from phraseme.tags import CATEGORIES, VERBAL_CATEGORIES

ATTRIBUTES = ("form", "lemma", "tag", "upos", "xpos", "pos", "feats", "deprel", "head")
ATTRIBUTE_ALIASES = {"word": "form", "surface": "form", "lc": "form", "dep": "deprel"}
UNQUOTED_VALUE = r"(?:\\.|\[(?:\\.|[^\[\]\\])*\]|[^\s\]\\])+"
UNQUOTED_WORD = r'[^\s()|?*+~\[\]{}"]+'
# Word processors replace typed quotes with curly ones.
STRAIGHT_QUOTES = str.maketrans("“”’", '""\'')


def parse_patterns(text: str, source_name: str = "pattern") -> list[Pattern]:
    """Parse lines that each hold `[category:] pattern` or a definition, `NAME = pattern`."""
    patterns: list[Pattern] = []
    definitions: dict[str, PatternNode] = {}
    text = unicodedata.normalize("NFC", text).translate(STRAIGHT_QUOTES)
    for line, source in iter_pattern_lines(text, source_name):
        parser = _NotationParser(line, source, definitions)
        if definition := parser.accept(r"([A-Z_]+)\s*="):
            definitions[definition[1]] = parser.parse_alternation()
            parser.require_end()
        else:
            patterns.append(parser.parse_pattern())
    return patterns


class _NotationParser(PatternScanner):
    """A recursive-descent parser with one method per grammar rule."""

    def __init__(self, line: str, source: str, definitions: dict[str, PatternNode]) -> None:
        super().__init__(line, source)
        self._definitions = definitions

    def parse_pattern(self) -> Pattern:
        location = self.location
        category, is_verbal, modifier = None, True, None
        if header := self.accept(r"(?:(verbal|inverted)\s+)?([a-z-]{3,}):\s"):
            modifier, category = header.groups()
            if category not in CATEGORIES:
                raise location.make_error(f"{category!r} is not one of {', '.join(CATEGORIES)}")
            is_verbal = bool(modifier) or category in VERBAL_CATEGORIES
        at_start = bool(self.accept("<s>"))
        node = self.parse_alternation()
        at_end = bool(self.accept("</s>"))
        self.require_end()
        is_inverted = modifier == "inverted"
        return Pattern(node, category, is_verbal, at_start, at_end, is_inverted, location)

    def require_end(self) -> None:
        if remainder := self.match(r"\S"):
            raise self.location.make_error(f"{remainder[0]!r} closes nothing")

    def parse_alternation(self) -> PatternNode:
        location = self.location
        alternatives = [self._parse_sequence()]
        while self.accept(r"\|"):
            alternatives.append(self._parse_sequence())
            # Single words are not counted, because they merge into one token.
            if not _get_single_condition(alternatives[-1]):
                self.count_token()
        return check_complexity(_merge_alternatives(alternatives), location)

    def _parse_sequence(self) -> PatternNode:
        children = [self._parse_repeat()]
        while not self.match(r"$|[|)]|</s>"):
            self.count_token()
            children.append(self._parse_repeat())
        return SequenceNode(tuple(children)) if len(children) > 1 else children[0]

    def _parse_repeat(self) -> PatternNode:
        with self.track_depth():
            node = self._parse_atom()
        location = self.location
        quantifier = self.accept(r"[?*+]|\{[^{}]*\}?")
        return apply_quantifier(node, quantifier[0], location) if quantifier else node

    def _parse_atom(self) -> PatternNode:
        location = self.location
        if prefix := self.accept(r"~|!(?=\S)|([a-z]\w*|\d+):(?=\S)"):
            with self.track_depth():
                node = self._parse_atom()
            if prefix[0] == "!":
                return _invert_condition(node, location)
            return add_label(node, prefix[1]) if prefix[1] else as_gap(node)
        if self.accept(r"\("):
            node = self.parse_alternation()
            self.require(r"\)", "a ')'")
            return node
        if self.accept(r"\["):
            return self._parse_brackets()
        if quoted := self.accept(QUOTED + "(?:%c)?"):
            return TokenNode((Condition("form", quoted[1], location=location),))
        word = self.require(UNQUOTED_WORD, "a word, a tag or [conditions]")[0]
        if word in self._definitions:
            return self._definitions[word]
        attribute = "tag" if word.isupper() and word != "I" else "word"
        return TokenNode((Condition(attribute, re.escape(word), location=location),))

    def _parse_brackets(self) -> PatternNode:
        if self.accept(r"\]"):
            return TokenNode(is_gap=True)
        alternatives = [[self._parse_test()]]
        while not self.accept(r"\]"):
            if self.accept(r"\|"):
                alternatives.append([])
            self.accept("&")
            alternatives[-1].append(self._parse_test())
        return _merge_alternatives([TokenNode.from_tests(tests) for tests in alternatives])

    def _parse_test(self) -> Condition | LabelConstraint:
        location = self.location
        not_prefix, name, not_operator, exact_operator = self.require(
            r"(!?)\s*([\w\[\]]*\w\]?)\s*(!?)=(=?)", "a test such as lemma=take, or ']',"
        ).groups()
        name = ATTRIBUTE_ALIASES.get(name, name)
        is_negated = bool(not_prefix) != bool(not_operator)
        is_feature = name[0].isupper() and name.lower() not in ATTRIBUTES
        if name not in ATTRIBUTES and not is_feature:
            raise location.make_error(
                f"{name!r} should be {', '.join(ATTRIBUTES)}, or a feature such as Number"
            )
        location = self.location
        if quoted := self.accept(QUOTED + "(?:%c)?|'([^']+)'(?=[\\s\\]])"):
            value = quoted[1] or quoted[2] or ""
        else:
            value = self.require(f'(?!"){UNQUOTED_VALUE}', "a value")[0]
        if name == "head":
            return LabelConstraint(name, value, is_negated, location=location)
        reference = re.fullmatch(r"(\w+)\.(form|word|lemma|tag|[ux]?pos)", value)
        if reference and not quoted:
            label, referenced_name = reference.groups()
            if ATTRIBUTE_ALIASES.get(referenced_name, referenced_name) != name:
                raise location.make_error(f"{name} can only be compared with {label}.{name}")
            attribute = "upos" if name == "tag" else name
            return LabelConstraint(attribute, label, is_negated, location=location)
        regex = f"(?-i){re.escape(value)}" if exact_operator else value
        if is_feature:
            validate_regex(regex, location)
            name, regex = "feats", rf"(.*\|)?{re.escape(name)}=([^|]*,)?(?:{regex})([,|].*)?"
        return Condition(name, regex, is_negated, location)


def _get_single_condition(node: PatternNode) -> Condition | None:
    """Return the condition of a kept, unlabelled token that has exactly one test."""
    if isinstance(node, TokenNode) and node.conditions and node == TokenNode(node.conditions[:1]):
        return node.conditions[0]
    return None


def _invert_condition(node: PatternNode, location: SourceLocation) -> PatternNode:
    if not (condition := _get_single_condition(node)):
        raise location.make_error("'!' goes before one word, one tag, or a choice of them")
    return TokenNode((replace(condition, is_negated=not condition.is_negated),))


def _merge_alternatives(alternatives: list[PatternNode]) -> PatternNode:
    """Merge `(of|for|in)` into one condition, which keeps the automaton and its alphabet small."""
    if len(alternatives) == 1:
        return alternatives[0]
    tests = [
        test for test in map(_get_single_condition, alternatives) if test and not test.is_negated
    ]
    if len(tests) < len(alternatives) or len({test.attribute for test in tests}) > 1:
        return AlternationNode(tuple(alternatives))
    # An inline flag would otherwise apply to the alternatives after it.
    regexes = (f"(?:{test.regex})" if "(?" in test.regex else test.regex for test in tests)
    return TokenNode((replace(tests[0], regex="|".join(regexes)),))
