"""Language packs. A pack is a directory with `language.toml` and optional resource files.

The keys and the resources are documented in docs/reference/language-toml.md.
"""

import re
import tomllib
from dataclasses import dataclass, field, fields
from functools import cache
from pathlib import Path

from phraseme.errors import PhrasemeError

PACKS_DIRECTORY = Path(__file__).parent
CONFIG_FILE = "language.toml"
TAGGER_FILE = "tagger.npz"
# The ISO 639 code for an undetermined language. Its directory holds the fallback resources.
UNDETERMINED = "und"
# A regular expression that matches nothing: the default of each optional pattern.
NEVER_MATCH = "(?!)"
CODE_PATTERN = re.compile(r"[a-z][a-z0-9]{1,15}")


@dataclass(frozen=True, eq=False)
class LanguagePack:
    """A language's settings and resource files.

    Every field after `is_user_pack` is the `language.toml` key of the same name. Keys are stored
    names, and tagger files repeat some of them, so these fields must not be renamed.
    """

    code: str
    path: Path | None = None  # the pack's directory; None for a language that has no pack
    is_user_pack: bool = False
    name: str = ""
    right_to_left: bool = False

    # Detection
    markers: list[str] = field(default_factory=list)
    script: str = ""
    shared_script: str = ""
    foreign_letters: str = ""

    # Tokenization
    word: str = NEVER_MATCH
    letter: str = ""
    abbreviations: list[str] = field(default_factory=list)
    letter_labels: list[str] = field(default_factory=list)
    sentence_openers: list[str] = field(default_factory=list)
    unsplit: str = NEVER_MATCH
    proclitics: str = NEVER_MATCH
    enclitics: str = NEVER_MATCH
    verb_clitics: list[str] = field(default_factory=list)
    clitic_hosts: list[list[str]] = field(default_factory=list)

    # Segmentation
    prefix_slots: list[list[str]] = field(default_factory=list)
    impossible_prefixes: str = NEVER_MATCH
    suffixes: list[str] = field(default_factory=list)
    final_letters: list[str] = field(default_factory=list)
    attached_article: str = ""

    # Normalization and detokenization
    same_spelling: list[list[str]] = field(default_factory=list)
    spelling_pairs: str = ""
    typographic_marks: dict[str, str] = field(default_factory=dict)
    spelling: list[list[str]] = field(default_factory=list)

    # Morphology and syntax
    uninflected_tags: list[str] = field(default_factory=list)
    plural_endings: str = ""
    plural_adjectives: str = ""
    head_final_compounds: bool = False
    indefinite_article: str = ""
    object_marker: str = ""
    genitive_preposition: str = ""
    particle_or_preposition: list[str] = field(default_factory=list)
    verb_final: bool = False
    separable_particles: list[str] = field(default_factory=list)
    stranding_pronouns: list[str] = field(default_factory=list)
    infinitive_marker: str = ""
    governed_prepositions: list[str] = field(default_factory=list)
    verbal_citations: list[list[str]] = field(default_factory=list)
    adjective_endings: str = NEVER_MATCH
    default_gender: str = ""
    has_fixed_names: bool = False

    # Pronouns and placeholders in citation forms
    slots: dict[str, list[str]] = field(default_factory=dict)
    personal_forms: list[str] = field(default_factory=list)
    persons: list[list[str]] = field(default_factory=list)
    reflexives: list[str] = field(default_factory=list)
    placeholders: list[list[str]] = field(default_factory=list)

    # Defining sentences
    articles: str = ""
    definition_cues: list[str] = field(default_factory=list)
    naming_cues: list[str] = field(default_factory=list)

    # Word lists
    forms_of_address: list[str] = field(default_factory=list)
    function_words: list[str] = field(default_factory=list)

    @property
    def has_tagger(self) -> bool:
        return self.has_resource(TAGGER_FILE)

    def has_resource(self, filename: str) -> bool:
        """Return whether the pack itself, as opposed to the fallback, has `filename`."""
        return self.path is not None and (self.path / filename).is_file()

    def find_resource(self, filename: str) -> Path | None:
        """Return the pack's file `filename`, or else the fallback's, or else None."""
        for directory in (self.path, PACKS_DIRECTORY / UNDETERMINED):
            if directory and (directory / filename).is_file():
                return directory / filename
        return None

    def get_resource(self, filename: str) -> Path:
        """Like `find_resource`, but raise `PhrasemeError` if there is no such file."""
        if path := self.find_resource(filename):
            return path
        raise PhrasemeError(f"There is no {filename} for {self.name}.")


# The packs that `language_pack` arguments have installed, by code.
_user_packs: dict[str, LanguagePack] = {}


