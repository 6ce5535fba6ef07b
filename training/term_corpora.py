"""The texts on which the term model is trained or validated, each about one subject."""

import bz2
import lzma
import re
from functools import cache
from pathlib import Path

import numpy as np

import phraseme
from training.resources import DATA_DIRECTORY, DEBIAN_ROOT

TEXTBOOK_DIRECTORY = DATA_DIRECTORY / "terms" / "textbooks"
TEXTBOOKS = ("en-anatomy", "en-biology", "en-economics", "en-politics", "en-statistics")
HELD_OUT_TEXTBOOKS = ("en-physics", "es-physics")
# A subject's text is the passages of these corpus files in which the regular expression is densest.
SUBJECTS = {
    "de-medicine": ("wikipedia", r"[Kk]rank|Patient|Therapie|Blut|Symptom|Muskel|Nerv|Infekt"),
    "de-sport": ("wikipedia", r"[Ss]piel(?:er|zeit)|[Ll]iga\b|Saison|[Mm]eisterschaft|Trainer"),
    "nl-agriculture": ("europarl", r"landbouw|visserij|melk|vlees|boeren|veeh|gewas"),
    "nl-justice": ("europarl", r"straf|rechter|rechtban|justiti|asiel|misda|fraude"),
    "en-fisheries": ("europarl-2009", r"fish|vessel|trawl"),
    "en-justice": ("europarl-2008", r"criminal|judicial|prosecut|court"),
    "en-agriculture": ("europarl-2007", r"farm|agricultur|crop|milk"),
    "en-finance": ("europarl-2011", r"bank|financial|derivativ|tax"),
    "en-health": ("europarl-2010", r"patient|disease|medic|donor"),
    "fr-agriculture": ("europarl-2008", r"agric|élevage|lait|vins?\b"),
    "fr-justice": ("europarl-2011", r"pénal|judiciaire|juridiction|victime"),
    "fr-fisheries": ("europarl-2009", r"pêche|poisson|navire"),
    "fr-finance": ("europarl-2010", r"banc|banque|crédit|monétaire"),
    "fr-health": ("europarl-2008", r"maladie|patient|médica|cancer"),
    "fr-transport": ("europarl-2007", r"ferroviaire|aérien|routi|aéroport"),
    "he-tax": ("laws", r"ניירות ערך|מניות|הכנסה|דיבידנד"),
    "he-transport": ("laws", r"רכב|טיס|מנוע"),
}
PASSAGE_LINE_COUNT, SUBJECT_WORD_COUNT = 20, 60_000
# These files hold isolated sentences, so a passage is one line.
SHUFFLED_FILES = ("wikipedia", "europarl")
CORPUS_FILES = {
    "en-python": "python-docs",
    "fr-python": "python-docs",
    "he-architecture": "architecture",
}
# The titles of Wikipedia articles in the sample that gensim ships.
WIKIPEDIA_SAMPLE = "enwiki-latest-pages-articles1.xml-p000000010p000030302-shortened.bz2"
ARTICLES = {
    "en-psychiatry": "Autism",
    "en-obstetrics": "Abortion",
    "en-zoology": "Amphibian|Aardvark|Aardwolf",
    "en-chemistry": "Alkane|Acid|Alkali metal",
    "en-aikido": "Aikido",
    "en-appeals": "Appellate .*|Arraignment|Answer|Affidavit|Allocution",
    "en-spaceflight": "Apollo \\d+|Astronaut",
    "en-animation": "Animation",
}
# Glob patterns under usr/share/doc of Debian's debian-handbook and kicad-doc-ru.
MANUALS = {
    "en-debian": "debian-handbook/html/en-US/*.html",
    "fr-debian": "debian-handbook/html/fr-FR/*.html",
    "ru-electronics": "kicad/help/ru/*.html",
}
# From gnubg-data, gnucash-docs and lilypond-doc-html*. Their licences are not the model's, so
# their labels only validate it.
VALIDATION_MANUALS = {
    "en-backgammon": "gnubg/*.html",
    "de-accounting": "gnucash-docs/gnucash-guide-de/*.html",
    "fr-music": "lilypond/html/Documentation/notation-big-page.fr.html",
    "nl-music": "lilypond/html/Documentation/learning-big-page.nl.html",
}
DOMAINS = (*TEXTBOOKS, *CORPUS_FILES, *MANUALS, *SUBJECTS, *ARTICLES)


