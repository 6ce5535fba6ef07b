"""The option sets that several commands share."""

from dataclasses import dataclass

from phraseme.options.declaration import OptionSet, declare_option
from phraseme.options.values import File

TAGGED_FORMAT_NAMES = (
    "conllu, cupt, conllx, treetagger, vertical, pwac, moses, wordtag, xml, plaincorpus or "
    "taggedplaincorpus"
)


@dataclass(frozen=True, kw_only=True)
class LanguageOptions(OptionSet):
    """The language of the input."""

    section = "reading the corpus"

    language: str | None = declare_option(
        None,
        "The language code: de, en, es, fr, he, it, nl, pt, ru, or any code for a tagged corpus. "
        "Default: detected.",
        "LANG",
        aliases=("-l",),
        is_stored=False,  # The metadata has the corpus's language, outside its settings.
    )
    language_pack: File | None = declare_option(
        None, "A directory from `phraseme.train_language()`.", "DIR", is_input=True
    )


@dataclass(frozen=True, kw_only=True)
class ReadingOptions(OptionSet):
    """How to read and tag a corpus."""

    section = "reading the corpus"

    encoding: str | None = declare_option(
        None, "The character encoding of text files. Default: detected.", "NAME"
    )
    text_column: str | None = declare_option(
        None, "The table column that holds the text. Default: the one clear choice.", "NAME"
    )
    lines: bool = declare_option(False, "End a sentence at every line break, even in wrapped text.")
    format: str | None = declare_option(
        None,
        f"The input format: text, bitext, {TAGGED_FORMAT_NAMES}. Default: detected.",
        "FORMAT",
        aliases=("--from",),
    )
    skip_bad: bool = declare_option(
        False, "Skip the malformed sentences of a tagged corpus, and report their number."
    )
    keep_code: bool = declare_option(False, "Read code, navigation and front matter as text.")
    tagger: File | None = declare_option(
        None,
        "A model from `phraseme.train_tagger()`, spacy:MODEL or stanza:LANG.",
        "MODEL",
        is_input=True,
    )
    corrections: File | None = declare_option(
        None, "A table of form, lemma and tag that overrides the tagger.", "FILE", is_input=True
    )
    jobs: int | None = declare_option(
        None,
        "The number of threads or processes. Default: one for each core, up to 8.",
        "N",
        parse=int,
        is_positive=True,
        is_stored=False,
    )
    memory: str | int | None = declare_option(
        None,
        "The memory limit, beyond which data spills to disk. Default: 4GB.",
        "SIZE",
        is_stored=False,
    )
    shard_size: int = declare_option(
        0,
        "The characters in a shard; changes no result. Default: derived from `memory`.",
        "N",
        parse=int,
        is_stored=False,
    )


@dataclass(frozen=True, kw_only=True)
class EngineOptions(OptionSet):
    """Where the corpus passes run."""

    section = "reading the corpus"

    engine: str | None = declare_option(
        None,
        "Where the corpus passes run: local or spark. Default: local, but spark for a DataFrame.",
        "NAME",
        choices=("local", "spark"),
        is_stored=False,
    )


@dataclass(frozen=True, kw_only=True)
class MatchingOptions(OptionSet):
    """How to select and group the matches of patterns."""

    section = "matching patterns"

    length: int | str | tuple[int, int] | None = declare_option(
        None, "The minimum and maximum number of words in a match, such as 2-4.", "MIN-MAX"
    )
    window: int | None = declare_option(
        None, "Match word pairs, with gaps, within a span of this many words.", "N", parse=int
    )
    match: str = declare_option(
        "all",
        "Which matches to keep at each start word: all (the default), longest or shortest.",
        "MODE",
        parse=str.lower,
    )
    overlap: bool = declare_option(True, "Let two matches of a pattern share a word.")
    order: str | None = declare_option(
        None, "Pattern labels, such as verb:noun, in whose order the words are keyed.", "A:B"
    )
    group_by: str | None = declare_option(
        None, "Group matches by exact lemma, form, lemma+tag or form+tag.", "KEY"
    )


@dataclass(frozen=True, kw_only=True)
class WordListOptions(OptionSet):
    """How to read glossaries, dictionaries and gold lists."""

    term_column: str | None = declare_option(
        None,
        "The column of terms in a word list. Default: the one in the text's language.",
        "NAME",
    )