def load_language_pack(directory: Path, is_user_pack: bool = False) -> LanguagePack:
    """Read the pack in `directory`, whose name is the default of the key `code`."""
    path = directory / CONFIG_FILE
    try:
        settings = tomllib.loads(path.read_text("utf-8-sig"))
        code = settings.pop("code", directory.resolve().name)
        settings.setdefault("name", code)
        pack = LanguagePack(code, directory, is_user_pack, **settings)
        if is_user_pack:
            _validate_pack(pack)
    except (ValueError, TypeError, re.error) as error:  # invalid TOML; an unknown key
        raise PhrasemeError(f"Cannot load the language pack {path}: {error}.") from error
    return pack


def _validate_pack(pack: LanguagePack) -> None:
    """Raise `ValueError` if a key has the wrong type, or `re.error` if a regex is invalid."""
    import msgspec

    for declared in fields(pack):
        if declared.name != "path":
            try:
                msgspec.convert(getattr(pack, declared.name), declared.type)
            except msgspec.ValidationError as error:
                raise ValueError(f"the key {declared.name!r} is invalid: {error}") from error
            if declared.default == NEVER_MATCH:
                re.compile(getattr(pack, declared.name))
    if not CODE_PATTERN.fullmatch(pack.code):
        raise ValueError(f"{pack.code!r} is not a language code. Add a line such as code = 'sv'")


@cache
def _list_built_in_codes() -> tuple[str, ...]:
    return tuple(sorted(path.parent.name for path in PACKS_DIRECTORY.glob(f"*/{CONFIG_FILE}")))


@cache
def _load_built_in_pack(code: str) -> LanguagePack:
    return load_language_pack(PACKS_DIRECTORY / code)


@cache
def _load_user_pack(directory: Path, file_states: object) -> LanguagePack:
    """Resources are cached by pack, so other `file_states` must give a new instance."""
    return load_language_pack(directory, is_user_pack=True)


def install_language_pack(directory: Path) -> LanguagePack:
    """Make the pack in `directory` the one for its code in this process, and return it."""
    if not (directory / CONFIG_FILE).is_file():
        raise PhrasemeError(
            f"`language_pack` {directory} is not a directory with a {CONFIG_FILE}. "
            "Build one with `phraseme.train_language()`."
        )
    stats = ((path.name, path.stat()) for path in sorted(directory.iterdir()) if path.is_file())
    file_states = tuple((name, stat.st_mtime_ns, stat.st_size) for name, stat in stats)
    pack = _load_user_pack(directory.resolve(), file_states)
    _user_packs[pack.code] = pack
    return pack


def uninstall_language_pack(code: str) -> None:
    """Remove the user's pack for `code`, if one is installed."""
    _user_packs.pop(code, None)


def restore_built_in_packs() -> None:
    """Uninstall each user's pack that replaces a built-in one."""
    for code in _list_built_in_codes() if _user_packs else ():
        uninstall_language_pack(code)


def load_language_packs() -> dict[str, LanguagePack]:
    """Return the installed packs by language code."""
    return {code: _load_built_in_pack(code) for code in _list_built_in_codes()} | _user_packs


def has_user_packs() -> bool:
    return bool(_user_packs)


def lookup_language(name: str) -> LanguagePack | None:
    """Find an installed pack by code, name or locale: `fr`, `French`, `fr_CA`."""
    query = name.lower().replace("_", "-").partition("-")[0]
    if pack := _user_packs.get(query):
        return pack
    if query in _list_built_in_codes():
        return _load_built_in_pack(query)
    if query == UNDETERMINED:
        return None
    packs = load_language_packs().values()
    return next((pack for pack in packs if query == pack.name.lower()), None)


def resolve_language(name: str) -> LanguagePack:
    """Return the installed pack for `name`, or else one with only defaults and fallbacks."""
    return lookup_language(name) or _create_neutral_pack(name)


@cache
def _create_neutral_pack(code: str) -> LanguagePack:
    name = "an unknown language" if code == UNDETERMINED else f"the language {code!r}"
    return LanguagePack(code, name=name)


def require_language(name: str) -> LanguagePack:
    """Return the installed pack for `name`. Raise `PhrasemeError` unless it can tag raw text."""
    pack = lookup_language(name)
    if pack and pack.has_tagger:
        return pack
    raise PhrasemeError(
        f"The language {name!r} is not supported for raw text. "
        f"Set {format_language_choices()}, or pass `tagger` or `language_pack`."
    )


def format_language_choices() -> str:
    """List the languages that have a tagger, as a `language` argument for an error message."""
    codes = [pack.code for pack in load_language_packs().values() if pack.has_tagger]
    return f"`language='en'` or another of {', '.join(codes)}"
