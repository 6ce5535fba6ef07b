"""The parsers of mwetoolkit's XML and textual notations, whose values are case-sensitive."""

import re
from xml.etree.ElementTree import Element

from phraseme.formats.escapes import unescape
from phraseme.formats.markup import read_tree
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

ATTRIBUTES = {"surface": "form", "lemma": "lemma", "pos": "pos", "syn": "deprel", "syndep": "head"}
OPTIONS = {"id", "repeat", "ignore"}
STYLES_BY_OPERATOR = {"=": "literal", "~": "regex", "≈≈": "starred-wildcard"}
# Syntax that only the textual notation has.
TEXTUAL_NOTATION_REGEX = re.compile(
    r'filetype="TextualPattern"|\{\s*(?:repeat|ignore|id)=|\[[^\[\]]*(?:\w!?~[/"]|≈|syndep|=back:)'
    r"|\b(?:seq|either)\("
)


def _build_test(
    name: str, value: str, style: str, flags: str, is_negated: bool, location: SourceLocation
) -> Condition | LabelConstraint:
    """Translate a test of mwetoolkit's attribute `name`."""
    if name not in ATTRIBUTES:
        raise location.make_error(f"{name!r} should be one of {', '.join(ATTRIBUTES)}")
    if style not in STYLES_BY_OPERATOR.values() or flags not in ("", "i"):
        raise location.make_error(
            "the style is literal, regex or starred-wildcard, and the only flag is i"
        )

    def to_regex(text: str) -> str:
        literal = re.escape(text)
        regex = {"regex": text, "literal": literal}.get(style, literal.replace(r"\*", ".*"))
        return f"(?{flags or '-i'}:{regex})"

    if name == "syndep":
        relation, _, label = value.rpartition(":")
        relation_regex = to_regex(relation) if relation else ".*"
        validate_regex(relation_regex, location)
        return LabelConstraint("head", label, is_negated, relation_regex, location=location)
    if reference := re.fullmatch(r"back:([^.]+)\.(\w+)", value):
        label, referenced_name = reference.groups()
        if referenced_name != name:
            raise location.make_error(f"{name} can only be compared with {label}.{name}")
        return LabelConstraint(
            ATTRIBUTES[name], label, is_negated, is_case_sensitive=True, location=location
        )
    if name == "syn":
        value = re.sub(r":(?:\*|\.\*)$", "", value)
    return Condition(ATTRIBUTES[name], to_regex(value), is_negated, location)


def _apply_options(
    node: PatternNode, options: dict[str, str], location: SourceLocation
) -> PatternNode:
    check_complexity(node, location)
    if "repeat" in options:
        node = apply_quantifier(node, options["repeat"], location)
    if options.get("ignore", "false").lower() not in ("false", "no", "0", ""):
        node = as_gap(node)
    return add_label(node, options["id"]) if "id" in options else node


def parse_xml_patterns(text: str, source_name: str) -> list[Pattern]:
    """Parse a `<patterns>` document."""
    root = read_tree(text, source_name)
    if root.tag != "patterns":
        raise SourceLocation(source_name).make_error(f"the root is <{root.tag}>, not <patterns>")
    patterns = []
    for element in root:
        anchors = (element.attrib.pop(f"anchor_{end}", "false") for end in ("start", "end"))
        at_start, at_end = (value.lower() != "false" for value in anchors)
        location = _locate_element(element, source_name)
        node = _parse_element(element, source_name)
        patterns.append(
            Pattern(node, at_sentence_start=at_start, at_sentence_end=at_end, location=location)
        )
    return patterns


def _locate_element(element: Element, source_name: str) -> SourceLocation:
    # The XML reader stores each element's line and column in the attribute "@".
    return SourceLocation(f"{source_name}:{element.attrib['@']}")


def _get_attributes(element: Element) -> dict[str, str]:
    return {name: value for name, value in element.items() if name != "@"}