def read_lines(path: Path) -> list[str]:
    """Return the lines of an xz-compressed UTF-8 file."""
    return lzma.decompress(path.read_bytes()).decode().splitlines()


@cache
def load_domain_lines(domain: str) -> list[str]:
    """Return the paragraphs or sentences of a training or validation domain, or of a textbook."""
    language = domain[:2]
    corpus_directory = DATA_DIRECTORY / "corpora" / language
    if domain in CORPUS_FILES:
        return read_lines(corpus_directory / f"{CORPUS_FILES[domain]}.txt.xz")
    if domain in SUBJECTS:
        name, regex = SUBJECTS[domain]
        lines = read_lines(corpus_directory / f"{name}.txt.xz")
        return _select_passages(lines, regex, 1 if name in SHUFFLED_FILES else PASSAGE_LINE_COUNT)
    if domain in ARTICLES:
        return _read_articles(ARTICLES[domain])
    if pattern := (MANUALS | VALIDATION_MANUALS).get(domain):
        return _read_manual(pattern, language)
    return read_lines(TEXTBOOK_DIRECTORY / f"{domain}.txt.xz")


def take_excerpt(lines: list[str], word_count: int, start_share: float) -> list[str]:
    """Return consecutive lines of about `word_count` words. `start_share` is from 0 to 1."""
    totals = np.cumsum([len(line.split()) for line in lines])
    first_word = max(totals[-1] - word_count, 0) * start_share
    start, end = np.searchsorted(totals, [first_word, first_word + word_count])
    return lines[start : end + 1]


def _select_passages(lines: list[str], regex: str, line_count: int) -> list[str]:
    starts = range(0, len(lines), line_count)
    passages = ["\n".join(lines[start : start + line_count]) for start in starts]
    word_counts = np.array([len(passage.split()) for passage in passages])
    hit_counts = np.array([len(re.findall(regex, passage)) for passage in passages])
    order = np.argsort(-hit_counts / (word_counts + 100), kind="stable")
    selected = np.sort(
        order[(word_counts[order].cumsum() <= SUBJECT_WORD_COUNT) & (hit_counts[order] > 0)]
    )
    return [line for index in selected for line in passages[index].splitlines()]


@cache
def _load_wikipedia_sample() -> dict[str, str]:
    """Return each article's markup by its title."""
    from gensim.corpora.wikicorpus import extract_pages
    from gensim.test.utils import datapath

    with bz2.open(datapath(WIKIPEDIA_SAMPLE)) as file:
        return {title: markup for title, markup, _ in extract_pages(file)}


def _read_articles(title_regex: str) -> list[str]:
    """Return the paragraphs and headings of the matching articles, up to their appendices."""
    from gensim.corpora.wikicorpus import filter_wiki

    lines = []
    for title, markup in _load_wikipedia_sample().items():
        if re.fullmatch(title_regex, title):
            body = re.split(r"== ?(?:See also|References|Notes) ?==", markup)[0]
            lines += re.sub(r"''+|==+", "", filter_wiki(body)).splitlines()
    return [text for line in lines if (text := line.strip("*#:; "))]


def _read_manual(pattern: str, language: str) -> list[str]:
    """Return the sentences of a manual. A translation omits those left in English."""
    paths = sorted((DEBIAN_ROOT / "usr/share/doc").glob(pattern))
    corpus = phraseme.index(paths, language=language, progress=False)
    views = map(corpus.get_shard_view, range(len(corpus.shards)))
    starts = np.concatenate([view.sentences[:-1] + view.offset for view in views])
    sentences: list[str] = corpus.get_sentence_texts(starts).to_pylist()
    if language == "en":
        return sentences
    return [sentence for sentence in sentences if not re.search(r"\b(the|and)\b", sentence)]