def _parse_element(element: Element, source_name: str) -> PatternNode:
    location, attributes = _locate_element(element, source_name), _get_attributes(element)
    options = {name: attributes.pop(name) for name in OPTIONS & attributes.keys()}
    if element.tag == "w":
        tests = _build_token_tests(attributes, location, is_negated=False)
        for child in element:
            if child.tag != "neg":
                raise location.make_error(f"<w> may hold only <neg>, not <{child.tag}>")
            tests += _build_token_tests(_get_attributes(child), location, is_negated=True)
        return _apply_options(TokenNode.from_tests(tests), options, location)
    if element.tag == "backpat":
        label = options.pop("id", "")
        constraint = LabelConstraint("form", label, is_case_sensitive=True, location=location)
        return _apply_options(TokenNode(constraints=(constraint,)), options, location)
    if attributes:
        raise location.make_error(f"<{element.tag}> has the attribute {next(iter(attributes))!r}")
    if element.tag not in ("pat", "either"):
        raise location.make_error(f"<{element.tag}> is not part of a pattern")
    children = tuple(_parse_element(child, source_name) for child in element)
    if not children:
        raise location.make_error(f"this <{element.tag}> is empty")
    node = SequenceNode(children) if element.tag == "pat" else AlternationNode(children)
    return _apply_options(node, options, location)


def _build_token_tests(
    attributes: dict[str, str], location: SourceLocation, is_negated: bool
) -> list[Condition | LabelConstraint]:
    style, flags = attributes.pop("style", "starred-wildcard"), attributes.pop("flags", "")
    negated_names = attributes.pop("neg", "").split(":")  # the syntax of mwetoolkit 1.0
    return [
        _build_test(name, value, style, flags, is_negated or name in negated_names, location)
        for name, value in attributes.items()
    ]


def parse_textual_patterns(text: str, source_name: str) -> list[Pattern]:
    """Parse the `TextualPattern` notation, one pattern per line."""
    lines = iter_pattern_lines(text, source_name)
    return [_TextualParser(line, source).parse_pattern() for line, source in lines]


class _TextualParser(PatternScanner):
    def parse_pattern(self) -> Pattern:
        location = self.location
        return Pattern(self._parse_group(r"$"), location=location)

    def _parse_group(self, terminator: str, is_alternation: bool = False) -> PatternNode:
        """Parse up to `terminator`. If a group has any `|`, each of its items is an alternative."""
        children = [self._parse_item()]
        while not self.accept(terminator):
            self.count_token()
            is_alternation |= bool(self.accept(r"\|"))
            children.append(self._parse_item())
        return (AlternationNode if is_alternation else SequenceNode)(tuple(children))

    def _parse_item(self) -> PatternNode:
        location = self.location
        if opening := self.accept(r"(seq|pat|either|)\("):
            with self.track_depth():
                node = self._parse_group(r"\)", is_alternation=opening[1] == "either")
        elif self.accept(r"\["):
            tests = []
            while not self.accept(r"\]"):
                tests.append(self._parse_test())
            node = TokenNode.from_tests(tests)
        else:
            word = unescape(self.require(r"(?:\w|\$\{\w+\})+", "a word, '[' or '('")[0])
            if word.isupper():
                test = _build_test("pos", word + "*", "starred-wildcard", "i", False, location)
            else:
                test = _build_test("lemma", word, "literal", "", False, location)
            node = TokenNode.from_tests([test])
        location, options = self.location, {}
        if self.accept(r"\{"):
            while not self.accept(r"\}"):
                option = self.require(
                    r'(repeat|ignore|id)="?(\{[\d,]*\}\??|[^\s}"]+)"?',
                    "repeat=, ignore=, id= or '}'",
                )
                options[option[1]] = unescape(option[2])
        return _apply_options(node, options, location)

    def _parse_test(self) -> Condition | LabelConstraint:
        location = self.location
        name, negation, operator = self.require(
            r"(\w+)(!?)(=|~|≈≈)", "a test such as pos=NOUN, or ']',"
        ).groups()
        match = self.accept(QUOTED + r"(\w*)")
        if not match and operator == "~":
            match = self.accept(r"/((?:\\.|[^/\\])*)/(\w*)")
        value, flags = (match or self.require(r'(?!["/])([^\s\]]+)()', "a whole value")).groups()
        if operator != "~":
            value = unescape(value.replace('\\"', '"'))
        style = STYLES_BY_OPERATOR[operator]
        return _build_test(name, value, style, flags, bool(negation), location)
